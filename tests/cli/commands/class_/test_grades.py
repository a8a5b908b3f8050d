import shutil
import sqlite3
from contextlib import closing

import pytest
from support import ROOT, write_files

SAMPLE = ROOT / "tests" / "samples" / "class-1"


@pytest.fixture
def teacher(dojo):
    shutil.copytree(SAMPLE, dojo.cwd / "class")
    return lambda *arguments: dojo("class", *arguments, "--data", "class")


def test_output_replaces_an_earlier_export_and_nothing_else(dojo, teacher):
    write_files(dojo.cwd, {"roster.csv": "name,email\nAl,al@example.edu\n"})
    teacher("import", "roster.csv", "--output", "codes.csv")
    before = {path: path.read_bytes() for path in dojo.cwd.rglob("*") if path.is_file()}

    for name in ("codes.csv", "class/class.sqlite3"):
        refused = teacher("grades", "--output", name)
        assert (refused.returncode, "left alone" in refused.stderr) == (2, True)
    assert {path: path.read_bytes() for path in before} == before

    assert teacher("grades", "--format", "canvas", "--output", "class/grades.csv").returncode == 0
    assert ",67.5%" in (dojo.cwd / "class/grades.csv").read_text("utf-8")


def test_quests_that_would_leave_blanks_get_a_file_each(dojo, teacher):
    teacher("track", "63")
    teacher("override", "sample2@example.edu", "63", "90", "--reason", "Oral exam")

    printed = teacher("grades", "--format", "moodle")
    saved = teacher("grades", "--format", "moodle", "--points", 10, "--output", "out.csv")

    assert (printed.returncode, printed.stdout) == (2, "")
    assert "--quest" in printed.stderr
    assert "out-sample-scale.csv" in saved.stderr
    assert [
        [line.rpartition(",")[2] for line in (dojo.cwd / name).read_text("utf-8").splitlines()[1:]]
        for name in ("out.csv", "out-sample-scale.csv")
    ] == [["9"], ["6.75", "10", "5"]]


def test_a_file_that_an_earlier_export_left_behind_is_put_away(dojo, teacher):
    teacher("track", "63")
    teacher("override", "sample2@example.edu", "63", "90", "--reason", "Oral exam")
    export = ("grades", "--format", "canvas", "--output", "out.csv")
    teacher(*export)
    assert ".bak" not in teacher(*export).stderr

    teacher("quest", "63", "--state", "hidden")

    assert "out-sample-scale.csv is out of date" in teacher(*export).stderr
    assert {path.name for path in dojo.cwd.glob("out*")} == {
        "out.csv",
        "out-sample-scale.csv.1.bak",
    }


def test_a_grade_that_was_changed_in_the_file_is_not_lost(dojo, teacher):
    teacher("grades", "--output", "out.csv")
    first = (dojo.cwd / "out.csv").read_bytes()
    edited = first.replace(b"67.5", b"70")
    (dojo.cwd / "out.csv").write_bytes(edited)

    assert "kept as out.csv.1.bak" in teacher("grades", "--output", "out.csv").stderr
    assert [path.read_bytes() for path in sorted(dojo.cwd.glob("out*"))] == [first, edited]


def test_students_of_one_name_are_told_apart_where_only_the_name_would_count(dojo, teacher):
    roster = "name,login,canvas id,section\nAl Lee,al1,,A\nAl Lee,al2,7,B\nBo,bo,,A\n"
    write_files(dojo.cwd, {"roster.csv": roster})
    teacher("import", "roster.csv")

    def names(*options):
        lines = teacher("grades", "--blanks", *options).stdout.splitlines()
        return [line.partition(",")[0] for line in lines if line.startswith(("Al Lee", "Bo"))]

    assert names() == ["Al Lee (al1)", "Al Lee (al2)", "Bo"]
    assert names("--format", "canvas") == ["Al Lee (al1)", "Al Lee", "Bo"]
    assert names("--format", "canvas", "--section", "A") == ["Al Lee (al1)", "Bo"]


@pytest.mark.parametrize("form", ["canvas", "moodle"])
def test_an_export_without_grades_says_so(teacher, form):
    teacher("track", "63")

    printed = teacher("grades", "--format", form, "--quest", "63")

    assert (printed.returncode, "no grades to export" in printed.stderr) == (0, True)


def test_a_backup_before_an_upgrade_is_a_way_back(dojo, teacher):
    assert teacher("backup", "saved").returncode == 0

    for name in ("saved", "class/class.sqlite3"):
        with closing(sqlite3.connect(dojo.cwd / name)) as db:
            assert db.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    dojo("class", "restore", "saved", "--data", "again")
    grades = dojo("class", "grades", "--data", "again").stdout
    assert grades.splitlines() == (SAMPLE / "grades.csv").read_text("utf-8").splitlines()


@pytest.mark.parametrize("command", [["backup"], ["reissue", "--all", "--output"]])
def test_nothing_is_saved_where_sqlite_would_delete_it(teacher, command):
    refused = teacher(*command, "class/class.sqlite3-journal")

    assert (refused.returncode, "belongs to the database" in refused.stderr) == (2, True)


def test_the_settings_show_the_time_in_the_class(teacher):
    shown = teacher("settings", "--timezone", "GMT+7").stdout

    assert "Time zone: UTC+07:00\nTime in the class now: " in shown
