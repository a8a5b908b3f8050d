"""An answer's files as syntax trees. Nothing is run, and a line that Python refuses is left out."""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from dojo.grader.quest.folder import Files
from dojo.grader.quest.source import source_text

MAX_CHARACTERS = 200_000  # of one answer, over all its files
MAX_REPAIRS = 30
_REPAIR_CHARACTERS = 1_000_000  # each repair parses the whole file again


class Source(NamedTuple):
    file: str
    text: str
    tree: ast.Module | None  # None for what is not Python, which is compared as words
    nodes: list[ast.AST]
    is_cut: bool = False


def sources(files: Files) -> Iterator[Source]:
    room = MAX_CHARACTERS
    # The smallest first, so that one huge file does not push the others out.
    for name in sorted(files, key=lambda name: (len(files[name]), name)):
        whole = source_text(files[name])
        text = whole[:room]
        room -= len(text)
        tree = _parsed(text) if name.endswith(".py") else None
        yield Source(name, text, tree, list(ast.walk(tree)) if tree else [], text != whole)


def _parsed(text: str) -> ast.Module | None:
    lines = text.replace("\0", " ").split("\n")
    for _ in range(min(MAX_REPAIRS, _REPAIR_CHARACTERS // (len(text) + 1))):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except SyntaxError as error:
            _leave_out(lines, min(max(error.lineno or 1, 1), len(lines)) - 1, error.msg)
        except (ValueError, RecursionError, MemoryError):
            # Nested too deeply, and Python does not say where.
            _leave_out(lines, max(range(len(lines)), key=lambda at: len(lines[at])), "")
    return None


def _leave_out(lines: list[str], at: int, problem: str) -> None:
    """Replace one line so that the blocks around it stand, and the line numbers stay."""
    if problem.startswith("expected an indented block"):
        header = next((up for up in range(at, -1, -1) if _is_header(lines, up, at)), at)
        lines[header] = " " * _indent(lines[header]) + "pass"
        return
    following = next((line for line in lines[at + 1 :] if line.strip()), "")
    margin = lines[at][: _indent(lines[at])]
    stand_in = margin + ("if _:" if _indent(following) > len(margin) else "pass")
    lines[at] = "" if lines[at] == stand_in or "indent" in problem else stand_in


def _is_header(lines: list[str], at: int, refused: int) -> bool:
    is_last = at < refused or not any(line.strip() for line in lines[at + 1 :])
    return is_last and lines[at].partition("#")[0].rstrip().endswith(":")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
