"""From a slip or a link to the first quest, and on to a certificate."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import quote

import pytest
from classes import ADDS, RIGHT, enrol, pass_track, reissue, second_course

from dojo.grader import find_quest, track_quests
from dojo.server.courses import quests
from dojo.server.courses.course import get_course
from dojo.server.courses.terms import DAY
from dojo.server.errors import Refused
from dojo.server.gradebook import grades
from dojo.server.grading import drafts
from dojo.server.grading.certificates import certificate_of
from dojo.server.lti.claims import Person
from dojo.server.lti.roster import Match
from dojo.server.people import accounts, joining, students
from dojo.server.people.admission import ALL, Admission
from dojo.server.people.rates import EachMinute
from dojo.server.people.roster import RosterRow
from dojo.server.records.dropping import set_dropped
from dojo.server.records.erasing import erase_student
from dojo.server.records.merging import merge_students


def log_in(room, code):
    return room.app.test_client().post("/api/v1/session", json={"code": code})


def join(room, link, name, email):
    return room.visitor().open(link.path).press("Join", name=name, email=email)


@pytest.fixture
def link(room):
    yield joining.open_link(room.scope)
    joining.close_link(room.scope)


def test_a_slip_names_the_class_and_the_address_in_the_language_that_is_chosen(room):
    teacher = room.teacher().open(f"/teacher/students/{room.enrol().id}").press("code")
    [slip], [code] = teacher.texts(".slips > li"), teacher.texts(".slips .code")

    assert slip.startswith(get_course(room.scope).name)
    assert "Open this address in a browser: http://localhost Type your access code" in slip
    teacher.press("ไทย")
    assert (teacher.page.select_one(".slips")["lang"], teacher.page.html["lang"]) == ("th", "en")
    assert teacher.texts(".slips .code") == [code]
    assert log_in(room, code).status_code == 201


def test_a_code_that_was_right_says_why_it_stopped(room):
    revoked, dropped, replaced = (room.enrol() for _ in range(3))
    for _ in range(2):
        accounts.revoke_code(room.scope, revoked)
    set_dropped(room.scope, dropped.id, True)
    reissue(room.scope, students.get_student(room.scope, replaced.id))

    for student, why in [(revoked, "revoked"), (dropped, "no longer in"), (replaced, "replaced")]:
        page, reply = room.signed_in(student), log_in(room, student.code)
        assert (page.status, reply.status_code) == (401, 401)
        for said in (page.text, reply.text):
            assert why in said and "letter by letter" not in said


def test_signing_in_returns_to_the_page_even_after_a_wrong_code_and_two_clicks(room):
    student, visitor = room.enrol(), room.visitor().open("/c/main/submissions?page=2")

    assert visitor.press("Sign in", code='"><WRONG').value("code") == '"><WRONG'
    form = visitor.filled("Sign in", code=student.code)
    for _ in range(2):
        arrived = visitor.send(*form).response.request
        assert (visitor.status, arrived.full_path) == (200, "/c/main/submissions?page=2")
    form = visitor.filled("Sign out")
    assert [visitor.send(*form).texts("h1") for _ in range(2)] == [["Sign in"]] * 2
    teacher = room.visitor().open("/teacher/gradebook")
    teacher.open(accounts.new_teacher_link(room.scope)).press("Sign in")
    assert teacher.response.request.path == "/c/main/teacher/gradebook"


def test_signing_in_leads_nowhere_but_to_the_students_own_pages(room):
    student = room.enrol()
    for asked in [
        *("https://example.org/progress", "//example.org", "/\\example.org", "javascript:1"),
        *("/c/main//example.org", "/c/other/submissions", "/teacher/", "/sign-out", "\r\nA: b"),
    ]:
        visitor = room.visitor().open(f"/sign-in?next={quote(asked)}")
        action, fields = visitor.filled("Sign in", code=student.code)
        assert visitor.client.post(action, data=fields).location == "/c/main/progress", asked


def test_the_home_page_leads_with_what_to_do_and_knows_of_queued_work(room):
    student = room.enrol()
    first, second, third = sorted(room.publish() for _ in range(3))
    visitor = room.signed_in(student)

    def leads_to():
        return visitor.open("/").page.select_one("main a")["href"].rpartition("/")[2]

    assert leads_to() == first
    room.submit(student, second, ADDS)
    assert (leads_to(), visitor.texts(".next a")) == (second, ["Continue"])
    quests.update_quest(room.scope, third, deadline=time.time() + DAY)
    assert leads_to() == third
    room.send(student, third, RIGHT)
    assert leads_to() == second
    queued = visitor.texts(".roomy li")[2]
    assert "Waiting to be graded" in queued and "Not started" not in queued
    assert (
        "In the queue"
        in room.teacher().open(f"/teacher/students/{student.id}").texts(".links li")[2]
    )
    opened = room.scope, student, quests.get_quest(room.scope, first)
    was = drafts.load(*opened).revision
    drafts.save(*opened, {"problem.py": ADDS}, was)
    assert leads_to() == first and "Draft saved" in visitor.texts(".roomy li")[0]
    for quest in (first, second):
        room.submit(student, quest, RIGHT)
    assert visitor.open("/").texts(".next") == ["You have passed every quest."]


def test_a_student_gets_one_new_code_for_two_clicks_and_stays_signed_in(room):
    student = room.enrol()
    visitor = room.signed_in(student).follow("new access code")
    form = visitor.filled("Get a new code")

    [code] = visitor.send(*form).texts(".own-code")

    assert visitor.send(*form).texts(".own-code") == [code]
    assert f"dojo login {code} --server http://localhost" in visitor.text
    assert [log_in(room, one).status_code for one in (code, student.code)] == [201, 401]
    assert code not in visitor.open("/terminal").text
    statuses = [visitor.open("/terminal").press("Get a new code").status for _ in range(3)]
    assert statuses == [200, 200, 429]


def test_a_new_code_cannot_undo_a_revocation(room):
    student = room.enrol()
    token = log_in(room, student.code).json["token"]
    accounts.revoke_code(room.scope, student)

    with pytest.raises(Refused, match="signed out"):
        accounts.renew_own_code(room.scope, student, token, EachMinute())
    assert students.get_student(room.scope, student.id).revoked


def test_two_clicks_on_join_make_one_student_whichever_answer_the_browser_keeps(room, link):
    before = students.count_students(room.scope)
    visitor, same = room.visitor().open(link.path.lower().replace("-", "")), room.visitor()
    cookie = room.app.config["SESSION_COOKIE_NAME"]
    same.client.set_cookie(cookie, visitor.client.get_cookie(cookie).value)
    assert visitor.press("Join", name="สมชาย <b>", email="som").value("name") == "สมชาย <b>"
    form = visitor.filled("Join", email="Som@Example.edu")

    [code] = visitor.send(*form).texts(".own-code")

    for browser in (visitor, same):
        assert browser.send(*form).texts(".own-code") == [code]
        assert browser.follow("I have saved").texts("h1") == ["สมชาย <b>"]
    assert students.count_students(room.scope) == before + 1
    assert log_in(room, code).json["student"]["email"] == "som@example.edu"
    assert visitor.press("Sign out").send(*form).status == 400


def test_a_joiner_neither_becomes_nor_hears_of_a_student_with_those_details(room, link):
    known = room.enrol()
    was = students.get_student(room.scope, known.id)
    told = []
    for email in (known.email, f"new-{known.email}"):
        visitor = join(room, link, known.name, email)
        [code] = visitor.texts(".own-code")
        who = log_in(room, code).json["student"]
        assert who["id"] != known.id and who["email"] == email
        told.append((visitor.status, visitor.text.replace(code, "")))

    assert told[0] == told[1]
    assert students.find_student(room.scope, known.email) == was
    assert log_in(room, known.code).json["student"]["id"] == known.id
    roster = room.teacher().open(f"/teacher/students?q={known.name}").text
    assert (roster.count("Joined by link"), roster.count("another student had")) == (2, 1)
    page = room.teacher().open(f"/teacher/students/{who['id']}")
    assert "Joined by link" not in page.press("Confirm who they are").text
    clashing = who["id"] - 1
    with pytest.raises(Refused, match="another student had"):
        joining.confirm(room.scope, clashing)
    assert not merge_students(room.scope, known.id, clashing).claimed_email


def test_a_roster_takes_a_joiner_for_its_student_only_when_the_teacher_says_so(room, link):
    join(room, link, "Mei Early", "early@example.edu")
    rows = [RosterRow(1, "Mei Early", "early@example.edu", canvas_id="77001")]

    assert len(Admission(room.scope, rows).questions) == 1
    on_site = Person("7", "student", "Mei Early", "early@example.edu", "")
    assert not Match(on_site, students.find_student(room.scope, on_site.email)).same_address
    confirmed = Admission(room.scope, rows, {ALL: "same"})
    with room.scope.write(alone=True) as connection:
        confirmed.store(connection)
    assert len(Admission(room.scope, rows).unchanged) == 1
    assert Match(on_site, students.find_student(room.scope, on_site.email)).same_address


def test_a_closed_link_stays_dead(room):
    teacher = room.teacher().open("/teacher/students").follow("join by a link")
    [first] = teacher.press("Open a link", places="1").texts(".command")
    late = room.visitor().open(first)
    [second] = teacher.press("Close it").press("Open a link", places="1").texts(".command")

    assert late.press("Join", name="Late", email="late@example.edu").status == 404
    assert room.visitor().open(first).status == 404
    assert room.visitor().open(second).press("Join", name="A", email="a@example.edu").status == 200
    assert "no places left" in room.visitor().open(second).text
    teacher.press("Save", places="2")
    assert room.visitor().open(second).status == 200
    teacher.press("Close it")


def test_a_lab_at_one_address_fills_exactly_the_places_and_a_flood_is_slowed(room):
    course = second_course(room.scope, slug="lab")
    key, recent = joining.open_link(course, 40).key, EachMinute()

    def attempt(number, address="192.0.2.1"):
        try:
            return joining.join(course.db, key, "Lab", f"{number}@example.edu", address, recent)
        except Refused as refusal:
            return refusal.code

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(attempt, range(45))).count("conflict") == 5
    assert students.count_students(course) == 40
    joining.open_link(course, 50)
    for _ in range(joining.JOINS_A_MINUTE):
        recent.count(("join", "192.0.2.1"))
    assert attempt(50) == "too-many"
    assert accounts.code_works(course.db, attempt(51, "192.0.2.2"))


def test_a_certificate_is_private_until_shared_and_ends_with_its_link_or_its_student(room):
    student = room.enrol()
    *most, last = track_quests("first")
    pass_track(room.scope, student, most)
    owner, stranger = room.signed_in(student), room.visitor()
    assert not owner.open("/certificates/first").texts(".certificate")
    pass_track(room.scope, student, [last])
    today = get_course(room.scope).local(time.time()).date()

    [sheet] = owner.open("/").follow("See your certificate").texts(".certificate")
    assert student.name in sheet and "Agent Loop Builder" in sheet
    assert str(today) in sheet or str(today - timedelta(days=1)) in sheet
    assert "/verify/" not in owner.response.text
    form = owner.filled("Make a link")
    [first] = owner.send(*form).texts(".command")
    assert owner.send(*form).texts(".command") == [first]
    assert stranger.open(first).texts(".certificate") == [f"{sheet} Verify it at {first}"]
    assert student.email not in stranger.response.text

    [second] = owner.press("Withdraw it").press("Make a link").texts(".command")
    assert [stranger.open(one).status for one in (first, second)] == [404, 200]
    quest = quests.get_quest(room.scope, last, hidden=True)
    for override, status in [(0, 404), (None, 200)]:
        grades.set_override(room.scope, student, quest, override, "A reason")
        assert stranger.open(second).status == status
    erase_student(room.scope, student.id)
    assert stranger.open(second).status == 404


def test_a_held_pass_looks_like_a_held_failure_and_links_survive_a_merge(new_room):
    room = new_room()
    *most, last = track_quests("first")
    room.publish(id=last)
    for quest in most:
        quests.update_quest(room.scope, quest, state="open")
    quests.update_quest(room.scope, last, hold_secret=True, deadline=time.time() + 30 * DAY)
    passer, failer = room.enrol(), room.enrol()
    seen = []
    for student, source in [(passer, RIGHT), (failer, ADDS)]:
        pass_track(room.scope, student, most)
        room.submit(student, last, source)
        visitor = room.signed_in(student)
        home = visitor.text.replace(student.name, "")
        token = {"csrf_token": visitor.value("csrf_token")}
        shared = visitor.send("/certificates/first/share", token).status
        seen.append((home, visitor.open("/certificates/first").text, shared))
    assert seen[0] == seen[1] and "12 / 13" in seen[0][0] and seen[0][2] == 409

    quests.update_quest(room.scope, last, hold_secret=False)
    page = room.signed_in(passer).follow("See your certificate")
    [shared] = page.press("Make a link").texts(".command")
    merge_students(room.scope, passer.id, failer.id)
    assert failer.name in room.visitor().open(shared).text


def test_a_course_that_leaves_quests_out_gives_a_certificate_for_the_rest(new_room):
    room = new_room()
    student, (*rest, one, other) = room.enrol(), track_quests("first")
    pass_track(room.scope, student, [one, other])
    owner = room.signed_in(student)
    for quest in rest:
        quests.update_quest(room.scope, quest, state="hidden")
    assert not owner.open("/certificates/first").texts(".certificate")

    for quest in (*rest, *track_quests("second")):
        quests.update_quest(room.scope, quest, state="hidden", points=0)

    [sheet] = owner.open("/").follow("See your certificate").texts(".certificate")
    assert "2 of its 13 quests" in sheet and "every quest" not in sheet
    assert len(owner.texts(".certificate li")) == 2
    assert not owner.open("/certificates/second").texts(".certificate")


def test_a_quest_that_the_course_has_yet_to_add_is_still_needed(new_room):
    first = find_quest(track_quests("first")[0])
    scope = second_course(new_room().scope, first)
    student = students.get_student(scope, enrol(scope)[0].id)

    pass_track(scope, student, [first.id])

    assert certificate_of(scope, student, "first") is None
