import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from classes import POSITIVE_ONLY, RIGHT, SCALE, hand_in, scale_quest, scored, students_in

from dojo.grader import DojoError, Grader, Pool, load_quest
from dojo.server.courses import publishing, quests
from dojo.server.courses.course import update_course
from dojo.server.errors import Refused
from dojo.server.gradebook import grades
from dojo.server.grading import jobs, submissions
from dojo.server.grading.student_view import offers_to
from dojo.server.people.editing import edit_student
from dojo.server.people.roster import RosterRow
from dojo.server.people.students import import_students
from dojo.server.running.judges import JobGrader

NEEDY = {"quest.toml": 'format = 1\ntitle = "Scale"\npackages = ["dojo-sample-absent"]\n'}


def left(store, student):
    return offers_to(store, student)[0].tries_left


def test_submissions_at_one_moment_get_only_the_tries_that_are_left(store):
    quests.update_quest(store, SCALE, max_tries=3)
    student, other = students_in(store, 2)

    def attempt(key):
        try:
            return hand_in(store, student, key=key).receipt
        except Refused as refusal:
            assert refusal.code == "closed" and "no graded tries left" in refusal.message
            return None

    keys = [f"key-{number}" for number in range(10)]
    with ThreadPoolExecutor(10) as threads:
        receipts = list(threads.map(attempt, keys))

    assert len(set(receipts) - {None}) == 3
    assert list(map(attempt, keys)) == receipts
    assert (left(store, student), left(store, other)) == (0, 3)


def test_work_that_cannot_be_graded_gives_its_try_back_and_still_counts_later(store):
    quest = quests.update_quest(store, SCALE, max_tries=1)
    [student] = students_in(store, 1)
    hand_in(store, student)
    jobs.give_up(store.db, jobs.claim(store.db), "Broken")
    assert left(store, student) == 1
    scored(store, student, 40)

    assert submissions.retry_ungradable(store) == 1
    assert left(store, student) == 0
    grades.set_extra_tries(store, student, quest, 2)
    assert left(store, student) == 1


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_terms_that_make_no_sense_are_refused(store):
    before = quests.update_quest(store, SCALE, deadline=time.time())
    for terms in (
        *({"max_tries": bad} for bad in (0, 1.5, 1001, float("nan"))),
        *({"points": bad} for bad in (-1, 10_001, float("nan"))),
        {"opens_at": before.deadline + 1},
        {"section_deadlines": {"Nobody's": 1000}},
    ):
        with pytest.raises(Refused):
            quests.update_quest(store, SCALE, **terms)

    assert quests.get_quest(store, SCALE) == before


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_quest_without_its_packages_takes_no_work_and_gives_no_score(store, tmp_path):
    [student] = students_in(store, 1)
    hand_in(store, student)
    publishing.publish(store, load_quest(scale_quest(tmp_path, NEEDY)))

    with pytest.raises(Refused, match="unavailable, because the class server lacks dojo-sample"):
        hand_in(store, student)
    with closing(Pool(1, [])) as pool, pytest.raises(DojoError, match="not installed: dojo-sample"):
        JobGrader(store.db, tmp_path / "cache", pool).grade(jobs.claim(store.db))


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_held_back_work_is_run_as_often_whether_or_not_it_passes(store, tmp_path, monkeypatch):
    quests.update_quest(store, SCALE, hold_secret=True)
    scores, real = [], Grader.grade

    def noted(*arguments):
        scores.append((report := real(*arguments)).score)
        return report

    monkeypatch.setattr(Grader, "grade", noted)
    with closing(Pool(1, [])) as pool:
        for student, source in zip(students_in(store, 2), (RIGHT, POSITIVE_ONLY), strict=True):
            hand_in(store, student, source)
            job = jobs.claim(store.db)
            jobs.finish(store.db, job, JobGrader(store.db, tmp_path / "cache", pool).grade(job))

    assert scores == [100, 100, 75, 75]


def test_a_corrected_time_zone_moves_opening_dates_and_sections_too(store):
    import_students(store, [RosterRow(1, "Sample", "sample@example.edu", section="A")])
    quests.update_quest(store, SCALE, opens_at=2e9, section_deadlines={"a": 3e9})

    update_course(store, timezone="UTC", move_deadlines=True)

    moved = quests.get_quest(store, SCALE, hidden=True)
    assert (moved.opens_at, moved.section_deadlines) == (2e9 + 7 * 3600, {"A": 3e9 + 7 * 3600})


def test_a_section_s_results_wait_for_students_who_have_no_deadline(store):
    early, undated = students_in(store, 2)
    edit_student(store, early.id, {"section": "A"})
    now = time.time()

    def is_held(**terms):
        quests.update_quest(store, SCALE, **terms)
        return offers_to(store, early)[0].held

    assert is_held(hold_secret=True, section_deadlines={"A": now - 100})
    assert is_held(closes_at=now + 1000)
    assert not is_held(closes_at=now - 10)
    assert not is_held(closes_at=None, state="closed")
    assert is_held(state="open")
    edit_student(store, undated.id, {"section": "A"})
    assert not is_held()
