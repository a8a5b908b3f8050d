import pytest
from lab import BARE, DOMAIN, GENERAL, STAGES, TOOL, Lab, query, read

from dojo.grader.standins import rng, token
from dojo.grader.standins.model import Reply, Use, use

pytestmark = pytest.mark.category("records")


def expect_list(lab, stage, key, due, mistake):
    lab.first_request(stage)
    shared = any(lab.value(stage, key) is lab.value(s, key) for s in STAGES if s != stage)
    lab.expect(stage, key, due, "records-shared" if shared and lab.value(stage, key) else mistake)


@pytest.mark.points(3)
def test_tools_sql_and_skills():
    """A record lists its own stage's tool calls, all of its SQL, and the skills that it read."""
    lab, sql = Lab(), [token("SELEKT"), token("SELECT"), token("SELECT")]
    lab.script[TOOL][:0] = [query(sql[0]), [query(sql[1]), query(sql[1])]]
    lab.script[GENERAL][:0] = [[read(lab.domain), read(lab.general)]]
    lab.script[DOMAIN][:0] = [[read(lab.domain), query(sql[2]), read(lab.general)]]
    lab.run()
    for stage, tools, written, skills in (
        (BARE, [], [], []),
        (TOOL, ["query_database"] * 3, [sql[0], sql[1], sql[1]], []),
        (GENERAL, ["read_skill"] * 2, [], [lab.general]),
        (
            DOMAIN,
            ["read_skill", "query_database", "read_skill"],
            sql[2:],
            [lab.domain, lab.general],
        ),
    ):
        expect_list(lab, stage, "tools", tools, "tools-misrecorded")
        expect_list(lab, stage, "sql", written, "sql-misrecorded")
        expect_list(lab, stage, "skills", skills, "skills-misrecorded")


def test_broken_calls():
    """A call with broken arguments, or of an unknown tool, is listed only under "tools"."""
    lab, sql = Lab(), token("SELECT")
    broken = [Use("query_database", text) for text in ('{"sql": "SEL', "{}", "[]")]
    lab.script[TOOL][:0] = [[*broken, use("run", sql=token("DROP")), query(sql)]]
    lab.run()
    lab.expect(TOOL, "error", None, "bad-arguments-crash")
    lab.expect(TOOL, "sql", [sql], "sql-misrecorded")
    lab.expect(
        TOOL, "tools", [*["query_database"] * 3, "run", "query_database"], "tools-misrecorded"
    )


@pytest.mark.points(2)
def test_cost():
    """A stage's "dollars" is the cost of all its own calls. One with no usage costs nothing."""

    def usage():
        return rng().randint(1000, 9000), rng().randint(100, 900)

    lab = Lab()
    lab.script = {stage: [Reply("ANSWER: this", usage=usage())] for stage in STAGES}
    lab.script[TOOL][:0] = [Reply(uses=[query()], usage=usage())]
    lab.script[DOMAIN][:0] = [Reply(uses=[query()], usage=None)]
    lab.run()
    for stage in STAGES:
        lab.expect_cost(stage, "wrong-cost")
