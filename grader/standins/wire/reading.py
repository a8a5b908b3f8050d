"""Reading a request's body, which may have been made to do harm."""

import json
import math
from typing import Any, NoReturn, TypeVar

from dojo.grader.language import N_
from dojo.grader.standins.protocol import DEEPEST, Refusal
from dojo.grader.standins.showing import show

T = TypeVar("T")
Json = dict[str, Any]

MOST_MB = 4
# A few bytes of JSON can become an object of a hundred, and every request is kept.
MOST_VALUES = 100_000
_KINDS = {str: N_("a string"), list: N_("a list"), dict: N_("an object"), int: N_("a whole number")}
_NUMBERS = ("temperature", "top_p", "max_tokens", "max_completion_tokens", "max_output_tokens")


class Refused(Exception):
    def __init__(self, reason: str, mistake: str = "bad-request") -> None:
        self.refusal = Refusal(reason, mistake)


def parse(body: bytes) -> Json:
    if len(body) > MOST_MB * 2**20:
        raise Refused(N_("its body is larger than {limit} MB.").format(limit=MOST_MB))
    try:
        value = json.loads(body.decode(), parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        _too_deep()
    except ValueError:
        raise Refused(
            N_("its body must be JSON, not {value}.").format(value=show(body[:80]))
        ) from None
    require_bounds(value)
    return expect(value, dict, N_("its body"))


def require_bounds(value: Any) -> None:
    level, count = [value], 0
    for _ in range(DEEPEST):
        level = [
            item
            for each in level
            if isinstance(each, dict | list)
            for item in (each.values() if isinstance(each, dict) else each)
        ]
        count += len(level)
        if count > MOST_VALUES:
            raise Refused(N_("it holds more than {limit:,} values.").format(limit=MOST_VALUES))
    if level:
        _too_deep()


def require_numbers(sent: Json) -> None:
    """A setting that was read from a file or a variable is often still a text."""
    for name in _NUMBERS:
        value = sent.get(name)
        if value is not None and type(value) not in (int, float):
            raise Refused(
                N_("{name} must be a number, not {value}.").format(name=name, value=show(value))
            )


def require_offered(name: str, offered: list[Any]) -> None:
    if name and name not in offered:
        raise Refused(
            N_("tool_choice names {value}, which is not one of the tools.").format(value=show(name))
        )


def expect(value: Any, kind: type[T], where: str) -> T:
    if type(value) is not kind:
        raise Refused(
            N_("{where} must be {kind}, not {value}.").format(
                where=where, kind=_KINDS[kind], value=show(value)
            )
        )
    return value


def field(owner: Json, name: str, kind: type[T], where: str = "") -> T:
    if name not in owner:
        raise Refused(
            N_('{where} needs "{name}".').format(where=where, name=name)
            if where
            else N_('it needs "{name}".').format(name=name)
        )
    return expect(owner[name], kind, f"{where}.{name}" if where else name)


def optional(owner: Json, name: str, kind: type[T], where: str = "") -> T:
    """An empty value if it is left out or null."""
    return kind() if owner.get(name) is None else field(owner, name, kind, where)


def objects(values: list[Any], where: str) -> list[tuple[str, Json]]:
    """Each item of a list, after the words for its place."""
    return [
        (f"{where}[{index}]", expect(value, dict, f"{where}[{index}]"))
        for index, value in enumerate(values)
    ]


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _too_deep() -> NoReturn:
    raise Refused(N_("it is nested more than {limit} levels deep.").format(limit=DEEPEST)) from None
