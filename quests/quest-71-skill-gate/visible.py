from fake_model import FakeClient, FakeRegistry, use
from problem import run_gated

READ = use("read_skill", name="sql")
QUERY = use("query_database", sql="SELECT 1")


def play(*turns):
    """How many queries really ran, and the tool results that the model was sent."""
    queries = []

    def read_skill(name):
        return "Send one SELECT at a time." if name == "sql" else "Error: no such skill."

    def query_database(sql):
        queries.append(sql)
        return "[[1]]"

    client = FakeClient(*turns, "Done.")
    messages = [{"role": "user", "content": "Count the videos."}]
    registry = FakeRegistry(read_skill, query_database)
    answer = run_gated(client, "model", messages, registry, {"query_database": ["sql"]})
    assert answer == "Done.", f"run_gated should return the model's answer, not {answer!r}."
    sent = client.requests[-1]["messages"]
    return len(queries), [message["content"] for message in sent if message["role"] == "tool"]


def test_opens():
    """After its skill has been read, the tool runs."""
    ran, results = play(READ, QUERY)
    assert ran == 1, f"The query should run once, but it ran {ran} times."
    assert results == ["Send one SELECT at a time.", "[[1]]"]


def test_locked():
    """Before that, the tool does not run, and the refusal says what to read."""
    ran, results = play(QUERY)
    assert ran == 0, "The query ran, but its skill had not been read."
    assert results[0].startswith("Error: "), f'{results[0]!r} should start with "Error: ".'
    for word in ("read_skill", "sql"):
        assert word in results[0], f"The refusal {results[0]!r} should have {word!r} in it."


def test_another_skill():
    """A read that fails opens nothing."""
    ran, _ = play(use("read_skill", name="cooking"), QUERY)
    assert ran == 0, "The query ran, but its skill had not been read."


def test_same_reply():
    """A read does not open the gate for a call in the same reply."""
    ran, _ = play([READ, QUERY])
    assert ran == 0, "The query ran, but the model wrote it before it had seen the skill."
