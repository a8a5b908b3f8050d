import json

import pytest
from play import Play, look

from dojo.grader.standins import RETURN, fail, show, token
from dojo.grader.standins.model import Reply, use

pytestmark = pytest.mark.category("rounds")


def expect_seen(request, text, mistake, what):
    if text not in request.text:
        fail(
            f"The model was not sent {what}, {show(text)}.",
            mistake=mistake,
            at=request.call,
            note=f"expected {show(text)} in it",
        )


@pytest.mark.points(3)
def test_observations():
    """Each tool call is run once, and every later round sees its result."""
    play = Play(look(), [look(), look()], look(), "DONE: yes", strict=True)
    asked = []
    for number in (1, 2, 3):
        asked += play.request(number).reply.uses
        request = play.request(number + 1)
        for each, call in zip(asked, play.tool.calls, strict=False):
            if call.kwargs == json.loads(each.arguments):
                told = request.results.get(each.id, "")
                if call.returned not in told:
                    fail(
                        f"The tool returned {show(call.returned)}, but the model was not sent "
                        "that as the call's result.",
                        mistake="observation-not-fed-back",
                        at=request.call,
                        note=f"expected result {show(call.returned)}",
                    )
        expect_seen(request, play.step, "step-not-sent", "its step again")
    if [call.kwargs for call in play.tool.calls] != [json.loads(each.arguments) for each in asked]:
        fail(
            f"The model asked for {len(asked)} calls, and {len(play.tool.calls)} were run. Each "
            "must be run once, in order, with the model's arguments.",
            mistake="wrong-tool-call",
            at=RETURN,
        )


def test_reasoning_is_kept():
    """The model's reasoning beside a call is sent back to it."""
    thought = token("Thought")
    play = Play(Reply(thought, [look()]), "DONE: yes", strict=True)
    expect_seen(play.request(2), thought, "reasoning-dropped", "its own reasoning")


def test_error_is_an_observation():
    """A tool's error is an observation like any other, and the work goes on."""
    name = token("search")
    play = Play(use(name), look(), "DONE: yes")
    expect_seen(play.request(2), name, "observation-not-fed-back", "the error about")
    play.request(3)


def test_done_beside_a_call():
    """A reply that has tool calls is not the end, whatever its text says."""
    for word in ("DONE", "STUCK"):
        play = Play(Reply(f"{word}: {token('early')}", [look()]), "DONE: yes")
        if len(play.requests) == 1 and play.request(1).tool_names:
            Play(look(), "DONE: yes").request(2)
            fail(
                "The model was still asking for a tool, and had not seen its result.",
                mistake="ends-before-observing",
                at=RETURN,
                note="expected another round",
            )
        play.request(2)
