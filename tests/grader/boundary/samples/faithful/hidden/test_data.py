import collections
import datetime as dt
import math
import pathlib
import types
import uuid
from decimal import Decimal
from fractions import Fraction

import numpy as np
import problem
import pytest
import shapes
from problem import REGISTRY, echo, run

VALUES = [
    *(None, True, 0, -(2**63) - 1, 2**64, 10**5000, 0.1, math.inf, 1 + 2j, "", "ก\ud800", b"\0"),
    *((), (1, (2, [3])), {1, (2, 3)}, frozenset("ab"), {(1, 2): {None: []}}, bytearray(b"ab")),
    *(Fraction(1, 3), Decimal("1.10"), range(1, 9, 2), slice(1, None), uuid.UUID(int=5), ...),
    *(dt.date(2020, 2, 29), dt.time(1, 2), dt.timedelta(days=-1), pathlib.PurePosixPath("a/b")),
    dt.datetime(2020, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=7))),
    *(collections.Counter("aab"), collections.OrderedDict(b=1, a=2), collections.deque([1], 3)),
    *(collections.defaultdict(list, a=[1]), types.SimpleNamespace(a=[1]), {"a": 1}.keys()),
    *(shapes.Suit.HEARTS, shapes.Pair(1, 2), shapes.Point(1, 2), shapes.Node(1, shapes.Node(2))),
    *(int, list[str], int | None, np.float32(1.5), np.str_("ก"), np.str_(""), np.bytes_(b"a")),
]


@pytest.mark.parametrize("index", range(len(VALUES)))
def test_a_copy_made_there_is_equal_and_of_the_same_type(index):
    value = VALUES[index]
    copied = echo(value) if type(value).__name__ == "dict_keys" else problem.clone(value)
    assert type(copied) is type(value)
    assert copied == value


def test_signs_and_nan():
    assert math.copysign(1, echo(-0.0)) == -1
    assert math.isnan(echo(math.nan))


def test_a_container_comes_back_as_itself():
    items = [[1]]
    assert echo(items) is items
    assert run("result = items[0]", items=items) is items[0]
    assert problem.clone(items) is not items


def test_changes_to_an_argument_are_seen():
    items, table, seen = [1, [2]], {"a": 1, "b": 2}, {1}
    run("a[1].append(3); a[0] = True; del t['a']; s.add(2)", a=items, t=table, s=seen)
    assert (items, table, seen) == ([1, [2, 3]], {"b": 2}, {1, 2})
    assert items[0] is True


def test_changes_are_seen_in_the_middle_of_a_call():
    items = []
    assert run("a.append(1); f(); result = a[:]", a=items, f=lambda: items.append(len(items))) == [
        1,
        1,
    ]


def test_changes_survive_an_exception():
    items = []
    with pytest.raises(ZeroDivisionError):
        run("a.append(1); 1 / 0", a=items)
    assert items == [1]


def test_aliases_and_cycles():
    rows = run("row = []; result = [row, row]; row.append(result)")
    assert rows[0] is rows[1]
    assert rows[0][0] is rows


def test_a_list_that_is_kept_there_stays_in_step():
    bag = problem.Bag()
    items = bag.items
    run("bag.items.append(1)", bag=bag)
    items.append(2)
    assert list(bag) == [1, 2] == items


def test_a_constant_stays_in_step():
    problem.register("x")
    assert REGISTRY[-1] == "x"
    assert problem.REGISTRY is REGISTRY


def test_a_million_elements():
    numbers = list(range(1_000_000))
    assert run("numbers.reverse(); result = len(numbers)", numbers=numbers) == 1_000_000
    assert numbers[0] == 999_999


def test_deep_nesting():
    nested = run("result = []\nfor _ in range(5000): result = [result]")
    for _ in range(5000):
        (nested,) = nested
    assert nested == []


def test_many_results_held_at_once():
    results = [run("result = [n]", n=n) for n in range(2000)]
    assert results == [[n] for n in range(2000)]


def test_arrays():
    array = np.arange(6).reshape(2, 3)
    total = run("a *= 2; result = a.sum(axis=0) / 4", a=array)
    assert array[1, 2] == 10
    np.testing.assert_allclose(total, [1.5, 2.5, 3.5])


def test_an_array_of_objects_keeps_its_shape_and_its_items():
    rows = np.empty((2, 1), object)
    rows[0, 0], rows[1, 0] = inner, _ = [1, 2], [3, 4]
    turned = run("a[0, 0].append(5); a[1, 0] = None; result = a.T", a=rows)
    assert (inner, rows[1, 0]) == ([1, 2, 5], None)
    assert type(turned) is np.ndarray and turned.shape == (1, 2) and turned[0, 0] is inner
    assert np.array_equal(run("result = a[::-1] * 2", a=np.array([1, "a"], object)) == 2, [0, 1])
    assert run("result = a.copy()", a=np.array(None)).shape == ()
    assert run("result = a.copy()", a=np.empty((0, 3), object)).shape == (0, 3)


def test_an_array_of_texts_of_any_length():
    words = np.array(["a", "ข"], "T")
    longer = run("a[0] = 'b' * 40; result = a + '!'", a=words)
    assert words[0] == "b" * 40 and longer.dtype == words.dtype
    np.testing.assert_array_equal(longer, words + "!")


def test_helper_classes_are_the_same_on_both_sides():
    node = shapes.Node(1)
    assert run("result = isinstance(n, shapes.Node); n.following = shapes.Node(2)", n=node)
    assert node == shapes.Node(1, shapes.Node(2))
    assert {problem.make_point(1, 2)} == {shapes.Point(1, 2)}
    assert run("result = {shapes.Point(1, 2): shapes.Suit.SPADES}") == {
        shapes.Point(1, 2): shapes.Suit.SPADES
    }


def test_a_subclass_of_a_helper_class():
    leaf = problem.Leaf()
    assert isinstance(leaf, shapes.Node)
    assert leaf.following.value == 6
