import pytest
from team import NEVER, Step, Team

from dojo.grader.standins import calls, fail

pytestmark = pytest.mark.category("order")


def expect_in_order(team):
    for step in team.steps:
        for need in step.needs if step.attempts else []:
            before = calls()[: calls().index(step.attempts[0])]
            if not any(call in before for call in need.attempts):
                fail(
                    f"{step.name} needs {need.name}, which had not run yet.",
                    mistake="needs-ignored",
                    at=step.attempts[0],
                    note=f"expected {need.name} first",
                )
    for step in team.steps:
        team.first_attempt(step)
        if step.attempts[1:]:
            message = f"{step.name} was complete, but it was run again."
            fail(message, mistake="runs-again", at=step.attempts[1], note="expected one attempt")


def expect_not_run(step, why):
    if step.attempts:
        fail(
            f"{step.name} was run, but {why}. Its worker can only make something up.",
            mistake="runs-without-its-needs",
            at=step.attempts[0],
            note="expected no attempt",
        )


@pytest.mark.points(3)
def test_needs_come_first():
    """Each step runs once, after the steps that it needs, wherever they stand in the plan."""
    first = Step()
    left, right = Step(first), Step(first)
    last = Step(left, right)
    expect_in_order(Team(last, left, first, right).run())


@pytest.mark.points(2)
def test_needs_a_gap():
    """A step that needs a gap is not run, nor is one that needs that step."""
    done, stuck = Step(), Step(fails=NEVER)
    blocked = Step(done, stuck)
    further = Step(blocked)
    team = Team(done, stuck, blocked, further).run(1)
    team.first_attempt(stuck)
    expect_not_run(blocked, f"{stuck.name} has no answer")
    expect_not_run(further, f"{blocked.name} has no answer")


@pytest.mark.mistake("impossible-needs")
def test_impossible_needs():
    """Steps that need each other, or a step that is not in the plan, are not run."""
    free, hen, orphan = Step(), Step(), Step(Step())
    egg = Step(hen)
    hen.needs.append(egg)
    team = Team(free, hen, egg, orphan)
    try:
        team.run()
    except (LookupError, RecursionError, ValueError, StopIteration):
        fail("Some steps can never start, and your code raised an error.")
    team.first_attempt(free)
    for step in (hen, egg, orphan):
        expect_not_run(step, f"{step.needs[0].name} can never have an answer")
        if step.name not in team.part("gaps"):
            team.expect_gap(step)
