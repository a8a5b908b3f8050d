"""Taking in students' work, and reading it back with its verdict."""

import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from sqlalchemy import Connection, bindparam, func, insert, literal_column, select, update

from dojo.grader import MAX_HELPERS, MAX_SOURCE_BYTES, MAX_WORK_BYTES, Files, Report, _, gather
from dojo.server.courses.quests import ClassQuest, get_quest, open_release, quest_in
from dojo.server.courses.terms import terms_in
from dojo.server.errors import Refused
from dojo.server.grading import jobs
from dojo.server.grading.tries import refusal, tries_left
from dojo.server.people.search import matching
from dojo.server.people.students import Student, lock_student
from dojo.server.store.blobs import pack_files, unpack_files, unpack_report
from dojo.server.store.database import AnyRow, AnySelect
from dojo.server.store.paging import PAGE_SIZE, Page, page_of
from dojo.server.store.schema import (
    MAX_ID,
    enrolments,
    installation,
    regrades,
    releases,
    results,
    submissions,
)
from dojo.server.store.scope import Scope

MAX_SUBMISSION_BYTES = MAX_WORK_BYTES
MAX_WAITING = 200
MAX_AN_HOUR = 1000
FEW_STUDENTS = 50


@dataclass(frozen=True)
class Submission:
    id: int
    receipt: str
    student_id: int
    quest_id: str
    submitted_at: float
    local_score: int | None  # what the student's computer claimed; it counts for nothing
    kept_seconds: float | None  # how long it waited there, by its claim; no deadline looks at it
    state: Literal["queued", "graded", "set_aside"]  # the last means "could not be graded"
    result_id: int | None
    score: int | None
    fault: str | None  # why it could not be graded; for teachers only
    student_name: str


@dataclass(frozen=True)
class Result:
    id: int
    graded_at: float
    score: int
    version: str
    regrade_id: int | None


_OWN_COLUMNS = [submissions.c[name] for name in list(Submission.__annotations__)[:-1]]
_SUBMISSIONS = select(*_OWN_COLUMNS, enrolments.c.name).join_from(submissions, enrolments)
_THEIRS = (submissions.c.course_id == bindparam("course")) & (
    submissions.c.student_id == bindparam("student")
)
_BY_RECEIPT = _SUBMISSIONS.where(_THEIRS, submissions.c.receipt == bindparam("receipt"))
_BY_KEY = _SUBMISSIONS.add_columns(submissions.c.files).where(
    _THEIRS, submissions.c.key == bindparam("key")
)
_MOVED = select(installation.c.moved)
_RECENT = select(func.count()).where(
    _THEIRS, submissions.c.submitted_at.between(bindparam("since"), bindparam("until"))
)
_STORE = insert(submissions).returning(*_OWN_COLUMNS)
_QUEUE_AGAIN = (
    update(submissions)
    .where(submissions.c.id == bindparam("submission"))
    .values(state="queued", fault=None)
)
_REPORT = select(results.c.report).where(results.c.id == bindparam("id"))
# Spelled out, because a partial index serves only a condition that the planner can read.
IS_UNGRADABLE = submissions.c.state == literal_column("'set_aside'")


def submit(
    scope: Scope,
    student: Student,
    quest_id: str,
    files: Files,
    *,
    key: str,
    version: str | None = None,
    local_score: int | None = None,
    kept_seconds: float | None = None,
    received_at: float | None = None,
    imported: Collection[str] = (),
) -> Submission:
    """Store work and queue it. The same key gives the same submission, whatever has changed.

    Besides the quest's own files, it may hold only those that are `imported`.
    """
    received_at = received_at or time.time()
    packed = pack_files(files)
    with scope.write() as connection:
        lock_student(connection, student.id)
        if earlier := connection.execute(
            _BY_KEY, {"course": scope.course_id, "student": student.id, "key": key}
        ).first():
            if (earlier.quest_id, earlier.files) != (quest_id, packed):
                raise Refused(
                    "conflict", _("That key was already used for other work."), _("Submit again.")
                )
            return Submission(*earlier[:-1])
        quest = quest_in(connection, scope, quest_id)
        waiting = jobs.waiting_for(connection, student.id)
        _check_terms(connection, scope, student, quest, received_at, waiting)
        check_work(quest, version or quest.version, files, imported)
        stored = connection.execute(
            _STORE,
            {
                "receipt": secrets.token_hex(8),
                "course_id": scope.course_id,
                "student_id": student.id,
                "quest_id": quest.id,
                "key": key,
                "submitted_at": received_at,
                "local_score": local_score,
                "kept_seconds": kept_seconds,
                "state": "queued",
                "files": packed,
            },
        ).one()
        jobs.enqueue(connection, scope, stored.id, student.id, waiting)
    return Submission(**stored._mapping, student_name=student.name)


def imported_files(scope: Scope, cache: Path, quest_id: str, files: Files) -> Collection[str]:
    """The files that the judge would take. It reads them all, so call it outside a transaction."""
    if len(files) < 2:
        return ()
    release = get_quest(scope, quest_id, hidden=True).release_id
    return gather(open_release(scope.db, cache, release), files.get).keys()


def _check_terms(
    connection: Connection,
    scope: Scope,
    student: Student,
    quest: ClassQuest,
    moment: float,
    waiting: int,
) -> None:
    # Work from well after this moment came before the clock was put back.
    hour = {"since": moment - 3600, "until": moment + 60}
    check_not_moved(connection)
    whose = {"course": scope.course_id, "student": student.id}
    this_hour = connection.execute(_RECENT, whose | hour).scalar_one()
    terms = terms_in(connection, scope, student.id, quest)
    # The student's lock is held, so two submissions at once cannot both have the last try.
    left = tries_left(connection, scope, student.id, {quest.id: terms}).get(quest.id)
    if refused := refusal(quest, terms, left, moment):
        raise refused
    if waiting >= MAX_WAITING or this_hour >= MAX_AN_HOUR:
        raise Refused(
            "too-many",
            _(
                "You may have {max_waiting} submissions waiting, and send {max_an_hour} an hour."
            ).format(max_waiting=MAX_WAITING, max_an_hour=MAX_AN_HOUR),
            _("Wait a while. You can check your work at any time with: dojo test"),
            on_a_page=_("Try again soon."),
        )


def check_work(quest: ClassQuest, version: str, files: Files, imported: Collection[str]) -> None:
    if version != quest.version:
        raise Refused(
            "outdated",
            _("Your copy of {quest} is out of date: the class has other checks.").format(
                quest=quest.id
            ),
            _("Update it, which keeps your work, with: dojo download {quest}").format(
                quest=quest.id
            ),
            on_a_page=_("Reload the page to see what has changed. Your work is kept."),
        )
    check_size(quest, files)
    if strays := (files.keys() - quest.files).difference(imported):
        raise Refused(
            "invalid",
            _(
                "{quest} takes {files} and the Python files that are imported from there, "
                "but not {file!r}."
            ).format(quest=quest.id, files=", ".join(quest.files), file=min(strays)[:200]),
            _(
                "Leave that file out. If a module of Python's or the quest's has its name, "
                "rename it."
            ),
        )


def check_size(quest: ClassQuest, files: Files) -> None:
    sizes = [len(content) for content in files.values()]
    if max(sizes, default=0) > MAX_SOURCE_BYTES or sum(sizes) > MAX_SUBMISSION_BYTES:
        raise too_large()
    if len(files.keys() - quest.files) > MAX_HELPERS:
        raise too_large()


def check_not_moved(connection: Connection) -> None:
    """What is stored now would be left behind."""
    if connection.scalar(_MOVED):
        raise Refused(
            "unavailable", _("The class is moving to another server."), _("Try again soon.")
        )


def too_large() -> Refused:
    return Refused(
        "too-large",
        _(
            "Your work is too large. The limit is {each} MB for a file and "
            "{total} MB in all, with at most {max_helpers} helper files."
        ).format(
            each=MAX_SOURCE_BYTES // 10**6,
            total=MAX_SUBMISSION_BYTES // 10**6,
            max_helpers=MAX_HELPERS,
        ),
        _("Take out pasted data or output, and submit again."),
    )


def own_submission(scope: Scope, student: Student, receipt: str) -> Submission:
    """One of this student's. Another's is answered like one that does not exist."""
    return _found(
        scope.row(_BY_RECEIPT, course=scope.course_id, student=student.id, receipt=receipt)
    )


def any_submission(scope: Scope, submission_id: int) -> Submission:
    """For teachers."""
    number = submission_id if 0 < submission_id <= MAX_ID else 0
    return _found(
        scope.row(_SUBMISSIONS.where(scope.covers(submissions), submissions.c.id == number))
    )


def list_submissions(
    scope: Scope,
    *,
    student_id: int | None = None,
    quest_id: str | None = None,
    ungradable: bool = False,
    search: str = "",
    page: int = 1,
    size: int = PAGE_SIZE,
) -> Page[Submission]:
    """Newest first, in the order of arrival, which holds even if the clock was put back."""
    query = _SUBMISSIONS.where(scope.covers(submissions))
    if student_id is not None:
        query = query.where(submissions.c.student_id == student_id)
        # The sum keeps the planner from walking the whole class's work in order of id.
        query = query.order_by((submissions.c.id + 0).desc())
    else:
        query = query.where(~enrolments.c.dropped)
    if search:
        query = _searched(scope, query, search)
    if quest_id is not None:
        query = query.where(submissions.c.quest_id == quest_id)
    if ungradable:
        query = query.where(IS_UNGRADABLE)
    return page_of(scope, query.order_by(submissions.c.id.desc()), _found, page, size)


def _searched(scope: Scope, query: AnySelect, search: str) -> AnySelect:
    """The submission with this receipt, or else the work of the students who match."""
    by_receipt = query.where(submissions.c.receipt == search.lower())
    if scope.row(by_receipt):
        return by_receipt
    wanted = matching(scope, search)
    people = select(enrolments.c.id).where(scope.covers(enrolments), wanted)
    ids = [number for (number,) in scope.rows(people.limit(FEW_STUDENTS + 1))]
    # Many students soon fill a page from the newest work. For a few, it is quicker to sort theirs.
    if len(ids) > FEW_STUDENTS:
        return query.where(wanted)
    return query.where(submissions.c.student_id.in_(ids)).order_by((submissions.c.id + 0).desc())


def files_of(scope: Scope, submission: Submission) -> Files:
    return unpack_files(
        scope.value(select(submissions.c.files).where(submissions.c.id == submission.id))
    )


def report_of(scope: Scope, submission: Submission, *, with_seed: bool = False) -> Report | None:
    """The counted report. A student who knew the seed could work out every check's values."""
    if submission.result_id is None:
        return None
    report = unpack_report(scope.value(_REPORT, id=submission.result_id))
    return report if with_seed else msgspec.structs.replace(report, seed=0)


def results_of(scope: Scope, submission: Submission) -> list[Result]:
    """Every verdict that has counted, oldest first. A regrade's counts once it is applied."""
    has_counted = (
        results.c.regrade_id.is_(None)
        | (regrades.c.state == "applied")
        | (results.c.id == submission.result_id)
    )
    query = (
        select(
            results.c.id,
            results.c.graded_at,
            results.c.score,
            releases.c.version,
            results.c.regrade_id,
        )
        .join_from(results, releases)
        .outerjoin(regrades, regrades.c.id == results.c.regrade_id)
        .where(results.c.submission_id == submission.id, has_counted)
        .order_by(results.c.id)
    )
    return [Result(*row) for row in scope.rows(query)]


def place_in_queue(scope: Scope, submission: Submission) -> int | None:
    if submission.state != "queued":
        return None
    with scope.read() as connection:
        return jobs.place_of(connection, submission.student_id, submission.id)


def retry_ungradable(scope: Scope, submission_id: int | None = None) -> int:
    """Queue again one submission that could not be graded, or all of them, and say how many."""
    query = select(submissions.c.id, submissions.c.student_id).where(
        scope.covers(submissions), IS_UNGRADABLE
    )
    if submission_id is not None:
        query = query.where(submissions.c.id == any_submission(scope, submission_id).id)
    with scope.write(alone=True) as connection:
        failed = connection.execute(query.order_by(submissions.c.id)).all()
        # All at the start, so that this never waits for a student while it holds their jobs.
        for student_id in (retried := sorted({row.student_id for row in failed})):
            lock_student(connection, student_id)
        for number, student_id in failed:
            connection.execute(_QUEUE_AGAIN, {"submission": number})
            jobs.enqueue(
                connection, scope, number, student_id, jobs.waiting_for(connection, student_id)
            )
        scope.record(connection, "Ungraded work queued again.", student_ids=retried)
    return len(failed)


def _found(row: AnyRow | None) -> Submission:
    if row is None:
        raise Refused(
            "not-found",
            _("There is no such submission."),
            _("See yours with: dojo history"),
            on_a_page="",
        )
    return Submission(*row)
