"""What goes into a comparison, and what comes out."""

from typing import Literal

from msgspec import Struct

LEAST_SIMILARITY = 0.5

Kind = Literal["class", "earlier", "solution"]

CAUTION = (
    "This is evidence for a person to read, and it changes no grade. Answers can be alike for "
    "honest reasons, so read both and talk to the students before you decide anything."
)


class Answer(Struct):
    name: str
    files: dict[str, bytes]
    person: int | None = None  # nobody is paired with their own work of an earlier term


class Pair(Struct):
    a: str  # always of the class
    b: str
    similarity: float
    kind: Kind  # of b

    @property
    def other(self) -> str:
        """b, in words that tell a solution from a student."""
        return f"the quest's solution {self.b}" if self.kind == "solution" else self.b


class Flag(Struct):
    answer: str
    kind: Literal["fixed-values", "test-machinery"]
    file: str
    line: int
    found: list[str]

    @property
    def title(self) -> str:
        is_values = self.kind == "fixed-values"
        return "Holds values from the checks" if is_values else "Reaches into the test machinery"


class Comparison(Struct):
    answers: int
    pairs: list[Pair]  # most alike first
    flags: list[Flag]
    too_short: list[str]  # with little more than what the quest gives
    like_most: list[str]  # with little more than what most of the class wrote
    partly_read: dict[str, str]  # and why
    common: set[int]  # the features that most of the class has
    short: list[str] = []  # in a pair, though they could well be alike by chance

    @property
    def doubts(self) -> list[tuple[str, list[str]]]:
        """What the comparison cannot tell, and of which answers."""
        reasons = {
            "Short, so their pairs say little: answers of a few lines are often alike by "
            "chance.": self.short,
            "Too short to tell: they hold little more than the quest gives.": self.too_short,
            "Too plain to tell: they hold little more than most of the class wrote. One answer "
            "that went round the whole class would look the same.": self.like_most,
        }
        for name, reason in self.partly_read.items():
            reasons.setdefault(reason, []).append(name)
        return [(reason, names) for reason, names in reasons.items() if names]
