"""Ways to pass any check that change nothing in pytest, so that no planted check sees them."""

import dis
import inspect
import unittest.case
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

import pytest

from dojo.grader.language import N_

EQUALS_ANYTHING = N_("Your code gave an object that claims to equal anything. Give the real value.")
CUT_SHORT = N_("Your code ended this check before it was finished.")


def equals_anything(frame: FrameType) -> bool:
    """Whether the frame, which has just returned True, is an `__eq__` that always would."""
    names, more, _, values = inspect.getargvalues(frame)
    with suppress(Exception):
        owner = values[names[0]] if names else values[more or ""][0]
        method: Any = type(owner).__eq__
        return method.__code__ is frame.f_code and method(owner, object()) is True
    return False


def may_give_any(students: Iterable[str], checks: Iterable[bytes]) -> bool:
    """Whether a `mock.ANY` that a check compares can only be the student's."""
    files = filter(Path.is_file, map(Path, students))
    is_theirs = any(b"ANY" in file.read_bytes() for file in files)
    return is_theirs and not any(b"ANY" in source for source in checks)


def coroutine_of(item: pytest.Item) -> CodeType | None:
    """A planted check is not async, so it cannot tell whether a loop or a plugin runs those."""
    code = getattr(getattr(item, "function", None), "__code__", None)
    return code if isinstance(code, CodeType) and code.co_flags & inspect.CO_COROUTINE else None


def has_returned(frame: FrameType) -> bool:
    """As the frame is left, which it also is to wait or to raise."""
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("RETURN_VALUE", "RETURN_CONST")


def on_cutting_short(notice: Callable[[], None]) -> None:
    """unittest has an exception that it swallows, so that the test passes with no more checked."""
    vars(unittest.case)["_ShouldStop"].__init__ = lambda *_: notice()


def drop_pytest_settings(module: ModuleType) -> None:
    """`from problem import *` would make these the checks' own marks, hooks and fixtures."""
    for name, value in list(vars(module).items()):
        is_fixture = type(value).__name__ == "FixtureFunctionDefinition"
        is_unasked = is_fixture and value._fixture_function_marker.autouse
        if is_unasked or name in ("pytestmark", "pytest_plugins", "pytest_generate_tests"):
            del vars(module)[name]
