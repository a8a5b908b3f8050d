"""Every route of the whole application, tried in every role."""

import logging
import re
import uuid
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pytest
from classes import RIGHT, pass_track, reissue, second_course
from sqlalchemy import event

from dojo.grader import student_wheel, track_quests
from dojo.server.courses import quests
from dojo.server.grading import certificates, regrades
from dojo.server.people import accounts, joining, staff, students
from dojo.server.people.roster import RosterRow

PRIVATE = b"# only its owner and the teacher may read this\n"
ASSISTANTS = {"assistant", "assistant of another section"}
OUTSIDERS = {"removed teacher", "another course's teacher", "another course's student"}
BROWSERS = {"nobody", "owner", "classmate", "revoked", "teacher", "signed-out teacher"}
TOKENS = {"owner's token", "classmate's token", "teacher's token", "publisher", "monitor"}
EVERYONE = BROWSERS | TOKENS | ASSISTANTS | OUTSIDERS
STUDENTS, STUDENT_TOKENS = {"owner", "classmate"}, {"owner's token", "classmate's token"}

# A route that is not here must be under /teacher/, and is for the teacher alone.
ALLOWED = {
    "health": EVERYONE,
    "show_metrics": {"monitor"},
    "api.sign_in": EVERYONE,
    "api.who": STUDENT_TOKENS,
    "api.sign_out": STUDENT_TOKENS,
    "api.list_quests": STUDENT_TOKENS,
    "api.bundle": STUDENT_TOKENS,
    "api.submit": STUDENT_TOKENS,
    "api.feedback": STUDENT_TOKENS,
    "api.history": STUDENT_TOKENS,
    "api.save_draft": STUDENT_TOKENS,
    "api.run": STUDENT_TOKENS,
    "api.draft": STUDENT_TOKENS,
    "api.dismiss_draft": STUDENT_TOKENS,
    "api.solution": {"owner's token"},
    "api.verdict": {"owner's token"},
    "api.files": {"owner's token"},
    "api.publish": {"publisher"},
    "web.asset": EVERYONE,
    "web.courses": EVERYONE,
    "web.home": EVERYONE,
    "web.sign_in": EVERYONE,
    "web.use_code": EVERYONE,
    "web.install": EVERYONE,
    "web.join": EVERYONE,
    "web.join_form": EVERYONE,
    "web.verify": EVERYONE,
    "web.link": EVERYONE,
    "web.use_link": EVERYONE,
    "web.sign_out": EVERYONE,
    **dict.fromkeys(
        (f"web.lti.{name}" for name in ("keys", "canvas_configuration", "login", "launch")),
        EVERYONE,
    ),
    **dict.fromkeys(
        (f"web.lti.{name}" for name in ("connect", "prove", "pick", "enter", "arrive")), EVERYONE
    ),
    "web.student.progress": STUDENTS,
    "web.student.certificate": STUDENTS,
    "web.student.share_certificate": STUDENTS,
    "web.student.withdraw_certificate": STUDENTS,
    "web.student.new_code": STUDENTS,
    "web.student.terminal": STUDENTS,
    "web.student.feedback": STUDENTS,
    "web.student.history": STUDENTS,
    "web.student.lesson": STUDENTS,
    "web.student.solution": {"owner"},
    "web.student.submission": {"owner"},
    "web.student.verdict": {"owner"},
    "web.student.dismiss": STUDENTS,
    "web.student.notebook": STUDENTS,
    "web.student.draft": STUDENTS,
    "web.student.example": STUDENTS,
    "web.student.run": STUDENTS,
    "web.student.save_draft": STUDENTS,
    "web.student.submit": STUDENTS,
}
# What is under /teacher/ and open to an assistant, for the students of their sections.
ASSISTANTS_MAY = {
    *("quest_marks", "give_marks", "add_comment", "remove_comment", "download_source"),
    *("dashboard", "stuck", "all_submissions", "submission", "submitted_file", "retry"),
    *("all_quests", "quest", "quest_lesson", "quest_submissions", "quest_similar"),
    *(
        "roster",
        "dropped_students",
        "student",
        "grade",
        "extend",
        "override",
        "give_tries",
        "gradebook",
        "download_gradebook",
    ),
}
ABOUT_A_STUDENT = {"student_id", "submission_id"}


@cache
def shared_certificate(room):
    student = room.enrol()
    pass_track(room.scope, student, track_quests("first"))
    certificates.share(room.scope, student, "first")
    return certificates.proof_of(room.scope, student, "first")


class Scene:
    """The owner has passed a quest whose solution is shown. The classmate has not."""

    def __init__(self, room):
        self.room, scope = room, room.scope
        self.owner, self.classmate, self.revoked, self.target = (room.enrol() for _ in range(4))
        quest = room.publish()
        quests.update_quest(scope, quest, show_solution=True)
        work = room.submit(self.owner, quest, PRIVATE + RIGHT)
        regrade = regrades.start_regrade(scope, quest, everything=True)
        room.grade_all()
        self.values = {
            "quest_id": quest,
            "student_id": self.target.id,
            "submission_id": work.id,
            "receipt": work.receipt,
            "regrade_id": regrade.id,
            "staff_id": 0,
            "form": "plain",
            "revision": "0" * 24,
            "track": "first",
            "wheel": student_wheel().name,
        }
        self._clients = {}

    def routes(self):
        for rule in self.room.app.url_map.iter_rules():
            for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
                yield rule, method

    def path(self, rule):
        values = self.values | {"name": "site.css" if "static" in rule.rule else "problem.py"}
        if "secret" in rule.arguments:
            values["secret"] = accounts.issue_token(self.room.scope, "link")
        if "key" in rule.arguments:
            values["key"] = joining.open_link(self.room.scope).key
        if "proof" in rule.arguments:
            values["proof"] = shared_certificate(self.room)
        if "staff_id" in rule.arguments:
            values["staff_id"] = staff.add_staff(
                self.room.scope, uuid.uuid4().hex, "", "teacher"
            ).id
        return rule.build({name: values[name] for name in rule.arguments})[1]

    def ask(self, role, rule, method, **changes):
        """The response, and the writes that it made. The role has a good CSRF token."""
        if role not in self._clients:
            self._clients[role] = self._sign_in(role)
        client, form, headers = self._clients[role]
        path, body = self.path(rule), {"data": form | {"code": self.classmate.code} | changes}
        if role in OUTSIDERS and rule.endpoint.startswith("web."):
            path = f"/c/main{path}"
        if path.startswith("/api/"):
            body = {"json": {"code": self.classmate.code}}
        with writes_to(self.room.scope) as writes:
            response = client.open(path, method=method, headers=headers, **body)
        if writes and rule.endpoint.endswith("new_code"):
            setattr(
                self,
                role,
                replace(
                    getattr(self, role), code=re.search(r"own-code\">(.*?)<", response.text)[1]
                ),
            )
        if writes and re.search(r"sign_out|use_code|use_link", rule.endpoint):
            del self._clients[role]
        return response, writes

    def _other_course(self):
        return second_course(self.room.scope, slug=uuid.uuid4().hex)

    def _sign_in(self, role):
        room, scope, token = self.room, self.room.scope, ""
        visitor = room.visitor()
        if role in STUDENTS:
            visitor = room.signed_in(getattr(self, role))
        elif role == "revoked":
            student = students.get_student(scope, self.revoked.id)
            visitor = room.signed_in(reissue(scope, student))
            accounts.revoke_code(scope, student)
        elif role in ("teacher", "signed-out teacher"):
            visitor = room.teacher()
            if role != "teacher":
                with visitor.client.session_transaction() as session:
                    accounts.sign_out(scope.db, session["token"])
        elif role in ASSISTANTS:
            section = "" if role == "assistant" else "Another"
            person = staff.add_staff(scope, uuid.uuid4().hex, "", "assistant", [section])
            visitor.open(accounts.new_teacher_link(scope, person.id)).press("Sign in")
        elif role == "removed teacher":
            staff.staff_named(scope)
            person = staff.add_staff(scope, uuid.uuid4().hex, "", "teacher")
            visitor.open(accounts.new_teacher_link(scope, person.id)).press("Sign in")
            staff.remove_staff(scope, person.id)
        elif role == "another course's teacher":
            visitor.open(accounts.new_teacher_link(self._other_course())).press("Sign in")
        elif role == "another course's student":
            twin = RosterRow(1, self.owner.name[::-1], self.owner.email)
            visitor = room.signed_in(students.import_students(self._other_course(), [twin])[0])
        elif role in STUDENT_TOKENS:
            code = getattr(self, role.partition("'")[0]).code
            token = accounts.sign_in_student(scope.db, code, "", accounts.WrongTries())[1]
        elif role in TOKENS:
            kind = {"publisher": "publish", "monitor": "metrics"}.get(role, "teacher")
            token = accounts.issue_token(scope, kind)
        form = {"csrf_token": visitor.open("/sign-in").value("csrf_token")}
        return visitor.client, form, {"Authorization": f"Bearer {token}"} if token else {}


@contextmanager
def writes_to(scope):
    writes = []

    def note(connection, cursor, statement, *_):
        if re.match(r"\s*(INSERT|UPDATE|DELETE)", statement):
            writes.append(statement)

    event.listen(scope.db.engine, "before_cursor_execute", note)
    try:
        yield writes
    finally:
        event.remove(scope.db.engine, "before_cursor_execute", note)


def allowed_on(rule):
    if rule.endpoint in ALLOWED:
        return ALLOWED[rule.endpoint]
    assert rule.rule.startswith("/teacher/"), f"Say in ALLOWED who may use {rule.endpoint}."
    if rule.endpoint.removeprefix("web.teacher.") not in ASSISTANTS_MAY:
        return {"teacher"}
    return (
        {"teacher", "assistant"} if rule.arguments & ABOUT_A_STUDENT else {"teacher", *ASSISTANTS}
    )


def turned_away(response):
    led_to = (response.location or "").removeprefix("/c/main").partition("=")[0]
    return response.status_code in (401, 403, 404, 429) or led_to in ("/", "/sign-in?next")


def test_every_route_admits_its_roles_and_no_other(room):
    scene = Scene(room)
    assert ALLOWED.keys() <= room.app.view_functions.keys()

    for rule, method in scene.routes():
        for role in sorted(EVERYONE):
            response, writes = scene.ask(role, rule, method)
            case = f"{role}: {method} {rule} gave {response.status_code}"
            admitted = role in allowed_on(rule)
            assert response.status_code < 500, case
            is_open_to_all = allowed_on(rule) == EVERYONE and role in OUTSIDERS
            assert turned_away(response) != admitted or is_open_to_all, case
            assert not writes or (admitted and method != "GET"), case
            if role not in ("teacher", "assistant", "owner", "owner's token"):
                for secret in (PRIVATE.strip(), b"# the reference", scene.owner.name.encode()):
                    assert secret not in response.data, case
            assert b"-31337" not in response.data, case


def test_another_courses_teacher_finds_none_of_these_ids_in_their_own(room):
    scene = Scene(room)
    other = second_course(room.scope, slug=uuid.uuid4().hex)
    teacher = room.visitor().open(accounts.new_teacher_link(other)).press("Sign in")
    form = {"csrf_token": teacher.value("csrf_token"), "remove": "yes"}

    for rule, method in scene.routes():
        if rule.endpoint.startswith("web.teacher.") and rule.arguments - {"form"}:
            path = scene.path(rule)
            with writes_to(room.scope) as writes:
                response = teacher.client.open(path, method=method, data=form)
            assert (response.status_code, writes) == (404, []), rule


@pytest.mark.parametrize("token", ["", "made-up", "another browser's"])
def test_no_form_works_without_its_own_csrf_token(room, token):
    scene = Scene(room)
    if token == "another browser's":
        token = room.teacher().value("csrf_token")
    forms = [
        (rule, method)
        for rule, method in scene.routes()
        if method != "GET" and not rule.rule.startswith(("/api/", "/lti/"))
    ]
    assert len(forms) > 15

    for rule, method in forms:
        role = "owner" if rule.endpoint.startswith("web.student.") else "teacher"
        response, writes = scene.ask(role, rule, method, csrf_token=token)
        assert (response.status_code, writes) == (400, []), rule
        assert "nothing was changed" in response.text


def test_no_page_may_load_or_run_anything_or_be_kept(room):
    scene = Scene(room)
    for rule, method in scene.routes():
        if method == "GET" and rule.endpoint.startswith("web.") and rule.endpoint != "web.asset":
            response, _ = scene.ask(min(allowed_on(rule)), rule, method)
            assert response.headers["Cache-Control"] == "no-store", rule
            if response.is_json:
                continue
            policy = response.headers["Content-Security-Policy"]
            assert policy.startswith("default-src 'none'") and "unsafe" not in policy
            assert response.headers["Referrer-Policy"] == "no-referrer"
            assert not re.search(rb"\sstyle=|(src|href)=\"(https?:)?//", response.data), rule
            is_workbench = rule.endpoint == "web.student.lesson"
            assert ("script-src" in policy) == (b"<script" in response.data) == is_workbench, rule


@pytest.mark.parametrize("odd", ["0", "9" * 30, "%00", "ไทย", "..%2F..", "a" * 3000])
def test_an_address_that_names_nothing_is_not_found(room, odd):
    scene = Scene(room)
    scene.values = dict.fromkeys(scene.values, odd)
    teacher, student = room.teacher(), room.signed_in(scene.owner)
    for rule, method in scene.routes():
        if rule.endpoint.count(".") == 2 and rule.arguments:
            visitor = teacher if "teacher" in rule.endpoint else student
            form = {"csrf_token": visitor.value("csrf_token"), "remove": "yes"}
            path = re.sub("<.*?>", odd, rule.rule)
            assert visitor.client.open(path, method=method, data=form).status_code == 404, rule


def test_a_link_survives_a_preview_and_works_once(room):
    link = accounts.new_teacher_link(room.scope)
    first, second = room.visitor().open(link), room.visitor().open(link)

    assert "Who is stuck" in first.press("Sign in").text
    assert (second.press("Sign in").status, second.open(link).status) == (401, 401)
    assert "dojo class link" in second.text
    assert "Who is stuck" in first.open(link).text


def test_a_wrong_code_stays_in_the_field_and_never_locks_out_the_lab(room):
    student, visitor = room.enrol(), room.visitor().open("/")

    assert "does not know that access code" in visitor.press("Sign in", code="WRONG-1").text
    assert visitor.value("code") == "WRONG-1"
    for _ in range(accounts.WRONG_TRIES_A_MINUTE):
        visitor.press("Sign in", code="WRONG-2")
    assert visitor.status == 429
    typed = f" {student.code.lower().replace('-', ' ')} "
    assert student.name in visitor.press("Sign in", code=typed).text


@pytest.mark.parametrize("way", ["signs out", "lets a student sign in"])
def test_a_copy_of_the_cookie_is_worthless_once_the_teacher(room, way):
    teacher, copy = room.teacher(), room.visitor()
    name = room.app.config["SESSION_COOKIE_NAME"]
    copy.client.set_cookie(name, teacher.client.get_cookie(name).value)
    assert copy.open("/teacher/").status == 200

    if way == "signs out":
        teacher.press("Sign out")
    else:
        teacher.open("/sign-in").press("Sign in", code=room.enrol().code)

    assert copy.open("/teacher/").status == 401
    assert teacher.open("/teacher/").status in (401, 403)


def test_a_students_cookie_is_guarded_and_ends_with_the_browser(room):
    app = room.new_app(behind_proxy=True)
    visitor = room.visitor(app).open("/").press("Sign in", code=room.enrol().code)

    cookie = visitor.client.get_cookie(app.config["SESSION_COOKIE_NAME"])
    assert (cookie.secure, cookie.http_only, cookie.same_site) == (True, True, "Lax")
    assert cookie.expires is None


def test_a_form_from_one_process_is_taken_by_another(room):
    student, visitor = room.enrol(), room.visitor().open("/")

    visitor.client.application = room.new_app(behind_proxy=True)
    assert student.name in visitor.press("Sign in", code=student.code).text
    visitor.client.application = room.app
    assert student.name in visitor.open("/").text


def test_no_code_link_or_token_is_logged(room, caplog):
    student, link = room.enrol(), accounts.new_teacher_link(room.scope)
    with caplog.at_level(logging.INFO, "dojo"):
        room.signed_in(student)
        teacher = room.visitor().open(link).press("Sign in")
    with teacher.client.session_transaction() as session:
        token = session["token"]

    logged = str([vars(record) for record in caplog.records])
    assert "web.use_link" in logged
    assert not any(secret in logged for secret in (student.code, link[-20:], token))


def test_a_stranger_cannot_send_a_large_form(room):
    assert room.visitor().open("/").press("Sign in", code="A" * 20_000).status == 413
