"""IPython's additions to Python, taken out of a cell. Every line keeps its number."""

import re
from collections.abc import Iterator

PYTHON_INSIDE = {"time", "capture", "prun"}  # of the cell magics

_FUTURE = re.compile(r"from +__future__ +import ++([\w, ]++)(?:#.*)?")
_CALLS_DISPLAY = re.compile(r"(?<![\w.])display\(")
_ESCAPE = re.compile(r"[%!?]|(?:pip3?|conda) +install |[\w.*]+\?\??\s*$")
_TARGET = r"[\w.\[\]'\", ()*]{1,200}=\s*"
_CAPTURE = re.compile(rf"({_TARGET})(?:!|%(?=[A-Za-z]))")
_TIMED = re.compile(rf"({_TARGET})?%time\s+(?=\S)")
_RUN = re.compile(r"%run\s+(?:-i\s+)?(?:\./)?([^\W\d]\w*)\.py\s*$")
_TOKEN = re.compile(r"""\\.?|#|'''|\"\"\"|['"()\[\]{}]""")


def plain_lines(lines: list[str]) -> tuple[list[str], set[str]]:
    """Python that can stand anywhere in a file, and the `__future__` features that it asked for."""
    python, features = [], set[str]()
    for line, starts in as_python(lines):
        future = _FUTURE.fullmatch(line) if starts else None
        features.update(future[1].replace(",", " ").split() if future else ())
        python.append(f"# {line}" if future else line)
    return python, features


def preamble(lines: list[str], features: set[str]) -> list[str]:
    """What must stand above those lines."""
    # It is the only feature that still does anything.
    top = ["from __future__ import annotations"] if "annotations" in features else []
    return top + ["display = print"] * any(map(_CALLS_DISPLAY.search, lines))


def as_python(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether a statement starts on it."""
    state, in_magic = _Statement(), False
    for line in lines:
        code = line.lstrip()
        indent = line[: len(line) - len(code)]
        if in_magic:
            in_magic = line.endswith("\\")
            yield f"# {line}", False
            continue
        starts = not state.goes_on
        if starts and (timed := _TIMED.match(code)):
            line = indent + (timed[1] or "") + code[timed.end() :]
        elif starts and (python := _in_place_of(code, is_in_block=bool(indent))) is not None:
            in_magic = line.endswith("\\")
            yield f"{indent}{python}{'  ' if python else ''}# {code}", False
            continue
        state.read(line)
        yield line, starts


def _in_place_of(code: str, is_in_block: bool) -> str | None:
    """None if the line is Python already."""
    if (run := _RUN.match(code)) and not is_in_block:
        return f"from {run[1]} import *"
    if _ESCAPE.match(code):
        return "pass" if is_in_block else ""
    if captured := _CAPTURE.match(code):
        target = _Statement()
        target.read(captured[1])
        # In print("a=%d" % a), the sign is in a string.
        if not target.goes_on and not target.quote_left_open:
            return f"{captured[1]}[]"
    return None


class _Statement:
    """Follows strings and brackets. `tokenize` cannot, since it stops at the first magic."""

    def __init__(self) -> None:
        self._quote, self._depth = "", 0
        self.goes_on = self.quote_left_open = False

    def read(self, line: str) -> None:
        is_continued, at = False, 0
        while found := _TOKEN.search(line, at):
            token, at = found[0], found.end()
            if token[0] == "\\":
                is_continued = token == "\\"
            elif self._quote:
                if token.startswith(self._quote):
                    at, self._quote = found.start() + len(self._quote), ""
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            else:
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        self.quote_left_open = len(self._quote) == 1 and not is_continued
        if self.quote_left_open:
            self._quote = ""
        self.goes_on = bool(is_continued or self._quote or self._depth)
