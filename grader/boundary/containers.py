"""Mutable data: each side has a copy, and a changed one is sent again when control changes sides.

A kind reads and writes through the built-in type, never through a subclass's own methods.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Collection
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from dojo.grader.boundary.values import numpy_dtype, type_name

# Keys go in by batches so that the watchdog can interrupt, should they be chosen to collide.
_BATCH = 512


class Kind:
    """How one built-in container is read, made and filled."""

    # Its items are made anew on each read, so they are compared by value, not identity.
    raw = False

    def __init__(self, base: Any) -> None:
        self.base = base

    def items(self, container: Any) -> list[Any]:
        return list(self.base.__iter__(container))

    def setting(self, container: Any) -> Any:
        """What `empty` needs besides the class."""
        return None

    def narrowed(self, setting: Any) -> "Kind | None":
        """The kind of a container with that setting, or None if such a one cannot be copied."""
        return self

    def empty(self, cls: type, setting: Any) -> Any:
        return self.base.__new__(cls)

    def fill(self, container: Any, items: list[Any]) -> None:
        self.base.clear(container)
        self.base.extend(container, items)


class Set(Kind):
    def fill(self, container: Any, items: list[Any]) -> None:
        set.clear(container)
        for start in range(0, len(items), _BATCH):
            set.update(container, items[start : start + _BATCH])


class Dict(Kind):
    def items(self, container: Any) -> list[Any]:
        if type(container) is dict:
            return [*container, *container.values()]
        return [*self.base.keys(container), *self.base.values(container)]

    def fill(self, container: Any, items: list[Any]) -> None:
        base, half = self.base, len(items) // 2
        base.clear(container)
        if type(container) is dict and half <= _BATCH:
            container.update(zip(items, items[half:]))  # noqa: B905
            return
        for key, value in zip(items[:half], items[half:], strict=True):
            base.__setitem__(container, key, value)


class DefaultDict(Dict):
    def setting(self, container: Any) -> Any:
        return container.default_factory

    def empty(self, cls: type, setting: Any) -> Any:
        container = self.base.__new__(cls)
        defaultdict.__init__(container, setting)
        return container


class Deque(Kind):
    def setting(self, container: Any) -> Any:
        return container.maxlen

    def empty(self, cls: type, setting: Any) -> Any:
        container = self.base.__new__(cls)
        deque.__init__(container, (), setting)
        return container


class Bytes(Kind):
    raw = True

    def items(self, container: Any) -> list[Any]:
        return [bytes(memoryview(container))]

    def fill(self, container: Any, items: list[Any]) -> None:
        super().fill(container, bytes.__bytes__(items[0]))  # type: ignore[arg-type]


class Attributes(Dict):
    """An instance of a class that both sides have: its attributes are its items."""

    def items(self, container: Any) -> list[Any]:
        attributes = vars(container)
        return [*attributes, *attributes.values()]

    def fill(self, container: Any, items: list[Any]) -> None:
        DICT.fill(vars(container), items)


class Array(Kind):
    """A numpy array of plain numbers or text."""

    raw = True

    def items(self, container: Any) -> list[Any]:
        return [container.tobytes()]

    def setting(self, container: Any) -> Any:
        dtype = container.dtype
        name = dtype.kind if dtype.kind in "OTV" else dtype.str
        name = "V" if hasattr(dtype, "na_object") else name
        return (name, container.shape, container.flags.writeable)

    def narrowed(self, setting: Any) -> Kind | None:
        return _OTHER_ARRAYS.get(setting[0], self)

    def empty(self, cls: type, setting: Any) -> Any:
        # Zeroed, so that an array that is never filled cannot show the judge's old memory.
        array = import_module("numpy").zeros(setting[1], self._dtype(setting[0]))
        array.flags.writeable = setting[2]
        return array

    def fill(self, container: Any, items: list[Any]) -> None:
        writeable, container.flags.writeable = container.flags.writeable, True
        container[...] = self._flat(items, container.dtype).reshape(container.shape)
        container.flags.writeable = writeable

    def _dtype(self, name: str) -> Any:
        return numpy_dtype(name)

    def _flat(self, items: list[Any], dtype: Any) -> Any:
        return import_module("numpy").frombuffer(items[0], dtype)


class ItemArray(Array):
    """A numpy array of objects, or of texts of any length. Its bytes would be pointers."""

    def __init__(self, raw: bool) -> None:
        super().__init__(None)
        self.raw = raw

    def items(self, container: Any) -> list[Any]:
        return list(container.flat)

    def _dtype(self, name: str) -> Any:
        return name

    def _flat(self, items: list[Any], dtype: Any) -> Any:
        # numpy would make text of a handle by running the other side's code.
        plain = map(str.__str__, items) if self.raw else items
        # `array` would look inside the items, and make a list of lists into a table.
        return import_module("numpy").fromiter(plain, object)


DICT = Dict(dict)
ATTRIBUTES = Attributes(object)
ARRAY = Array(None)
# By the kind of their dtype. Records, and texts that may be missing, are not copied.
_OTHER_ARRAYS = {"O": ItemArray(raw=False), "T": ItemArray(raw=True), "V": None}
KINDS: dict[type, Kind] = {
    list: Kind(list),
    dict: DICT,
    set: Set(set),
    bytearray: Bytes(bytearray),
    deque: Deque(deque),
    OrderedDict: Dict(OrderedDict),
    defaultdict: DefaultDict(defaultdict),
}


def kind_of(cls: type, shared: Collection[str]) -> Kind | None:
    """The kind of a class's instances, if they are containers. `shared` names modules."""
    for base in cls.__mro__:
        if base in KINDS:
            return KINDS[base]
    if cls is SimpleNamespace:
        return Attributes(SimpleNamespace)
    if type_name(cls) == "numpy.ndarray" and cls is import_module("numpy").ndarray:
        return ARRAY
    if cls.__module__ in shared and _is_plain_class(cls):
        return ATTRIBUTES
    return None


def _is_plain_class(cls: type) -> bool:
    return (
        cls.__new__ is object.__new__  # type: ignore[comparison-overlap]
        and bool(cls.__dictoffset__)
        and not any(vars(base).get("__slots__") for base in cls.__mro__)
    )
