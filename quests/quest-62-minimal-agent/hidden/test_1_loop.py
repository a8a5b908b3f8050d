import json

import pytest
from play import Play

from dojo.grader.standins import RETURN, fail, rng, same, show, token
from dojo.grader.standins.model import Reply, use

pytestmark = pytest.mark.category("loop")


def expect_end(play, steps):
    play.request(steps)
    if play.requests[steps:]:
        fail(
            "The model had answered, but your loop called it again.",
            mistake="answer-ignored",
            at=play.requests[steps].call,
            note="expected no more calls",
        )


def test_sends_the_tools():
    """Each step calls the given model with every tool's schema."""
    play = Play()
    play.name = token("model")
    play.run(play.reading(), play.answer).request(1)
    for request in play.requests:
        if request.model != play.name:
            fail(
                f"The model's name is {show(play.name)}, but you asked {show(request.model)}.",
                mistake="wrong-model",
                at=request.call,
                note=f"expected model={show(play.name)}",
            )
        for tool in (play.list_files, play.read_file):
            if tool.schema not in request.tools or not request.tool_names:
                fail(
                    f"The model was not offered {tool.__name__}, so it cannot ask for it.",
                    mistake="tools-not-sent",
                    at=request.call,
                    note="expected tools=[every tool's schema]",
                )


@pytest.mark.points(2)
def test_stops_at_the_answer():
    """When a reply has no tool calls, its content is returned."""
    for steps, answer in ((0, token("Answer")), (rng().randint(2, 4), token("Answer")), (1, "")):
        play = Play()
        play.run(*(play.reading() for _ in range(steps)), answer)
        expect_end(play, steps + 1)
        play.expect_answer(answer, "returns-nothing" if play.out is None else "wrong-answer")


def test_text_beside_a_call():
    """A reply that has tool calls is not the answer, even if it has text too."""
    play = Play()
    play.run(play.reading(), play.answer).request(2)
    play = Play()
    play.run(Reply("Let me look.", [play.reading()]), play.answer)
    if len(play.requests) < 2:
        fail(
            "The model said something and also asked for a tool, but your loop stopped.",
            mistake="text-taken-for-answer",
            at=RETURN,
            note="expected another step",
        )


@pytest.mark.points(2)
def test_runs_the_tool():
    """The tool that the model names is run once, with its arguments by name."""
    play = Play()
    arguments = {"lines": rng().randint(2, 50), **json.loads(play.reading().arguments)}
    play.run(use("read_file", **arguments), use("list_files"), play.answer).request(3)
    for tool, expected in ((play.read_file, arguments), (play.list_files, {})):
        if [(call.args, call.kwargs) for call in tool.calls] != [((), expected)]:
            fail(
                f"The model asked for {tool.__name__} once, with {show(expected)}.",
                mistake="wrong-tool-call",
                at=tool.calls[-1] if tool.calls else RETURN,
                note=f"expected one call of {tool.__name__}, with the arguments by name",
            )


@pytest.mark.points(2)
def test_results_are_text():
    """A str result is sent as it is, and any other as JSON."""
    long = "".join(f' {token("บรรทัด")} "a"\n' for _ in range(300))
    values = [token("text"), long, "", {"size": rng().randint(1, 99), "hidden": False}, 0, None]
    play = Play()
    play.run(*map(play.reading, values), play.answer)
    for step, value in enumerate(values, 1):
        (told,), request = play.results(step)
        sent = request.messages[-1].get("content")
        if not is_text_of(told, value) or not isinstance(sent, str | list):
            expected = value if isinstance(value, str) else json.dumps(value)
            fail(
                f"The tool returned {show(value)}, but the model was sent {show(sent)}.",
                mistake="result-changed" if isinstance(sent, str) else "content-not-text",
                at=request.call,
                note=f"expected {show(expected)}",
            )


def is_text_of(text, value):
    try:
        return text == value if isinstance(value, str) else same(json.loads(text), value)
    except (ValueError, TypeError):
        return False
