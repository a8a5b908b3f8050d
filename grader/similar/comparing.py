"""Comparing a class's answers with each other, with earlier ones and with the quest's solutions."""

import heapq
from collections.abc import Iterable, Iterator

from dojo.grader.quest.folder import Quest
from dojo.grader.similar.fixed_values import FixedValues
from dojo.grader.similar.given import Given, Reading
from dojo.grader.similar.machinery import Machinery
from dojo.grader.similar.model import LEAST_SIMILARITY, Answer, Comparison, Kind, Pair
from dojo.grader.similar.parsing import MAX_CHARACTERS
from dojo.grader.similar.ranking import LONG, NEAREST, TOO_LITTLE, Likeness, Print, Ranking

_LISTED: dict[Kind, int] = {"class": NEAREST, "earlier": 3, "solution": 1}  # for each answer


def solutions_of(quest: Quest) -> list[Answer]:
    return [Answer(name, dict(files)) for name, files in quest.answers("solutions").items()]


def compare(
    quest: Quest,
    answers: Iterable[Answer],
    earlier: Iterable[Answer] = (),
    least: float = LEAST_SIMILARITY,
) -> Comparison:
    """The pairs with a similarity of `least` or more. One answer's text is held at a time."""
    given, solutions = Given(quest), solutions_of(quest)
    honest = [Reading(solution.files) for solution in solutions]
    lookouts: list[FixedValues | Machinery] = [FixedValues(given, honest)]
    if quest.manifest.isolation == "shared":
        lookouts.append(Machinery(given, honest))
    result = Comparison(0, [], [], [], [], {}, set())
    names: list[str] = []
    people: list[int | None] = []
    prints: list[Print] = []
    groups: dict[Kind, range] = {}
    for kind, group in zip(_LISTED, (answers, earlier, solutions), strict=True):
        start = len(prints)
        for answer in group:
            reading = Reading(answer.files)
            names.append(answer.name)
            people.append(answer.person)
            prints.append(Print.of(given.statements(reading)))
            if kind == "class":
                result.flags += [
                    flag for one in lookouts for flag in one.flags(answer.name, reading)
                ]
                if reason := _why_partly_read(reading):
                    result.partly_read[answer.name] = reason
        groups[kind] = range(start, len(prints))

    result.answers = len(groups["class"])
    ranking = Ranking(prints[: result.answers], prints[result.answers :])
    result.common = ranking.common
    telling = []
    for number in groups["class"]:
        if prints[number].is_too_short:
            result.too_short.append(names[number])
        elif ranking.own_weight(number) < TOO_LITTLE:
            result.like_most.append(names[number])
        else:
            telling.append(number)
    found = {
        (min(a, b), max(a, b), kind): likeness
        for kind, among in groups.items()
        for a, others in ranking.candidates(telling, among)
        for b, likeness in _nearest(ranking, a, _other_people(a, others, people), _LISTED[kind])
        if likeness.similarity >= least
    }
    ranked = sorted(sorted(found), key=found.__getitem__, reverse=True)
    result.pairs = [Pair(names[a], names[b], found[a, b, k].similarity, k) for a, b, k in ranked]
    paired = {number for a, b, _ in found for number in (a, b)}
    result.short = [names[one] for one in telling if one in paired and prints[one].size < LONG]
    return result


def _other_people(number: int, others: list[int], people: list[int | None]) -> Iterator[int]:
    return (other for other in others if people[number] is None or people[other] != people[number])


def _nearest(
    ranking: Ranking, number: int, others: Iterable[int], count: int
) -> list[tuple[int, Likeness]]:
    return heapq.nlargest(count, ranking.likenesses(number, others), key=lambda found: found[1])


def _why_partly_read(reading: Reading) -> str:
    if any(source.is_cut for source in reading.sources):
        return f"Only their first {MAX_CHARACTERS:,} characters were compared."
    if any(source.tree is None and source.file.endswith(".py") for source in reading.sources):
        return "Python cannot read them, so only their words were compared."
    return ""
