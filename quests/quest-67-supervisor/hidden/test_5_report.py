import pytest
from team import NEVER, Step, Team, wrong

from dojo.grader.standins import same, show

pytestmark = pytest.mark.category("report")


def expect_status(team, due, mistake):
    if team.part("status") != due:
        wrong(f'"status" is {show(team.part("status"))}.', mistake, f'expected "{due}"')


@pytest.mark.points(2)
def test_all_done():
    """When every step is completed, the report is "complete", with every answer and no gap."""
    first = Step()
    team = Team(first, Step(first, answer=""), Step(fails=1)).run(2)
    for step in team.steps:
        team.expect_answer(step)
    for step in team.steps:
        if step.name in team.part("gaps"):
            message = f'{step.name} was completed in the end, but it is in "gaps".'
            wrong(message, "false-gap", "expected no gaps")
    expect_status(team, "complete", "false-gap")


@pytest.mark.points(3)
def test_gap():
    """A step that nobody completes is a gap with its last reason, and the other steps go on."""
    before, stuck, after = Step(), Step(fails=NEVER), Step()
    team = Team(before, stuck, after).run(2)
    team.first_attempt(stuck)
    team.expect_gap(stuck, stuck.attempts[-1].returned["reason"])
    team.expect_answer(before)
    team.expect_answer(after)
    expect_status(team, "incomplete", "false-success")


def test_step_that_was_not_run():
    """A step that could not be run is a gap that names what it lacked."""
    done, stuck = Step(), Step(fails=NEVER)
    blocked = Step(done, stuck)
    team = Team(done, stuck, blocked).run(1)
    team.expect_gap(stuck)
    if not blocked.attempts:
        team.expect_gap(blocked, stuck.name)


def test_runs_are_independent():
    """The plan and the list of workers are not changed, and no run holds another's steps."""
    for step in (Step(fails=NEVER), Step(), Step()):
        team = Team(step, size=2).run(1)
        team.first_attempt(step)
        if not same(team.plan, [step.as_dict()]) or team.given[1] != team.workers:
            wrong("A list that you were given has changed.", "state-carried-over", "changed a list")
        for name in (*team.part("answers"), *team.part("gaps")):
            if name != step.name:
                message = f"The report has {show(name)}, which is not a name in this plan."
                wrong(message, "state-carried-over", f"expected only {step.name}")
