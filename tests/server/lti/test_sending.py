"""Grades on their way to a site, on both databases."""

import io
import json
import random
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from classes import SCALE, report_with, scale_quest, scored, students_in, wait_until
from course_sites import CourseSite, canvas_error
from flask import Response
from sqlalchemy import select, update

from dojo.grader import load_quest
from dojo.server.courses.course import update_course
from dojo.server.courses.publishing import publish
from dojo.server.courses.quests import get_quest, update_quest
from dojo.server.gradebook.grades import grades_of, set_extension, set_override
from dojo.server.grading import jobs, regrades
from dojo.server.grading.student_view import score_shown
from dojo.server.lti import connections, leases, outbox, sending
from dojo.server.lti.services import Services
from dojo.server.people.editing import edit_student
from dojo.server.records.dropping import set_dropped
from dojo.server.records.erasing import erase_course, erase_student
from dojo.server.records.exporting import export_student
from dojo.server.records.merging import merge_students
from dojo.server.store.schema import lti_courses, lti_grades, lti_notices, metadata


@pytest.fixture
def site(store):
    with CourseSite() as site:
        yield site.connect_to(store)


def known(store, site, count):
    students = students_in(store, count)
    site.know(store, *students)
    return students


def work(store):
    while sending.take_turn(store):
        pass


def settle(store, site):
    """Send all that waits, and give the scores that the site took meanwhile."""
    before = len(site.taken)
    wait_until(lambda: work(store) or not outbox.count_grades(store)["waiting"], seconds=20)
    return [score for _, _, score in site.taken[before:]]


def age(store, site):
    """As if the last grades had gone a minute ago, so that no test waits for the next second."""
    site.grades.clear()
    with store.write() as connection:
        connection.execute(update(lti_grades).values(stamp=lti_grades.c.stamp - 60))


def try_now(store, site):
    """As if the pauses were over. The grades keep their order in the line."""
    age(store, site)
    with store.write() as connection:
        connection.execute(update(lti_grades).values(due_at=lti_grades.c.due_at - 86_400))
    work(store)


def override(store, student, score):
    set_override(store, student, get_quest(store, SCALE, hidden=True), score, "A sample.")


def unsent(store):
    return [(one.state, one.reason) for one in outbox.list_unsent(store, 1, 50).items]


def test_each_change_of_the_grade_that_counts_goes_once(store, site):
    student, idle = known(store, site, 2)

    def sent():
        age(store, site)
        return settle(store, site)

    assert sent() == []
    scored(store, student, 40)
    assert sent() == [40]
    score = site.grades[SCALE, student.name]
    assert (score["scoreMaximum"], score["gradingProgress"]) == (100, "FullyGraded")
    assert score["https://canvas.instructure.com/lti/submission"] == {"new_submission": False}
    scored(store, student, 30)
    update_quest(store, SCALE, points=7)
    assert sent() == []
    update_quest(store, SCALE, deadline=time.time() - 60, late_penalty=25)
    assert sent() == [30]
    regrade = regrades.start_regrade(store, SCALE, everything=True)
    while job := jobs.claim(store.db):
        jobs.finish(store.db, job, report_with(80))
    assert sent() == []
    regrades.apply_regrade(store, regrade.id)
    assert sent() == [60]
    override(store, idle, 0)
    assert sent() == [0]
    override(store, idle, None)
    assert sent() == [None]

    set_dropped(store, student.id, True)
    update_quest(store, SCALE, deadline=None)
    assert sent() == []
    set_dropped(store, student.id, False)
    assert sent() == [80]
    quest = update_quest(store, SCALE, deadline=time.time() - 60)
    assert sent() == [60]
    update_course(store, late_days=1)
    assert sent() == [80]
    update_course(store, late_days=0)
    assert sent() == [60]
    set_extension(store, student, quest, time.time() + 60)
    assert sent() == [80]
    assert site.asked.count("/token") == 2, "one for scores, and one for the columns"
    assert leases.courses_with_work(store.db) == []


def test_a_held_or_hidden_grade_goes_when_its_time_comes_and_not_before(store, site):
    [student] = known(store, site, 1)
    update_quest(store, SCALE, hold_secret=True, deadline=time.time() + 3600)
    scored(store, student, 75)
    assert settle(store, site) == []
    [(state, reason)] = unsent(store)
    assert state == "held" and "held back until" in reason

    ends = time.time() + 0.7
    update_quest(store, SCALE, deadline=ends)
    site.on_score = lambda: site.asked.append(time.time())
    wait_until(
        lambda: (leases.courses_with_work(store.db) and work(store)) or site.taken, seconds=20
    )
    assert site.taken == [(SCALE, student.name, 75)]
    assert next(at for at in site.asked if isinstance(at, float)) > ends

    age(store, site)
    update_quest(store, SCALE, state="hidden")
    override(store, student, 90)
    assert (settle(store, site), unsent(store)) == (
        [],
        [("held", "The quest is hidden from students.")],
    )
    update_quest(store, SCALE, state="open")
    assert settle(store, site) == [90]


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_each_error_of_canvas_and_moodle_is_explained_and_loses_nothing(store, site):
    [student] = known(store, site, 1)
    site.columns = [{"id": site.column(SCALE)}]
    stale = "Provided timestamp of 2027-01-01 before last updated timestamp of 2027-01-02"
    unpublished = "This assignment is still unpublished"
    concluded = "This course has concluded."
    cases = [
        (canvas_error(422, "unprocessable_entity", unpublished), "refused", f"422: {unpublished}"),
        (canvas_error(422, "unprocessable_entity", concluded), "refused", concluded),
        (({"errors": [{"message": "Not there."}]}, 404), "refused", "Not there."),
        (
            ({"status": 400, "reason": "Incorrect score received"}, 400),
            "refused",
            "Incorrect score",
        ),
        (canvas_error(400, "bad_request", stale), "waiting", stale),
        (Response(status="409 Refusing score"), "waiting", "409: Refusing score"),
        (Response("Rate Limit Exceeded", 403, mimetype="text/plain"), "waiting", "Rate Limit"),
        (("<html>Down</html>", 503), "waiting", "503"),
        (canvas_error(401, "unauthorized", "Access token expired"), "waiting", "token expired"),
    ]
    for number, (answer, state, words) in enumerate(cases):
        site.answers.append(("/scores", answer))
        age(store, site)
        override(store, student, number)
        work(store)
        [one] = outbox.list_unsent(store, 1, 9).items
        assert (one.state, words in one.reason, one.next_try > time.time()) == (state, True, True)
        age(store, site)
        outbox.retry_all(store)
        assert settle(store, site) == [number]
    assert site.asked.count("/token") == 3, "only the token that had expired is replaced"


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_site_that_is_down_is_asked_less_and_less_and_one_bad_grade_blocks_no_other(store, site):
    for student in known(store, site, 3):
        scored(store, student, 50)
    site.answers += [("/token", ({"error": "invalid_client"}, 401))]
    work(store)
    assert {(state, "401: invalid_client" in why) for state, why in unsent(store)} == {
        ("waiting", True)
    }

    pauses = []
    for _ in range(9):
        site.answers.append(("/scores", ("", 500)))
        age(store, site)
        with store.write() as connection:
            connection.execute(update(lti_grades).values(due_at=0))
        work(store)
        pauses.append(round(outbox.list_unsent(store, 1, 1).items[0].next_try - time.time()))
    assert (site.asked.count(f"/items/{SCALE}/scores"), site.taken) == (9, [])
    assert pauses == sorted(pauses) and pauses[-1] >= 4 * pauses[0]


def test_a_sender_that_is_cut_short_or_overtaken_leaves_the_newest_grade(store, site, monkeypatch):
    [student] = known(store, site, 1)
    site.kind = "moodle"
    override(store, student, 50)
    assert settle(store, site) == [50]
    put_score, late = Services.put_score, []

    def end_the_lease():
        with store.write() as connection:
            connection.execute(update(lti_courses).values(free_at=0))

    def arrives_and_dies(*arguments):
        put_score(*arguments)
        late.append(arguments)
        raise SystemExit

    override(store, student, 80)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Services, "put_score", arrives_and_dies)
        settle(store, site)
    override(store, student, 50)
    assert not sending.take_turn(store)
    stalled = leases.Lease(store, store.value(select(lti_courses.c.lease)))
    end_the_lease()

    assert settle(store, site) == [50]
    assert site.asked.count(f"/items/{SCALE}/scores") == 3, "none came in the same second"
    with pytest.raises(leases.LeaseLost):
        stalled.release()
    with pytest.raises(Exception, match="409"):
        put_score(*late[0])


def test_several_senders_and_changes_at_once_end_with_every_grade_right(store, site):
    students, chance = known(store, site, 5), random.Random(16)
    latest = {}
    with ThreadPoolExecutor(3) as pool:
        turns = []
        for score in range(40):
            student = chance.choice(students)
            override(store, student, score)
            latest[student.name] = score
            turns += [pool.submit(sending.take_turn, store) for _ in range(chance.randrange(2))]
        for turn in turns:
            turn.result()
    settle(store, site)

    for name, score in latest.items():
        theirs = [taken for _, who, taken in site.taken if who == name]
        assert (theirs[-1], theirs) == (score, sorted(set(theirs)))


def test_a_column_that_nobody_has_opened_is_found_and_a_deleted_one_forgotten(store, site):
    [student] = known(store, site, 1)
    scored(store, student, 60)
    site.columns = [
        {"id": site.column("unopened"), "resourceId": SCALE, "tag": "dojo"},
        {"id": site.column("gone"), "resourceId": "no-such-quest", "tag": "dojo"},
        {"id": site.column("anothers"), "resourceId": SCALE},
    ]
    settle(store, site)
    assert {column for column, _, _ in site.taken} == {SCALE, "unopened"}

    site.answers += [(f"/{column}/scores", ("", 404)) for column in (SCALE, "unopened")]
    age(store, site)
    override(store, student, 10)
    settle(store, site)
    assert list(connections.columns_of(store)) == [site.column("unopened")]
    assert outbox.count_stuck(store) == 1


def test_merging_exporting_erasing_and_disconnecting_cover_the_outbox(store, site, tmp_path):
    [twin], [kept] = known(store, site, 1), students_in(store, 1)
    scored(store, kept, 70)
    assert (settle(store, site), outbox.count_off_site(store, site.platform)) == ([], 1)
    merge_students(store, twin.id, kept.id)
    settle(store, site)
    assert site.taken == [(SCALE, twin.name, 70)]

    export_student(store, kept, file := io.BytesIO())
    assert json.loads(zipfile.ZipFile(file).read("lti_grades.json"))[0]["score"] == 70
    erase_student(store, kept.id)
    assert store.rows(select(lti_grades)) == []

    [student] = known(store, site, 1)
    connections.disconnect(store)
    scored(store, student, 10)
    assert (store.rows(select(lti_notices)), outbox.without_column(store)) == ([], [SCALE])
    site.connect_to(store)
    assert settle(store, site) == [10]
    erase_course(store, tmp_path)
    left = {name for name, table in metadata.tables.items() if store.rows(select(table))}
    assert {name for name in left if "lti" in name} == {"lti_key", "lti_platforms"}


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_moodles_locked_column_and_unenrolled_student_are_explained_and_block_nothing(store):
    with CourseSite("moodle") as site:
        left, stays = known(store, site.connect_to(store), 2)
        connections.add_columns(store, {site.column("second"): SCALE})
        for student in (left, stays):
            scored(store, student, 50)
        site.answers += [(f"/{SCALE}/scores", ("", 500))] * 9
        work(store)
        assert [column for column, _, _ in site.taken] == ["second", "second"]
        assert {"locked" in why for _, why in unsent(store)} == {True}

        site.answers.clear()
        outbox.retry_all(store)
        settle(store, site)
        said = {"status": 400, "reason": 'Incorrect score received{"scoreGiven": 60}'}
        site.answers += [("/scores", (said, 400))] * 2
        age(store, site)
        override(store, left, 60)
        settle(store, site)
        [(state, why), _] = unsent(store)
        assert (state, "score received. Moodle says" in why) == ("refused", True)

        set_dropped(store, left.id, True)
        assert (unsent(store), outbox.count_stuck(store)) == ([], 0)
        assert (outbox.count_grades(store)["refused"], outbox.retry_all(store)) == (0, 0)
        set_dropped(store, left.id, False)
        assert outbox.retry_all(store) == 2
        assert settle(store, site) == [60, 60]


def test_grades_go_again_when_a_columns_points_change_on_the_site(store, site):
    student, _idle = known(store, site, 2)
    scored(store, student, 80)

    def sent_with(points):
        site.columns = [{"id": site.column(SCALE), "scoreMaximum": points}]
        age(store, site)
        connections.look_soon(store)
        return settle(store, site)

    assert [sent_with(points) for points in (100, 100.0, 50, 50)] == [[80], [], [80], []]


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_long_look_at_a_class_keeps_its_lease(store, site, monkeypatch):
    known(store, site, 3)
    grades_in, free = outbox.grades_in, []

    def slowly(*arguments):
        free.append(store.value(select(lti_courses.c.free_at)))
        time.sleep(0.01)
        return grades_in(*arguments)

    monkeypatch.setattr(outbox, "_STUDENTS_AT_ONCE", 1)
    monkeypatch.setattr(outbox, "grades_in", slowly)
    outbox.take_in_changes(leases.take_lease(store), site.platform)
    assert len(free) == 3 and free == sorted(set(free))


def test_after_any_changes_and_failures_the_site_has_what_each_student_sees(store, site):
    chance, students, day = random.Random(16), known(store, site, 3), 86_400
    working = students[:2]

    def moment():
        return time.time() + chance.choice([-2.5, -0.5, 1]) * day

    def quest():
        return get_quest(store, SCALE, hidden=True)

    changes = [
        lambda who: scored(store, who, chance.randrange(101)),
        lambda who: override(store, who, chance.choice([None, 0, 55.5])),
        lambda who: set_extension(
            store, who, quest(), chance.choice([None, time.time() + 2 * day])
        ),
        lambda who: edit_student(store, who.id, {"section": chance.choice("AB")}),
        lambda _: update_quest(store, SCALE, deadline=moment(), late_penalty=10),
        lambda _: update_quest(store, SCALE, section_deadlines={"A": moment()}),
        lambda _: update_quest(store, SCALE, hold_secret=chance.random() < 0.4),
        lambda _: update_course(store, late_days=chance.randrange(3)),
        lambda _: site.answers.append(("/scores", ("", chance.choice([409, 422, 500, 503])))),
    ]
    edit_student(store, students[2].id, {"section": "A"})
    for _ in range(20):
        for change in chance.choices(changes, k=3):
            change(chance.choice(working))
        for _try in range(len(site.answers) + 1):
            age(store, site)
            with store.write() as connection:
                unsent_ones = update(lti_grades).where(lti_grades.c.due_at.is_not(None))
                connection.execute(unsent_ones.values(due_at=0))
            work(store)
        there = {who: score for _, who, score in site.taken}
        for one in students:
            seen = score_shown(grades_of(store, one, [quest()])[SCALE], time.time())
            assert there.get(one.name) == seen
    assert students[2].name not in there and len(site.taken) > 5


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
@pytest.mark.parametrize("path", ["/token", "/scores"])
def test_the_pauses_and_the_dashboards_warning_do_not_depend_on_the_size_of_the_class(
    store, site, path
):
    for student in known(store, site, 8):
        override(store, student, 50)
    site.answers += [(path, ("", 500))] * 99

    pauses = []
    for _ in range(5):
        try_now(store, site)
        unsent_ones = outbox.list_unsent(store, 1, 9).items
        pauses.append(min(one.next_try for one in unsent_ones) - time.time())
    assert pauses == sorted(pauses) and 16 < pauses[-1] <= 32
    assert outbox.count_stuck(store) == 8
    assert len(site.answers) >= 99 - 5 - 1, "one request a time, and one for the columns"


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_grade_on_which_the_site_always_fails_lets_older_ones_by(store, site, monkeypatch):
    other, failing = known(store, site, 2)
    override(store, other, 50)
    site.answers.append(("/scores", ("", 503)))
    work(store)
    with store.write() as connection:
        connection.execute(update(lti_grades).values(tries=200))
    put_score = Services.put_score

    def fails_on_one(services, url, subject, *rest):
        if subject == failing.name:
            site.answers.append(("/scores", ("", 502)))
        put_score(services, url, subject, *rest)

    monkeypatch.setattr(Services, "put_score", fails_on_one)
    override(store, failing, 60)
    outbox.take_in_changes(lease := leases.take_lease(store), site.platform)
    lease.release()
    for _ in range(2):
        try_now(store, site)
    assert site.taken == [(SCALE, other.name, 50)]


def test_a_column_at_an_address_that_fails_holds_up_no_other(store, site):
    for student in known(store, site, 6):
        override(store, student, 50)
    connections.add_columns(store, {"https://not-registered.invalid/items/9": SCALE})
    for _ in range(3):
        try_now(store, site)
    assert (len(site.taken), outbox.count_grades(store)["waiting"]) == (6, 6)


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_a_column_with_two_addresses_never_gets_the_grades_of_two_quests(store, site, tmp_path):
    other = "sample-other"
    publish(store, load_quest(scale_quest(tmp_path).rename(tmp_path / other)))
    second, third = (site.column(SCALE).replace(site.url, f"https://{one}.invalid") for one in "ab")

    connections.add_columns(store, {second: other}, replace=True)
    connections.add_columns(store, {third: SCALE})
    assert list(connections.columns_of(store).values()) == [other] * 3
