from functools import cache
from itertools import pairwise

import pytest
from play import Play, page, pages

from dojo.grader.standins import rng

pytestmark = pytest.mark.category("report")

GUARDS = ("steps", "seconds", "dollars", "circles")


def run_into(*guards):
    """A run in which each of these guards becomes true after step 3."""
    play = Play(*[page()] * 5) if "circles" in guards else pages(5)
    play.model_seconds = 10
    play.usage[2] = (500_000, 20_000)
    limits = {"steps": 3, "seconds": 25, "dollars": 0.2}
    return play.run(**{guard: limits[guard] for guard in guards if guard in limits})


@cache
def working_guards():
    """The runs that stopped in time, by guard. Any other is another category's to find."""
    plays = {guard: run_into(guard) for guard in GUARDS}
    working = {guard: play for guard, play in plays.items() if len(play.requests) == 3}
    if len(working) < 2:
        broken = next(guard for guard in GUARDS if guard not in working)
        plays[broken].expect_steps(3, f"The {broken} guard is true after step 3.")
    return working


@pytest.mark.points(2)
def test_names_the_guard():
    """A stopped run has no answer, and names the guard that stopped it."""
    for guard, play in working_guards().items():
        play.expect("stopped_by", guard, "guard-not-named")
        play.expect("answer", None, "guard-not-named")


def test_order_of_guards():
    """When several guards are true, the first is named: steps, seconds, dollars, circles."""
    guards = list(working_guards())
    for first, second in pairwise(guards):
        play = run_into(first, second)
        named = play.get("stopped_by") == second
        play.expect("stopped_by", first, "guards-out-of-order" if named else "guard-not-named")


def test_counts_the_steps():
    """The report's "steps" is the number of calls of the model."""
    for play in (pages(rng().randint(2, 4)).run(), Play([page(), page()], page()).run(steps=2)):
        play.get("dollars")
        made = len(play.requests) or play.expect_steps(1, "There is plenty to spend.")
        play.expect("steps", made, "report-shape")
