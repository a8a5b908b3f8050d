"""Finding the answers that are most alike, in time that grows with their number and no faster."""

import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from dojo.grader.similar.features import Statement
from dojo.grader.similar.model import LEAST_SIMILARITY

# In features that only the two answers have. A line of code has about four.
ENOUGH = 14  # to be given the full similarity. An answer with fewer is too short
LONG = 35  # with fewer, answers that were written apart are often the same
TOO_LITTLE = 6  # to tell anything by
IDLE_WEIGHT = 0.25
# A copy with more added is still a copy, so the answer that is better covered counts for most.
LEANING = 0.75
SMALL_CLASS = 12  # where even most of the answers may be copies of one
MOST_FOR_MAJORITY = 0.7  # since they may also have had one honest source
NEAREST = 10  # partners listed for each answer
_CANDIDATES = 16  # partners that each answer is compared with in full
_VOTES = 1500  # entries of the index that are read for each answer
_WINDOW = 60  # of them, for each feature


class Print(NamedTuple):
    """An answer's features, packed small."""

    working: Sequence[int]
    idle: Sequence[int]

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> "Print":
        working = {one for each in statements if not each.is_idle for one in each.features}
        idle = {one for each in statements if each.is_idle for one in each.features} - working
        return cls(array("q", sorted(working)), array("q", sorted(idle)))

    @property
    def is_too_short(self) -> bool:
        return self.size < ENOUGH

    @property
    def size(self) -> int:
        return len(self.working) + len(self.idle)

    def features(self) -> Iterator[int]:
        return chain(self.working, self.idle)


class Likeness(NamedTuple):
    similarity: float
    evidence: float  # the weight of what the two share


def most_of(size: int) -> int:
    """How many answers are "most of the class". In a small one, a few may still be a ring."""
    return max(size // 2 + 1, 5)


def _counts(prints: Iterable[Print]) -> Counter[int]:
    return Counter(chain.from_iterable(one.features() for one in prints))


def _majority_ring(prints: Sequence[Print]) -> list[int]:
    """In a small class, long answers that are the same as a whole and so look like the usual."""
    written = {place: set(one.working) for place, one in enumerate(prints) if one.size}
    if len(written) > SMALL_CLASS:
        return []
    counts, most = _counts(prints), most_of(len(written))
    rings = (
        [place for place, theirs in written.items() if len(mine ^ theirs) < TOO_LITTLE]
        for mine in written.values()
        if len(mine) >= LONG and 2 * sum(counts[one] >= most for one in mine) > len(mine)
    )
    ring = max(rings, key=len, default=[])
    # A few that are the same among many that share a helper are an ordinary ring.
    return ring if len(ring) >= 3 and 2 * len(ring) >= len(written) else []


class Ranking:
    """Answers are known by their place in the class, followed by the `others`."""

    def __init__(self, of_class: Sequence[Print], others: Sequence[Print]) -> None:
        self._prints = [*of_class, *others]
        self._majority = _majority_ring(of_class)
        # That ring counts as one pair.
        silent = self._majority[2:]
        voters = [one for place, one in enumerate(of_class) if one.size and place not in silent]
        counts, most = _counts(voters), most_of(len(voters))
        self.common = {feature for feature, count in counts.items() if count >= most}
        counts.update(_counts(others))
        most += 1 + len(others) // 2
        by_count = {
            count: max(0.0, math.log(most / max(count, 2)) / math.log(most / 2))
            for count in set(counts.values())
        }
        self._counts = counts
        self._weights = {feature: by_count[count] for feature, count in counts.items()}
        for feature in _counts(of_class[place] for place in silent):
            self._weights.setdefault(feature, 1.0)
        self._weights.update(dict.fromkeys(self.common, 0.0))
        self._sizes = [(self._weight(one.working), self._weight(one.idle)) for one in self._prints]

    def own_weight(self, number: int) -> float:
        """How much an answer has that is neither given nor common."""
        return sum(self._sizes[number])

    def likenesses(self, number: int, others: Iterable[int]) -> Iterator[tuple[int, Likeness]]:
        mine = self._prints[number]
        features, idle = set(mine.features()), set(mine.idle)
        for other in others:
            theirs = self._prints[other]
            if theirs.is_too_short:
                continue
            their_idle = features.intersection(theirs.idle)
            shared = features.intersection(theirs.working) | their_idle
            evidence = self._weight(shared)
            if evidence < TOO_LITTLE:
                continue
            less, more = sorted(
                [
                    self._covered(number, evidence, self._weight(shared & idle)),
                    self._covered(other, evidence, self._weight(their_idle)),
                ]
            )
            similarity = more**LEANING * less ** (1 - LEANING) * min(1, evidence / ENOUGH) ** 0.5
            if similarity > LEAST_SIMILARITY and {number, other}.intersection(self._majority):
                above = (similarity - LEAST_SIMILARITY) / (1 - LEAST_SIMILARITY)
                similarity = LEAST_SIMILARITY + above * (MOST_FOR_MAJORITY - LEAST_SIMILARITY)
            yield other, Likeness(round(similarity, 3), round(evidence, 3))

    def candidates(self, numbers: Sequence[int], among: range) -> Iterator[tuple[int, list[int]]]:
        """For each answer, those of `among` that share most of its rarest features."""
        if len(among) <= 4 * _CANDIDATES:
            yield from ((one, [other for other in among if other != one]) for one in numbers)
            return
        # In this order, answers that are alike lie near each other. So where a feature is in
        # too many to read them all, the nearest will do.
        order = sorted(
            {*numbers, *among}, key=lambda one: self._rarest(self._prints[one].working)[:8]
        )
        places = {number: place for place, number in enumerate(order)}
        index: dict[int, list[int]] = defaultdict(list)
        for place, number in enumerate(order):
            if number in among:
                for feature in self._telling(self._prints[number].features()):
                    index[feature].append(place)
        for number in numbers:
            place, read = places[number], []
            for feature in self._rarest(self._prints[number].features()):
                holders = index.get(feature, [])
                middle = bisect_left(holders, place) - _WINDOW // 2
                start = max(0, min(middle, len(holders) - _WINDOW))
                read += holders[start : start + _WINDOW]
                if len(read) > _VOTES:
                    break
            votes = Counter(read)
            del votes[place]
            yield number, [order[other] for other, _ in votes.most_common(_CANDIDATES)]

    def _telling(self, features: Iterable[int]) -> list[int]:
        counts, weights = self._counts, self._weights
        return [feature for feature in features if counts[feature] > 1 and weights[feature]]

    def _rarest(self, features: Iterable[int]) -> list[int]:
        return sorted(self._telling(features), key=self._counts.__getitem__)

    def _weight(self, features: Iterable[int]) -> float:
        return sum(map(self._weights.__getitem__, features))

    def _covered(self, number: int, shared: float, shared_idle: float) -> float:
        working, idle = self._sizes[number]
        return min(1, (shared - (1 - IDLE_WEIGHT) * shared_idle) / (working + IDLE_WEIGHT * idle))
