"""Source code, highlighted line by line."""

from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from dojo.grader import Files, Report, source_lines

# Some text takes the lexer quadratic time, so a longer file is shown without colours.
MAX_CHARACTERS_COLOURED = 20_000

_LEXER = PythonLexer(stripnl=False)
_FORMATTER = HtmlFormatter[str](nowrap=True)


class Listing(NamedTuple):
    name: str
    lines: list[str]
    marked: set[int]  # where it crashed


def listings(files: Files, report: Report | None = None) -> list[Listing]:
    frames = []
    if report:
        frames = report.error_frames + [one for check in report.checks for one in check.frames[-1:]]
    found = []
    for name, lines in source_lines(files).items():
        if name.endswith(".py"):
            html = coloured("\n".join(lines)).removesuffix("\n")
            lines = [Markup(line) for line in html.split("\n", len(lines) - 1)]
        marked = {frame.line for frame in frames if frame.file == name}
        found.append(Listing(name, lines, marked))
    return found


def coloured(python: str) -> str:
    """HTML in which no element spans two lines."""
    if len(python) > MAX_CHARACTERS_COLOURED:
        return str(Markup.escape(python))
    return highlight(python + "\n", _LEXER, _FORMATTER)
