import itertools
import time

from classes import SCALE, scale_quest, scored, students_in
from hypothesis import given, settings
from hypothesis import strategies as st

from dojo.grader import load_quest
from dojo.server.courses import publishing, quests
from dojo.server.courses.course import update_course
from dojo.server.courses.terms import DAY
from dojo.server.gradebook import grades
from dojo.server.gradebook.late_days import spend

OPTIONS = st.dictionaries(st.integers(1, 5), st.integers(1, 6), max_size=3)


@settings(derandomize=True)
@given(st.integers(0, 8), st.dictionaries(st.sampled_from("abcd"), OPTIONS))
def test_no_other_way_gains_more_or_gains_the_same_with_fewer_days(budget, gains):
    def merit(shares):
        gained = sum(gains[id].get(days, 0) for id, days in zip(gains, shares, strict=True))
        return gained, -sum(shares), shares

    ways = itertools.product(*([0, *options] for options in gains.values()))

    best = max((way for way in ways if sum(way) <= budget), key=merit)
    assert tuple(spend(budget, gains).values()) == best


def test_days_go_where_they_add_most_whichever_grade_is_read(store, tmp_path):
    publishing.publish(store, load_quest(scale_quest(tmp_path).rename(tmp_path / "big")))
    update_course(store, late_penalty=10, late_days=2)
    due = time.time() - 30 * DAY
    quests.update_quest(store, SCALE, deadline=due, points=10)
    quests.update_quest(store, "big", deadline=due + 10 * DAY, points=50)
    [student] = students_in(store, 1)

    def read():
        offered = quests.list_quests(store, hidden=True)
        together = grades.grades_of(store, student, offered)
        for quest in offered:
            assert grades.grades_of(store, student, [quest]) == {quest.id: together[quest.id]}
        return [(together[id].points, together[id].late_days_used) for id in (SCALE, "big")]

    scored(store, student, 100, received_at=due + 1.5 * DAY)
    assert read() == [(10, 2), (None, 0)]
    scored(store, student, 80, quest_id="big", received_at=due + 10.5 * DAY)
    assert read() == [(9, 1), (40, 1)]

    quests.update_quest(store, "big", state="hidden")
    assert read() == [(10, 2), (36, 0)]
    big = quests.update_quest(store, "big", state="open")
    grades.set_override(store, student, big, 50, "Oral exam")
    assert read() == [(10, 2), (25, 0)]


def test_days_are_kept_where_late_work_is_no_better(store):
    update_course(store, late_penalty=10, late_days=5)
    quest = quests.update_quest(store, SCALE, deadline=(due := time.time() - 30 * DAY))
    [student] = students_in(store, 1)
    scored(store, student, 90, received_at=due - 1)
    scored(store, student, 100, received_at=due + 5.5 * DAY)

    grade = grades.grades_of(store, student, [quest])[SCALE]

    assert (grade.score, grade.days_late, grade.late_days_used) == (90, 0, 0)
