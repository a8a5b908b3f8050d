import pytest
from gate import Run, expect_basic_gate, expect_read_to_wait, query, read

from dojo.grader.standins import fail, show, token

pytestmark = [pytest.mark.category("refusal"), pytest.mark.skip_sleeps]


def expect_named(run, turn, *words, place=0):
    text, following = run.refusal(turn, place)
    for word in words:
        if word not in text:
            fail(
                f"The refusal {show(text, 100)} does not tell the model what to do next.",
                mistake="refusal-says-nothing",
                at=following,
                note=f'expected "{word}" in the result',
            )
    return text, following


@pytest.mark.points(2)
def test_says_what_to_read():
    """A refusal starts with "Error: ", and names read_skill and each skill to read."""
    skills = [token("skill"), token("skill")]
    expect_named(Run({"query_database": list(skills)}, query()).go(), 1, "read_skill", *skills)
    skills = [token("Sales_By_Region_And_By_Month") for _ in range(12)]
    run = Run({"query_database": list(skills)}, query(), query()).go()
    for turn in (1, 2):
        expect_named(run, turn, "read_skill", *skills)


def test_read_that_does_not_count_yet():
    """A refusal names a skill whose read failed, or was in the same reply."""
    failed, fresh = token("skill"), token("skill")
    turns = read(failed), [read(fresh), query()]
    run = Run({"query_database": [failed, fresh]}, *turns, replies=["Error: no disk"]).go()
    run.expect_blocked(2, "same-reply-opens", "but neither read counted yet", 1)
    if fresh not in run.refusal(2, 1)[0]:
        expect_read_to_wait()
    expect_named(run, 2, "read_skill", failed, fresh, place=1)


def test_only_what_is_left():
    """A refusal does not name a skill that has been read."""
    done, left = token("skill"), token("skill")
    run = Run({"query_database": [done, left]}, read(done), query()).go()
    run.expect_blocked(2, "any-skill-opens", f"but {left} had not been read")
    text, following = expect_named(run, 2, left)
    if done in text:
        expect_basic_gate()
        fail(
            f"The refusal sends the model to read {done} again: {show(text, 100)}",
            mistake="refusal-names-read-skills",
            at=following,
            note=f"expected only {left}",
        )
