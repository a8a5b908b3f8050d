"""The comment that stands above each cell. It travels with the code, wherever that is stored."""

import re
from typing import NamedTuple

_MARK = re.compile(rb"# %% (.{1,200}), cell ([1-9]\d{0,8})")
_DEFINITION = re.compile(rb"^(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
HEADING = "# From a notebook. dojo runs its cells from the top."


class Cell(NamedTuple):
    notebook: str
    number: int  # from the top, with text cells counted, as Jupyter and VS Code do
    start: int  # the line of its mark, which is also the index of its first line
    end: int  # its last line


def mark(notebook: str, number: int) -> str:
    name = "".join(letter for letter in notebook[-50:] if letter.isprintable())
    return f"# %% {name or '?'}, cell {number}"


def is_mark(line: str) -> bool:
    return bool(_MARK.fullmatch(line.encode()))


def cells_in(content: bytes) -> list[Cell]:
    """Nothing, unless the file was made from a notebook."""
    if HEADING.encode() not in content:
        return []
    lines = content.splitlines()
    marks = [(at, found) for at, line in enumerate(lines, 1) if (found := _MARK.fullmatch(line))]
    ends = [*(at - 1 for at, _ in marks[1:]), len(lines)]
    return [
        Cell(found[1].decode(errors="replace"), int(found[2]), start, end)
        for (start, found), end in zip(marks, ends, strict=False)
    ]


def defined_in(code: bytes) -> set[bytes]:
    """The functions and classes at the left edge, also of code that Python cannot read."""
    return set(_DEFINITION.findall(code))
