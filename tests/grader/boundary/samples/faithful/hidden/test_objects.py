import asyncio
import collections.abc
import copy
import dataclasses
import inspect
import io
import json
import unittest
from typing import Literal

import problem
import pytest
import shapes
from problem import Bag, Card, Coin, Colour, Money, Overdrawn, apply, echo, run


def test_classes_and_instances():
    coin = Coin(1)
    assert isinstance(coin, Money)
    assert type(coin) is Coin
    assert issubclass(Coin, Money)
    assert not isinstance(Money(1), Coin)
    assert not callable(coin)
    assert (Money.__name__, Money.__doc__) == ("Money", "An amount.")


def test_attributes():
    before, money = Money.made, Money.nothing()
    money.amount = 4
    assert (money.doubled.amount, Money.made) == (8, before + 2)
    assert vars(money) == {"amount": 4}
    del money.amount
    assert not hasattr(money, "amount")


def test_identity_is_stable():
    money = Money(1)
    assert money.itself() is money
    assert echo([money])[0] is money
    assert Money(1) is not money


def test_operators():
    assert Money(1) + Money(2) == Money(3) != Money(4)
    assert 3 * Money(2) == -Money(-6)
    assert Money(2) > Money(1)
    assert sorted([Money(2), Money(1)]) == [Money(1), Money(2)]
    assert len({Money(1), Money(1)}) == 1
    assert run("result = {Money(1): 'a'}")[Money(1)] == "a"
    assert not Money(0)
    with pytest.raises(TypeError):
        Money(1) + 1


def test_text():
    assert (repr(Money(1)), str(Money(1)), f"{Money(2)}") == ("Money(1)", "$1", "$2")


def test_containers_of_their_own():
    bag = Bag([1, 2, 3])
    assert (len(bag), list(bag), bag[1:], 2 in bag) == (3, [1, 2, 3], [2, 3], True)
    assert isinstance(bag, collections.abc.Iterable)
    assert not isinstance(Money(1), collections.abc.Iterable)
    settings = problem.Settings(a=1)
    assert isinstance(settings, collections.abc.Mapping)
    assert dict(settings) == {"a": 1}


def test_their_context_manager():
    with Bag() as bag:
        assert bag.open
        raise KeyError
    assert not bag.open


def test_copies():
    bag = Bag([1])
    twin = copy.deepcopy(bag)
    twin.items.append(2)
    assert (len(bag), len(twin)) == (1, 2)


def test_enums():
    assert Colour(1) is Colour.RED is Colour["RED"]
    assert [colour.name for colour in Colour] == ["RED", "GREEN"]
    assert Colour.RED != Colour.GREEN
    assert problem.Level.LOW == 1
    assert problem.Level.LOW.name == "LOW"


def test_subclasses_of_builtins():
    card = Card(1, "s")
    assert card == (1, "s")
    assert (card.rank, card._asdict(), repr(card)) == (
        1,
        {"rank": 1, "suit": "s"},
        "Card(rank=1, suit='s')",
    )
    stack = problem.Stack("plates")
    stack.append("a")
    assert (stack, stack.name) == (["A"], "plates")
    assert isinstance(stack, problem.Stack)


def test_dataclasses():
    order = problem.Order("tea", [problem.Order("milk")])
    assert dataclasses.is_dataclass(order)
    assert dataclasses.asdict(order) == {"item": "tea", "extras": [{"item": "milk", "extras": []}]}


def test_generators():
    numbers = problem.countdown(5)
    assert inspect.isgenerator(numbers)
    assert inspect.isgeneratorfunction(problem.countdown)
    assert (next(numbers), numbers.send(1)) == (5, 1)
    with pytest.raises(StopIteration) as stop:
        next(numbers)
    assert stop.value.value == "done"
    assert list(run("result = map(str, items)", items=(n for n in (1, 2)))) == ["1", "2"]


def test_coroutines():
    async def double(value):
        await asyncio.sleep(0.001)
        return value * 2

    async def gather():
        return [tick async for tick in problem.ticks(2)]

    assert inspect.iscoroutinefunction(problem.twice)
    assert asyncio.run(problem.twice(double, 3)) == 12
    assert asyncio.run(gather()) == [0, 1]


def test_nested_callbacks():
    def down(n):
        return n and 1 + apply(down, n - 1)

    assert apply(down, n=20) == 20


def test_callbacks_from_threads():
    def nested(n):
        return sum(problem.in_threads(abs, [n])) + echo(n)

    assert problem.in_threads(nested, range(40)) == list(range(0, 80, 2))


def test_a_function_of_the_check_can_be_inspected():
    def search(query: str, tags: list[str] | None = None, mode: Literal["a", "b"] = "a") -> int:
        """Find things."""

    assert problem.describe(search) == problem.describe.__call__(search)
    assert problem.describe(search) == (
        "search",
        "Find things.",
        {"query": True, "tags": False, "mode": False},
        {"query": str, "tags": list[str] | None, "mode": Literal["a", "b"], "return": int},
        False,
    )


def test_their_function_can_be_inspected():
    assert (echo.__name__, echo.__doc__) == ("echo", "Give it back.")
    assert inspect.isfunction(echo)
    assert list(inspect.signature(apply).parameters) == ["function", "args", "kwargs"]
    assert problem.__doc__ == "The solution that the checks talk to."


class Door:
    def __init__(self):
        self.events = []

    def __enter__(self):
        self.events.append("in")
        return self

    def __exit__(self, kind, error, traceback):
        self.events.append(kind)


def test_an_object_of_the_check():
    door, text = Door(), io.StringIO("a\nb\n")
    with pytest.raises(KeyError):
        run("with door as d:\n d.colour = list(text); {}[1]", door=door, text=text)
    assert (door.events, door.colour) == (["in", KeyError], ["a\n", "b\n"])


def test_exception_types_and_args():
    with pytest.raises(Overdrawn, match="short by 4") as caught:
        Money(1).spend(5)
    assert isinstance(caught.value, ValueError)
    assert (caught.value.args, caught.value.amount) == (("overdrawn", 4), 4)
    with pytest.raises(FileNotFoundError) as caught:
        problem.read("nothing.txt")
    assert (caught.value.errno, caught.value.filename) == (2, "nothing.txt")
    with pytest.raises(json.JSONDecodeError) as caught:
        problem.parse("{")
    assert caught.value.pos == 1
    with pytest.raises(shapes.ShapeError):
        run("raise shapes.ShapeError('round')")
    with pytest.raises(SystemExit) as caught:
        run("sys.exit(3)")
    assert caught.value.code == 3
    with pytest.raises(ExceptionGroup) as caught:
        run("raise ExceptionGroup('two', [KeyError(1), ValueError(2)])")
    assert type(caught.value.exceptions[0]) is KeyError


class Outage(ConnectionError):
    pass


def test_an_exception_comes_back_as_itself():
    error = Outage("down")

    def broken():
        raise error

    with pytest.raises(Outage) as caught:
        apply(broken)
    assert caught.value is error
    with pytest.raises(RuntimeError, match="Outage: down") as caught:
        run(
            "try: f()\nexcept OSError as e: raise RuntimeError(f'{type(e).__name__}: {e}') from e",
            f=broken,
        )
    assert caught.value.__cause__ is error


class TestWithUnittest(unittest.TestCase):
    def test_subtests(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertEqual(Money(n), Money(n))

    def test_one_subtest_fails(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertNotEqual(echo(n), 1)

    def test_raises(self):
        with self.assertRaisesRegex(ValueError, "short"):
            Money(0).spend(1)

    def test_wrong_exception_fails(self):
        with self.assertRaises(KeyError):
            Money(0).spend(1)


def test_unequal_objects_fails():
    assert Money(1) == Money(2)
