"""Immutable data that crosses as a copy: how to take each type apart and build it again.

The judge runs `build` on parts that the student's process chose, so each type states the exact
types of its parts, and none of these constructors runs or opens anything.
"""

import operator
import sys
import types
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any, NamedTuple

# Summing a longer range would hold the judge inside one C call. Longer ones cross as handles.
_LONGEST_RANGE = 10_000_000


class Recipe(NamedTuple):
    parts: Callable[[Any], tuple[Any, ...] | None]  # None: this one cannot cross as a copy
    types: tuple[type, ...]  # of the leading parts
    build: Callable[..., Any] | None = None  # by default, the class itself


def _fields(*names: str) -> Callable[[Any], tuple[Any, ...]]:
    return lambda value: tuple(getattr(value, name) for name in names)


def _text(value: object) -> tuple[str]:
    return (str(value),)


def _range_parts(value: range) -> tuple[int, int, int] | None:
    return None if value[_LONGEST_RANGE:] else (value.start, value.stop, value.step)


def _build_range(start: int, stop: int, step: int) -> range:
    if _range_parts(value := range(start, stop, step)) is None:
        raise ValueError("the range is too long")
    return value


def _build_frozenset(*items: Any) -> frozenset[Any]:
    # A generator lets the watchdog in, should the items have been chosen to collide.
    return frozenset(item for item in items)


def _with_fold(name: str) -> Callable[..., Any]:
    return lambda *parts: getattr(import_module("datetime"), name)(*parts[:-1], fold=parts[-1])


def _build_parameter(name: str, kind: int, default: Any, annotation: Any) -> Any:
    return import_module("inspect").Parameter(name, kind, default=default, annotation=annotation)


def _build_signature(returns: Any, *parameters: Any) -> Any:
    return import_module("inspect").Signature(parameters, return_annotation=returns)


def _build_alias(origin: Any, *arguments: Any) -> Any:
    return origin[arguments if len(arguments) != 1 else arguments[0]]


def _alias_parts(alias: Any) -> tuple[Any, ...]:
    typing = import_module("typing")
    return (typing.get_origin(alias), *typing.get_args(alias))


def numpy_dtype(text: str) -> Any:
    """A dtype of plain numbers or text. Raw bytes read as objects would be pointers."""
    dtype = import_module("numpy").dtype(text)
    if dtype.kind not in "biufcmMSU":
        raise ValueError("not a plain dtype")
    return dtype


def _build_numpy_scalar(dtype: str, data: bytes) -> Any:
    return import_module("numpy").ndarray((), numpy_dtype(dtype), data)[()]


_DAY = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond", "tzinfo", "fold")
_PATH = Recipe(_text, (str,))
_ALIAS = Recipe(_alias_parts, (), _build_alias)
_UNION = Recipe(lambda union: union.__args__, (), lambda *members: reduce(operator.or_, members))

RECIPES: dict[str, Recipe] = {
    "builtins.complex": Recipe(_fields("real", "imag"), (float, float)),
    "builtins.range": Recipe(_range_parts, (int, int, int), _build_range),
    "builtins.slice": Recipe(_fields("start", "stop", "step"), ()),
    "builtins.frozenset": Recipe(tuple, (), _build_frozenset),
    "builtins.dict_keys": Recipe(tuple, (), lambda *keys: dict.fromkeys(k for k in keys).keys()),
    "builtins.dict_values": Recipe(tuple, (), lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": Recipe(tuple, (), lambda *pairs: {k: v for k, v in pairs}.items()),  # noqa: C416
    "builtins.mappingproxy": Recipe(lambda view: (dict(view),), (dict,), types.MappingProxyType),
    "decimal.Decimal": Recipe(_text, (str,)),
    "fractions.Fraction": Recipe(_fields("numerator", "denominator"), (int, int)),
    "datetime.date": Recipe(_fields(*_DAY), (int,) * 3),
    "datetime.time": Recipe(_fields(*_TIME), (int,) * 4, _with_fold("time")),
    "datetime.datetime": Recipe(_fields(*_DAY, *_TIME), (int,) * 7, _with_fold("datetime")),
    "datetime.timedelta": Recipe(_fields("days", "seconds", "microseconds"), (int,) * 3),
    "datetime.timezone": Recipe(lambda zone: zone.__getinitargs__(), ()),
    "zoneinfo.ZoneInfo": Recipe(_fields("key"), (str,)),
    "uuid.UUID": Recipe(_text, (str,)),
    "pathlib.PosixPath": _PATH,
    "pathlib.WindowsPath": _PATH,
    "pathlib.PurePosixPath": _PATH,
    "pathlib.PureWindowsPath": _PATH,
    "inspect.Parameter": Recipe(
        lambda p: (p.name, int(p.kind), p.default, p.annotation), (str, int), _build_parameter
    ),
    "inspect.Signature": Recipe(
        lambda s: (s.return_annotation, *s.parameters.values()), (), _build_signature
    ),
    "types.GenericAlias": _ALIAS,
    "types.UnionType": _UNION,
    "typing.Union": _UNION,
    "typing._GenericAlias": _ALIAS,
    "typing._UnionGenericAlias": _ALIAS,
    "typing._LiteralGenericAlias": _ALIAS,
    "typing._AnnotatedAlias": _ALIAS,
    "numpy.str_": Recipe(lambda text: (str.__str__(text),), (str,)),
    "numpy.bytes_": Recipe(lambda data: (bytes.__bytes__(data),), (bytes,)),
    "numpy.generic": Recipe(
        lambda n: (n.dtype.str, n.tobytes()), (str, bytes), _build_numpy_scalar
    ),
}


def type_name(cls: type) -> str:
    """A class's public name: Python moves classes between private submodules."""
    return f"{str(cls.__module__).partition('.')[0]}.{cls.__qualname__}"


def take_apart(value: Any) -> tuple[str, tuple[Any, ...]] | None:
    """The recipe's name and the parts, if the value is of one of these types."""
    name = type_name(type(value))
    if name.startswith("numpy.") and isinstance(value, sys.modules["numpy"].generic):
        name = "numpy.generic" if value.dtype.kind in "biufcmM" else name
    parts = RECIPES[name].parts(value) if name in RECIPES else None
    return None if parts is None else (name, parts)


def build(name: str, parts: list[Any]) -> Any:
    recipe = RECIPES[name]
    if any(type(parts[index]) is not cls for index, cls in enumerate(recipe.types)):
        raise TypeError(f"these are not the parts of a {name}")
    module, _, attribute = name.partition(".")
    return (recipe.build or getattr(import_module(module), attribute))(*parts)
