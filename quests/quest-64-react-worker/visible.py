from fake_model import FakeClient, FakeRegistry, use
from problem import run_worker

STEP = "Count the kettles."


def stock(item):
    return f"{item}: 4 in stock"


def play(*turns):
    client = FakeClient(*turns)
    result = run_worker(client, "model", FakeRegistry(stock), STEP, {"shop": "Lampang"}, 3)
    assert isinstance(result, dict), f"run_worker must return a dict, but it returned {result!r}."
    return result, client.requests


def expect(what, actual, expected):
    assert actual == expected, f"{what} should be {expected!r}, but it is {actual!r}."


def test_what_the_model_sees():
    """The model is sent the step and the context, and then each tool's result."""
    _, requests = play(use("stock", item="kettle"), "DONE: 4")
    for needed in (STEP, "Lampang", "kettle: 4 in stock"):
        assert needed in str(requests[-1:]), f"The last request does not have {needed!r}."


def test_done():
    """A reply that starts with DONE: is complete."""
    result, _ = play("DONE: 4")
    expect('"status"', result.get("status"), "complete")
    expect('"answer"', result.get("answer"), "4")


def test_stuck():
    """A reply that starts with STUCK: gives the reason and what remains."""
    result, _ = play("STUCK: The shop is shut.\nLEFT: Count tomorrow.")
    expect('"status"', result.get("status"), "incomplete")
    expect('"reason"', result.get("reason"), "The shop is shut.")
    expect('"remaining"', result.get("remaining"), "Count tomorrow.")


def test_out_of_rounds():
    """When the rounds run out, the step is incomplete."""
    result, requests = play(use("stock", item="kettle"))
    expect("The number of calls", len(requests), 3)
    expect('"status"', result.get("status"), "incomplete")
    expect('"remaining"', result.get("remaining"), STEP)
