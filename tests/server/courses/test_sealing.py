"""Two courses with the same quest and the same people, and an assistant in one section."""

import re

import pytest
from classes import SCALE, hand_in, scored, second_course, sign_in, students_in
from sqlalchemy import event, select

from dojo.server import permissions
from dojo.server.app import create_app
from dojo.server.courses import quests
from dojo.server.courses.course import get_course, update_course
from dojo.server.errors import Refused
from dojo.server.gradebook import export, grades
from dojo.server.grading import dashboard, jobs, regrades, submissions
from dojo.server.people import accounts, staff, students
from dojo.server.people.changes import changes_to
from dojo.server.people.roster import RosterRow
from dojo.server.site import Site
from dojo.server.store.schema import enrolments, metadata

JANE = RosterRow(1, "Jane Smith", "jane@example.edu", section="Lab A")
OMAR = RosterRow(2, "Omar Aziz", "omar@example.edu", section="Lab B")


@pytest.fixture
def other(store, scale):
    return second_course(store, scale)


@pytest.fixture
def app(store, tmp_path):
    return create_app(Site(store.db, tmp_path / "cache"))


def rows_of(scope):
    tables = [table for table in metadata.sorted_tables if "course_id" in table.c]
    found = [scope.rows(select(table).where(scope.covers(table))) for table in tables]
    return [sorted(map(repr, rows)) for rows in found], get_course(scope)


def send(browser, path, **fields):
    token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get("/sign-in").text)[1]
    return browser.post(path, data=fields | {"csrf_token": token})


def browser_of(app, scope, staff_id=None):
    browser = app.test_client()
    assert send(browser, accounts.new_teacher_link(scope, staff_id)).status_code == 303
    return browser


def test_work_in_one_course_neither_shows_nor_changes_another(store, other):
    [theirs], [ours] = students_in(other, 1), students_in(store, 1)
    work = scored(other, theirs, 40, "adds")
    quests.update_quest(other, SCALE, deadline=2e9)
    regrade = regrades.start_regrade(other, SCALE, everything=True)
    token = accounts.issue_token(other, "publish")
    before = rows_of(other)

    for look in (
        lambda: students.get_student(store, theirs.id),
        lambda: students.find_student(store, theirs.email),
        lambda: submissions.any_submission(store, work.id),
        lambda: regrades.discard_regrade(store, regrade.id),
    ):
        with pytest.raises(Refused) as refusal:
            look()
        assert refusal.value.status == 404
    assert dashboard.summaries(store, quests.list_quests(store))[0].started == 0
    assert dashboard.stuck_students(store).items == submissions.list_submissions(store).items == []
    assert (jobs.depth(store).regrade, jobs.depth(store.db).regrade) == (0, 1)
    scored(store, ours, 100)
    assert regrades.start_regrade(store, SCALE, everything=True).total == 1
    quests.update_quest(store, SCALE, deadline=1e9)
    update_course(store, timezone="UTC", move_deadlines=True)
    accounts.store_token(store, "new", "publish", ending=["publish"])

    assert rows_of(other) == before
    assert accounts.holds(store.db, token, "publish")
    assert theirs.name not in "".join(export.gradebook(store))


def test_a_code_opens_only_its_own_course_even_for_one_person(app, store, other):
    [here], [there] = (students.import_students(scope, [JANE]) for scope in (store, other))
    receipt = hand_in(other, students.get_student(other, there.id)).receipt
    jane, teacher = app.test_client(), app.test_client()
    send(jane, "/sign-in", code=there.code)
    send(jane, "/sign-in", code=here.code, keep="on")
    assert len(store.rows(select(enrolments.c.user_id).distinct())) == 1
    assert jane.get(f"/c/other/submissions/{receipt}").status_code == 200
    assert jane.get(f"/c/main/submissions/{receipt}").status_code == 404

    send(teacher, "/sign-in", code=here.code)
    bearer = {"Authorization": f"Bearer {sign_in(store, here)[1]}"}

    assert teacher.get(f"/c/other/submissions/{receipt}").status_code == 303
    assert "Course other" not in teacher.get("/courses").text
    assert teacher.get(f"/api/v1/submissions/{receipt}", headers=bearer).status_code == 404


def test_the_next_student_at_a_computer_inherits_no_course(app, store, other):
    [omar], browser = students.import_students(store, [OMAR]), browser_of(app, other)

    send(browser, "/sign-in", code=omar.code)

    assert browser.get("/c/other/teacher/").status_code == 403


def test_a_tab_acts_on_the_course_in_its_address(app, store, other):
    browser, form = browser_of(app, store), {"name": "Renamed", "timezone": "UTC"}
    assert 'action="/c/main/teacher/settings"' in browser.get("/teacher/settings").text
    assert send(browser, "/c/other/teacher/settings", **form).status_code == 403

    send(browser, accounts.new_teacher_link(other), keep="on")

    assert send(browser, "/teacher/settings", **form).status_code == 403
    assert browser.get("/teacher/").location == "/courses"
    assert send(browser, "/c/main/teacher/settings", **form).status_code == 303
    assert (get_course(store).name, get_course(other).name) == ("Renamed", "Course other")


def test_an_assistant_sees_only_their_sections_and_is_named(app, store):
    invited = students.import_students(store, [JANE, OMAR])
    jane, omar = (students.get_student(store, one.id) for one in invited)
    scored(store, jane, 40, "adds")
    hidden = scored(store, omar, 80, "adds")
    kim = staff.add_staff(store, "Kim Lee", "kim@example.edu", "assistant", ["Lab A"])
    browser = browser_of(app, store, kim.id)

    for page in ("", "stuck", "students", "submissions", f"quests/{SCALE}", "gradebook/plain.csv"):
        shown = browser.get(f"/teacher/{page}").text
        assert (jane.name in shown, omar.name in shown) == (True, False), page
    assert browser.get(f"/teacher/submissions/{hidden.id}").status_code == 404
    assert browser.get("/teacher/settings").status_code == 403
    for student, status in ((jane, 303), (omar, 404)):
        path = f"/teacher/students/{student.id}/quests/{SCALE}/override"
        assert send(browser, path, score="90", reason="Oral exam").status_code == status

    assert changes_to(store, jane.id)[0].actor_name == "Kim Lee"
    assert grades.grades_of(store, omar, quests.list_quests(store))[SCALE].score == 80
    theirs = accounts.holder_of(store.db, accounts.issue_token(store, "teacher", kim.id))
    [summary] = dashboard.summaries(theirs.scope(store.db), quests.list_quests(store))
    assert (summary.started, summary.mean, summary.graded) == (1, 40, 1)


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_route_that_nobody_allowed_is_refused(app, store):
    assert app.view_functions.keys() == permissions.ALLOWED.keys()
    for path, endpoint in (("/teacher/new", "web.teacher.new"), ("/api/v1/new", "api.new")):
        app.add_url_rule(path, endpoint, lambda: "let in")
    browser = browser_of(app, store)

    assert [browser.get(path).status_code for path in ("/teacher/new", "/api/v1/new")] == [403] * 2


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_no_page_reads_through_a_table_that_grows_with_other_courses(app, store):
    [student] = students_in(store, 1)
    work = scored(store, student, 40, "adds")
    browser, queries = browser_of(app, store), []
    values = {"quest_id": SCALE, "student_id": student.id, "submission_id": work.id}

    def note(connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT"):
            queries.append((statement, parameters))

    event.listen(store.db.engine, "before_cursor_execute", note)
    for rule in app.url_map.iter_rules():
        if "web.teacher" in rule.endpoint and "GET" in rule.methods:
            path = rule.build({name: values.get(name, 1) for name in rule.arguments})[1]
            browser.get(path, query_string={"mistake": "adds"})

    assert len(queries) > 50
    growing = metadata.tables.keys() - {"lti_platforms"}  # a row for each site, which courses share
    with store.read() as connection:
        for statement, parameters in queries:
            for *_, step in connection.exec_driver_sql(
                f"EXPLAIN QUERY PLAN {statement}", parameters
            ):
                words = step.split()
                assert not (words[0] == "SCAN" and words[1] in growing), statement
