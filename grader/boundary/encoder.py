"""From Python values to their wire form.

None, bools, numbers, text and bytes stand for themselves. All else is a list that starts with a
tag. Something with an identity is described once, with a number, and is a REFERENCE after that.
A container's items travel beside the message, so that nesting and cycles need no recursion.

A list or dict that is returned and that the sender has let go of needs no number, since the sender
can never see it again. Most answers are of that kind, and go inline.
"""

import sys
import types
from sys import getrefcount
from typing import Any

from dojo.grader.boundary import errors, values
from dojo.grader.boundary.channel import LARGEST_MAP
from dojo.grader.boundary.containers import ATTRIBUTES, DICT, KINDS, Kind, kind_of
from dojo.grader.boundary.mirrors import VALUE_BASES, special_names
from dojo.grader.boundary.operations import RETURN
from dojo.grader.boundary.side import Side, look_up
from dojo.grader.boundary.table import Table, Tracked

TUPLE, LIST, DICT_ITEMS, VALUE, SHARED_VALUE = range(1, 6)
CONTAINER, HANDLE, CLASS, WITHHELD_CLASS, NAMED = range(6, 11)

ATOMS = frozenset([type(None), bool, int, float, str, bytes])
# Sentinels that libraries compare by identity.
SENTINELS = ("dataclasses._FIELD", "dataclasses.MISSING")
_ROUTINES = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
# The modules of other objects that go by a name. The second has our own `time.sleep`.
_LIKE_ROUTINES = ("typing", "dojo.grader.sandbox.clocks")
_TEXT = frozenset([str])
_DEEPEST_INLINE = 16
# What `map` counts for an item that only its container holds.
_UNSHARED = next(map(getrefcount, [[]]))


class Withheld:
    """What comes back in place of a class that the other side may only name."""


class Encoder:
    def __init__(self, table: Table, side: Side) -> None:
        self._table = table
        self._side = side
        self._references = table.references
        self._unsent: list[int] = []
        self._withheld: list[type] = []
        self._handle_types: set[type] = set()  # whose instances are known to cross as handles

    def message(self, operation: int, body: tuple[Any, ...]) -> list[Any]:
        table = self._table
        unsent = self._unsent = table.changed() if table.tracked else []
        wire = self._given_away(body, 0) if operation == RETURN else self.many(body)
        contents = []
        # Encoding the items can add to `unsent`.
        for number in unsent:
            tracked = table.tracked[number]
            items = tracked.items = tracked.kind.items(tracked.container)
            contents.append([number, self.many(items)])
        forgotten, table.forgotten = table.forgotten, []
        return [operation, wire, contents, forgotten]

    def many(self, items: Any) -> list[Any]:
        wire = []
        for item in items:
            wire.append(
                item if type(item) in ATOMS else self._references.get(id(item)) or self.one(item)
            )
        return wire

    def _given_away(self, items: Any, depth: int) -> list[Any]:
        """The items of something that the sender no longer holds."""
        if ATOMS.issuperset(map(type, items)):
            return [*items]
        counts = [*map(getrefcount, items)]
        wire: list[Any] = []
        for item, count in zip(items, counts):  # noqa: B905
            cls = type(item)
            if cls in ATOMS:
                wire.append(item)
            elif count > _UNSHARED or depth > _DEEPEST_INLINE:
                wire.append(self.one(item))
            elif cls is list:
                wire.append([LIST, *self._given_away(item, depth + 1)])
            elif cls is not dict:
                wire.append(self.one(item))
            elif (
                len(item) <= LARGEST_MAP
                and ATOMS.issuperset(map(type, item.values()))
                and _TEXT.issuperset(map(type, item))
            ):
                wire.append(item)
            else:
                keys = self.many(item)
                wire.append([DICT_ITEMS, *keys, *self._given_away(item.values(), depth + 1)])
        return wire

    def one(self, value: Any) -> Any:
        reference = self._references.get(id(value))
        if reference is not None:
            return reference
        cls = type(value)
        if cls in KINDS:
            return self._container(value, KINDS[cls])
        if cls is tuple:
            return [TUPLE, *self.many(value)]
        if cls in ATOMS:
            return value
        if cls is types.TracebackType:
            return None
        if issubclass(cls, type):
            return self._class(value)
        if cls is not types.MethodType and cls not in self._handle_types:
            if described := values.take_apart(value):
                return [VALUE, described[0], self.many(described[1])]
            kind = kind_of(cls, self._side.shared)
            if cls.__module__ in self._side.shared and (parts := _shared_parts(value, kind)):
                return [SHARED_VALUE, self.one(cls), self.one(parts)]
            if kind and (kind := kind.narrowed(kind.setting(value))):
                return self._container(value, kind)
            if name := self._public_name(value):
                return [NAMED, self._table.add(value), *name]
            if cls is not types.FunctionType and not self._side.both_have(str(cls.__module__)):
                self._handle_types.add(cls)
        return self._handle(value)

    def _container(self, value: Any, kind: Kind) -> list[Any]:
        table, cls = self._table, type(value)
        described = [self.one(cls), self.one(kind.setting(value))]
        number = table.add(value)
        # A subclass's extra attributes are only here, so it stays while the other side has it.
        plain = cls in KINDS or kind.base not in KINDS
        table.tracked[number] = Tracked(value, kind, disposable=plain)
        if not plain:
            table.offered.add(id(value))
        self._unsent.append(number)
        return [CONTAINER, number, *described]

    def _handle(self, value: Any) -> list[Any]:
        cls = type(value)
        held: Any = None
        if issubclass(cls, BaseException):
            held = errors.take_apart(value)
        elif cls in _ROUTINES:
            held = value.__name__ if hasattr(value, "__name__") else ""
        elif issubclass(cls, VALUE_BASES):
            held = _builtin_value(value)
        else:
            held = self._side.fixed_attributes(value)
        described = [self.one(cls), self.one(held)]
        self._table.offered.add(id(value))
        return [HANDLE, self._table.add(value), *described]

    def _class(self, cls: type) -> list[Any]:
        module, doc = str(cls.__module__), cls.__doc__
        common = (
            self._side.both_have(module)
            and look_up(sys.modules.get(module), cls.__qualname__) is cls
        )
        usable = self._side.may_use_class(cls)
        bases = self.many(cls.__bases__)
        defined = special_names([cls]).union(
            name for name in vars(cls) if usable and type(name) is str and name[:1] != "_"
        )
        number = self._table.add(cls)
        if usable:
            self._table.offered.add(id(cls))
        else:
            self._withheld.append(cls)
            self._table.objects[number] = Withheld
        doc = doc if type(doc) is str and not common else None
        about = [module, cls.__qualname__, doc, bases, sorted(defined)]
        return [CLASS if usable else WITHHELD_CLASS, number, common, *about]

    def _public_name(self, value: Any) -> tuple[str, str] | None:
        """The name under which the other side has its own copy of a function or a sentinel."""
        if type(value).__module__ == "dataclasses":
            for sentinel in SENTINELS:
                module, _, name = sentinel.partition(".")
                if look_up(sys.modules[module], name) is value:
                    return module, name
        if type(value) not in _ROUTINES and type(value).__module__ not in _LIKE_ROUTINES:
            return None
        module, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
        if (
            type(module) is str
            and self._side.sends_by_name(module)
            and look_up(sys.modules.get(module), name) is value
        ):
            return module, name
        return None


def _builtin_value(value: Any) -> Any:
    """The built-in value inside an instance of a subclass, whatever the subclass overrides."""
    if issubclass(type(value), frozenset):
        return frozenset(frozenset.__iter__(value))
    base: Any = next(base for base in VALUE_BASES if issubclass(type(value), base))
    return base.__getnewargs__(value)[0]


def _shared_parts(value: Any, kind: Kind | None) -> tuple[Any, ...] | None:
    """The parts of an immutable instance of a class that both sides have."""
    cls = type(value)
    if "_member_map_" in vars(cls):
        return (value.name,)
    if issubclass(cls, tuple):
        return (_builtin_value(value),)
    # It may be a dict's key, so it must be whole from the start.
    if kind is ATTRIBUTES and getattr(vars(cls).get("__dataclass_params__"), "frozen", False):
        return (tuple(DICT.items(vars(value))),)
    return None
