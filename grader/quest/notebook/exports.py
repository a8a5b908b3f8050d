"""A notebook that was downloaded as a .py file. Every line keeps its number."""

from dojo.grader.quest.notebook.magics import as_python
from dojo.grader.quest.notebook.marks import Cell
from dojo.grader.quest.notebook.statements import MOST_PARSED_BYTES, UNREADABLE, statements_in


def read_export(name: str, content: bytes) -> tuple[bytes, list[Cell]]:
    """Its Python, and all of that as one cell. With no cell, it is graded as a plain file."""
    lines = [line.decode(errors="surrogateescape") for line in content.splitlines()]
    source = "".join(f"{line}\n" for line, _ in as_python(lines)).removeprefix("\ufeff")
    code = source.encode(errors="surrogateescape")
    if len(code) > MOST_PARSED_BYTES:
        return code, []
    try:
        statements_in(source)
    except UNREADABLE:
        return code, []
    return code, [Cell(name, 1, 0, len(lines))]
