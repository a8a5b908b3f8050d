import pytest
from gate import Run, query, read, search

from dojo.grader.standins import RETURN, fail, rng, same, show, token
from dojo.grader.standins.model import MODEL

pytestmark = pytest.mark.category("runs")


@pytest.mark.points(3)
def test_each_run_starts_locked():
    """Every run starts with nothing read, and required is not changed."""
    skill = token("skill")
    required = {"query_database": [skill]}
    Run(required, read(skill), query()).go().expect_ran(2, "never-opens", "after the read")
    if not same(required, {"query_database": [skill]}):
        message = f"After the run, required is {show(required)}, so the next run has no gate."
        fail(message, mistake="required-changed", at=RETURN, note="required was changed")
    run = Run(required, query()).go()
    run.expect_blocked(1, "state-shared", f"but {skill} was read only in an earlier run")


@pytest.mark.points(2)
def test_the_loop():
    """Each call runs once, its result goes back to the model, and the answer is returned."""
    run = Run({}, [search(), query()], search(), strict=True).go()
    for turn, place in ((1, 0), (1, 1), (2, 0)):
        runs, result, following = run.expect_ran(turn, "batch-dropped", "with no gate", place)
        if len(runs) > 1:
            fail("One call ran twice.", mistake="loop-broken", at=runs[1], note="expected one run")
        if result != runs[0].returned:
            note = f"expected the result {show(runs[0].returned)}"
            fail(
                "A result did not reach the model.", mistake="loop-broken", at=following, note=note
            )
    if not same(run.out, run.answer):
        note = f"expected {show(run.answer)}"
        fail("The model's answer was not returned.", mistake="loop-broken", at=RETURN, note=note)
    if len(run.messages) < 6:
        message = "The steps were not appended to the list that you were given."
        fail(message, mistake="loop-broken", at=RETURN, note="expected them in messages")


def test_locked_tools_are_offered():
    """The model that you were given gets the question and every tool, locked or not."""
    request = Run({"query_database": [token("skill")]}).go().request(1)
    if missing := {"read_skill", "query_database", "search"} - set(request.tool_names):
        message = "A model cannot plan to use a tool that it has not been told of."
        fail(message, mistake="tool-hidden", at=request.call, note=f"expected {min(missing)}")
    if request.model != MODEL or "question-" not in request.text:
        message = "The request must have the model and the messages that you were given."
        fail(message, mistake="loop-broken", at=request.call)


def test_cap():
    """A model that never reads is stopped after max_steps calls, 10 by default."""
    limit = rng().randint(2, 4)
    for named, due in (({"max_steps": limit}, limit), ({}, 10)):
        run = Run({"query_database": [token("skill")]}, query(), ends=False).go(**named)
        made = len(run.model.requests)
        if made != due or run.out is not None:
            fail(
                f"The limit is {due}. Your loop called the model {made} times, and returned "
                f"{show(run.out)}.",
                mistake="no-cap" if made >= due - 1 else "stops-early",
                at=run.request(due + 1).call if made > due else RETURN,
                note=f"expected None after {due} calls",
            )
