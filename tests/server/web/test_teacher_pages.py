import csv
import io
import shutil
import time
from datetime import UTC, datetime

import pytest
from classes import ADDS, POSITIVE_ONLY, RIGHT, enrol, scale_quest

from dojo.grader.quest.folder import load_quest
from dojo.server.courses import quests
from dojo.server.courses.course import update_course
from dojo.server.courses.publishing import publish
from dojo.server.courses.terms import DAY
from dojo.server.errors import Refused
from dojo.server.web import admission_pages
from dojo.server.web.rendering import ROWS

NO_COLON = RIGHT.replace(b":", b"")
KINDER = {
    "secret/test_secret.py": 'def test_anything():\n    """It exists."""\n    import problem\n'
}


def table(visitor):
    assert visitor.response.data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(visitor.response.data.decode("utf-8-sig"))))


def exported(room, student, quest):
    header, *rows = table(room.teacher().open("/teacher/gradebook").follow("a spreadsheet"))
    return next(row[header.index(quest)] for row in rows if row[1] == student.email)


def upload(teacher, text):
    roster = (io.BytesIO(text.encode()), "roster.csv")
    teacher.open("/teacher/students").press("Import", roster=roster)
    return teacher.press("Confirm the import") if "Confirm the import" in teacher.text else teacher


def test_a_new_class_is_shown_how_to_start_and_has_every_page(new_room):
    teacher = new_room().teacher()

    assert "Start your class" in teacher.text
    assert "Sample class" not in teacher.response.text
    for link in teacher.page.select("header nav a"):
        assert teacher.open(link["href"]).status == 200


def test_the_dashboard_says_who_is_stuck_and_on_what(new_room):
    room = new_room()
    quest, (ann, bo, cy, _) = room.publish(), map(room.enrol, "ABCD")
    for student, sources in [(ann, [ADDS, RIGHT]), (bo, [ADDS, ADDS, NO_COLON]), (cy, [NO_COLON])]:
        for source in sources:
            room.submit(student, quest, source)

    teacher = room.teacher()

    assert teacher.texts(".tiles b") == ["4", "1", "6", "0"]
    assert teacher.texts(".heat tbody td:last-child") == ["✓ 100", "25 3 tries", "0 1 try", "·"]
    assert teacher.texts(".links b") == [bo.name, cy.name, "A syntax error"]
    teacher.open(teacher.page.select(".links a")[-1]["href"])
    assert teacher.texts("#stuck b") == [bo.name, cy.name]
    assert teacher.page.select_one(".histogram")["aria-label"].endswith(
        "0–9: 1. 20–29: 1. 100: 1. "
    )
    assert teacher.follow(cy.name).texts(".report-source .report-wrong") == [
        "def scale(number, factor)"
    ]
    assert teacher.follow("Download problem.py").response.data == NO_COLON


@pytest.mark.parametrize(("path", "names"), [("", ".heat tbody th"), ("students", ".links b")])
def test_paging_keeps_the_search_and_shows_everyone_once(room, path, names):
    tag = room.enrol().email[:8]
    wanted = [room.enrol(f"Núñez{tag}").name for _ in range(ROWS + 3)]
    enrol(room.scope, 3)

    teacher = room.teacher().open(f"/teacher/{path}?q=nunez{tag}&_external=1&_method=PUT")
    first = teacher.texts(names)

    assert first + teacher.follow("Next").texts(names) == sorted(wanted)
    assert teacher.follow("Previous").texts(names) == first
    for page in ("0", "-3", "x", "9" * 40):
        assert teacher.open(f"/teacher/{path}?page={page}&q=%00%25").status == 200


def test_an_import_gives_working_codes_once_and_names_the_rows_left_out(room):
    roster = "Class list\nName;E-mail\nณิชา ตัวอย่าง;th@example.edu\n=1+1;zh@example.edu\nNo Mail;\n"
    teacher = upload(room.teacher(), roster)

    codes = teacher.texts(".slips .code")
    assert "Line 5, No Mail: It has no email address." in teacher.text
    assert table(teacher.press("Download as CSV")) == [
        ["name", "email", "code"],
        ["ณิชา ตัวอย่าง", "th@example.edu", codes[0]],
        ["'=1+1", "zh@example.edu", codes[1]],
    ]
    assert "No change: 2 students" in upload(teacher, roster).text
    assert teacher.texts(".slips .code") == []
    assert "ณิชา ตัวอย่าง" in room.visitor().open("/").press("Sign in", code=codes[0]).text


@pytest.mark.slow
def test_the_codes_of_a_large_class_can_be_downloaded(new_room):
    rows = "".join(f"{'นักเรียนตัวอย่าง' * 10} {n},s{n}@example.edu\n" for n in range(1200))

    teacher = upload(new_room().teacher(), "name,email\n" + rows).press("Download as CSV")

    assert len(teacher.response.data) > 500_000
    assert len(table(teacher)) == 1201


def test_a_roster_that_cannot_be_read_says_why(room):
    teacher = upload(room.teacher(), "just,some\nwords,here\n")

    assert teacher.status == 400
    assert "such as: name,email" in teacher.texts("[role=alert]")[0]
    assert "No file was chosen" in teacher.press("Import", roster=(io.BytesIO(), "")).text


def test_one_student_is_added_by_hand(room):
    teacher = room.teacher().open("/teacher/students")

    assert teacher.press("Add", name='Sample, "Jo"', email="jo at example").status == 400
    teacher.press("Add", email=" Jo@Example.edu ")

    assert teacher.texts(".slips b, .slips small") == ['Sample, "Jo"', "jo@example.edu"]


def test_revoking_and_reissuing_end_the_old_sign_ins(room):
    student = room.enrol()
    visitor, page = room.signed_in(student), f"/teacher/students/{student.id}"
    teacher = room.teacher().open(page).press("Revoke it")

    assert "Access revoked." in teacher.text
    assert visitor.open("/progress").texts("h1") == ["Sign in"]
    [code] = teacher.press("Make the new code").texts(".slips .code")
    assert visitor.press("Sign in", code=student.code).status == 401
    assert student.name in visitor.press("Sign in", code=code).text


def test_no_code_changes_if_the_page_of_new_ones_cannot_be_made(room, monkeypatch):
    absent, teacher = room.enrol(), room.teacher().open("/teacher/students")
    monkeypatch.setattr(admission_pages, "show", lambda *_, **__: 1 / 0)

    assert teacher.press("Replace them").status == 500
    assert absent.name in room.signed_in(absent).text


def test_replacing_unused_codes_spares_all_that_were_ever_used_and_the_revoked(room):
    absent, online, signed_out, revoked = everyone = [room.enrol() for _ in range(4)]
    room.signed_in(online)
    room.signed_in(signed_out).press("Sign out")
    teacher = room.teacher().open(f"/teacher/students/{revoked.id}").press("Revoke it")

    teacher.open("/teacher/students").press("Replace them")

    assert [one for one in everyone if one.name in teacher.text] == [absent]
    assert room.signed_in(absent).status == 401
    assert room.signed_in(signed_out).status == 200


def test_a_deadline_is_typed_and_shown_in_the_classs_time_zone(room):
    quest = room.publish()
    teacher = room.teacher().open("/teacher/settings").press("Save", timezone="bangkok")
    assert teacher.value("timezone") == "Asia/Bangkok"
    assert "(UTC+07:00) in the class" in teacher.text

    teacher.open(f"/teacher/quests/{quest}/settings").press("Save", deadline="2031-03-31T17:00")

    deadline = quests.get_quest(room.scope, quest).deadline
    assert datetime.fromtimestamp(deadline, UTC) == datetime(2031, 3, 31, 10, tzinfo=UTC)
    assert "Due 31 Mar 2031, 17:00" in room.signed_in(room.enrol()).text
    assert "No deadline" in teacher.press("Save", deadline="").text


def test_saving_a_form_untouched_changes_nothing(room):
    quest = room.publish()
    update_course(room.scope, timezone="America/New_York", late_penalty=3.125)
    # Half a minute into the first of the two 01:30s of that night.
    deadline = datetime(2031, 11, 2, 5, 30, 30, tzinfo=UTC).timestamp()
    before = quests.update_quest(
        room.scope, quest, state="closed", deadline=deadline, late_penalty=0.125, show_solution=True
    )

    teacher = room.teacher().open("/teacher/settings").press("Save")
    assert "Saved" in teacher.open(f"/teacher/quests/{quest}/settings").press("Save").text

    assert quests.get_quest(room.scope, quest) == before


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"deadline": "01/02/2031"}, "could mean 2 January or 1 February"),
        ({"deadline": "2031-03-31T17:00", "closes_at": "2031-03-01T17:00"}, "close before"),
        ({"late_penalty": "ten"}, "a number such as 7.5"),
        ({"late_penalty": "nan"}, "from 0 to 100"),
    ],
)
def test_a_refused_form_keeps_what_was_typed_and_saves_nothing(room, typed, message):
    quest = room.publish()
    before, teacher = quests.get_quest(room.scope, quest), room.teacher()

    teacher.open(f"/teacher/quests/{quest}/settings").press("Save", state="closed", **typed)

    assert teacher.status == 400
    assert message in teacher.texts("[role=alert]")[0]
    assert {name: teacher.value(name) for name in typed} == typed
    assert teacher.page.select_one("[name=state][checked]")["value"] == "closed"
    assert quests.get_quest(room.scope, quest) == before


def test_extensions_and_overrides_reach_the_gradebook_and_can_be_taken_back(room):
    student, quest = room.enrol(), room.publish()
    quests.update_quest(room.scope, quest, deadline=time.time() - DAY / 2, late_penalty=25)
    room.submit(student, quest, RIGHT)
    teacher = room.teacher().open(f"/teacher/students/{student.id}").follow("Scale")
    assert exported(room, student, quest) == "75"

    teacher.press("Extend", until="2099-01-01T12:00")
    assert exported(room, student, quest) == "100"
    assert teacher.press("Override", score="0", reason=" ").status == 400
    assert teacher.press("Override", score="", reason="Oral exam").status == 400
    teacher.press("Override", score="0")
    assert exported(room, student, quest) == "0"
    teacher.press("Remove the override").press("Remove the extension")
    assert exported(room, student, quest) == "75"
    assert "Reason: Oral exam" in teacher.follow(student.name).text


def test_each_export_has_its_sites_header(room):
    quest = room.publish()
    room.submit(room.enrol(), quest, RIGHT)
    teacher = room.teacher()
    headers = [
        table(teacher.open("/teacher/gradebook").follow(site))[0] for site in ("Canvas", "Moodle")
    ]

    assert [(row[0], row[-1]) for row in headers] == [
        ("Student", "Scale"),
        ("Email address", "Scale"),
    ]


def test_the_page_offers_a_file_for_each_quest_where_one_would_erase_grades(room):
    for quest in (room.publish(), room.publish()):
        room.submit(room.enrol(), quest, RIGHT)
    teacher = room.teacher()

    assert teacher.open("/teacher/gradebook/canvas.csv").status == 409
    assert [row[-1] for row in table(teacher.follow("for Canvas"))[1:]] == ["100", "100%"]
    address = f"/teacher/gradebook/moodle.csv?quest={quest}&points="
    assert [row[-1] for row in table(teacher.open(address + "10"))] == [quest, "10"]
    assert teacher.open(address + "ten").status == 400


def test_a_regrade_is_previewed_before_any_grade_changes(room):
    quest, gains, same = room.publish(), room.enrol(), room.enrol()
    work = room.submit(gains, quest, POSITIVE_ONLY)
    room.submit(same, quest, RIGHT)
    room.publish(KINDER, id=quest)

    teacher = room.teacher().follow("Preview a regrade").press("Preview a regrade")
    assert "0 of 2 submissions" in teacher.text
    assert "Apply" not in teacher.text
    room.grade_all()
    assert "1 student gains, 0 lose" in teacher.follow("Regrade").follow("under way").text
    assert teacher.texts(".rows td") == [gains.name, "75", "✓ 100", "▲ +25"]
    assert exported(room, gains, quest) == "75"

    assert "is applied" in teacher.press("Apply").text
    assert exported(room, gains, quest) == "100"
    assert teacher.open(f"/teacher/submissions/{work.id}").texts(".rows .score") == ["75", "✓ 100"]
    assert "has changed" not in teacher.open("/teacher/").text


def test_a_discarded_regrade_shows_its_losers_and_changes_nothing(room):
    quest, student = room.publish(KINDER), room.enrol()
    room.submit(student, quest, POSITIVE_ONLY)
    room.publish(id=quest)
    teacher = room.teacher().open(f"/teacher/quests/{quest}/regrades").press("every submission")
    room.grade_all()
    stale = room.teacher().open(teacher.response.request.path)
    assert stale.texts(".rows td")[-1] == "▼ −25"

    teacher.press("Discard")

    assert "already discarded" in stale.press("Apply").texts("[role=alert]")[0]
    assert exported(room, student, quest) == "100"


@pytest.mark.parametrize("one", [True, False])
def test_work_that_could_not_be_graded_is_our_fault_and_can_be_graded_again(room, one):
    student, quest = room.enrol(), room.publish()
    work = room.give_up(student, quest, RIGHT, "The judge died in test_negative.")

    visitor = room.signed_in(student).open(f"/submissions/{work.receipt}")
    assert "our fault, not a zero" in visitor.text
    assert "test_negative" not in visitor.response.text
    assert exported(room, student, quest) == ""

    teacher = room.teacher().follow("See what could not be graded")
    if one:
        assert "test_negative" in teacher.follow(":").text
    assert "Put back in the queue: 1." in teacher.press("again").text
    room.grade_all()
    assert exported(room, student, quest) == "100"


def test_a_teacher_makes_a_link_for_another(room):
    [link] = room.teacher().open("/teacher/settings").press("Make a").texts(".command")

    assert "Who is stuck" in room.visitor().open(link).press("Sign in").text


def test_pages_say_which_mode_a_quest_has_and_shared_mode_has_no_secrets(new_room, tmp_path):
    room, manifest = new_room(), 'format = 1\ntitle = "Scale"\nisolation = "shared"\n'
    folder = scale_quest(tmp_path, {"quest.toml": manifest})
    with pytest.raises(Refused, match="cannot be published"):
        publish(room.scope, load_quest(folder))
    shutil.rmtree(folder / "secret")
    publish(room.scope, load_quest(folder))
    student, teacher = room.enrol(), room.teacher()
    work = room.submit(student, folder.name, RIGHT)

    assert "can forge a score" in teacher.open(f"/teacher/quests/{folder.name}").text
    assert "Separate mode" in teacher.open(f"/teacher/quests/{room.publish()}").text
    assert "Shared mode" in teacher.open("/teacher/quests").text
    assert "Full marks" in teacher.open(f"/teacher/submissions/{work.id}").text
    assert "can forge a score" in teacher.text
