import pytest
from team import Step, Team

from dojo.grader.standins import fail, same, show

pytestmark = pytest.mark.category("context")


def expect_contexts(team, extra="whole-context"):
    for step in team.steps:
        team.first_attempt(step)
        due = {need.name: need.answer for need in step.needs}
        others = [each.answer for each in team.steps if each.answer and each not in step.needs]
        for call in step.attempts:
            text, context = call.args
            if any(answer in text for answer in others):
                message = "The step's text holds an answer that this step does not need."
                fail(message, mistake="whole-context", at=call, note="expected only its own step")
            if not same(context, due):
                scribbled = any(str(key).startswith("scribble") for key in context)
                surplus = "context-shared" if scribbled else extra
                fail(
                    f"The context of {step.name} is {show(context, 120)}.",
                    mistake=surplus if context.keys() > due.keys() else "context-missing",
                    at=call,
                    note=f"expected the context {show(due, 80)}",
                )


@pytest.mark.points(3)
def test_only_what_it_needs():
    """A worker's context has the answers that its step needs, and no others."""
    first, other = Step(), Step(answer="")
    second = Step(first)
    expect_contexts(Team(first, other, second, Step(second, other)).run())


def test_a_new_context_each_time():
    """Each attempt gets a new context, which no earlier worker has written in."""
    first = Step()
    expect_contexts(Team(first, Step(first, fails=1), Step(first), scribbles=True).run(2))
