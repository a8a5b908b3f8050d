import pytest
from play import Play, page, pages

from dojo.grader.standins import RETURN, fail, show, token
from dojo.grader.standins.model import text_of
from dojo.grader.standins.protocol import as_json, history_faults

pytestmark = pytest.mark.category("loop")

ANSWERS = "The model answers in its last step."


def expect_a_start(play, limit):
    mistake = "time-misread" if "seconds" in limit else None
    play.expect_steps(1, "Nothing has been spent at the start.", early=mistake)


@pytest.mark.points(2)
def test_the_loop():
    """Within its budget, the agent runs tools until the model answers."""
    play = Play(page(), [page(), page()], results=[token("text") for _ in range(3)], strict=True)
    play.name = token("model")
    play.run().expect_steps(3, ANSWERS, early="stops-early")
    last = play.requests[-1]
    results = [call.returned for call in play.tool.calls]
    if last.model != play.name or last.tools != play.registry.schemas():
        fail(
            f"Each step must call {show(play.name)}, with the registry's schemas.",
            mistake="tools-not-sent",
            at=last.call,
            note="expected model=model, tools=registry.schemas()",
        )
    if list(last.results.values()) != results or len(results) != 3:
        fail(
            "Each of the three calls must be run once, and its result sent to the model.",
            mistake="history-broken",
            at=last.call,
            note="expected each call's result",
        )
    play.expect("answer", play.answer, "report-shape")
    kept = as_json(play.messages)
    if kept[:-1] != last.messages or text_of(kept[-1]) != play.answer:
        fail(
            "The caller's list must end up with the whole conversation, the answer included.",
            mistake="history-broken",
            at=RETURN,
            note="expected every message in messages",
        )


def test_step_is_not_cut_short():
    """A guard never cuts a step short: every call gets its result."""
    for limit in ({"steps": 1}, {"seconds": 5}, {"dollars": 0.0001}):
        play = Play([page(), page()])
        play.model_seconds = play.tool_seconds = 10
        play.run(**limit)
        if not play.requests:
            expect_a_start(play, limit)
        if len(play.tool.calls) < 2 or next(history_faults(as_json(play.messages)), None):
            fail(
                "The run stopped with a call that has no result, so the API would refuse to go on "
                "from this history.",
                mistake="step-cut-short",
                at=RETURN,
                note="expected a result for each call first",
            )


def test_paid_answer_is_kept():
    """An answer is returned even if its call went over the budget."""
    for limit in ({"steps": 1}, {"seconds": 5}, {"dollars": 0.0001}):
        play = pages(0)
        play.model_seconds = 10
        expect_a_start(play.run(**limit), limit)
        play.expect("answer", play.answer, "paid-answer-lost")
        play.expect("stopped_by", None, "paid-answer-lost")


def test_runs_are_separate():
    """Each run starts afresh, and the budget is not changed."""
    steps = [page(), page()]
    for mistake in ("stops-early", "state-carried-over"):
        play = Play(*steps)
        limits = {"steps": 4, "seconds": 10**7, "dollars": play.cost(3) * 1.2}
        play.run(**limits).expect_steps(3, "This run has its own budget.", early=mistake)
        if play.budget != limits:
            fail(
                f"The budget was {show(limits)}. Your code changed it.",
                mistake="state-carried-over",
                at=RETURN,
                note="expected the budget as it was",
            )
