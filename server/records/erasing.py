"""Deleting a student or a course for good."""

from collections import Counter
from pathlib import Path

from sqlalchemy import Connection, Table, delete, select, update

from dojo.server.courses.cache import sweep
from dojo.server.people.students import delete_unenrolled_users
from dojo.server.records.dropping import count_in_tallies, locked_student
from dojo.server.store.dependents import delete_with_dependents, dependents
from dojo.server.store.schema import courses, enrolments, jobs, regrades, results, sent_forms
from dojo.server.store.scope import Scope
from dojo.server.store.scrubbing import scrub


def erase_student(scope: Scope, student_id: int) -> None:
    """The log of changes loses all that was about them, and says only that someone was erased."""
    with scope.write(alone=True) as connection:
        if not locked_student(connection, scope, student_id).dropped:
            count_in_tallies(connection, scope, [student_id], -1)
        _leave_regrades(connection, student_id)
        _erase(connection, enrolments, student_id)
        scope.record(connection, "Erased a student.")
    scrub(scope.db)


def erase_course(scope: Scope, cache: Path) -> None:
    with scope.write(alone=True) as connection:
        everyone = select(enrolments.c.id).where(scope.covers(enrolments))
        connection.execute(everyone.order_by(enrolments.c.id).with_for_update())
        # First, so that no grader stores a result while the rest is deleted.
        connection.execute(delete(jobs).where(scope.covers(jobs)))
        _erase(connection, courses, scope.course_id)
    try:
        sweep(scope.db, cache)
    finally:
        scrub(scope.db)


def _erase(connection: Connection, table: Table, number: int) -> None:
    delete_with_dependents(connection, table, number)
    delete_unenrolled_users(connection)
    # The pages that are kept for a reload may name anyone.
    connection.execute(
        update(sent_forms).where(sent_forms.c.answer.is_not(None)).values(answer=None)
    )


def _leave_regrades(connection: Connection, student_id: int) -> None:
    """A regrade that still counted their work would wait for it for ever."""
    theirs = dependents(enrolments, student_id)
    gone = delete(jobs).where(theirs[jobs]).returning(jobs.c.regrade_id)
    waiting = Counter(connection.scalars(gone))
    graded = Counter(connection.scalars(select(results.c.regrade_id).where(theirs[results])))
    for number in sorted(filter(None, waiting + graded)):
        connection.execute(
            update(regrades)
            .where(regrades.c.id == number)
            .values(
                total=regrades.c.total - waiting[number] - graded[number],
                waiting=regrades.c.waiting - waiting[number],
                graded=regrades.c.graded - graded[number],
            )
        )
