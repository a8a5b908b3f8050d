"""The id table: every object with an identity that has crossed, under one number on both sides."""

import builtins
import collections
import types
from operator import is_
from sys import getrefcount
from typing import Any

from dojo.grader.boundary.containers import KINDS, Kind

REFERENCE = 0

# Known to both sides from the start. KeyboardInterrupt is not, since raising it ends a pytest run.
_COMMON: list[Any] = [
    *KINDS,
    *(object, bool, int, float, complex, str, bytes, tuple, frozenset, range, type(None)),
    *(NotImplemented, Ellipsis, collections.Counter, types.SimpleNamespace),
    *(types.FunctionType, types.MethodType, types.BuiltinFunctionType, types.ModuleType),
    *(property, classmethod, staticmethod),
    *(types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType),
    *(
        value
        for name, value in sorted(vars(builtins).items())
        if isinstance(value, type) and issubclass(value, BaseException) and name == value.__name__
        if value is not KeyboardInterrupt
    ),
]
_COMMON_OBJECTS = {-number: value for number, value in enumerate(_COMMON, 1)}
_COMMON_REFERENCES = {id(value): [REFERENCE, number] for number, value in _COMMON_OBJECTS.items()}


class Tracked:
    """A container, and its items as the other side last knew them."""

    __slots__ = ("container", "disposable", "items", "kind")

    def __init__(self, container: Any, kind: Kind, disposable: bool) -> None:
        self.container = container
        self.kind = kind
        self.disposable = disposable
        self.items: list[Any] | None = None  # None while it is still crossing


def _references_held_by_table() -> int:
    objects: dict[int, list[Any]] = {0: []}
    tracked = Tracked(objects[0], KINDS[list], True)
    return getrefcount(tracked.container)


_UNREACHABLE = _references_held_by_table()


class Table:
    def __init__(self, parity: int) -> None:
        self.objects: dict[int, Any] = dict(_COMMON_OBJECTS)
        self.references: dict[int, list[int]] = dict(_COMMON_REFERENCES)  # by id()
        self.offered: set[int] = set()  # the id() of what the other side may operate on
        self.tracked: dict[int, Tracked] = {}
        self.forgotten: list[int] = []  # not yet told to the other side
        self._parity = parity
        self._last = parity
        self._kept: set[int] = set()

    def add(self, value: Any) -> int:
        self._last += 2
        self.objects[self._last] = value
        self.references[id(value)] = [REFERENCE, self._last]
        return self._last

    def adopt(self, number: int, value: Any) -> None:
        """Enter an object under the number that the other side gave it."""
        if type(number) is not int or number % 2 == self._parity or number in self.objects:
            raise ValueError("the number is not free")
        self.objects[number] = value
        self.references[id(value)] = [REFERENCE, number]

    def changed(self) -> list[int]:
        """The containers that changed on this side. Those that nothing can reach are dropped.

        Without the dropping, each call would rescan every value that the check has ever seen.
        """
        changed, unreachable = [], []
        for number, tracked in self.tracked.items():
            before = tracked.items
            if before is None:
                continue
            now = tracked.kind.items(tracked.container)
            if len(now) != len(before) or not (
                now == before if tracked.kind.raw else all(map(is_, now, before))
            ):
                changed.append(number)
            elif tracked.disposable and getrefcount(tracked.container) <= _UNREACHABLE:
                unreachable.append(number)
        for number in unreachable:
            self.drop(number)
        self.forgotten += unreachable
        return changed

    def drop(self, number: int) -> None:
        tracked = self.tracked.pop(number, None)
        if tracked is not None:
            key = id(tracked.container)
            del self.objects[number], self.references[key]
            self.offered.discard(key)

    def keep_present(self) -> None:
        """Containers that have crossed so far, such as a module's constants, outlive a check."""
        self._kept = set(self.tracked)

    def end_check(self) -> None:
        for number in self.tracked.keys() - self._kept:
            self.drop(number)
            self.forgotten.append(number)
