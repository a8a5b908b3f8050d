import pytest
from play import Play

from dojo.grader.standins import RETURN, fail, show, token
from dojo.grader.standins.model import Use, use

pytestmark = pytest.mark.category("failures")


class Outage(Exception):
    pass


def expect_errors(play, uses, crash, needed=None):
    """The model makes each of these calls in a step of its own, and is told of each failure."""
    try:
        play.run(*uses, play.answer)
    except Exception as error:
        if not play.requests or not play.requests[-1].reply.uses:
            raise
        if isinstance(error, AttributeError | NameError):
            # No call here causes those, so it is a slip that the student's own line explains.
            raise
        fail(
            f"{type(error).__name__} ended the run, so the model had no chance to try again.",
            mistake=crash,
            at=RETURN,
            note='expected an "Error" result, and another step',
        )
    for step, part in enumerate(needed or [""] * len(uses), 1):
        if len(play.requests) == step and play.requests[0].tool_names:
            fail(
                "A tool call failed, and your loop stopped without telling the model.",
                mistake="gives-up-on-failure",
                at=RETURN,
                note="expected another step",
            )
        (told,), request = play.results(step)
        if not str(told).startswith("Error") or part not in told:
            wanted = f'"Error", then {show(part)}' if part else 'text that starts with "Error"'
            fail(
                f"The call failed, and the model was sent {show(told)}.",
                mistake="error-not-explained",
                at=request.call,
                note=f"expected {wanted}",
            )


@pytest.mark.points(3)
def test_tool_raises():
    """An exception from a tool becomes an error result with its message."""
    play = Play()
    errors = [kind(token("failure")) for kind in (FileNotFoundError, Outage, KeyError, TypeError)]
    messages = [error.args[0] for error in errors]
    expect_errors(play, list(map(play.reading, errors)), "tool-error-escapes", messages)


@pytest.mark.points(2)
def test_unknown_tool():
    """An unknown tool gets an error result with its name."""
    play, name = Play(), token("open")
    expect_errors(play, [use(name, path="a.txt")], "unknown-tool-crashes", [name])


@pytest.mark.points(2)
def test_invalid_json():
    """Arguments that are not valid JSON get an error result."""
    uses = [Use("read_file", '{"path": "notes.t'), Use("list_files", "{'all': True}")]
    expect_errors(Play(), uses, "invalid-json-crashes")


def test_arguments_that_do_not_fit():
    """Arguments that do not fit the tool get an error result."""
    uses = [use("read_file"), use("list_files", folder="."), Use("list_files", "[1]")]
    expect_errors(Play(), uses, "tool-error-escapes")


def test_other_calls_still_run():
    """One failed call does not keep the others in its reply from running."""
    play = Play()
    expect_errors(play, [play.reading(OSError("busy"))], "tool-error-escapes")
    play = Play()
    play.run([play.reading(), play.reading()], play.answer).request(2)
    if len(play.read_file.calls) < 2:
        # Answering only the first call is the history checks' to find.
        return
    play = Play()
    last = play.reading()
    play.run([play.reading(OSError(token("failure"))), last], play.answer)
    if play.content(last) not in play.request(2).text:
        fail(
            "The first call failed, and the model never got the second call's result.",
            mistake="gives-up-on-failure",
            at=play.request(2).call,
            note=f"expected {show(play.content(last))} too",
        )


def test_client_error():
    """An exception from the client reaches the caller."""
    play, error = Play(), ConnectionError(token("offline"))
    try:
        play.run(play.reading(), error, play.answer)
    except ConnectionError as caught:
        if caught is not error:
            raise
    else:
        play.request(2)
        fail(
            f"The client raised {show(error)}, but run_agent went on as if it had not.",
            mistake="client-error-hidden",
            at=play.request(2).call,
            note="expected this to reach the caller",
        )
