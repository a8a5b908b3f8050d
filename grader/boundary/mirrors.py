"""Mirrors: local classes whose instances stand for the other side's objects."""

import types
from abc import ABCMeta
from collections.abc import Callable, Collection, Generator, Iterable
from typing import Any, Protocol

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.containers import ARRAY, kind_of
from dojo.grader.boundary.side import Side

# An instance of a subclass of these holds the built-in's value, and is compared by it.
VALUE_BASES = (str, int, float, bytes, tuple, frozenset)
# Of the names with double underscores, those that mean the far object's, not the mirror's.
_FAR_NAMES = frozenset(
    [
        "__name__",
        "__qualname__",
        "__signature__",
        "__annotations__",
        "__code__",
        "__defaults__",
        "__kwdefaults__",
        "__wrapped__",
        "__func__",
        "__all__",
        "__version__",
        "__members__",
        "__match_args__",
        "__dataclass_fields__",
        "__dict__",
        "__dataclass_params__",
        "__slots__",
        "__globals__",
    ]
)
_NEVER_COPIED = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)


class Asker(Protocol):
    """What a mirror needs of its end of the conversation."""

    @property
    def side(self) -> Side: ...

    def request(self, operation: int, *body: Any) -> Any: ...

    def call(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any: ...

    def get(self, target: Any, name: str) -> Any: ...

    def class_seen_by_check(self, mirror: type) -> type: ...

    async def result_of(self, awaitable: Any) -> Any: ...

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any: ...


def _peer(mirror: Any) -> Asker:
    cls = mirror if type(mirror) is Mirror else type(mirror)
    peer: Asker = type.__getattribute__(cls, "_dojo_peer")
    return peer


def _get(self: Any, name: str) -> Any:
    if name.startswith("__") and name.endswith("__") and name not in _FAR_NAMES:
        raise AttributeError(name)
    return _peer(self).get(self, name)


def _set(self: Any, name: str, value: Any) -> None:
    _peer(self).request(op.SET, self, name, value)


def _delete(self: Any, name: str) -> None:
    _peer(self).request(op.DELETE, self, name)


def _call(self: Any, /, *args: Any, **named: Any) -> Any:
    return _peer(self).call(self, args, named)


def _special(name: str) -> Callable[..., Any]:
    def method(self: Any, *args: Any) -> Any:
        return _peer(self).request(op.SPECIAL, self, name, *args)

    return method


def _operator(name: str) -> Callable[..., Any]:
    def method(self: Any, *args: Any) -> Any:
        return _peer(self).operate(self, name, args)

    return method


def _await(self: Any) -> Generator[Any, None, Any]:
    return _peer(self).result_of(self).__await__()


def _far(name: str) -> property:
    return property(lambda self: _peer(self).get(self, name))


class _Doc:
    """A class's docstring is known here. An instance may have its own, as a wrapped tool does."""

    def __init__(self, of_class: str | None) -> None:
        self._of_class = of_class

    def __get__(self, instance: Any, _: Any = None) -> Any:
        return self._of_class if instance is None else _peer(instance).get(instance, "__doc__")


_METHODS: dict[str, Any] = {
    **{name: _special(name) for name in op.PROTOCOLS},
    **{name: _operator(name) for name in op.OPERATORS},
    "__await__": _await,
}


class _ClassNamespace(dict[str, Any]):
    """A patch looks here for what to put back, so a name that is not local is looked up there."""

    def __init__(self, mirror: type) -> None:
        super().__init__(type.__dict__["__dict__"].__get__(mirror))
        self._mirror = mirror

    def __missing__(self, name: str) -> Any:
        if not op.is_in_namespace(name):
            raise KeyError(name)
        return _peer(self._mirror).get(self._mirror, "__dict__")[name]

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


class Mirror(ABCMeta):
    """The class of mirrors. Calling one, or reading its attributes, asks the real class."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "Mirror":
        if "_dojo_peer" not in namespace:
            raise TypeError(f"{name} cannot inherit from a class that lives in another process")
        return super().__new__(cls, name, bases, namespace)

    def __setattr__(cls, name: str, value: Any) -> None:
        # ABCMeta keeps its own books on the class.
        if name in ("_abc_impl", "__abstractmethods__"):
            type.__setattr__(cls, name, value)
        else:
            _set(cls, name, value)

    def __bool__(cls) -> bool:
        return True

    def __dir__(cls) -> Any:
        """What `Mock(spec=cls)` reads. The judge lists no class of its own."""
        is_judge = _peer(cls).side.parity == 0
        return _METHODS["__dir__"](cls) if is_judge else type.__dir__(cls)

    __dict__ = property(_ClassNamespace)  # type: ignore[misc]
    __call__ = _call
    __getattr__ = _get
    __delattr__ = _delete
    __iter__ = _METHODS["__iter__"]
    __len__ = _METHODS["__len__"]
    __getitem__ = _METHODS["__getitem__"]


def is_handle(value: Any) -> bool:
    """Whether this stands for a far object and holds no value of its own."""
    cls = type(value)
    return type(cls) is Mirror and not type.__getattribute__(cls, "_dojo_holds_value")


def special_names(classes: Iterable[type]) -> set[str]:
    return {
        name
        for cls in classes
        if cls is not object
        for name in op.SPECIAL_METHODS.intersection(vars(cls))
        if vars(cls)[name] is not None
    }


def holds_value(cls: type) -> bool:
    """Not so an array: some cannot be copied, such as a masked one, and those are handles."""
    return issubclass(cls, (*VALUE_BASES, BaseException)) or kind_of(cls, ()) not in (None, ARRAY)


def mirror_class(
    peer: Asker, name: str, about: dict[str, Any], bases: list[type], defined: Collection[str]
) -> type:
    """The mirror of a class that this side lacks. `defined` is what its own body defines."""
    kept: list[type] = []
    defined = set(defined)
    for base in bases:
        if type(base) is Mirror or holds_value(base) or base.__module__ in peer.side.shared:
            kept.append(base)
        else:
            defined |= special_names(base.__mro__)
    mirror = _make(peer, name, about, kept, defined)
    for base in bases:
        if base not in kept and isinstance(base, ABCMeta):
            base.register(mirror)
    return mirror


def mirror_of_local(peer: Asker, cls: type) -> type:
    """The mirror for far instances of a class that this side has too, such as generators."""
    about: dict[str, Any] = {
        "__module__": cls.__module__,
        # isinstance() falls back on this, which is how `inspect` recognises a far generator.
        "__class__": property(lambda self: cls),
    }
    if cls is types.FunctionType:
        about["__get__"] = lambda self, owner, _=None: (
            self if owner is None else types.MethodType(self, owner)
        )
    if cls in _NEVER_COPIED:
        about["__copy__"] = about["__deepcopy__"] = lambda self, _=None: self
    return _make(peer, cls.__name__, about, [], special_names(cls.__mro__))


def _make(
    peer: Asker, name: str, about: dict[str, Any], bases: list[type], defined: set[str]
) -> type:
    with_value = any(map(holds_value, bases))
    forwarded = defined & op.SPECIAL_METHODS
    if with_value:
        forwarded -= op.COMPARISONS
    namespace: dict[str, Any] = {name: _METHODS[name] for name in forwarded}
    if "__call__" in forwarded:
        namespace["__call__"] = lambda self, /, *args, **named: peer.call(self, args, named)
    namespace |= {"_dojo_peer": peer, "_dojo_holds_value": with_value, "__getattr__": _get}
    # A local base class must not answer for what the far class overrides or the far object holds.
    for base in bases:
        for attribute in type.__dir__(base):
            if not attribute.startswith("_") and (attribute in defined or not with_value):
                namespace[attribute] = _far(attribute)
    if any(issubclass(base, BaseException) for base in bases):
        # Its text is needed for the report, when the process that raised it may be gone.
        namespace["__str__"] = lambda self: vars(self).get("_dojo_text", "")
        namespace.pop("__repr__", None)
    else:
        namespace |= {"__setattr__": _set, "__delattr__": _delete}
        namespace["__copy__"] = lambda self: peer.request(op.COPY, self, False)
        namespace["__deepcopy__"] = lambda self, _: peer.request(op.COPY, self, True)
        if not with_value:
            namespace["__dict__"] = _far("__dict__")
            namespace["__class__"] = property(lambda self: peer.class_seen_by_check(type(self)))
            about = about | {"__doc__": _Doc(about.get("__doc__"))}
    if "__eq__" in namespace:
        namespace["__ne__"] = _METHODS["__ne__"]
        namespace.setdefault("__hash__", peer.side.hash_of_the_unhashable)
    mirror = Mirror(name, tuple(bases), namespace | about)
    mirror.__abstractmethods__ = frozenset()
    return mirror
