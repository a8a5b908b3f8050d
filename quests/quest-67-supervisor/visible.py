import json

from fake_model import FakeClient
from problem import make_plan, run_plan

PLAN = [
    {"name": "total", "step": "Add them up.", "needs": ["prices"]},
    {"name": "prices", "step": "Find the prices.", "needs": []},
    {"name": "map", "step": "Draw a map.", "needs": []},
]


class Worker:
    """Completes every step except those that have `cannot` in their text."""

    def __init__(self, cannot="nothing at all"):
        self.cannot, self.given = cannot, []

    def __call__(self, text, context):
        self.given.append(dict(context))
        if len(self.given) > 50:
            raise SystemExit("Still retrying after 50 attempts. Does run_plan use tries?")
        if self.cannot in text:
            return {"status": "incomplete", "reason": "The shop is shut.", "remaining": "All."}
        return {"status": "complete", "answer": "done"}


def test_plan():
    """The plan is read from the model's reply, whatever is around it."""
    client = FakeClient(f"Here is my plan: {json.dumps(PLAN)} Good luck!")
    assert make_plan(client, "model", "Go shopping.") == PLAN


def test_no_plan():
    """With no usable plan, the whole task is one step."""
    plan = make_plan(FakeClient("I would rather not."), "model", "Go shopping.")
    assert plan == [{"name": "task", "step": "Go shopping.", "needs": []}]


def test_context():
    """A step gets the answers that it needs, and no others."""
    worker = Worker()
    assert run_plan(PLAN, [worker])["status"] == "complete"
    assert sorted(worker.given, key=len) == [{}, {}, {"prices": "done"}]


def test_switch():
    """When the first worker has used its tries, the second takes over."""
    first, second = Worker(cannot="prices"), Worker()
    assert run_plan(PLAN[1:2], [first, second], 3)["answers"] == {"prices": "done"}
    assert [len(first.given), len(second.given)] == [3, 1]


def test_gap():
    """A step that nobody completes is a gap, and so is a step that needs it."""
    report = run_plan(PLAN, [Worker(cannot="Find the prices")])
    assert report["status"] == "incomplete"
    assert report["answers"] == {"map": "done"}
    assert sorted(report["gaps"]) == ["prices", "total"]
