from fake_model import FakeClient
from problem import chatbot, router, workflow

BRANCHES = {
    "billing": lambda question: f"billing desk: {question}",
    "delivery": lambda question: f"delivery desk: {question}",
}


def expect(what, actual, expected):
    assert actual == expected, f"{what} should be {expected!r}, but it is {actual!r}."


def test_chatbot():
    """chatbot sends the question and returns the reply's text."""
    client = FakeClient("Paris.")
    expect("The answer", chatbot(client, "small", "The capital of France?"), "Paris.")
    assert "The capital of France?" in str(client.requests), "The question was not sent."


def test_workflow():
    """workflow gives each step the reply of the step before it."""
    client = FakeClient("REPLY-1", "REPLY-2", "REPLY-3")
    expect("The result", workflow(client, "small", "THE-TEXT", "Thai"), "REPLY-3")
    for request, needed in zip(client.requests, ["THE-TEXT", "REPLY-1", "REPLY-2"], strict=False):
        assert needed in str(request), f"{needed} is missing from {request['messages']}."


def test_small_model_is_enough():
    """router asks only the small model when its label is valid."""
    client = FakeClient(" Billing\n")
    expect("The answer", router(client, "small", "large", "Why?", BRANCHES), "billing desk: Why?")
    expect("The models asked", [request["model"] for request in client.requests], ["small"])


def test_large_model_helps():
    """router asks the large model after a label that is not valid."""
    client = FakeClient("Sure!", "delivery")
    expect("The answer", router(client, "small", "large", "Why?", BRANCHES), "delivery desk: Why?")
    expect("The models asked", [each["model"] for each in client.requests], ["small", "large"])
