"""From the wire form back to Python values. See `encoder` for the form.

On the judge's side this reads what an adversary wrote. It builds data and mirrors, and runs
nothing that the message names. Any exception here means that the message was malformed.
"""

import types
from collections.abc import Callable
from typing import Any

from dojo.grader.boundary import encoder, errors, mirrors, values
from dojo.grader.boundary.containers import ATTRIBUTES, DICT, KINDS, kind_of
from dojo.grader.boundary.mirrors import Mirror
from dojo.grader.boundary.table import REFERENCE, Table, Tracked


class Decoder:
    def __init__(self, table: Table, peer: mirrors.Asker) -> None:
        self._table = table
        self._objects = table.objects
        self._peer = peer
        self._side = peer.side
        self._mirrors: dict[type, type] = {}  # the class of the handles, by the far class
        self.names: dict[int, str] = {}  # of far functions, by id(), for a trace to show
        self._readers: dict[int, Callable[..., Any]] = {
            REFERENCE: table.objects.__getitem__,
            encoder.DICT_ITEMS: self._dict,
            encoder.VALUE: self._value,
            encoder.SHARED_VALUE: self._shared_value,
            encoder.CONTAINER: self._container,
            encoder.HANDLE: self._handle,
            encoder.CLASS: self._class,
            encoder.WITHHELD_CLASS: self._withheld_class,
            encoder.NAMED: self._named,
        }

    def message(self, message: Any) -> tuple[int, list[Any]]:
        operation, wire, contents, forgotten = message
        body = self.many(wire)
        if contents:
            table = self._table.tracked
            filling = []
            for number, wire_items in contents:
                items = self.many(wire_items)
                filling.append((table[number], items))
            # Children come after their parents, and a key must be whole before it is hashed.
            for tracked, items in reversed(filling):
                tracked.items = None
                tracked.kind.fill(tracked.container, items)
                tracked.items = tracked.kind.items(tracked.container)
        for number in forgotten:
            self._table.drop(number)
        return operation, body

    def many(self, wire: Any) -> list[Any]:
        items = []
        for item in wire:
            if type(item) is list:
                item = self._objects[item[1]] if item[0] == REFERENCE else self._tagged(item)
            items.append(item)
        return items

    def one(self, wire: Any) -> Any:
        return self._tagged(wire) if type(wire) is list else wire

    def _tagged(self, wire: list[Any]) -> Any:
        tag = wire[0]
        if tag == encoder.LIST:
            return self.many(wire[1:])
        if tag == encoder.TUPLE:
            return tuple(self.many(wire[1:]))
        return self._readers[tag](*wire[1:])

    def _dict(self, *items: Any) -> dict[Any, Any]:
        made: dict[Any, Any] = {}
        DICT.fill(made, self.many(items))
        return made

    def _value(self, name: str, parts: Any) -> Any:
        return values.build(name, self.many(parts))

    def _shared_value(self, wire_class: Any, parts: Any) -> Any:
        cls, (held,) = self._some_class(wire_class), self.one(parts)
        if type(cls) is Mirror or cls.__module__ not in self._side.shared:
            raise TypeError("not a class that both sides have")
        if "_member_map_" in vars(cls):
            return vars(cls)["_member_map_"][held]
        if issubclass(cls, tuple):
            return tuple.__new__(cls, _exactly(tuple, held))
        value = ATTRIBUTES.empty(cls, None)
        ATTRIBUTES.fill(value, list(_exactly(tuple, held)))
        return value

    def _container(self, number: int, wire_class: Any, setting: Any) -> Any:
        cls = self._some_class(wire_class)
        kind = KINDS.get(cls) or kind_of(cls, () if type(cls) is Mirror else self._side.shared)
        setting = self.one(setting)
        if not (kind and (kind := kind.narrowed(setting))):
            raise TypeError("not a container")
        container = kind.empty(cls, setting)
        self._table.adopt(number, container)
        self._table.tracked[number] = Tracked(container, kind, disposable=True)
        return container

    def _handle(self, number: int, wire_class: Any, wire_held: Any) -> Any:
        cls, held = self._some_class(wire_class), self.one(wire_held)
        handle: Any
        if cls in self._mirrors:
            handle = object.__new__(self._mirrors[cls])
        elif issubclass(cls, BaseException):
            handle = errors.build(cls, held)
        elif issubclass(cls, mirrors.VALUE_BASES):
            base: Any = next(base for base in mirrors.VALUE_BASES if issubclass(cls, base))
            if cls is base:
                raise TypeError("plain data is never a handle")
            handle = base.__new__(cls, _exactly(base, held))
        elif cls is types.CoroutineType:
            handle = self._coroutine(number)
        elif mirrors.holds_value(cls):
            raise TypeError("a container is never a handle")
        else:
            mirror = cls if type(cls) is Mirror else mirrors.mirror_of_local(self._peer, cls)
            handle = object.__new__(self._mirrors.setdefault(cls, mirror))
        if type(held) is str and cls in self._mirrors:
            self.names[id(handle)] = held
        elif type(held) is tuple and cls in self._mirrors:
            self._side.keep_attributes(handle, held)
        self._table.adopt(number, handle)
        return handle

    async def _coroutine(self, number: int) -> Any:
        """A real coroutine, since asyncio accepts nothing else. The far one runs there."""
        return await self._peer.result_of(self._table.objects[number])

    def _class(
        self, number: int, common: bool, module: str, name: str, doc: Any, bases: Any, defined: Any
    ) -> type:
        local_bases = [self._some_class(base) for base in bases]
        cls = self._side.resolve(module, name) if common else None
        if not isinstance(cls, type):
            about = {
                "__module__": _exactly(str, module),
                "__qualname__": _exactly(str, name),
                "__doc__": doc and _exactly(str, doc),
            }
            short = name.rpartition(".")[2]
            cls = mirrors.mirror_class(self._peer, short, about, local_bases, defined)
        self._table.adopt(number, cls)
        return cls

    def _withheld_class(self, *described: Any) -> type:
        cls = self._class(*described)
        if type(cls) is not Mirror:
            # This side may make its own `map` or `zip`, and that number would describe none.
            del self._table.references[id(cls)]
        return cls

    def _named(self, number: int, module: str, name: str) -> Any:
        value = self._side.resolve(module, name)
        if value is None:
            raise LookupError(f"{module}.{name} is unknown here")
        self._table.adopt(number, value)
        return value

    def _some_class(self, wire: Any) -> Any:
        cls = self.one(wire)
        if not issubclass(type(cls), type):
            raise TypeError("not a class")
        return cls


def _exactly(cls: type, value: Any) -> Any:
    if type(value) is not cls:
        raise TypeError(f"not a {cls.__name__}")
    return value
