import pytest
from play import Play

from dojo.grader.standins import RETURN, fail, rng, show, snapshot, token
from dojo.grader.standins.model import Reply, text_of
from dojo.grader.standins.protocol import NotJson, as_json

pytestmark = pytest.mark.category("history")


def gist(message):
    """What a message means, whichever of its optional keys it has."""
    if not isinstance(message, dict):
        return message
    calls = [
        (call.get("id"), call.get("function")) if isinstance(call, dict) else call
        for call in message.get("tool_calls") or ()
    ]
    return message.get("role"), text_of(message), calls, message.get("tool_call_id")


def stored(play):
    try:
        return as_json(play.messages)
    except NotJson as error:
        fail(f"messages holds {error}, which is not a message.", mistake="bad-request", at=RETURN)


def expect_kept(request, earlier):
    messages = request.messages
    for index, message in enumerate(earlier):
        if index >= len(messages) or gist(messages[index]) != gist(message):
            fail(
                f"messages[{index}] was {show(message)}, but it is no longer there as it was.",
                mistake="history-rewritten",
                at=request.at_message(index),
                note=f"expected the {len(earlier)} earlier messages first, unchanged",
            )


@pytest.mark.points(2)
def test_call_then_result():
    """The model's message is followed by the result, with the call's id."""
    play = Play(strict=True)
    reading = play.reading()
    play.run(Reply(token("Looking"), [reading]), play.answer)
    if len(play.requests) < 2:
        # Stopping at text is a fault of the loop, not of the history.
        play = Play(strict=True)
        play.run(play.reading(), play.answer)
    request = play.request(2)
    added = request.messages[len(play.request(1).messages) :]
    if not added or gist(added[0]) != gist(play.request(1).reply.message()):
        fail(
            "The model's own message, with its text and its tool_calls, must come back to it.",
            mistake="missing-assistant-message",
            at=request.call,
            note="expected its last message, then the result",
        )


@pytest.mark.points(2)
def test_parallel_calls():
    """Each of several calls in one reply is run in order, and gets its own result."""
    play = Play(strict=True)
    readings = [play.reading() for _ in range(rng().randint(2, 3))]
    readings.append(readings[0])
    told, request = play.run(readings, play.answer).results(1)
    expected = list(map(play.content, readings))
    ran = [call.returned for call in play.read_file.calls]
    if ran != expected or not all(map(str.__contains__, told, expected)):
        fail(
            "Each call must be run once, in order, and its result sent with that call's id.",
            mistake="results-mixed-up",
            at=request.call,
            note=f"expected {show(expected)}",
        )


@pytest.mark.points(2)
def test_append_only():
    """Each step sends the whole history, and nothing in it is changed or removed."""
    play = Play(strict=True)
    play.messages += [
        {"role": "assistant", "content": token("Earlier")},
        {"role": "user", "content": token("Again")},
    ]
    earlier = snapshot(play.messages)
    turns = [
        play.reading(token("text") + " and more" * 60),
        play.reading(),
        *(play.reading() for _ in range(4)),
    ]
    play.run(*turns, play.answer).request(3)
    for request in play.requests:
        expect_kept(request, earlier)
        extra = [m for m in request.messages[len(earlier) :] if m["role"] in ("user", "system")]
        if extra:
            fail(
                f"Only replies and results belong in the history, not {show(extra[0])}.",
                mistake="history-rewritten",
                at=request.call,
                note="expected no message of your own",
            )
        earlier = request.messages


def test_callers_list():
    """The caller's list ends up with the whole conversation, the answer included."""
    play = Play()
    play.run(play.reading(), play.answer)
    last = play.request(2)
    messages, expected = stored(play), [*last.messages, last.reply.message()]
    if list(map(gist, messages)) != list(map(gist, expected)):
        only_last = list(map(gist, messages)) == list(map(gist, last.messages))
        fail(
            f"The conversation had {len(expected)} messages, ending with the answer. The caller's "
            f"list has {len(messages)}, ending with {show(messages[-1] if messages else None)}.",
            mistake="answer-not-appended" if only_last else "history-not-shared",
            at=RETURN,
            note="expected all of them in messages",
        )
