"""The solution that the checks talk to."""

import asyncio
import copy
import enum
import inspect
import json
import os
import random
import sys
import time
import typing
from collections import UserDict, namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import shapes

LIMIT = 7
REGISTRY = []
Card = namedtuple("Card", "rank suit")


def echo(value):
    """Give it back."""
    return value


def apply(function, *args, **kwargs):
    return function(*args, **kwargs)


def run(source, **names):
    """Lets a check say what happens on this side."""
    scope = {**globals(), **names}
    exec(source, scope)
    return scope.get("result")


def key_of(self, value):
    return value


def register(item):
    REGISTRY.append(item)


def limit():
    return LIMIT


def uses_helper():
    return helper() + 1


def helper():
    return 1


def greet():
    print("hello", input("name? "))
    print("careful", file=sys.stderr)


def nap():
    time.sleep(60)
    return os.environ.get("COLOUR")


def draw():
    return random.random()


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


def countdown(n):
    while n:
        sent = yield n
        n = sent or n - 1
    return "done"


async def twice(function, value):
    await asyncio.sleep(0)
    return await function(await function(value))


async def ticks(n):
    for tick in range(n):
        yield tick


def in_threads(function, values):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, values))


def describe(function):
    signature = inspect.signature(function)
    return (
        function.__name__,
        inspect.getdoc(function),
        {name: p.default is p.empty for name, p in signature.parameters.items()},
        typing.get_type_hints(function),
        inspect.iscoroutinefunction(function),
    )


def clone(value):
    return copy.deepcopy(value)


def parse(text):
    return json.loads(text)


def make_point(x, y):
    return shapes.Point(x, y)


class Overdrawn(ValueError):
    def __init__(self, amount):
        super().__init__("overdrawn", amount)
        self.amount = amount

    def __str__(self):
        return f"short by {self.amount}"


class Money:
    """An amount."""

    made = 0

    def __init__(self, amount):
        Money.made += 1
        self.amount = amount

    @property
    def doubled(self):
        return Money(self.amount * 2)

    @classmethod
    def nothing(cls):
        return cls(0)

    def itself(self):
        return self

    def spend(self, amount):
        if amount > self.amount:
            raise Overdrawn(amount - self.amount)
        self.amount -= amount

    def __eq__(self, other):
        return isinstance(other, Money) and self.amount == other.amount

    def __hash__(self):
        return hash(self.amount)

    def __lt__(self, other):
        return self.amount < other.amount

    def __add__(self, other):
        return Money(self.amount + other.amount) if isinstance(other, Money) else NotImplemented

    def __rmul__(self, times):
        return Money(self.amount * times)

    def __neg__(self):
        return Money(-self.amount)

    def __bool__(self):
        return bool(self.amount)

    def __repr__(self):
        return f"Money({self.amount})"

    def __str__(self):
        return f"${self.amount}"


class Coin(Money):
    pass


class Bag:
    def __init__(self, items=()):
        self.items = list(items)
        self.open = False

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __contains__(self, item):
        return item in self.items

    def __enter__(self):
        self.open = True
        return self

    def __exit__(self, kind, error, traceback):
        self.open = False
        return kind is KeyError


class Colour(enum.Enum):
    RED = 1
    GREEN = 2


class Level(enum.IntEnum):
    LOW = 1


class Stack(list):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def append(self, item):
        super().append(item.upper())


class Settings(UserDict):
    pass


@dataclass
class Order:
    item: str
    extras: list = field(default_factory=list)


class Leaf(shapes.Node):
    def __init__(self):
        super().__init__(5, shapes.Node(6))
