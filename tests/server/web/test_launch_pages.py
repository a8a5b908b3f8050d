"""Launches from lti1p3platform, through the pages as a browser would take them."""

import time
import uuid
from dataclasses import replace

import jwt
import pytest
from bs4 import BeautifulSoup
from classes import RIGHT, second_course
from course_sites import ASSISTANT, INSTRUCTOR, LEARNER, VOCABULARY, CourseSite, User, key_pair
from sqlalchemy import update

from dojo.server.courses.quests import update_quest
from dojo.server.errors import Refused
from dojo.server.lti import connections, identities, platforms, site_keys, tickets
from dojo.server.lti.claims import role_in_dojo
from dojo.server.lti.roster import fetch_roster
from dojo.server.people import accounts, joining, staff, students
from dojo.server.people.admission import Admission
from dojo.server.people.editing import edit_student
from dojo.server.people.rates import EachMinute
from dojo.server.people.roster import RosterRow
from dojo.server.records.dropping import set_dropped
from dojo.server.records.merging import merge_students
from dojo.server.store.schema import lti_courses

FRAME = {"Sec-Fetch-Dest": "iframe"}
LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEPLOYMENT = LTI + "deployment_id"


class Campus:
    """A new course in the shared class, and a site in which the server is registered."""

    def __init__(self, room, site):
        self.site, self.teacher = site.register_in(room.scope.db), User("Ada", [INSTRUCTOR])
        self.slug = uuid.uuid4().hex
        scope = second_course(room.scope, slug=self.slug)
        self.room, self.scope = type(room)(scope, room.folder, room._grader_for), scope
        self.quest = self.room.publish()

    def signed(self, visitor, user, *arguments, **options):
        """The form that the site would post."""
        login = visitor.client.get(self.site.link(user, *arguments, **options))
        page = BeautifulSoup(self.site.client.get(login.location).text, "html.parser")
        return {field["name"]: field["value"] for field in page.select("input")}

    def post(self, visitor, form, headers=None):
        sent = visitor.client.post("/lti/launch", data=form, headers=headers, follow_redirects=True)
        return visitor._arrive(sent)

    def launch(self, user, *, visitor=None, headers=None, **options):
        visitor = visitor or self.room.visitor()
        quest = "" if options.get("picks") else self.quest
        return self.post(visitor, self.signed(visitor, user, quest, **options), headers)

    def connect(self):
        code = accounts.issue_token(self.scope, "link")
        return self.launch(self.teacher).press("Connect", code=code)

    def who(self, visitor):
        with visitor.client.session_transaction() as session:
            return accounts.holder_of(self.scope.db, session.get("token", ""))


@pytest.fixture
def campus(shared_room):
    with CourseSite() as site:
        yield Campus(shared_room, site)


def test_a_teacher_connects_and_picks_and_a_student_arrives_signed_in(campus):
    site, student = campus.site, User("สมชาย <b>")
    assert "not connected" in campus.launch(student).text
    code = campus.room.teacher().open("/teacher/course-site").press("connection code").texts("pre")

    teacher = campus.launch(campus.teacher, picks=True, headers=FRAME)
    assert "wrong" in teacher.press("Connect", code="0" * 64).text
    assert "Choose a quest" in teacher.press("Connect", code=code[0]).press("Continue").text
    action, form = teacher.press("Continue", quest=campus.quest).filled("Add to the course")
    site.client.post(action, data=form)

    [item] = site.picked
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"dojo_quest": campus.quest}, 100)
    claims = jwt.decode(form["JWT"], options={"verify_signature": False})
    assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "sample-data"
    assert campus.who(teacher) is None

    visitor = campus.launch(student)
    assert visitor.response.request.path == f"/c/{campus.slug}/quests/{campus.quest}"
    person = campus.who(visitor).person
    assert (person.name, person.email) == (student.name, student.email)
    assert campus.who(campus.launch(replace(student, email="new@example.edu"))).person == person
    assert campus.launch(student, picks=True).status == 403
    assert list(connections.columns_of(campus.scope)) == [site.column(campus.quest)]

    [own_code] = visitor.open("/terminal").press("Get a new code").texts(".own-code")
    assert accounts.owner_of(campus.scope.db, own_code) == person.id

    token = visitor.value("csrf_token")
    update_quest(campus.scope, campus.quest, state="hidden")
    assert "not open" in campus.launch(student, visitor=visitor).text
    assert "signed out" in visitor.send("/sign-out", {"csrf_token": token}).text


def test_a_launch_that_is_replayed_old_forged_or_misdirected_is_refused(campus, monkeypatch):
    campus.connect()
    site, user, visitor = campus.site, User("Sam"), campus.room.visitor()

    def sign(**options):
        return campus.signed(visitor, user, campus.quest, **options)

    def resigned(key, algorithm):
        form = sign()
        claims = jwt.decode(form["id_token"], options={"verify_signature": False})
        header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
        return form | {"id_token": jwt.encode(claims, key, algorithm, header)}

    bad = [
        sign(lasts=-5),
        sign(lasts=0),
        sign(aud="another"),
        sign(azp="another"),
        sign(iss="https://another.example"),
        sign(sub=""),
        sign(**{DEPLOYMENT: "2:another"}),
        sign() | {"state": sign()["state"]},
        resigned(key_pair("forger")[0], "RS256"),
        resigned("a secret that anyone could choose for it", "HS256"),
        resigned(None, "none"),
        *(
            sign() | {"id_token": text}
            for text in ("", "a.b.c", "W10.W10.W10", "e30.e30.", "MQ.MQ.")
        ),
        sign() | {"state": "made-up"},
    ]
    for form in bad:
        assert (campus.post(visitor, form).status, campus.who(visitor)) == (400, None), visitor.text
    assert site.asked.count("/keys") == 2
    assert "2:another" in campus.post(visitor, sign(**{DEPLOYMENT: "2:another"})).text

    form, late = sign(), sign()
    assert campus.who(campus.post(visitor, form))
    restarted = campus.room.visitor(campus.room.new_app())
    for again in (visitor, restarted):
        assert "has been used" in campus.post(again, form, {"Origin": site.url}).text
    monkeypatch.setattr(tickets, "LOGIN_SECONDS", -1)
    assert "too old" in campus.post(visitor, late).text
    monkeypatch.undo()

    site.key = "forger"
    site_keys._known[campus.site.platform.keys_url, True].paused_until = time.monotonic()
    assert campus.who(campus.launch(user)), "a site may change its key"


def test_nobody_can_have_another_browser_use_their_launch(campus):
    campus.connect()
    own, other = campus.room.visitor(), campus.room.visitor()
    form = campus.signed(own, User("Mallory"), campus.quest)

    for headers in ({}, {"Origin": "null"}, {"Origin": "https://elsewhere.example"}):
        assert (campus.post(other, form, headers).status, campus.who(other)) == (400, None)

    # As with cookies blocked in the frame.
    framed = campus.post(campus.room.visitor(), form, FRAME | {"Origin": campus.site.url})
    policy = framed.response.headers["Content-Security-Policy"]
    assert policy.endswith(f"frame-ancestors {campus.site.url}")
    assert not {"X-Frame-Options", "Set-Cookie"} & set(framed.response.headers.keys())
    action, fields = framed.filled("Open dojo")
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
    ):
        assert other.client.post(action, data=fields, headers=headers).status_code == 400

    assert campus.who(framed.send(action, fields)).person.name == "Mallory"
    assert framed.response.headers["X-Frame-Options"] == "DENY"
    assert framed.send(action, fields).status == 200
    assert "has been used" in other.send(action, fields).text


def test_another_course_on_the_site_reaches_nothing_and_a_copy_stays_apart(campus):
    first, student = campus.who(campus.connect()), User("Sam")
    original = campus.who(campus.launch(student))
    campus.site.context = "the-copy"

    assert campus.launch(student).status == 403
    stranger = campus.launch(User("Eve", [INSTRUCTOR]), picks=True)
    assert campus.quest not in stranger.text
    ticket = {"ticket": stranger.value("ticket"), "quest": campus.quest}
    assert stranger.send("/lti/pick", ticket).status == 400
    assert "would mix" in campus.connect().text

    copy = second_course(campus.scope, slug=uuid.uuid4().hex)
    helper = staff.add_staff(copy, "Kim", "", "assistant", [""])
    teacher = campus.launch(campus.teacher)
    code = accounts.issue_token(copy, "link", helper.id)
    assert "Only a teacher" in teacher.press("Connect", code=code).text
    teacher.press("Connect", code=accounts.issue_token(copy, "link"))

    assert (first.course_id, campus.who(teacher).course_id) == (
        campus.scope.course_id,
        copy.course_id,
    )
    visitor = campus.launch(student)
    assert campus.who(visitor).course_id == copy.course_id
    campus.site.context = "course-1"
    assert campus.who(campus.launch(student, visitor=visitor)) == original
    assert len(visitor.open("/courses").texts("main li")) == 2
    campus.launch(User("The next at this computer"), visitor=visitor)
    assert len(visitor.open("/courses").texts("main li")) == 1


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR, f"{VOCABULARY}institution/person#Student"], "teacher"),
        ([INSTRUCTOR, ASSISTANT], "assistant"),
        ([LEARNER, f"{VOCABULARY}institution/person#Instructor"], "student"),
        (["Learner"], "student"),
        ([f"{VOCABULARY}membership#Mentor"], None),
        ([f"{VOCABULARY}membership#ContentDeveloper"], None),
        ([f"{VOCABULARY}institution/person#{name}" for name in ("Instructor", "Learner")], None),
        (
            [f"{VOCABULARY}system/person#SysAdmin", "https://other.example/membership#Instructor"],
            None,
        ),
    ],
)
def test_only_a_role_in_the_course_counts(roles, role):
    assert role_in_dojo(roles) == role


def test_staff_get_their_roles_and_never_another_persons_place(campus):
    campus.connect()
    invited = staff.add_staff(campus.scope, "Kim", "kim@example.edu", "teacher")
    kim = User("Kim", [INSTRUCTOR, ASSISTANT], "kim@example.edu")

    visitor = campus.launch(kim)
    holder = campus.who(visitor)
    assert (holder.role, holder.sections) == ("assistant", [""])
    assert holder.person.id != invited.id
    assert visitor.response.request.path.endswith(f"/teacher/quests/{campus.quest}")
    assert visitor.open("/teacher/course-site").status == 403
    assert campus.who(campus.launch(replace(kim, roles=[INSTRUCTOR]))).role == "teacher"
    assert campus.who(campus.launch(replace(kim, roles=[LEARNER]))).role == "student"
    assert campus.who(campus.launch(kim)) == holder
    assert campus.launch(User("Parent", [f"{VOCABULARY}membership#Mentor"])).status == 403

    staff.remove_staff(campus.scope, holder.person.id)
    visitor = campus.launch(kim)
    assert "not on the staff" in visitor.text and campus.who(visitor) is None
    visitor.press("Connect", code=accounts.new_teacher_link(campus.scope, invited.id))
    assert campus.who(visitor).person.id == invited.id


def test_a_student_from_before_is_joined_by_their_code_or_by_the_teacher(campus):
    room, teacher = campus.room, campus.connect()
    proves, lost, barred = (room.enrol() for _ in range(3))
    room.submit(lost, campus.quest, RIGHT)

    visitor = campus.launch(User("Anyone", email=proves.email.upper()))
    assert campus.who(visitor) is None
    assert visitor.press("Use this code", code="WRONG").status == 401
    elsewhere = students.import_students(
        second_course(room.scope, slug=uuid.uuid4().hex), [RosterRow(1, "A", "")]
    )
    assert visitor.press("Use this code", code=elsewhere[0].code).status == 409
    assert campus.who(visitor.press("Use this code", code=proves.code)).person.id == proves.id

    user = User("Lost It", email=lost.email)
    visitor = campus.launch(user)
    assert "someone else has used it" in visitor.press("Use this code", code=proves.code).text
    twin = campus.who(visitor.press("I have no code")).person
    assert (twin.id != lost.id, twin.email) == (True, "")
    assert "Lost It" in teacher.open("/teacher/course-site").follow("merge them").text
    merge_students(room.scope, twin.id, lost.id)
    assert campus.who(campus.launch(user)).person.id == lost.id

    set_dropped(room.scope, lost.id, True)
    assert "no longer have access" in campus.launch(user).text
    set_dropped(room.scope, lost.id, False)
    framed = campus.launch(user, headers=FRAME)
    for one in (lost, barred):
        accounts.revoke_code(room.scope, students.get_student(room.scope, one.id))
        assert campus.launch(user if one is lost else User("B", email=one.email)).status == 403
    assert framed.press("Open dojo").status == 403


def test_an_import_never_takes_the_sites_word_for_who_a_student_is(campus):
    campus.connect()
    scope, row = campus.scope, RosterRow(2, "Bo Lee", "bo@example.edu", sis_id="20270001")
    copied = {LTI + "lis": {"person_sourcedid": row.sis_id}}
    came = campus.who(campus.launch(User(row.name, email=row.email), **copied)).person
    campus.launch(User(row.name, email=""), **copied)
    assert Admission(scope, [row._replace(email="", login="bo")]).questions

    joining.join(scope.db, joining.open_link(scope).key, "B", "b@b.example", "", EachMinute())
    for twin in students.list_students(scope).items:
        if twin.id != came.id:
            merge_students(scope, twin.id, came.id)
    [question] = Admission(scope, [row]).questions
    assert [one.student.unconfirmed for one in question.candidates] == ["came from the course site"]

    answered = Admission(scope, [row], {row.key: "same"})
    with scope.write(alone=True) as connection:
        answered.store(connection)
    assert [one.student.id for one in Admission(scope, [row]).unchanged] == [came.id]


@pytest.mark.parametrize("way", ["link", "site"])
@pytest.mark.parametrize("is_fetched", [False, True])
def test_dropping_one_who_typed_a_classmates_address_costs_its_owner_nothing(
    campus, way, is_fetched
):
    campus.connect()
    scope, owner = campus.scope, User("Bo Lee")
    if way == "link":
        key = joining.open_link(scope).key
        joining.join(scope.db, key, owner.name, owner.email, "", EachMinute())
    else:
        campus.launch(User(owner.name, email=owner.email))
    other = students.find_student(scope, owner.email)
    set_dropped(scope, other.id, True)

    if is_fetched:
        campus.site.members = [owner]
        assert len(fetch_roster(scope).added) == 1
    person = campus.who(campus.launch(owner)).person
    assert (person.id != other.id, person.email) == (True, owner.email)
    assert identities.possible_twins(scope, 9) == []


@pytest.mark.parametrize("way", ["import", "edit"])
def test_one_who_was_dropped_for_a_classmates_address_gets_neither_it_nor_their_row(campus, way):
    campus.connect()
    scope, row = campus.scope, RosterRow(2, "Bo Lee", "bo@example.edu")
    poser = campus.who(campus.launch(User("Mal", email=row.email))).person
    set_dropped(scope, poser.id, True)
    assert Admission(scope, [row], {"all": "same"}).questions
    assert Admission(scope, [row], {row.key: "same"}).changed

    if way == "import":
        answered = Admission(scope, [row], {"all": "new"})
        with scope.write(alone=True) as connection:
            answered.store(connection)
    else:
        edit_student(scope, campus.room.enrol().id, {"name": row.name, "email": row.email})
    assert students.find_student(scope, row.email).name == row.name
    assert students.get_student(scope, poser.id).email == ""


def test_the_roster_adds_the_new_and_leaves_the_rest_to_the_teacher(campus):
    site, teacher = campus.site, campus.connect()
    listed, claimed = campus.room.enrol(), campus.room.enrol()
    leaves, *new = (User(f"New {number}") for number in range(3))
    known = User("Known", email=listed.email)
    rivals = [User(name, email=claimed.email) for name in "AB"]
    others = [campus.teacher, User("Parent", ["Mentor"]), User("Away", status="Inactive")]
    site.members = [leaves, *new, known, *rivals, *others]

    teacher.open("/teacher/course-site").press("Fetch the roster")
    assert "The site has 6 students. Added: 3. Joined: 0." in teacher.text
    site.members.remove(leaves)
    assert "Added: 0. Joined: 1. Dropped: 0." in teacher.press("Apply", join_by_address="on").text
    assert campus.who(campus.launch(known)).person.id == listed.id

    gone = students.find_student(campus.scope, leaves.email)
    teacher.press("Apply", drop=gone.id, join=f"{claimed.id} {rivals[1].id}")
    assert "Added: 1. Joined: 1. Dropped: 1." in teacher.text
    assert campus.who(campus.launch(rivals[1])).person.id == claimed.id
    assert students.count_students(campus.scope) == 5

    joining.join(
        campus.scope.db,
        joining.open_link(campus.scope).key,
        "Eve",
        "x@example.edu",
        "",
        EachMinute(),
    )
    site.members.append(User("Whose address Eve typed", email="x@example.edu"))
    action, fields = teacher.open("/teacher/course-site").filled("Fetch")
    teacher.send(action, fields | {"join_by_address": "on"})
    assert "Joined: 0." in teacher.text and "not confirmed" in teacher.text

    site.answers.append(
        ("/roster", ({"members": []}, {"Link": f'<{site.url}/roster>; rel="next"'}))
    )
    assert "does not come to an end" in teacher.open("/teacher/course-site").press("Fetch").text


def test_a_teacher_registers_a_public_site_and_cannot_change_anothers(campus):
    teacher, client = campus.room.teacher(), uuid.uuid4().hex

    def register(visitor, kind, address, client=client):
        page = visitor.open("/teacher/course-site")
        return page.press(
            "Register", kind=kind, address=address, client_id=client, deployment_id="1"
        )

    assert "registered" in register(teacher, "moodle", " moodle.example.edu/site/ ").text
    [moodle] = platforms.platforms_of(campus.scope.db, "https://moodle.example.edu/site", client)
    assert moodle.keys_url == "https://moodle.example.edu/site/mod/lti/certs.php"
    assert (
        register(teacher, "canvas", "https://School.instructure.com/courses/1", f"c{client}").status
        == 200
    )
    [canvas] = platforms.platforms_of(
        campus.scope.db, "https://canvas.instructure.com", f"c{client}"
    )
    assert canvas.origins == ["https://school.instructure.com", "https://sso.canvaslms.com"]

    for address in (
        "http://moodle.example.edu",
        "https://a@b.example",
        "https://a;b",
        "file:///x",
        "",
    ):
        assert register(teacher, "moodle", address, "new").status == 400, address
    other = second_course(campus.scope, slug=uuid.uuid4().hex)
    rival = campus.room.visitor().open(accounts.new_teacher_link(other)).press("Sign in")
    assert register(rival, "moodle", "https://rival.example").status == 409
    assert register(rival, "canvas", "https://rival.example", f"c{client}").status == 409
    assert client not in rival.open("/teacher/course-site").text


@pytest.mark.parametrize(
    ("typed", "issuer"),
    [
        ("Moodle.Example.edu:443/my/", "https://moodle.example.edu"),
        ("https://my/course/view.php?id=2#top", "https://my"),
        ("https://example.edu/Learn/mod/lti/toolconfigure.php", "https://example.edu/Learn"),
        ("https://example.edu/course/?redirect=0", "https://example.edu/course"),
        ("https://example.edu:8443/moodle/index.php", "https://example.edu:8443/moodle"),
    ],
)
def test_the_address_of_any_of_moodles_pages_registers_the_site(typed, issuer):
    assert platforms.described("moodle", [typed], "a", "1").issuer == issuer


def test_a_teacher_corrects_a_registration_until_a_course_uses_it(campus):
    client, db = uuid.uuid4().hex, campus.scope.db

    def register(address):
        typed = platforms.described("moodle", [address], client, "1")
        return platforms.register_as_teacher(campus.scope, typed)

    register("modle.example.edu")
    right = register("moodle.example.edu")
    assert [one for one in platforms.list_platforms(db) if one.client_id == client] == [right]

    campus.connect()
    with campus.scope.write() as connection:
        ours = update(lti_courses).where(campus.scope.covers(lti_courses))
        connection.execute(ours.values(platform_id=right.id))
    with pytest.raises(Refused, match="registered already"):
        register("other.example.edu")


def test_moodles_non_editing_teacher_is_an_assistant_and_no_student(shared_room):
    with CourseSite("moodle") as site:
        campus = Campus(shared_room, site)
        campus.connect()
        editor, helper = User("Edith", [INSTRUCTOR]), User("Nono", [INSTRUCTOR])
        site.members = [campus.teacher, editor, replace(helper, roles=["Learner"]), User("Sam")]

        def role_of(user):
            return campus.who(campus.launch(user)).role

        site.answers.append(("/roster", ("", 503)))
        assert [role_of(editor), role_of(editor)] == ["assistant", "teacher"]
        assert [role_of(helper), role_of(campus.teacher)] == ["assistant", "teacher"]
        fetched = fetch_roster(campus.scope)
        assert ([one.name for one in fetched.added], fetched.gone_staff) == (["Sam"], [])

        site.members[1] = replace(editor, roles=["Learner"])
        assert [one.name for one in fetch_roster(campus.scope).gone_staff] == ["Edith"]

        for points, is_odd in ((100, False), (7.5, True), (250, True)):
            update_quest(campus.scope, campus.quest, points=points)
            picked = campus.launch(campus.teacher, picks=True).press("Continue", quest=campus.quest)
            assert ("Moodle may leave these out" in picked.text) == is_odd


def test_canvass_test_student_is_asked_for_no_code_and_is_not_fetched(campus):
    campus.connect()
    campus.room.enrol()
    roles = [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
    campus.site.members = [sample := User("Test Student", roles, email="")]

    assert fetch_roster(campus.scope).added == []
    assert campus.who(campus.launch(sample)).role == "student"
    assert fetch_roster(campus.scope).gone == []


@pytest.mark.parametrize(
    ("locale", "browser", "spoken"),
    [("th", "en", "th"), ("zh_tw", "en", "zh-Hant"), ("en-GB", "th", "th"), ("../x", "en", "en")],
)
def test_a_launch_speaks_the_language_that_the_student_has_on_the_site(
    campus, locale, browser, spoken
):
    campus.connect()
    visitor, user = campus.room.visitor(), User("Sam")
    visitor.client.environ_base["HTTP_ACCEPT_LANGUAGE"] = browser
    claims = {LTI + "launch_presentation": {"locale": locale}}

    def language():
        return BeautifulSoup(visitor.response.text, "html.parser").html["lang"]

    campus.launch(user, visitor=visitor, headers=FRAME, **claims)
    assert language() == spoken
    visitor.send("/lti/enter", {"ticket": visitor.value("ticket")})
    assert (campus.who(visitor).person.name, language()) == ("Sam", spoken)
    visitor.open("/progress")
    assert language() == spoken

    visitor.open("/progress?lang=zh-Hans")
    campus.launch(user, visitor=visitor, **claims)
    assert language() == "zh-Hans"


def test_an_old_button_opens_dojo_for_whoever_is_signed_in_and_signs_nobody_in(campus, monkeypatch):
    campus.connect()
    user = User("Sam")
    own, other = campus.launch(user), campus.room.visitor()
    button = campus.launch(user, visitor=own, headers=FRAME).filled("Open dojo")
    later = time.time() + 5 * tickets.TICKET_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)

    assert "too old" in other.send(*button).text and campus.who(other) is None
    assert own.send(*button).response.request.path.endswith(f"/quests/{campus.quest}")


def test_a_student_whose_site_gives_no_address_can_be_put_in_a_section(campus):
    campus.connect()
    student = campus.who(campus.launch(User("Sam", email=""))).person

    assert edit_student(campus.scope, student.id, {"section": "A"}).section == "A"
