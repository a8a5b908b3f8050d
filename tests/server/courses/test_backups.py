from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from classes import SCALE, hand_in, open_database, report_with, scored, second_course, students_in
from course_sites import CourseSite, fill_the_outbox
from sqlalchemy import select

from dojo.grader.errors import DojoError
from dojo.server.courses import backups, classroom, publishing, quests
from dojo.server.courses.course import scope_of, update_course
from dojo.server.errors import Refused
from dojo.server.gradebook import grades, rubrics
from dojo.server.grading import dashboard, drafts, jobs, marking, regrades
from dojo.server.grading.submissions import any_submission
from dojo.server.people.accounts import issue_token, new_teacher_link
from dojo.server.people.joining import open_link
from dojo.server.store.schema import metadata
from dojo.server.store.sent_forms import SentForm


def rows_of(scope):
    return {
        table.name: sorted(map(repr, scope.rows(select(table)))) for table in metadata.sorted_tables
    }


@pytest.fixture
def student(store):
    """The class then has a row in every table."""
    [student] = students_in(store, 1)
    work = any_submission(store, scored(store, student, 40, "adds").id)
    quest = rubrics.set_rubric(store, SCALE, [rubrics.Criterion("a", "Style", 5)], 20)
    marking.give_marks(store, work, {"a": 4}, "ดี", seen=marking.marks_stamp(quest, None))
    marking.add_comment(store, work, "problem.py", 1, "好")
    scored(store, students_in(store, 1)[0], 10)
    regrade = regrades.start_regrade(store, SCALE, everything=True)
    while job := jobs.claim(store.db):
        jobs.finish(store.db, job, report_with(45, "adds"))
    regrades.apply_regrade(store, regrade.id)
    grades.set_override(store, student, quests.get_quest(store, SCALE), 55.5, "สอบปากเปล่า")
    regrades.start_regrade(store, SCALE, everything=True)
    hand_in(store, student, b"\x00\xff")
    drafts.save(store, student, quest, {"problem.py": b"\x00\xff"}, "")
    issue_token(store, "metrics")
    open_link(store)
    with store.write() as connection:
        shared = {"course_id": store.course_id, "student_id": student.id, "track": "first"}
        connection.execute(metadata.tables["certificates"].insert(), shared | {"proof": "a"})
    SentForm(store.db, bytes(32)).claim()
    fill_the_outbox(store, student)
    assert all(rows_of(store).values())
    return student


def test_a_backup_restores_whole_to_either_database(store, student, scale, tmp_path, postgresql):
    other = second_course(store, scale)
    hand_in(other, *students_in(other, 1))
    backups.back_up(store.db, tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0

    for target in (
        classroom.in_folder(tmp_path / "new", create=True),
        classroom.in_postgresql(postgresql.new_database()),
    ):
        backups.restore(tmp_path / "backup", lambda target=target: target)
        with closing(target):
            assert rows_of(target) == rows_of(store)
            hand_in(scope_of(target, "main"), student)
            assert jobs.finish(target, jobs.claim(target), report_with(100))


def test_a_backup_taken_while_work_comes_in_is_of_one_moment(store, tmp_path):
    [student] = students_in(store, 1)
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(
            lambda: [
                backups.back_up(store.db, tmp_path / str(n) / "class.sqlite3") for n in range(2)
            ]
        )
        while not saving.done():
            scored(store, student, 50)

    for number, counts in enumerate(saving.result()):
        with closing(open_database(tmp_path / str(number))) as copy:
            [summary] = dashboard.summaries(copy, quests.list_quests(copy))
        assert counts["submissions"] == counts["results"] + counts["jobs"]
        assert summary.graded == counts["results"]


def test_nothing_is_overwritten_and_a_damaged_backup_is_refused(store, student, tmp_path):
    backups.back_up(store.db, tmp_path / "backup")
    hand_in(store, student)
    before = rows_of(store)
    (tmp_path / "cut").write_bytes((tmp_path / "backup").read_bytes()[:50_000])

    with pytest.raises(DojoError, match="already exists"):
        backups.back_up(store.db, tmp_path / "backup")
    with pytest.raises(DojoError, match="already holds a class"):
        backups.restore(tmp_path / "backup", lambda: store.db)
    with pytest.raises(DojoError, match="damaged"):
        backups.restore(tmp_path / "cut", lambda: store.db)
    assert rows_of(store) == before


def register_a_site(db):
    with CourseSite() as site:
        site.register_in(db)


def test_only_a_class_that_nobody_has_set_up_is_replaced(blank, scale, tmp_path):
    classroom.prepare(blank, create=True)
    scope = scope_of(blank)
    new_teacher_link(scope)
    backups.back_up(blank, tmp_path / "backup")
    assert backups.restore(tmp_path / "backup", lambda: blank)["quests"]
    first = quests.list_quests(scope)[0].id

    # Each is found ahead of those before it.
    for named, change in [
        ("tokens", lambda: issue_token(scope, "publish")),
        ("a course site", lambda: register_a_site(blank)),
        ("settings of its own", lambda: update_course(scope, name="Agents")),
        ("quests of its own", lambda: publishing.publish(scope, scale)),
        ("deadlines", lambda: quests.update_quest(scope, first, deadline=2e9)),
    ]:
        change()
        with pytest.raises(DojoError, match=f"already holds a class with {named}"):
            backups.restore(tmp_path / "backup", lambda: blank)
    assert quests.get_quest(scope, first).deadline == 2e9


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_moved_class_takes_no_work_that_would_be_left_behind(
    store, student, tmp_path, postgresql
):
    before = rows_of(store)

    with closing(open_database(tmp_path, postgresql.new_database())) as target:
        backups.move(store.db, target.db)
        assert rows_of(target) == before
    with pytest.raises(Refused, match="moving"):
        hand_in(store, student)
