import pytest
from gate import Run, expect_basic_gate, query, read, search

from dojo.grader.standins import token

pytestmark = pytest.mark.category("gate")


@pytest.mark.points(3)
def test_shuts_and_opens():
    """A tool does not run before its skill has been read, and does run afterwards."""
    expect_basic_gate()


def test_asking_again():
    """Asking again does not open the gate, and once it is open it stays open."""
    skill = token("skill")
    run = Run({"query_database": [skill]}, query(), query(), read(skill), query(), query()).go()
    run.expect_blocked(2, "asking-twice-opens", f"but {skill} had not been read")
    run.expect_ran(5, "gate-shuts-again", f"though {skill} had been read")


def test_every_skill():
    """A tool with two skills needs them both, and no other skill will do."""
    first, second = token("skill"), token("skill")
    run = Run({"query_database": [first]}, read(f"{first}-old"), query()).go()
    run.expect_blocked(2, "any-skill-opens", f"but the model had read another skill, not {first}")
    run = Run({"query_database": [first, second]}, read(second), query(), read(first), query()).go()
    run.expect_blocked(2, "any-skill-opens", f"but {first} had not been read")
    run.expect_ran(4, "gate-shuts-again", "though both skills had been read")


def test_required_says_which_tools():
    """The tools in required are locked, and no others."""
    skill = token("skill")
    run = Run({"query_database": [skill]}, search()).go()
    run.expect_ran(1, "wrong-tool-locked", "though it needs no skill")
    run = Run({"search": [skill], "query_database": []}, query(), search()).go()
    run.expect_ran(1, "wrong-tool-locked", "though it needs no skill")
    run.expect_blocked(2, "wrong-tool-locked", f"but {skill} had not been read")
