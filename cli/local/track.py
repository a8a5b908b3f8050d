"""A student's way through the quests: what is open, what comes next, and the belt earned."""

from typing import Literal

import msgspec

from dojo.cli.backend import Listing
from dojo.grader import N_, TRACKS, in_track

# Each belt, with the number of quests at full marks that earns it.
BELTS = {
    N_("white"): 0,
    N_("yellow"): 1,
    N_("orange"): 3,
    N_("green"): 5,
    N_("blue"): 7,
    N_("purple"): 9,
    N_("brown"): 11,
    N_("black"): 13,
    N_("red"): 18,
    N_("silver"): 23,
    N_("gold"): 28,
}


class Stage(msgspec.Struct, kw_only=True):
    id: str
    title: str
    state: Literal["passed", "ready", "later"]
    prerequisites: list[str]
    best_score: int | None
    quiz: tuple[int, int] | None  # right answers, and questions
    # In a class:
    grade: int | float | None = None
    days_late: int = 0
    overridden: bool = False
    with_marks: bool = False
    held: bool = False  # work is graded, and its score is held back
    shut: str | None = None  # why it takes no work, if it is still to pass


class Progress(msgspec.Struct, kw_only=True):
    belt: str
    passed: int
    next: str | None
    quests: list[Stage]


class Milestones(msgspec.Struct, kw_only=True):
    """What a pass has reached."""

    belt: str = ""
    track: str = ""  # that it ends
    is_last: bool = False  # of the quests on offer
    solution: bool = False  # whether `dojo solution` has one to show


def milestones(quest: str, track: list[Listing], is_first_pass: bool) -> Milestones:
    passed = {other.id for other in track if other.passed}
    reached = Milestones(is_last=len(passed) == len(track))
    if is_first_pass and quest in passed:
        reached.belt = next((name for name in BELTS if BELTS[name] == len(passed)), "")
        for name, numbers in TRACKS.items():
            done = in_track(name, passed)
            if quest in done and len(done) == len(numbers):
                reached.track = name
    return reached


def waiting_for(quest: Listing, track: list[Listing]) -> list[str]:
    """The prerequisites still to pass. One that is not on offer holds nobody back."""
    return [other.id for other in track if other.id in quest.prerequisites and not other.done]


def next_quest(track: list[Listing], after: str | None = None) -> Listing | None:
    """The first open quest left whose prerequisites are passed, looking onward from `after`."""
    ids = [quest.id for quest in track]
    start = ids.index(after) + 1 if after in ids else 0
    left = [q for q in track[start:] + track[:start] if not q.done and q.id != after]
    return min(left, key=lambda q: (not q.open, bool(waiting_for(q, track))), default=None)


def progress(track: list[Listing], quizzes: dict[str, tuple[int, int]]) -> Progress:
    passed = sum(quest.passed for quest in track)
    following = next_quest(track)
    return Progress(
        belt=[name for name, needed in BELTS.items() if passed >= needed][-1],
        passed=passed,
        next=following.id if following else None,
        quests=[
            Stage(
                id=quest.id,
                title=quest.title,
                state="passed"
                if quest.passed
                else "later"
                if waiting_for(quest, track)
                else "ready",
                prerequisites=quest.prerequisites,
                best_score=quest.best_score,
                quiz=quizzes.get(quest.id),
                grade=quest.grade,
                days_late=quest.days_late,
                overridden=quest.overridden,
                with_marks=quest.with_marks,
                held=quest.done and not quest.passed,
                shut=None if quest.open or quest.passed else quest.state,
            )
            for quest in track
        ],
    )
