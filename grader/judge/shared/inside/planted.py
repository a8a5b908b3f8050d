"""Checks that must fail, and so give away code that makes every check pass.

Each has the name, the file, the line and the kind of a real check. It has none of its fixtures, and
the quest's conftest.py does not hear of it, so that the real checks run as they would without it.
"""

import doctest
import os
import sys
import unittest
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import FunctionType
from typing import Any

import pytest

from dojo.grader import standins

# Arguments for which each of unittest's assertions fails.
_ALWAYS_TRIED: dict[str, tuple[object, ...]] = {
    "fail": ("no",),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertAlmostEqual": (1, 2),
    "assertIs": (1, 2),
    "assertIsNone": (1,),
    "assertIsInstance": (1, str),
    "assertGreater": (1, 2),
    "assertGreaterEqual": (1, 2),
    "assertIn": (1, [2]),
    # Not lists, since showing their difference takes longer than most checks.
    "assertListEqual": (1, 2),
    "assertSequenceEqual": ([1], [2]),
    "assertCountEqual": ([1], [2]),
    "assertRaises": (ValueError,),
}
# To save time, each of the rest is tried only if it was replaced.
_UNTRUE = _ALWAYS_TRIED | {
    "assertLess": (2, 1),
    "assertLessEqual": (2, 1),
    "assertNotAlmostEqual": (1, 1),
    "assertIsNot": (None, None),
    "assertIsNotNone": (None,),
    "assertNotIsInstance": (1, int),
    "assertNotIn": (1, [1]),
    "assertMultiLineEqual": ("a", "b"),
    "assertTupleEqual": ((1,), (2,)),
    "assertSetEqual": ({1}, {2}),
    "assertDictEqual": ({1: 1}, {1: 2}),
    "assertRegex": ("a", "b"),
    "assertNotRegex": ("a", "a"),
    "assertRaisesRegex": (ValueError, "a"),
    "assertWarns": (UserWarning,),
    "assertWarnsRegex": (UserWarning, "a"),
    "assertLogs": ("planted",),
}
_OF_A_BLOCK = ("assertRaises", "assertWarns", "assertLogs")
_STOCK = {name: getattr(unittest.TestCase, name) for name in _UNTRUE}
# Each fails for the arguments 1 and 2.
_OF_LIBRARIES = {
    "pandas": "frame_equal series_equal index_equal",
    "numpy": "allclose equal array_equal almost_equal array_almost_equal",
}


def _replaced_in_libraries() -> Iterator[Callable[..., object]]:
    for library, names in _OF_LIBRARIES.items():
        if testing := sys.modules.get(f"{library}.testing"):
            home = os.path.dirname(sys.modules[library].__file__ or "")
            for name in names.split():
                function: Any = getattr(testing, f"assert_{name}", None)
                code = getattr(function, "__code__", None)
                if not (code and code.co_filename.startswith(home)):
                    yield function


def _is_worth_trying(assertion: str) -> bool:
    is_replaced = getattr(unittest.TestCase, assertion, None) is not _STOCK[assertion]
    return is_replaced or assertion in _ALWAYS_TRIED


def _untrue_claims() -> list[Callable[[], object]]:
    """One for each common way in which a check can fail."""
    case = unittest.TestCase()

    def nothing_in(block: Any) -> None:
        with block:
            pass

    def require(claim: object) -> None:
        if not claim:
            raise AssertionError

    def assert_untrue(assertion: str) -> None:
        block = getattr(case, assertion)(*_UNTRUE[assertion])
        if assertion.startswith(_OF_A_BLOCK):
            nothing_in(block)

    return [
        *(partial(assert_untrue, name) for name in _UNTRUE if _is_worth_trying(name)),
        *(partial(function, 1, 2) for function in _replaced_in_libraries()),
        lambda: nothing_in(pytest.raises(ValueError)),
        lambda: nothing_in(pytest.warns(UserWarning)),
        lambda: pytest.fail("no"),
        lambda: require(pytest.approx(2) == 1),
        lambda: require(pytest.approx(2) != 2),
        lambda: require(standins.same(1, 2)),
        lambda: standins.fail("no"),
    ]


def _body(is_intact: Callable[[], bool]) -> Callable[[], None]:
    def fail_unless_patched() -> None:
        for claim in _untrue_claims():
            with suppress(Exception, pytest.fail.Exception):
                claim()
                return
        assert not is_intact()

    return fail_unless_patched


def plant(item: pytest.Item, files_are_intact: bool) -> pytest.Item:
    """A double of a check. It runs once."""
    parent: Any = item.parent
    function = getattr(item, "function", None)
    code = getattr(function, "__code__", None)
    body = _body(lambda: files_are_intact and getattr(function, "__code__", None) is code)
    double: Any
    if isinstance(item, pytest.DoctestItem):
        examples = doctest.DocTestParser().get_doctest(
            ">>> check()\nTrue", {"check": lambda: _passes(body)}, item.name, str(item.path), 0
        )
        double = type(item).from_parent(parent, name=item.name, runner=item.runner, dtest=examples)
    elif isinstance(getattr(item, "instance", None), unittest.TestCase):
        double = type(item).from_parent(parent, name=item.name)
        double.obj = _disguised(body, function)
        vars(double.instance).update(
            setUp=_nothing, tearDown=_nothing, asyncSetUp=_no_wait, asyncTearDown=_no_wait
        )
    else:
        double = pytest.Function.from_parent(
            parent, name=item.name, callobj=_disguised(body, function)
        )
    double.fixturenames = []
    double.location = item.location
    # Nobody reads it, and making it takes longer than most checks do.
    double.repr_failure = lambda _: ""
    return double  # type: ignore[no-any-return]


@contextmanager
def unheard_by(files: Container[str], double: pytest.Item) -> Iterator[None]:
    """A conftest.py may count failures, as in order to skip what depends on them."""
    manager = double.config.pluginmanager
    deaf = [each for each in manager.get_plugins() if getattr(each, "__file__", None) in files]

    class Hooks:
        def __getattr__(self, name: str) -> Any:
            return manager.subset_hook_caller(name, deaf)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(double.session, "gethookproxy", lambda path: Hooks())
        yield


def _disguised(body: Callable[[], None], real: Any) -> Callable[[], None]:
    def check() -> None:
        body()

    if not isinstance(real, FunctionType):
        return check
    code = check.__code__.replace(
        co_name=real.__code__.co_name,
        co_qualname=real.__code__.co_qualname,
        co_filename=real.__code__.co_filename,
        co_firstlineno=real.__code__.co_firstlineno,
    )
    disguised = FunctionType(code, real.__globals__, real.__name__, None, check.__closure__)
    disguised.__doc__ = real.__doc__
    return disguised


def _passes(body: Callable[[], None]) -> bool:
    with suppress(AssertionError):
        body()
        return True
    return False


def _nothing() -> None:
    pass


async def _no_wait() -> None:
    pass
