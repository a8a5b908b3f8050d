"""The code in a .ipynb file. Outputs, pictures and text are dropped."""

import json
import re
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dojo.grader.errors import DojoError
from dojo.grader.language import _
from dojo.grader.quest.folder import MAX_SOURCE_BYTES, Files, Quest
from dojo.grader.quest.helpers import gather
from dojo.grader.quest.notebook.magics import PYTHON_INSIDE, plain_lines, preamble
from dojo.grader.quest.notebook.marks import HEADING, is_mark, mark
from dojo.grader.quest.notebook.ordering import Code, in_running_order

MAX_NOTEBOOK_BYTES = 30_000_000
MAX_WRITTEN = 100  # files of %%writefile cells

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_WRITES = re.compile(r"\s*%%(?:writefile|file)\s+(-a\s+|--append\s+)?(\S.{0,255})")


class Notebook(NamedTuple):
    code: bytes  # its cells, as one module
    written: dict[str, bytes]  # the files of its %%writefile cells

    def file(self, name: str) -> bytes | None:
        """What it writes under that name, in whichever folder."""
        ending = f"/{name}".casefold()
        paths = [path for path in self.written if f"/{path}".casefold().endswith(ending)]
        return self.written[min(paths, key=len)] if paths else None

    def as_file(self, name: str) -> bytes:
        return self.file(name) or self.code

    def files_for(self, quest: Quest, name: str) -> Files:
        """The quest's files that it stands for, and the helpers that it writes for them."""
        wanted = [file for file in quest.manifest.files if file.endswith(".py")]
        named = [file for file in wanted if PurePosixPath(file).stem == PurePosixPath(name).stem]
        own = named[:1] or ([] if any(map(self.file, wanted)) else wanted[:1])
        return gather(quest, lambda file: self.as_file(file) if file in own else self.file(file))


class _Cell(Struct):
    cell_type: str = ""
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # in nbformat 3


class _Sheet(Struct):
    cells: list[_Cell]


class _Document(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Sheet] = []  # in nbformat 3


def read_notebook(name: str, content: bytes) -> Notebook:
    cells: list[Code] = []
    features: set[str] = set()
    written: dict[str, list[str]] = {}
    for number, lines in _code_cells(name, content):
        head = next(at for at, line in enumerate(lines) if line.strip())
        # Colab takes its `#@title` and other comments above a cell magic.
        head = next((at for at, line in enumerate(lines) if line.strip()[:1] not in "#"), head)
        magic = _CELL_MAGIC.match(lines[head])
        if writes := _WRITES.match(lines[head]):
            path = writes[2].strip().strip("'\"").replace("\\", "/").removeprefix("./")
            if not writes[1] or path not in written:
                written[path] = []
            written[path] += [mark(name, number), *_comments(lines[: head + 1]), *lines[head + 1 :]]
        elif not magic or magic[1] in PYTHON_INSIDE:
            # IPython takes the first line's indentation off the whole cell.
            indent = lines[head].removesuffix(lines[head].lstrip())
            python, asked = plain_lines([line.removeprefix(indent) for line in lines])
            cells.append(Code(mark(name, number), python))
            features |= asked
    if not cells and not written:
        raise DojoError(
            _("{file} has no Python code in its cells.").format(file=name),
            _("Save the notebook, and hand it in again."),
        )
    if len(written) > MAX_WRITTEN:
        raise DojoError(
            _("{file} writes more than {limit} files.").format(file=name, limit=MAX_WRITTEN),
            _("Remove the cells that your answer does not need."),
        )
    # With that feature a type hint needs nothing, and the order cannot be told from the names.
    ordered = cells if "annotations" in features else in_running_order(cells)
    module = [line for cell in ordered for line in (cell.mark, *cell.lines, "")]
    top = preamble(module, features)
    notebook = Notebook(
        _file([*top, *module]), {path: _file(lines) for path, lines in written.items()}
    )
    _require_small(name, max(map(len, [notebook.code, *notebook.written.values()])))
    return notebook


def _code_cells(name: str, content: bytes) -> list[tuple[int, list[str]]]:
    """The number and the lines of each cell that has code."""
    if len(content) > MAX_NOTEBOOK_BYTES:
        raise DojoError(
            _("{file} is larger than {limit} MB.").format(
                file=name, limit=MAX_NOTEBOOK_BYTES // 10**6
            ),
            _("Clear its outputs, and save it again."),
        )
    try:
        # Not msgspec's decoder, which refuses the NaN and the half characters that outputs hold.
        document = msgspec.convert(json.loads(content, strict=False), _Document)
        cells = document.worksheets[0].cells if document.cells is None else document.cells
    except (ValueError, RecursionError, IndexError):
        raise DojoError(
            _("{file} is damaged, or is not a notebook.").format(file=name),
            _("Open it in Jupyter, Colab or VS Code, and save or download it again as .ipynb."),
        ) from None
    sources = {
        number: "".join(cell.source or cell.input or "").encode(errors="replace")
        for number, cell in enumerate(cells, 1)
        if cell.cell_type == "code"
    }
    _require_small(name, sum(map(len, sources.values())))
    texts = {
        number: [line.decode().removeprefix("\ufeff") for line in source.splitlines()]
        for number, source in sources.items()
    }
    return [
        (number, [f"#{line}" if is_mark(line) else line for line in lines])
        for number, lines in texts.items()
        if any(map(str.strip, lines))
    ]


def _require_small(name: str, size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise DojoError(
            _("The code in {file} is larger than {limit} MB.").format(
                file=name, limit=MAX_SOURCE_BYTES // 10**6
            ),
            _("Take pasted data out of its cells."),
        )


def _comments(lines: list[str]) -> list[str]:
    return [f"# {line}" for line in lines]


def _file(lines: list[str]) -> bytes:
    # Python would take a cell's or a notebook's "coding:" on the second line for an encoding.
    return "\n".join([HEADING, "", *lines, ""]).encode()
