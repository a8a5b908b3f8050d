import pytest
from classes import SCALE, report_with, scale_quest, scored, students_in

from dojo.grader.quest.folder import load_quest
from dojo.server.courses import publishing, quests
from dojo.server.errors import Refused
from dojo.server.gradebook import grades
from dojo.server.grading import dashboard, jobs, regrades, submissions


def change(scope, folder, name="secret/more.py", content="# more"):
    return publishing.publish(scope, load_quest(scale_quest(folder, {name: content}))).change


def regrade_as(scope, scores):
    while job := jobs.claim(scope.db):
        jobs.finish(scope.db, job, report_with(scores[job.submission_id], "new"))


def scores(scope, people):
    return [grades.grades_of(scope, one, quests.list_quests(scope))[SCALE].score for one in people]


def test_a_preview_changes_nothing_and_applying_keeps_the_history(store, tmp_path):
    people = gains, loses, same = students_in(store, 3)
    work = [scored(store, gains, 50, "adds"), scored(store, loses, 100), scored(store, same, 70)]
    assert change(store, tmp_path) == "checks"
    regrade = regrades.start_regrade(store, SCALE)
    with pytest.raises(Refused, match="still being regraded"):
        regrades.apply_regrade(store, regrade.id)
    regrade_as(store, {one.id: score for one, score in zip(work, (100, 60, 70), strict=True)})

    changes = [(one.student_id, one.before, one.after) for one in regrades.preview(store, regrade)]
    assert changes == [(loses.id, 100, 60), (gains.id, 50, 100)]
    assert scores(store, people) == [50, 100, 70]
    assert dashboard.summaries(store, quests.list_quests(store))[0].stale == 3

    regrades.apply_regrade(store, regrade.id)
    [summary] = dashboard.summaries(store, quests.list_quests(store))
    assert scores(store, people) == [100, 60, 70]
    assert (summary.stale, summary.graded, summary.passed) == (0, 3, 1)
    assert [(one.id, one.students) for one in summary.mistakes] == [("new", 2)]
    assert [result.score for result in submissions.results_of(store, work[1])] == [100, 60]


def test_a_fixed_lesson_regrades_nobody(store, tmp_path):
    scored(store, *students_in(store, 1), 50)

    assert [change(store, tmp_path, "lesson.md", "New") for _ in range(2)] == ["text", "none"]
    with pytest.raises(Refused, match="none needs regrading"):
        regrades.start_regrade(store, SCALE)
    assert regrades.list_regrades(store, SCALE) == []


def test_regrading_everything_with_no_work_does_not_ask_for_new_checks(store):
    with pytest.raises(Refused, match="has no graded submissions") as refusal:
        regrades.start_regrade(store, SCALE, everything=True)

    assert not refusal.value.next_step


def test_work_that_cannot_be_regraded_or_came_later_keeps_its_score(store, tmp_path):
    people = broken, later = students_in(store, 2)
    scored(store, broken, 80)
    old = scored(store, later, 30)
    change(store, tmp_path)
    regrade = regrades.start_regrade(store, SCALE)
    scored(store, later, 90)
    first, second = sorted(
        (jobs.claim(store.db) for _ in people), key=lambda job: job.submission_id
    )
    jobs.give_up(store.db, first, "The judge died.")
    jobs.finish(store.db, second, report_with(0))

    regrades.apply_regrade(store, regrade.id)

    assert regrades.get_regrade(store, regrade.id).failed == 1
    assert scores(store, people) == [80, 90]
    assert submissions.any_submission(store, old.id).score == 0


def test_a_regrade_that_is_overtaken_or_discarded_never_counts(store, tmp_path):
    people = students_in(store, 1)
    work = scored(store, people[0], 80)
    change(store, tmp_path)
    first = regrades.start_regrade(store, SCALE)
    regrade_as(store, {work.id: 0})
    change(store, tmp_path, content="# changed again")
    with pytest.raises(Refused, match="has changed"):
        regrades.apply_regrade(store, first.id)

    second = regrades.start_regrade(store, SCALE)
    job = jobs.claim(store.db)
    regrades.discard_regrade(store, second.id)

    assert not jobs.finish(store.db, job, report_with(0))
    assert [one.state for one in regrades.list_regrades(store, SCALE)] == ["discarded"] * 2
    assert scores(store, people) == [80]
