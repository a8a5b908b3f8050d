"""Dropping, merging, exporting and erasing, on both databases."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from classes import (
    SCALE,
    enrol,
    hand_in,
    report_with,
    scale_quest,
    scored,
    second_course,
    sign_in,
    students_in,
)
from sqlalchemy import insert, select, text

from dojo.grader import load_quest
from dojo.server.courses.publishing import publish
from dojo.server.courses.quests import get_quest, open_release
from dojo.server.errors import Refused
from dojo.server.gradebook import export, grades
from dojo.server.grading import dashboard, jobs, regrades, submissions
from dojo.server.people import accounts, students
from dojo.server.people.editing import edit_student
from dojo.server.records.dropping import set_dropped
from dojo.server.records.erasing import erase_course, erase_student
from dojo.server.records.exporting import export_student
from dojo.server.records.merging import columns_of_students, merge_students
from dojo.server.store import schema
from dojo.server.store.dependents import dependents


def summary(scope):
    [found] = dashboard.summaries(scope, [get_quest(scope, SCALE)])
    return found.started, found.mean, found.graded, {one.id: one.students for one in found.mistakes}


def grade(scope, student):
    return grades.grades_of(scope, student, [get_quest(scope, SCALE)])[SCALE]


def finish_all(scope, score):
    while job := jobs.claim(scope.db):
        jobs.finish(scope.db, job, report_with(score))


def mark(scope, work):
    whose = {"course_id": scope.course_id, "student_id": work.student_id, "quest_id": SCALE}
    whose["submission_id"] = work.id
    marks = {"submitted_at": 1, "points": {}, "note": "Neat", "marker": "T", "marked_at": 1}
    comment = {"file": "problem.py", "line": 1, "text": "Why?", "author": "T", "made_at": 1}
    with scope.write() as connection:
        connection.execute(insert(schema.marks), whose | marks)
        connection.execute(insert(schema.comments), whose | comment)


def stored_bytes(db):
    if db.is_sqlite:
        paths = Path(db.url.database).parent.iterdir()
    else:
        with db.read() as connection:
            connection.execute(text("CHECKPOINT"))
            folder = connection.scalar(text("SHOW data_directory"))
            own = "SELECT oid FROM pg_database WHERE datname = current_database()"
            paths = Path(folder, "base", str(connection.scalar(text(own)))).iterdir()
    return b"".join(path.read_bytes() for path in paths)


def test_every_table_that_is_about_a_student_or_a_course_has_a_foreign_key():
    tables = set(schema.metadata.sorted_tables)
    keys = {"student_id", "enrolment_id", "submission_id", "user_id"}
    of_students = {table for table in tables if keys & set(table.c.keys())}

    assert of_students <= dependents(schema.enrolments, 1).keys()
    assert {table.c.student_id for table in tables if "student_id" in table.c} <= set(
        columns_of_students()
    )
    # Erasing deals with users and sent forms by name.
    assert {table.name for table in tables - dependents(schema.courses, 1).keys()} == {
        "installation",
        "users",
        "sent_forms",
        *("lti_key", "lti_platforms", "lti_nonces"),
    }


def test_a_dropped_student_counts_nowhere_until_brought_back(store):
    [stays], [invitation] = students_in(store, 1), enrol(store)
    leaves, token = sign_in(store, invitation)
    scored(store, stays, 40, "a")
    scored(store, leaves, 20, "a", "b")
    hand_in(store, leaves)

    assert [set_dropped(store, leaves.id, True) for _ in range(2)] == [True, False]
    finish_all(store, 30)

    assert summary(store) == (1, 40, 1, {"a": 1})
    assert [one.student_id for one in dashboard.stuck_students(store).items] == [stays.id]
    assert [one.student_id for one in submissions.list_submissions(store).items] == [stays.id]
    for form in ("plain", "canvas", "moodle"):
        assert leaves.email not in "".join(export.gradebook(store, form))
    assert accounts.holder_of(store.db, token) is None

    regrade = regrades.start_regrade(store, SCALE, everything=True)
    finish_all(store, 60)
    regrades.apply_regrade(store, regrade.id)
    assert summary(store) == (1, 60, 1, {})

    set_dropped(store, leaves.id, False)
    assert summary(store) == (2, 60, 3, {})
    assert accounts.holder_of(store.db, token).person == leaves


def test_a_revoked_student_keeps_their_grades_and_is_not_listed_as_stuck(store):
    [student] = students_in(store, 1)
    scored(store, student, 20)
    accounts.revoke_code(store, student)

    assert dashboard.stuck_students(store).items == []
    assert student.email in "".join(export.gradebook(store))


@pytest.mark.parametrize("used", [0, 1])
def test_a_merge_keeps_the_code_in_use_when_an_older_dojo_made_both(store, used):
    twin, kept = both = enrol(store, 2)
    with store.write() as connection:
        connection.execute(schema.enrolments.update().values(code_unused=False))
    student, token = sign_in(store, both[used])
    hand_in(store, student)
    accounts.sign_out(store.db, token)

    merge_students(store, twin.id, kept.id)

    assert sign_in(store, both[used])[0].id == kept.id


def test_a_merge_keeps_all_that_both_had(store):
    [kept], [invitation] = students_in(store, 1), enrol(store)
    twin, token = sign_in(store, invitation)
    quest = get_quest(store, SCALE)
    work = [scored(store, twin, 80, "a", key="k"), scored(store, kept, 50, "b", key="k")]
    mark(store, work[0])
    for student, until in ((twin, 5e9), (kept, 4e9)):
        grades.set_extension(store, student, quest, until)
    grades.set_override(store, twin, quest, 85, "Oral")
    work.append(hand_in(store, twin))
    being_graded = jobs.claim(store.db)

    merge_students(store, twin.id, kept.id)
    assert not jobs.finish(store.db, being_graded, report_with(10))
    finish_all(store, 70)

    assert [submissions.own_submission(store, kept, w.receipt).score for w in work] == [80, 50, 70]
    merged = grade(store, kept)
    assert (merged.attempts, merged.override, merged.extension) == (3, 85, 5e9)
    assert summary(store) == (1, 80, 3, {})
    for table in (schema.marks, schema.comments):
        assert store.rows(select(table.c.student_id)) == [(kept.id,)]
    assert accounts.holder_of(store.db, token).person == kept == sign_in(store, invitation)[0]
    assert students.list_students(store).items == [kept]


def test_a_merge_that_would_lose_an_override_changes_nothing(store):
    pair = students_in(store, 2)
    for student, score in zip(pair, (10, 90), strict=True):
        scored(store, student, 50)
        grades.set_override(store, student, get_quest(store, SCALE), score, "Oral")

    with pytest.raises(Refused, match=f"different overrides on {SCALE}"):
        merge_students(store, pair[0].id, pair[1].id)
    assert [grade(store, student).score for student in pair] == [10, 90]
    assert summary(store) == (2, 50, 2, {})


def test_an_export_has_all_of_one_student_and_nothing_of_another(store):
    student, other = students_in(store, 2)
    work = scored(store, student, 80, source="# ของฉัน".encode())
    mark(store, work)
    scored(store, other, 50, source=b"# not mine")

    export_student(store, student, file := io.BytesIO())

    with zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files[f"work/{SCALE}/{work.receipt}/problem.py"] == "# ของฉัน"
    assert json.loads(files["grades.json"]) == {SCALE: 80}
    assert student.email in files["enrolments.json"]
    assert "Why?" in files["comments.json"]
    for private in (other.email, "not mine", "code_hash"):
        assert private not in "".join(files.values())


def test_an_erased_student_is_in_none_of_the_databases_files(store):
    other, student = students_in(store, 2)
    scored(store, other, 40, "a")
    mark(store, scored(store, student, 80, source=b"# ownsource"))
    edit_student(store, student.id, {"name": "Zebedee Quux", "email": "zeb@secret.example"})
    regrade = regrades.start_regrade(store, SCALE, everything=True)
    traces = [b"Zebedee", b"zeb@secret", b"ownsource", student.email.encode()]
    if not store.db.is_sqlite:
        with store.write() as connection:
            connection.execute(text("ANALYZE"))
    before = stored_bytes(store.db)
    assert all(trace in before for trace in traces)

    erase_student(store, student.id)

    after = stored_bytes(store.db)
    assert [trace for trace in traces if trace in after] == []
    assert summary(store) == (1, 40, 1, {"a": 1})
    finish_all(store, 60)
    regrades.apply_regrade(store, regrade.id)
    assert enrol(store)[0].id > student.id


def test_an_erased_course_leaves_the_others_as_they_were(store, scale, tmp_path):
    def rows():
        return [
            store.rows(select(t).order_by(*t.primary_key)) for t in schema.metadata.sorted_tables
        ]

    scored(store, students_in(store, 1)[0], 40, "a")
    before, other = rows(), second_course(store, scale)
    student, _ = sign_in(other, enrol(other)[0])
    mark(other, scored(other, student, 80, "a"))
    regrades.start_regrade(other, SCALE, everything=True)

    cache = tmp_path / "cache"
    shared = open_release(store.db, cache, get_quest(other, SCALE).release_id)
    publish(other, load_quest(scale_quest(tmp_path / "own", {"lesson.md": "Only in that course"})))
    own = open_release(store.db, cache, get_quest(other, SCALE).release_id)

    erase_course(other, cache)

    assert shared.path.is_dir() and not own.path.parent.exists()
    assert rows() == before
    assert student.email.encode() not in stored_bytes(store.db)
