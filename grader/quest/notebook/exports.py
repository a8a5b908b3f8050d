"""A notebook that was downloaded as a .py file. Every line keeps its number."""

import ast
import re
from codecs import BOM_UTF8
from itertools import pairwise

from dojo.grader.quest.notebook.magics import PYTHON_INSIDE, as_python, plain_lines, preamble
from dojo.grader.quest.notebook.marks import PROMPT, Cell
from dojo.grader.quest.notebook.statements import (
    MOST_PARSED_BYTES,
    UNREADABLE,
    from_the_fault,
    statements_in,
)

# How Jupyter writes a magic out.
_CALL = re.compile(r"(\s*(?:[\w.,() ]{1,200}= )?)get_ipython\(\)\.(\w+)\(('.*|\".*)\)")
# What both programs put on the first line, and Python does not need.
_SPARE = re.compile(r"#!.*python|# -\*- coding: utf-8")


def read_export(name: str, content: bytes) -> tuple[bytes, list[Cell]]:
    """Its Python, and the parts that can fail alone. With none, it is graded as a plain file."""
    if len(content) > MOST_PARSED_BYTES:
        return content, []
    written = content.removeprefix(BOM_UTF8).splitlines()
    lines, features = plain_lines([_as_typed(s.decode(errors="surrogateescape")) for s in written])
    if _SPARE.match(lines[0]):
        lines[0] = "; ".join(preamble(lines, features)) or lines[0]
    elif "annotations" in features:
        return content, []
    source, cells = "".join(f"{line}\n" for line in lines), [Cell(name, 1, 0, len(lines))]
    try:
        statements_in(source)
    except UNREADABLE as error:
        # Only now, since in a file that was edited such a comment may stand anywhere.
        starts = [at for at, line in enumerate(written) if PROMPT.match(line)]
        if len(starts) > 1:
            cells = [Cell(name, 1, *span) for span in pairwise([0, *starts, len(lines)])]
        else:
            source, cells = from_the_fault(source, error), []
    return source.encode(errors="surrogateescape"), cells


def _as_typed(line: str) -> str:
    if not (call := _CALL.fullmatch(line)):
        return line
    try:
        words = [*map(str.__str__, ast.literal_eval(f"[{call[3]}]"))]
    except (*UNREADABLE, TypeError):
        return line
    if call[2] == "run_cell_magic" and words[0] in PYTHON_INSIDE:
        cell = "\n".join(each for each, _ in as_python(words[-1].split("\n")))
        return f"{call[1]}exec({cell!r})"
    if call[2] == "run_line_magic" and words[0] == "time" and words[-1].isprintable():
        return f"{call[1]}%time {words[-1]}"
    return line if words[0] in ("writefile", "file") else f"{call[1]}!"
