import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from classes import SCALE, hand_in, students_in

from dojo.server.courses.quests import get_quest
from dojo.server.errors import Refused
from dojo.server.grading import drafts
from dojo.server.records.exporting import export_student
from dojo.server.records.merging import merge_students


class Tab:
    def __init__(self, scope, student):
        self.whose = scope, student, get_quest(scope, SCALE)
        self.revision = drafts.load(*self.whose).revision

    def save(self, source, **more):
        saved = drafts.save(*self.whose, {"problem.py": source, **more}, self.revision)
        self.revision = saved.revision
        return saved

    def versions(self):
        found = drafts.load(*self.whose)
        return [one.files["problem.py"] for one in (found, *found.others)]


def test_of_tabs_that_save_at_once_one_wins_and_the_others_are_shown_its_work(store, scale):
    student, classmate = students_in(store, 2)
    tabs = [Tab(store, student) for _ in range(6)]
    start = tabs[0].revision

    with ThreadPoolExecutor(6) as pool:
        saves = [pool.submit(tab.save, b"%d" % n) for n, tab in enumerate(tabs)]
    [winner] = [n for n, save in enumerate(saves) if not save.exception()]
    loser = (winner + 1) % 6
    other = saves[loser].exception().other
    assert other.files == {"problem.py": b"%d" % winner}

    tabs[winner].revision = start  # as if the answer was lost
    tabs[winner].save(b"%d" % winner)
    tabs[loser].revision = other.revision
    tabs[loser].save(b"chosen")
    assert tabs[winner].versions() == [b"chosen"]
    assert Tab(store, classmate).versions() == [scale.starter()["problem.py"]]


def test_a_submission_appears_and_hides_no_draft(store):
    [student] = students_in(store, 1)
    hand_in(store, student, b"first\r\n")
    tab = Tab(store, student)
    assert tab.versions() == [b"first\r\n"]
    assert tab.save(b"draft\n").others == []

    hand_in(store, student, b"terminal")
    [offered] = tab.save(b"more\n").others
    assert tab.versions() == [b"more\n", b"terminal"]
    drafts.dismiss(*tab.whose, offered.revision)
    drafts.dismiss(*tab.whose, tab.revision)
    assert tab.versions() == [b"more\n"]

    hand_in(store, student, b"more\r\n")
    hand_in(store, student, b"later")
    assert tab.versions() == [b"later"]
    tab.save(b"from the old tab")
    assert tab.versions() == [b"from the old tab", b"later"]


def test_a_merge_keeps_both_drafts_until_the_student_chooses(store):
    twin, kept = students_in(store, 2)
    tab = Tab(store, kept)
    tab.save(b"kept's")
    Tab(store, twin).save(b"twin's")

    merge_students(store, twin.id, kept.id)

    assert tab.versions() == [b"twin's", b"kept's"]
    export_student(store, kept, file := io.BytesIO())
    with zipfile.ZipFile(file) as export:
        exported = {export.read(name) for name in export.namelist() if name.startswith("drafts/")}
    assert exported == {b"twin's", b"kept's"}
    with pytest.raises(drafts.Conflict):
        tab.save(b"edited")
    Tab(store, kept).save(b"kept's")
    assert tab.versions() == [b"kept's"]


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_draft_holds_only_files_that_a_folder_could(store):
    tab = Tab(store, *students_in(store, 1))
    for name in ("../a.py", "/a.py", "a\\b.py", "a.txt", ".py", "a//b.py", "nul.py", "a\0.py"):
        with pytest.raises(Refused, match="cannot be named"):
            tab.save(b"", **{name: b""})
    with pytest.raises(Refused, match="too large"):
        tab.save(bytes(1_000_001))

    assert len(tab.save(b"", **{"tools/工具.py": b"", "ตัวช่วย.py": b""}).files) == 3
