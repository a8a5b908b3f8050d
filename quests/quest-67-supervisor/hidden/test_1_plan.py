import json

import pytest
from problem import make_plan

from dojo.grader.standins import RETURN, fail, returned, show, token
from dojo.grader.standins.model import Model, Reply

pytestmark = pytest.mark.category("plan")


def a_plan():
    first, second = token("name"), token("name")
    return [
        {"name": first, "step": token("do"), "needs": []},
        {"name": second, "step": token("do"), "needs": [first]},
    ]


def expect_plan(reply, due, mistake):
    """`due` is None where the whole task must become one step."""
    task, name = token("task"), token("model")
    model = Model(Reply(reply), budget=3, runaway="plan-request")
    try:
        plan = make_plan(model.client, name, task)
    except (ValueError, TypeError, LookupError, AttributeError):
        if not model.requests or mistake == "plan-not-read":
            raise
        message = f"Your code raised an error on the reply {show(reply, 120)}."
        fail(message, mistake=mistake, at=RETURN, note="expected a plan")
    due = due or [{"name": "task", "step": task, "needs": []}]
    steps = [
        {key: step.get(key) for key in due[0]} if isinstance(step, dict) else step
        for step in returned(plan, list, mistake=mistake)
    ]
    if steps != due:
        fail(
            f"The reply was {show(reply, 160)}. The plan should be {show(due, 160)}.",
            mistake=mistake,
            at=RETURN,
            note="not the expected plan",
        )
    return model, name, task


@pytest.mark.points(2)
def test_asks_for_a_plan():
    """make_plan asks the model once, with the task and the shape of a plan, and returns it."""
    plan = a_plan()
    model, name, task = expect_plan(json.dumps(plan), plan, "plan-not-read")
    request = model.requests[-1]
    if len(model.requests) > 1 or request.model != name:
        message = "Make one call, to the model that you are given."
        fail(message, mistake="plan-request", at=request.call, note=f"expected one call of {name}")
    for word in (task, "JSON", "name", "step", "needs"):
        if word.lower() not in request.text.lower():
            message = "The model knows only what you tell it about the task and the plan's shape."
            fail(message, mistake="plan-request", at=request.call, note=f'expected "{word}" in it')


def test_words_around_the_plan():
    """The plan is found even with words or a code fence around it."""
    plan = a_plan()
    expect_plan(json.dumps(plan), plan, "plan-not-read")
    for reply in ("Sure! Here it is:\n```json\n{}\n```", "{}. Good luck!"):
        expect_plan(reply.format(json.dumps(plan)), plan, "plan-in-words")


@pytest.mark.points(2)
def test_unusable_plan():
    """If the reply holds no usable plan, the whole task is one step."""
    plan = a_plan()
    expect_plan(json.dumps(plan), plan, "plan-not-read")
    good, other = plan
    faults = ({"name": 2}, {"step": None}, {"needs": "x"}, {"needs": [1]}, {"name": good["name"]})
    lists = [[], ["Do it."], [{"name": "a"}], *([good, other | fault] for fault in faults)]
    for reply in ("I cannot plan that.", None, "[first, then]", *map(json.dumps, lists)):
        expect_plan(reply, None, "bad-plan-trusted")
