"""Values as a student would type them, shortened, and without running their code."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any
from unicodedata import normalize

from dojo.grader.boundary.mirrors import Mirror
from dojo.grader.language import N_

WIDTH = 60
# How far `contrast` reads to find the first difference.
_READ = 20_000
_DEEPEST = 10
_RECOGNISED = 8  # characters by which a changed copy of a text is found
# The start of a name such as Play.__init__.<locals>.read_file.
OUTER_NAMES = re.compile(r"(?<![\w.<])(?:[\w.]{1,200}\.<locals>\.)+")
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def show(value: Any, width: int = WIDTH) -> str:
    """A value in at most `width` characters. It costs no more for a huge value."""
    text = ""
    for piece in _pieces(value, width, 0):
        text += piece
        if len(text) > width:
            break
    return _cut(text, width)


def contrast(first: Any, second: Any, width: int = WIDTH) -> tuple[str, str]:
    """Two values, each shortened so as to keep the place where they first differ."""
    if max(len(show(first, width + 1)), len(show(second, width + 1))) > width:
        opening, closing, inner = _path_to_difference(first, second)
        if opening:
            left, right = _contrast(*inner, max(width - len(opening + closing), 24))
            return f"{opening}{left}{closing}", f"{opening}{right}{closing}"
    return _contrast(first, second, width)


def _path_to_difference(first: Any, second: Any) -> tuple[str, str, tuple[Any, Any]]:
    """The first items that differ in two collections, and the text to put around them."""
    opening = closing = ""
    for _ in range(_DEEPEST):
        cls = type(first)
        if cls is not type(second) or cls not in (dict, list, tuple):
            break
        if cls is dict and not _has_plain_keys(first, second):
            break
        items = enumerate(_side_by_side(first, second))
        found = next((item for item in items if _differ(*item[1][1:])), None)
        if found is None:
            break
        brackets, count = _BRACKETS.get(cls, ("{", "}")), max(len(first), len(second))
        place, (key, first, second) = found
        key = f"{show(key, 24)}: " if cls is dict else ""
        opening += f"{brackets[0]}{'..., ' * bool(place)}{key}"
        closing = f"{', ...' * (place < count - 1)}{brackets[1]}{closing}"
    return opening, closing, (first, second)


ABSENT = N_("<nothing>")


class _Absent:
    def __repr__(self) -> str:
        return ABSENT


_NO = _Absent()


def _has_plain_keys(first: dict[Any, Any], second: dict[Any, Any]) -> bool:
    return {str, int}.issuperset(map(type, chain(first, second)))


def _side_by_side(first: Any, second: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each key or index of two collections, with the item that each has there."""
    if type(first) is dict:
        return ((key, first.get(key, _NO), second.get(key, _NO)) for key in first | second)
    return ((at, *pair) for at, pair in enumerate(zip_longest(first, second, fillvalue=_NO)))


def _differ(first: Any, second: Any, depth: int = 0) -> bool:
    """As far as can be told without running the student's code."""
    cls = type(first)
    if first is second or depth > _DEEPEST:
        return False
    if cls is type(second) and (
        cls in (list, tuple) or (cls is dict and _has_plain_keys(first, second))
    ):
        return any(_differ(a, b, depth + 1) for _, a, b in _side_by_side(first, second))
    if issubclass(cls, str) and issubclass(type(second), str):
        return str.__ne__(first, second)
    return show(first, _READ) != show(second, _READ)


def departure(expected: str, texts: Iterable[str], width: int = WIDTH) -> tuple[str, str] | None:
    """If one of the texts has a changed copy of `expected`, the two at the place of the change."""
    expected = expected.strip()
    start = re.escape(expected[:_RECOGNISED])
    found = [
        text[match.start() :]
        for text in texts
        if len(expected) >= _RECOGNISED and (match := re.search(start, text, re.IGNORECASE))
    ]
    nearest = max(found, key=lambda text: _shared_length(text, expected), default=expected)
    return None if nearest.startswith(expected) else contrast(nearest, expected, width)


def drop_outer_names(error: BaseException, inner: str = "", known_as: str = "") -> None:
    """Python's complaint about a call's arguments names the function as the check's code does."""
    if type(error) is TypeError and [*map(type, error.args)] == [str]:
        text = error.args[0]
        if inner and text.startswith(f"{inner}()"):
            text = known_as + text.removeprefix(inner)
        error.args = (OUTER_NAMES.sub("", text),)


def _contrast(first: Any, second: Any, width: int) -> tuple[str, str]:
    if issubclass(type(first), str) and issubclass(type(second), str):
        first, second = str.__str__(first), str.__str__(second)
        skipped = max(_shared_length(first, second) - _READ // 20, 0)
        first, second = first[skipped:], second[skipped:]
    left, right = show(first, _READ), show(second, _READ)
    if left != right and normalize("NFKC", left) == normalize("NFKC", right):
        # They look alike, as one letter with an accent does to a letter and an accent.
        left, right = (text.encode("ascii", "backslashreplace").decode() for text in (left, right))
    shared = _shared_length(left, right)
    if max(len(left), len(right)) > width and shared > width * 2 // 3 and left != right:
        start = shared - width // 3
        left, right = f"...{left[start:]}", f"...{right[start:]}"
    return _cut(left, width), _cut(right, width)


def _shared_length(left: str, right: str) -> int:
    differing = (at for at, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(left), len(right)))


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _pieces(value: Any, width: int, depth: int) -> Iterator[str]:
    cls = type(value)
    if issubclass(cls, str):
        quoted = repr(str.__getitem__(value, slice(width)))
        yield quoted if '"' in quoted else '"' + quoted[1:-1] + '"'
    elif depth > 20:
        yield "..."
    elif issubclass(cls, dict):
        yield "{"
        for index, (key, item) in enumerate(dict.items(value)):
            yield ", " if index else ""
            yield from _pieces(key, width, depth + 1)
            yield ": "
            yield from _pieces(item, width, depth + 1)
        yield "}"
    elif issubclass(cls, list | tuple | set | frozenset):
        base: Any = next(base for base in _BRACKETS if issubclass(cls, base))
        size = base.__len__(value)
        is_empty_set = not size and base in (set, frozenset)
        opening, closing = (f"{base.__name__}(", ")") if is_empty_set else _BRACKETS[base]
        yield opening
        for index, item in enumerate(base.__iter__(value)):
            yield ", " if index else ""
            yield from _pieces(item, width, depth + 1)
        yield ",)" if base is tuple and size == 1 else closing
    else:
        yield _single(value, width)


def _single(value: Any, width: int) -> str:
    cls = type(value)
    if cls is bool or value is None:
        return repr(value)
    if issubclass(cls, int):
        bits = int.bit_length(value)
        return int.__repr__(value) if bits < 10_000 else f"<a number of {bits} bits>"
    if issubclass(cls, float):
        return float.__repr__(value)
    if issubclass(cls, bytes):
        return repr(bytes.__getitem__(value, slice(width)))
    if issubclass(cls, BaseException):
        parts = [show(part, width) for part in value.args[:2] if type(part) in (str, int)]
        return f"{cls.__name__}({', '.join(parts)})"
    if issubclass(cls, type):
        return str(value.__name__)
    if type(cls) is Mirror:
        return f"<{cls.__name__} object>"
    if callable(value):
        return str(getattr(value, "__name__", cls.__name__))
    try:
        text = repr(value)
    except Exception:
        text = " at 0x"
    # An address would make two runs with one seed differ.
    return f"<{cls.__name__} object>" if " at 0x" in text else text
