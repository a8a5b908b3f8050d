import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from classes import RIGHT, SCALE, enrol, hand_in, open_database
from sqlalchemy import text
from support import ROOT

from dojo.grader import DojoError, Pool
from dojo.server.courses import backups, classroom
from dojo.server.courses.course import list_courses
from dojo.server.gradebook import export
from dojo.server.grading import jobs, submissions
from dojo.server.people import accounts
from dojo.server.people.codes import digest_token
from dojo.server.people.staff import list_staff
from dojo.server.running.judges import JobGrader
from dojo.server.store.copying import copy_class
from dojo.server.store.schema import REVISION, metadata

SAMPLE = ROOT / "tests" / "samples" / "class-1"
KINDS = ("student", "teacher", "link", "publish", "metrics")
SAME_ROWS = {
    "SELECT id, receipt, student_id, quest_id, submitted_at, score, files FROM submissions": "",
    "SELECT id, submission_id, release_id, score, report FROM results": "",
    "SELECT student_id, quest_id, extension, override, reason FROM adjustments": "",
    "SELECT public_id, seed_key, name FROM course": "SELECT public_id, seed_key, name FROM courses",
    "SELECT public_id, cookie_key FROM course": "SELECT public_id, cookie_key FROM installation",
    "SELECT student_id, text FROM notes": "SELECT student_id, text FROM changes",
    "SELECT id, name, code_hash FROM students": "SELECT id, name, code_hash FROM enrolments "
    "WHERE role = 'student'",
}


def test_the_migrations_build_the_tables_that_the_code_uses(store):
    with store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_class_from_a_newer_dojo_is_refused(store):
    with store.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(DojoError, match="newer dojo"):
        classroom.prepare(store.db, create=True)


@pytest.fixture(params=["sqlite", "postgresql", "backup to sqlite", "backup to postgresql"])
def upgraded(request, tmp_path):
    """The sample class, with a token of each kind, after it was opened or restored."""
    data, url = shutil.copytree(SAMPLE, tmp_path / "data"), None
    with closing(sqlite3.connect(data / "class.sqlite3")) as old, old:
        for kind in KINDS:
            row = digest_token(kind), kind, 1 if kind == "student" else None
            old.execute("INSERT INTO tokens VALUES (?, ?, ?, 1e12)", row)
    if "postgresql" in request.param:
        url = request.getfixturevalue("postgresql").new_database()
    with closing(classroom.open_as_stored(data)) as old:
        if "backup" in request.param:
            backups.back_up(old, tmp_path / "backup")
            data = tmp_path / "restored"
            new = classroom.in_postgresql(url) if url else classroom.in_folder(data, create=True)
            backups.restore(tmp_path / "backup", lambda: new)
        elif url:
            with old.snapshot() as source, closing(classroom.in_postgresql(url)) as target:
                copy_class(source, target, lambda _: None)
                assert target.value(text("SELECT version_num FROM alembic_version")) < "0003"
    with closing(open_database(data, url)) as scope:
        yield scope


def test_the_sample_class_opens_whole_and_goes_on(upgraded, tmp_path):
    scope, code = upgraded, (SAMPLE / "code.txt").read_text(encoding="utf-8")
    stored = shutil.copy(SAMPLE / "class.sqlite3", tmp_path / "stored")

    with closing(sqlite3.connect(stored)) as old:
        for before, after in SAME_ROWS.items():
            assert set(old.execute(before)) == set(map(tuple, scope.rows(text(after or before))))
    assert all(accounts.holds(scope.db, kind, kind) for kind in KINDS)
    teacher = accounts.sign_in_teacher(scope.db, "link", "", accounts.WrongTries())
    roles = [accounts.holder_of(scope.db, token).role for token in ("student", "teacher", teacher)]
    assert roles == ["student", "teacher", "teacher"]
    assert len(list_staff(scope)) == 1
    assert (
        "".join(export.gradebook(scope)).splitlines()
        == (SAMPLE / "grades.csv").read_text(encoding="utf-8").splitlines()
    )
    student, _ = accounts.sign_in_student(scope.db, code, "", accounts.WrongTries())
    old = submissions.list_submissions(scope, student_id=student.id).items[-1]
    assert submissions.report_of(scope, old).score == old.score == 25
    assert b"number + factor" in submissions.files_of(scope, old)["problem.py"]
    hand_in(scope, student, RIGHT, SCALE)
    with Pool(1) as pool:
        assert (
            JobGrader(scope.db, tmp_path / "cache", pool).grade(jobs.claim(scope.db)).score == 100
        )
    assert enrol(scope) and classroom.new_course(scope.db, "next", "Next term")


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
@pytest.mark.parametrize("name", ["class-3", "class-6"])
def test_a_later_sample_opens_whole(request, tmp_path, name, engine):
    sample, url = SAMPLE.with_name(name), None
    if engine == "postgresql":
        url = request.getfixturevalue("postgresql").new_database()
    data = tmp_path / "data"
    new = classroom.in_postgresql(url) if url else classroom.in_folder(data, create=True)
    backups.restore(shutil.copyfile(sample / "class.sqlite3", tmp_path / "backup"), lambda: new)

    with closing(open_database(data, url, "main")) as scope:
        grades = "".join(export.gradebook(scope)).splitlines()

        assert grades == (sample / "grades.csv").read_text(encoding="utf-8").splitlines()
        assert {one.duties for one in list_staff(scope)} == {"teacher", "assistant for Lab A"}
        assert [course.slug for course in list_courses(scope.db)] == ["main", "next"]
        backups.back_up(scope.db, tmp_path / "again")
    assert rows_lost(tmp_path / "backup", tmp_path / "again") == {}


def test_the_newest_format_has_a_sample():
    sample = SAMPLE.with_name(f"class-{int(REVISION)}") / "class.sqlite3"

    with closing(sqlite3.connect(f"{sample.as_uri()}?immutable=1", uri=True)) as stored:
        assert stored.execute("SELECT * FROM alembic_version").fetchall() == [(REVISION,)]


def rows_lost(before, after):
    """By table, the rows of one backup that a later one lacks, in the columns of the first."""
    with closing(sqlite3.connect(before)) as old, closing(sqlite3.connect(after)) as new:
        lost = {}
        for table in metadata.tables:
            columns = [f'"{column[1]}"' for column in old.execute(f"PRAGMA table_info({table})")]
            query = f"SELECT {', '.join(columns)} FROM {table}"
            if columns and (rows := set(old.execute(query)) - set(new.execute(query))):
                lost[table] = rows
        return lost
