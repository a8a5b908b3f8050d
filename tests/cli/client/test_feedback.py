import json
import zipfile

import pytest
from classes import RIGHT, SCALE

from dojo.server.gradebook import rubrics


@pytest.fixture
def teacher(server):
    yield server.teacher
    rubrics.release_feedback(server.scope, SCALE, False)
    rubrics.set_rubric(server.scope, SCALE, [], 0)


def test_marks_given_in_a_terminal_reach_the_students(dojo, teacher, folder, invitation):
    who = invitation.email, SCALE
    (folder / "problem.py").write_bytes(RIGHT)
    dojo("submit")
    assert teacher("rubric", SCALE, "ชื่อ=4", "--share", 20).returncode == 0
    assert "ชื่อ: 2 of 4" in teacher("mark", *who, "ชื่อ=2").stdout
    refused = teacher("mark", *who, "ชื่อ=3")
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)
    teacher("comment", *who, 2, "很好\x1b[2J")
    assert json.loads(dojo("feedback", "--json").stdout) == []

    teacher("rubric", SCALE, "--release")

    seen = dojo("feedback", SCALE).stdout
    for words in ("ชื่อ: 2 of 4", "return number * factor", "Teacher: 很好", "Your grade is 90"):
        assert words in seen
    assert "\x1b" not in seen
    assert "Your grade on this quest is 90" in dojo("submit").stdout
    book = json.loads(teacher("gradebook", "--json").stdout)["students"]
    assert [one["total"] for one in book if one["id"] == invitation.id] == [90]


def test_the_source_is_saved_only_under_a_new_name(server, tmp_path):
    path = tmp_path / "source.zip"

    assert [server.teacher("source", path).returncode for _ in range(2)] == [0, 2]
    with zipfile.ZipFile(path) as archive:
        assert "index.csv" in archive.namelist()
