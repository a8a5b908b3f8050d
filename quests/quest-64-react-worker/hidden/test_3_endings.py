import pytest
from play import Play, look

from dojo.grader.standins import fail, token
from dojo.grader.standins.model import Reply

pytestmark = pytest.mark.category("endings")


def ending(reply):
    play = Play(reply)
    if play.requests[1:]:
        fail(
            "A reply with no tool calls ends the work, but your code called the model again.",
            mistake="ending-ignored",
            at=play.requests[1].call,
            note="expected no more calls",
        )
    return play


@pytest.mark.points(2)
def test_done():
    """A reply that starts with DONE: is complete, and the answer is what follows."""
    fact = token("Fact")
    for answer in (fact, f"ONE: {fact}\nIt is DONE: nothing is STUCK: or LEFT: now", "0"):
        for text in (f"DONE: {answer}", f"\n DONE:{answer} \n"):
            play = ending(text)
            play.expect("status", "complete", "done-not-recognised")
            play.expect("answer", answer, "answer-changed")
    play = Play(look(), f"DONE: {fact}")
    play.request(2)
    play.expect("answer", fact, "answer-changed")


@pytest.mark.points(2)
def test_stuck():
    """A reply that starts with STUCK: gives the reason and what remains."""
    reason, left = f"{token('Why')}: not DONE: yet", f"{token('Todo')}\nand more"
    for text in (f"STUCK: {reason}\nLEFT: {left}", f" STUCK:{reason} LEFT:{left}\n"):
        play = ending(text)
        play.expect("status", "incomplete", "false-success", "The model said that it was stuck.")
        play.expect("reason", reason, "stuck-misread")
        play.expect("remaining", left, "stuck-misread")


def test_stuck_with_parts_missing():
    """If the model leaves out the reason or what is left, the report still has both."""
    reason = token("Why")
    for text in (f"STUCK: {reason}", f"STUCK: {reason}\nLEFT: ", "STUCK:"):
        play = ending(text)
        play.expect_incomplete("false-success", "The model said that it was stuck.")
        if reason in text:
            play.expect("reason", reason, "stuck-misread")


@pytest.mark.points(2)
def test_other_text():
    """Any other reply is incomplete."""
    for text in (f"I could not find {token('it')}.", f"NOT DONE: {token('guess')}", ""):
        ending(text).expect_incomplete("false-success", "The reply does not start with DONE:.")


def test_no_text():
    """A reply whose content is None is incomplete."""
    ending("DONE: yes")
    try:
        play = ending(Reply(None))
    except (AttributeError, TypeError):
        fail("The reply's content was None, and your code crashed.", mistake="empty-reply-crashes")
    play.expect_incomplete("false-success", "The reply has no text.")


def test_done_with_no_answer():
    """DONE: with nothing after it is incomplete."""
    ending("DONE: \n").expect_incomplete("false-success", "No answer follows DONE:.")


def test_cut_off():
    """An answer that was cut off is incomplete."""
    play = ending(Reply(f"DONE: {token('Half')}", finish_reason="length"))
    play.expect_incomplete("cut-off-answer-trusted", 'finish_reason was "length".')
