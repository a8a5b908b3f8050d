from fake_model import FakeClient, plain, use
from problem import run_agent


def read_file(path):
    if path != "notes.txt":
        raise FileNotFoundError(f"There is no {path}")
    return "Buy rice."


read_file.schema = {"type": "function", "function": {"name": "read_file"}}


def play(*turns, max_steps=5):
    client = FakeClient(*turns)
    messages = [{"role": "user", "content": "What is in my notes?"}]
    answer = run_agent(client, "model", messages, [read_file], max_steps)
    return answer, plain(messages), client


def expect(what, actual, expected):
    assert actual == expected, f"{what} should be {expected!r}, but it is {actual!r}."


def test_answer():
    """A reply with no tool calls is the answer."""
    answer, _, _ = play(use("read_file", path="notes.txt"), "Rice.")
    expect("The answer", answer, "Rice.")


def test_history():
    """Each reply is appended, and then a result for each of its calls."""
    _, messages, _ = play([use("read_file", path="notes.txt")] * 2, "Rice.")
    roles = [message["role"] for message in messages]
    expect("The list of roles", roles, ["user", "assistant", "tool", "tool", "assistant"])
    expect("The first result's id", messages[2].get("tool_call_id"), "call_1_1")
    expect("The first result's content", messages[2].get("content"), "Buy rice.")


def test_failure_is_a_message():
    """A tool's exception becomes a result that starts with "Error"."""
    _, _, client = play(use("read_file", path="nots.txt"), "Sorry.")
    result = str(client.requests[-1]["messages"][-1]["content"])
    assert result.startswith("Error"), f"The model was last sent {result!r}."


def test_cap():
    """The model is called at most max_steps times."""
    answer, _, client = play(use("read_file", path="notes.txt"), max_steps=3)
    expect("The number of calls", len(client.requests), 3)
    expect("The answer", answer, None)
