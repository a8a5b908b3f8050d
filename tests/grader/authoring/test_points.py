from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dojo.grader.authoring import points_of_checks
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.manifest import parse_manifest
from dojo.grader.report.model import Check
from dojo.grader.report.score import make_report

MANIFEST = b'format = 1\ntitle = "T"\ncategories = {a = 1, b = 2.5, c = 70}'
QUEST = Quest(Path("quest"), parse_manifest(MANIFEST))


def suites(earned):
    check = st.builds(
        Check,
        id=st.just("the cases of a secret check share an id"),
        title=st.just(""),
        category=st.sampled_from("abc"),
        status=st.sampled_from(["passed", "passed", "failed", "skipped"]),
        points=st.sampled_from([0, 0.001, 1, 3, 1000]),
        earned=earned,
        secret=st.booleans(),
    )
    return st.lists(check, max_size=12).filter(lambda checks: any(c.points for c in checks))


@given(suites(st.none() | st.floats(-2, 5)))
def test_points_add_up_to_the_score_even_with_partial_credit(checks):
    report = make_report(QUEST, 1, checks)

    points = points_of_checks(QUEST, report)

    assert round(sum(each.earned for each in points), 2) == report.score
    assert round(sum(each.most for each in points), 2) == 100
    assert all(0 <= each.earned <= each.most for each in points)


@given(suites(st.none()))
def test_points_follow_each_verdict_and_say_nothing_of_the_secret_checks(checks):
    flipped = {"passed": "failed"}
    others = [replace(c, status=flipped.get(c.status, "passed")) if c.secret else c for c in checks]

    points, other_points = (
        points_of_checks(QUEST, make_report(QUEST, 1, each)) for each in (checks, others)
    )

    for check, one, other in zip(checks, points, other_points, strict=True):
        assert one.earned == (one.most if check.status == "passed" else 0)
        assert check.secret or one == other
