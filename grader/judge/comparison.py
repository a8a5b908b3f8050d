"""How a failed `assert a == b` reads: the two values, at the place where they first differ."""

from itertools import islice
from typing import Any

import pytest

from dojo.grader.boundary.mirrors import is_handle
from dojo.grader.language import N_
from dojo.grader.standins.showing import contrast, show

_DEEPEST = 10
_ONLY = {
    ("left", "keys"): N_("Only the left has these keys: {value}"),
    ("left", "items"): N_("Only the left has these items: {value}"),
    ("right", "keys"): N_("Only the right has these keys: {value}"),
    ("right", "items"): N_("Only the right has these items: {value}"),
}
_MOST_ITEMS = 5
_APPROXIMATE: tuple[type, ...] = (type(pytest.approx([])), type(pytest.approx({})))


def explain_comparison(operator: str, left: Any, right: Any) -> list[str]:
    """No lines, if the two values say it all."""
    if operator != "==" or is_handle(left) or is_handle(right):
        return []
    lines = [" == ".join(contrast(left, right))]
    path = ""
    if isinstance(right, _APPROXIMATE):
        right = _item_by_item(right)
    for _ in range(_DEEPEST):
        key = _first_difference(left, right)
        if not key:
            break
        left, right = left[key[0]], right[key[0]]
        path += f"[{contrast(key[0], None)[0]}]"
    if path:
        one, other = contrast(left, right)
        lines.append(
            N_("They first differ at {name}: {value} and {value2}").format(
                name=path, value=one, value2=other
            )
        )
    return lines + _remainders(left, right)


def _item_by_item(approx: Any) -> Any:
    def near(value: Any) -> Any:
        return pytest.approx(value, rel=approx.rel, abs=approx.abs, nan_ok=approx.nan_ok)

    if isinstance(approx.expected, dict):
        return {key: near(value) for key, value in approx.expected.items()}
    return [near(value) for value in approx.expected]


def _remainders(left: Any, right: Any) -> list[str]:
    """What only one of two collections has, or the first line at which two texts part."""
    kinds = {type(left), type(right)}
    if kinds <= {set, frozenset} or kinds == {dict}:
        what = "keys" if kinds == {dict} else "items"
        only = {
            side: sorted(show(item) for item in islice((i for i in one if i not in other), 100))
            for side, one, other in (("left", left, right), ("right", right, left))
        }
        return [
            _ONLY[side, what].format(value=", ".join(items[:_MOST_ITEMS]))
            + ", ..." * (len(items) > _MOST_ITEMS)
            for side, items in only.items()
            if items
        ]
    if kinds in ({list}, {tuple}) and len(left) != len(right):
        extra = show(max(left, right, key=len)[min(len(left), len(right))])
        return [
            N_("Their lengths are {left} and {right}. The first extra item is {value}").format(
                left=len(left), right=len(right), value=extra
            )
        ]
    if kinds == {str} and "\n" in left.strip() and "\n" in right.strip():
        pairs = zip(left.splitlines(keepends=True), right.splitlines(keepends=True), strict=False)
        for number, pair in enumerate(pairs, 1):
            if pair[0] != pair[1]:
                one, other = contrast(*pair)
                return [
                    N_("They first differ in line {number}: {value} and {value2}").format(
                        number=number, value=one, value2=other
                    )
                ]
    return []


def _first_difference(left: Any, right: Any) -> tuple[Any] | None:
    keys: Any = ()
    if type(left) is type(right) is dict:
        keys = (key for key in left if key in right)
    elif type(left) is type(right) and type(left) in (list, tuple):
        keys = range(min(len(left), len(right)))
    return next(((key,) for key in keys if (left[key] == right[key]) is False), None)
