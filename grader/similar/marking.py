"""Two answers side by side, with the lines that match."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from dojo.grader.quest.folder import Files
from dojo.grader.report.page import MAX_LINES_SHOWN
from dojo.grader.similar.features import Statement
from dojo.grader.similar.given import Given, Reading

MAX_LINE_SHOWN = 1000
_MAX_HOLDERS = 8  # of one feature, among which a line's partner is looked for


class Line(NamedTuple):
    text: str
    partner: str  # where the other answer has it, or "" if it does not match


class Listing(NamedTuple):
    file: str
    lines: list[Line]
    is_cut: bool


def side_by_side(
    given: Given, common: Set[int], a: Files, b: Files
) -> tuple[list[Listing], list[Listing]]:
    left, right = Reading(a), Reading(b)
    ours, theirs = given.statements(left), given.statements(right)
    return (
        list(_listings(left, _partners(ours, theirs, common))),
        list(_listings(right, _partners(theirs, ours, common))),
    )


def _partners(
    ours: list[Statement], theirs: list[Statement], common: Set[int]
) -> dict[tuple[str, int], str]:
    """A statement matches if one of the other answer's has half of what counts in it."""
    holders = defaultdict(list)
    for statement in theirs:
        for feature in statement.features - common:
            holders[feature].append(statement)
    partners = {}
    taken: set[Statement] = set()
    for statement in ours:
        counted = sorted(statement.features - common)
        votes = Counter(one for feature in counted for one in holders[feature][:_MAX_HOLDERS])
        # Of statements that look the same, each gets a partner of its own.
        other = max(votes, key=lambda one: (votes[one], one not in taken), default=None)
        if other and 2 * votes[other] >= len(counted):
            taken.add(other)
            file = "" if other.file == statement.file else f"{other.file}:"
            for line in (*statement.lines, *statement.moved):
                partners[statement.file, line] = f"{file}{other.lines.start}"
    return partners


def _listings(reading: Reading, partners: dict[tuple[str, int], str]) -> Iterator[Listing]:
    for source in sorted(reading.sources, key=lambda source: source.file):
        texts = [text[:MAX_LINE_SHOWN] for text in source.text.split("\n")[:MAX_LINES_SHOWN]]
        lines = [
            Line(text, partners.get((source.file, at), "")) for at, text in enumerate(texts, 1)
        ]
        yield Listing(source.file, lines, source.is_cut or "\n".join(texts) != source.text)
