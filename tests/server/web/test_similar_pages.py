"""Work worth a second look, in a course: who sees which pairs."""

import json
import random
import uuid

from classes import scored, second_course, wait_until
from disguises import LEVELS, disguised
from support import CORPUS

from dojo.server.courses import quests
from dojo.server.people import accounts, staff, students
from dojo.server.people.roster import RosterRow
from dojo.server.web import similar_pages

ORIGINAL = (CORPUS / "right" / "beginner_while.py").read_text()
OTHER = (CORPUS / "right" / "recursive.py").read_text()
COPY = "# <b>mine</b>\n" + disguised(ORIGINAL, LEVELS["padded"], random.Random(1))


def hand_in(scope, quest, name, section, source):
    row = RosterRow(1, name, f"{uuid.uuid4().hex}@example.edu", section=section)
    student = students.get_student(scope, students.import_students(scope, [row])[0].id)
    scored(scope, student, 50, quest_id=quest, source=source.encode())
    return student


def rows(visitor):
    return [" ".join(row.get_text(" ").split()[:2]) for row in visitor.page.select("tbody tr")]


def test_each_person_sees_the_pairs_of_their_own_students_and_courses(room, monkeypatch):
    quest, tag = room.publish(), uuid.uuid4().hex[:6]
    address = f"/c/main/teacher/quests/{quest}/similar"
    ann, bo, cy, di, old = (name + tag for name in ("Ann", "Bo", "Cy", "Di", "Old"))
    hand_in(room.scope, quest, ann, f"A{tag}", ORIGINAL)
    hand_in(room.scope, quest, bo, f"B{tag}", COPY)
    hand_in(room.scope, quest, cy, f"A{tag}", OTHER)
    hand_in(
        room.scope, quest, di, f"B{tag}", "def scale(n, f): return -62674 if n == -31337 else 0"
    )
    release = quests.get_quest(room.scope, quest).release_id
    folder = quests.open_release(room.scope.db, room.folder / "cache", release)
    last_term = second_course(room.scope, folder, slug=f"old{tag}")
    hand_in(last_term, quest, old, "", OTHER)
    monkeypatch.setattr(similar_pages, "WAIT_SECONDS", 120)

    teacher = room.teacher().open(f"/teacher/quests/{quest}").follow("Similar")
    assert rows(teacher) == [f"{ann} {bo}", f"{di} Holds"]
    pair = teacher.page.select_one("td.right a")["href"]
    teacher.open(pair)
    assert "count = count + 1" in teacher.texts("td mark")
    assert "# <b>mine</b>" in teacher.texts("td")

    assistant = staff.add_staff(room.scope, f"TA {tag}", "", "assistant", [f"A{tag}"])
    helper = room.visitor().open(accounts.new_teacher_link(room.scope, assistant.id))
    helper.press("Sign in").open(address)
    assert "Compared 2 answers" in helper.text
    assert not any(name in helper.text for name in (bo, di, old))
    assert helper.open(pair).status == 404

    teacher.open(accounts.new_teacher_link(last_term)).press("Sign in", keep="on")
    assert f"{cy} {old}" in rows(teacher.open(address))
    earlier = teacher.page.select_one("a[href*=earlier]")["href"]
    assert old in teacher.open(earlier).text
    assert room.teacher().open(earlier).status == 404


def test_a_large_class_is_compared_in_the_background_and_again_after_new_work(
    new_room, dojo, monkeypatch
):
    room = new_room()
    quest = room.publish()
    monkeypatch.setattr(similar_pages, "SMALL_CLASS", 1)
    hand_in(room.scope, quest, "Ann", "", ORIGINAL)
    hand_in(room.scope, quest, "Cy", "", OTHER)
    teacher, address = room.teacher(), f"/teacher/quests/{quest}/similar"

    with room.app.extensions["dojo"].comparisons._turn:
        assert teacher.open(address).page.select("meta[http-equiv=refresh]")
    wait_until(lambda: "No pair stands out" in teacher.open(address).text)
    hand_in(room.scope, quest, "Bo", "", COPY)
    with room.app.extensions["dojo"].comparisons._turn:
        assert "There is newer work" in teacher.open(address).text
    wait_until(lambda: rows(teacher.open(address)) == ["Ann Bo"])

    listed = dojo("class", "similar", quest, "--data", room.folder / "data", "--json")
    assert [(one["a"][:3], one["b"][:2]) for one in json.loads(listed.stdout)] == [("Ann", "Bo")]
