from fake_model import FakeClient, FakeRegistry, use
from problem import run_ablation

SKILLS = [
    {"name": "sql-basics", "description": "How to query."},
    {"name": "trending", "description": "What a row means."},
]


def query_database(sql):
    return "[]"


def read_skill(name):
    return "A row is one video on one day."


def make_registry(names):
    return FakeRegistry(query_database, read_skill) if names else FakeRegistry(query_database)


def play(key, registries=make_registry):
    """One value from each record. This model expects the stages to run in order."""
    client = FakeClient(
        "Surely not Gaming.\nANSWER: Music",
        use("query_database", sql="SELECT 1"),
        "I am certain.",
        "ANSWER: Film",
        use("read_skill", name="trending"),
        use("query_database", sql="SELECT 2"),
        "ANSWER: gaming",
    )
    prices = {"prompt": 1000, "completion": 5000}
    records = run_ablation(client, "model", "Which is best?", "Gaming", registries, SKILLS, prices)
    assert isinstance(records, list), f"run_ablation must return a list, not {records!r}."
    return [record.get(key) for record in records]


def test_stages():
    """There is a record for each stage, and none has an error."""
    assert play("stage") == ["bare", "tool", "general skill", "domain skill"]
    assert play("error") == [None] * 4


def test_right():
    """Only the expected answer is right."""
    assert play("answer") == ["Music", None, "Film", "gaming"]
    assert play("right") == [False, False, False, True]


def test_records():
    """Each record has its own stage's SQL, skills and cost."""
    assert play("sql") == [[], ["SELECT 1"], [], ["SELECT 2"]]
    assert play("skills") == [[], [], [], ["trending"]]
    assert [round(dollars, 6) for dollars in play("dollars")] == [0.2, 0.4, 0.2, 0.6]


def test_crash():
    """A crash in one stage is recorded, and the others still run."""

    def faulty(names):
        if len(names) == 1:
            raise OSError("The disk is full.")
        return make_registry(names)

    assert [bool(error) for error in play("error", faulty)] == [False, False, True, False]
