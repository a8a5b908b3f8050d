import pytest
from gate import Run, expect_read_to_wait, query, read, search, untidy

from dojo.grader.standins import RETURN, contrast, fail, rng, same, show, snapshot, token
from dojo.grader.standins.model import Reply, use
from dojo.grader.standins.protocol import as_json, text_of

pytestmark = [pytest.mark.category("runs"), pytest.mark.skip_sleeps]


@pytest.mark.points(3)
def test_each_run_starts_locked():
    """Every run starts with nothing read, and required is not changed."""
    skill = token("skill")
    required = {"query_database": [skill], "delete": ["z", "A", "z"], "list": []}
    before = snapshot(required)
    run = Run(required, read(skill), [query(), search(), use("delete")]).go()
    run.expect_ran(2, "never-opens", "after the read")
    if not same(required, before):
        message = "After the run, required is {}. It was {}.".format(
            *contrast(required, before, 80)
        )
        fail(message, mistake="required-changed", at=RETURN, note="required was changed")
    run = Run(required, query()).go()
    run.expect_blocked(1, "state-shared", f"but {skill} was read only in an earlier run")


@pytest.mark.points(2)
def test_the_loop():
    """Each call runs once, its result goes back to the model, and the answer is returned."""
    run = Run({}, [search(), query()], search(), strict=True).go()
    for turn, place in ((1, 0), (1, 1), (2, 0)):
        runs, result, following = run.expect_ran(turn, "batch-dropped", "with no gate", place)
        if len(runs) > 1:
            fail("One call ran twice.", mistake="loop-broken", at=runs[1], note="expected one run")
        if result != runs[0].returned:
            note = f"expected the result {show(runs[0].returned)}"
            fail(
                "A result did not reach the model.", mistake="loop-broken", at=following, note=note
            )
    expect_answer(run, run.answer)
    expect_history(run)


def test_nothing_is_changed_on_the_way():
    """Messages, arguments, results and the answer are passed on whole and unchanged."""
    skill, sql = token("skill"), untidy("SELECT", 120)
    twice = [use("query_database", sql=sql)] * 2
    first = Reply(untidy("Thought"), [read(skill), query(), use("Unknown_Tool")], "stop")
    rows, answer = [untidy("Rows", 500), ""], untidy("Answer", 500)
    options = {"replies": [untidy("Body", 500)], "rows": rows, "strict": True, "ends": False}
    run = Run({"query_database": [skill]}, first, twice, answer, **options)
    run.messages[:] = [
        {"role": "system", "content": untidy("Rules")},
        {"role": "user", "content": untidy("Question")},
    ]
    given = snapshot(run.messages)
    last = run.go().request(3)
    reads, _, _ = run.expect_ran(1, "batch-dropped", "though nothing locks it")
    queries = run.registry.tools["query_database"]
    if queries.received != [sql, sql]:
        expect_read_to_wait()
        message = "The model asked for one query twice. Run it twice, just as it was written."
        fail(message, mistake="loop-broken", at=last.call, note=f"expected {show(sql)} twice")
    results = list(last.results.values())
    lost = [text for text in (*map(text_of, given), first.content) if text not in last.text]
    lost += [text for text in (reads[0].returned, *rows) if text not in results]
    if lost:
        message = "A message or a result did not reach the model as it was."
        fail(message, mistake="loop-broken", at=last.call, note=f"expected all of {show(lost[0])}")
    expect_answer(run, answer)
    expect_history(run)
    for answer in ("", None):
        expect_answer(Run({}, Reply(answer)).go(), answer)


def expect_answer(run, answer):
    if run.out != answer:
        actual, due = contrast(run.out, answer)
        message = f"Your loop returned {actual}, which is not the model's answer."
        fail(message, mistake="loop-broken", at=RETURN, note=f"expected {due}")


def expect_history(run):
    """`messages` has each reply, and after it a result for each of its calls."""
    due = []
    for request in run.model.requests:
        due += ["assistant", *(each.id for each in request.reply.uses)]
    found = [
        message.get("tool_call_id", "assistant")
        for message in as_json(run.messages)
        if message["role"] in ("assistant", "tool")
    ]
    if found != due:
        message = "The list that you were given must get every reply and every result, in order."
        fail(message, mistake="loop-broken", at=RETURN, note="expected them in messages")


def test_locked_tools_are_offered():
    """The model that you were given gets the question and every tool, locked or not."""
    skill = token("skill")
    run = Run({"query_database": [skill]}, query(), read(skill)).go()
    run.request(1)
    for request in run.model.requests:
        if missing := {"read_skill", "query_database", "search"} - set(request.tool_names):
            message = "A model cannot plan to use a tool that it has not been told of."
            fail(message, mistake="tool-hidden", at=request.call, note=f"expected {min(missing)}")
        if request.model != run.model_name or run.question not in request.text:
            message = "The request must have the model and the messages that you were given."
            fail(message, mistake="loop-broken", at=request.call)


def test_cap():
    """A model that never reads is stopped after max_steps calls, 10 by default."""
    limit = rng().randint(2, 4)
    for named, due in (({"max_steps": limit}, limit), ({}, 10), ({"max_steps": 11}, 11)):
        turn = Reply(token("thought"), [query()])
        run = Run({"query_database": [token("skill")]}, turn, ends=False).go(**named)
        made = len(run.model.requests)
        if made != due or run.out is not None:
            fail(
                f"The limit is {due}. Your loop called the model {made} times, and returned "
                f"{show(run.out)}.",
                mistake="no-cap" if made >= due - 1 else "stops-early",
                at=run.request(due + 1).call if made > due else RETURN,
                note=f"expected None after {due} calls",
            )
        expect_history(run)
        last = run.request(due)
        if run.question not in last.text or len(last.results) != due - 1:
            message = "The model must get the whole conversation, however long it has grown."
            fail(message, mistake="loop-broken", at=last.call, note="expected every message")
    for limit in (1, 2):
        run = Run({}, *[search()] * (limit - 1)).go(limit)
        run.request(limit)
        expect_answer(run, run.answer)
