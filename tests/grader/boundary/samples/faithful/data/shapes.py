"""A helper that both the checks and the solution import."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

SIDES = {"square": 4}


class Suit(Enum):
    HEARTS = 1
    SPADES = 2


class Pair(NamedTuple):
    left: int
    right: int


@dataclass(frozen=True)
class Point:
    x: int
    y: int


@dataclass
class Node:
    value: int
    following: "Node | None" = None


class ShapeError(ValueError):
    pass
