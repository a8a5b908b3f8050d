import pytest
from play import Play, look

from dojo.grader.standins import RETURN, fail, show, token

pytestmark = pytest.mark.category("context")


def some_context():
    return {token("earlier"): token("answer") for _ in range(3)}


def expect_sent(request, what, texts, mistake):
    for text in texts:
        if text not in request.text:
            fail(
                f"The model was not sent {what}. It knows only what is in its messages.",
                mistake=mistake,
                at=request.call,
                note=f"expected {show(text)} in it",
            )


@pytest.mark.points(2)
def test_step_and_context():
    """The model is sent the step, and each name and answer in the context."""
    context = some_context()
    play = Play("DONE: yes", context=dict(context))
    expect_sent(play.request(1), "the step", [play.step], "step-not-sent")
    expect_sent(play.request(1), "the context", [*context.values(), *context], "context-not-sent")


def test_instructions():
    """The model is told how to end: DONE:, or STUCK: and LEFT:."""
    request = Play("DONE: yes").request(1)
    expect_sent(request, "how to end", ["DONE:", "STUCK:", "LEFT:"], "instructions-not-sent")


def test_model_and_tools():
    """Each round calls the given model with the registry's schemas."""
    play = Play(look(), "DONE: yes", name=token("model"))
    play.request(1)
    for request in play.requests:
        if request.model != play.name:
            fail(
                f"The model's name is {show(play.name)}, but you asked {show(request.model)}.",
                mistake="wrong-model",
                at=request.call,
                note=f"expected model={show(play.name)}",
            )
        if request.tools != play.registry.schemas() or not request.tool_names:
            fail(
                "The model was not offered the registry's tools, so it can only guess.",
                mistake="tools-not-sent",
                at=request.call,
                note="expected tools=registry.schemas()",
            )


@pytest.mark.points(2)
def test_nothing_leaks():
    """Nothing from one step is sent in another."""
    context, answer = some_context(), token("found")
    first = Play(look(), f"DONE: {answer}", context=dict(context))
    private = [first.step, answer, *context.values(), *(c.returned for c in first.tool.calls)]
    request = Play("DONE: yes").request(1)
    for text in private:
        if text in request.text:
            fail(
                f"{show(text)} belongs to an earlier call of run_worker, but was sent in this one.",
                mistake="context-leaks",
                at=request.at_text(text),
                note="expected only this step and its context",
            )


def test_context_is_not_changed():
    """The caller's context is not changed."""
    for ending in (f"DONE: {token('found')}", "STUCK: no"):
        context = some_context()
        play = Play(look(), ending, context=dict(context))
        play.request(1)
        if play.context != context:
            fail(
                f"The context had the keys {show(list(context))}. Your code changed it.",
                mistake="context-changed",
                at=RETURN,
                note="expected the context as it was",
            )
