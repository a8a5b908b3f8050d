"""Making one student of two who are the same person."""

from itertools import groupby
from typing import Any

from sqlalchemy import Column, Connection, Table, delete, exists, select, update

from dojo.server.errors import Refused
from dojo.server.grading.standings import Attempt, Move, replace_standings, standing_after
from dojo.server.people.students import (
    CONFIRMED,
    UPDATE_STUDENT,
    Student,
    delete_unenrolled_users,
    detail_columns,
    details_of,
    student_in,
)
from dojo.server.records.dropping import count_in_tallies, locked_student
from dojo.server.store import schema
from dojo.server.store.schema import enrolments, jobs, results, submissions, tokens
from dojo.server.store.scope import Scope

# Where both have an extension, extra tries or a regraded grade, the more generous stands.
_THE_GREATER = ("extension", "extra_tries", "before", "after")


def merge_students(scope: Scope, twin_id: int, kept_id: int) -> Student:
    """Give all of the twin's rows to the kept student, whose own details win."""
    if twin_id == kept_id:
        raise Refused("invalid", "That is one student twice.", "Choose two students to merge.")
    with scope.write(alone=True) as connection:
        both = {n: locked_student(connection, scope, n) for n in sorted([twin_id, kept_id])}
        twin, kept = both[twin_id], both[kept_id]
        count_in_tallies(connection, scope, [n for n in both if not both[n].dropped], -1)
        for summary in (schema.standings, schema.diagnoses):
            theirs = scope.covers(summary), summary.c.student_id.in_(both)
            connection.execute(delete(summary).where(*theirs))
        code = _code_to_keep(connection, twin, kept)
        _prepare_to_move(connection, twin, kept)
        for column in columns_of_students():
            if column.primary_key:
                _combine_rows(connection, scope, column, twin, kept)
            ours = [scope.covers(column.table)] if "course_id" in column.table.c else []
            moving = update(column.table).where(*ours, column == twin.id)
            connection.execute(moving.values({column: kept.id}))
        _join_enrolments(connection, twin, kept, code)
        _rebuild_standings(connection, scope, kept.id)
        merged = student_in(connection, scope, kept.id)
        if not merged.dropped:
            count_in_tallies(connection, scope, [kept.id], 1)
        scope.record(connection, f"Merged with {twin.label}.", student_ids=[kept.id])
    return merged


def columns_of_students() -> list[Column[Any]]:
    return [
        column
        for table in schema.metadata.sorted_tables
        for column in table.c
        if column.references(enrolments.c.id)
    ]


def _prepare_to_move(connection: Connection, twin: Student, kept: Student) -> None:
    work = submissions.c
    taken = select(work.key).where(work.student_id == kept.id).correlate(None)
    clashing = update(submissions).where(work.student_id == twin.id, work.key.in_(taken))
    connection.execute(clashing.values(key=work.key + "-" + work.receipt))
    # What a past regrade did is history, which nobody could remove to end a clash.
    past = schema.regrade_changes
    both = select(past.c.regrade_id).where(past.c.student_id == kept.id).correlate(None)
    connection.execute(
        delete(past).where(past.c.student_id == twin.id, past.c.regrade_id.in_(both))
    )
    # A grader that holds one of these would store its result under the twin.
    held = update(jobs).where(jobs.c.student_id == twin.id)
    connection.execute(held.values(lease=None, free_at=0))
    if kept.revoked:
        connection.execute(delete(tokens).where(tokens.c.enrolment_id == twin.id))


def _combine_rows(
    connection: Connection, scope: Scope, whose: Column[Any], twin: Student, kept: Student
) -> None:
    """Where a table has room for one row and both have one, fold the twin's into the other."""
    table: Table = whose.table
    twins = select(table).where(scope.covers(table), whose == twin.id)
    for row in connection.execute(twins).mappings().all():
        place = [part == row[part] for part in table.primary_key if part is not whose]
        own = connection.execute(select(table).where(*place, whose == kept.id)).mappings().first()
        if own is None:
            continue
        values = {}
        for name in (column.name for column in table.c if not column.primary_key):
            given = [value for value in (own[name], row[name]) if value is not None]
            if name in _THE_GREATER:
                given.sort(reverse=True)
            elif name == "reason":
                given = ["; ".join(dict.fromkeys(given))] if given else []
            elif len(given) == 2 and given[0] != given[1]:
                raise Refused(
                    "conflict",
                    f"{twin.label} and {kept.label} have different "
                    f"{'overrides' if name == 'override' else table.name} on {row['quest_id']}, "
                    "and only one can count. Nothing was merged.",
                    "Remove the one that should not count, and merge again.",
                )
            values[name] = given[0] if given else None
        connection.execute(delete(table).where(*place, whose == twin.id))
        if values:
            connection.execute(update(table).where(*place, whose == kept.id).values(values))


def _code_to_keep(connection: Connection, twin: Student, kept: Student) -> dict[str, Any]:
    """The one that the student is most likely to hold."""
    # An older dojo did not note a code's use, so look for what its use has left.
    signed_in = exists().where(tokens.c.enrolment_id == enrolments.c.id)
    worked = exists().where(
        submissions.c.course_id == enrolments.c.course_id,
        submissions.c.student_id == enrolments.c.id,
    )
    query = select(*enrolments.c["code_hash", "code_unused"], (signed_in | worked).label("active"))
    codes = [connection.execute(query.where(enrolments.c.id == s.id)).one() for s in (kept, twin)]
    best = codes[0]
    if not (kept.revoked or twin.revoked):
        maybe_used = (code for code in codes if not code.code_unused)
        best = max(maybe_used, key=lambda code: code.active, default=best)
    return {"code_hash": best.code_hash, "code_unused": best.code_unused}


def _join_enrolments(
    connection: Connection, twin: Student, kept: Student, code: dict[str, Any]
) -> None:
    details = details_of(twin) | {name: text for name, text in details_of(kept).items() if text}
    connection.execute(delete(enrolments).where(enrolments.c.id == twin.id))
    connection.execute(
        UPDATE_STUDENT,
        detail_columns(details)
        | code
        | {"student": kept.id, "dropped": kept.dropped and twin.dropped}
        | _left_unconfirmed(twin, kept),
    )
    delete_unenrolled_users(connection)


def _left_unconfirmed(twin: Student, kept: Student) -> dict[str, Any]:
    """Whoever is merged with someone whom the teacher added is confirmed by that."""
    if not (twin.unconfirmed and kept.unconfirmed):
        return CONFIRMED
    return {
        "claimed_email": twin.claimed_email and kept.claimed_email,
        "from_site": twin.from_site or kept.from_site,
    }


def _rebuild_standings(connection: Connection, scope: Scope, student_id: int) -> None:
    work = submissions.c
    counted = (
        select(work.quest_id, work.submitted_at, work.id, results.c.score, results.c.mistakes)
        .join_from(submissions, results, results.c.id == work.result_id)
        .where(scope.covers(submissions), work.student_id == student_id)
        .order_by(work.quest_id)
    )
    for quest_id, rows in groupby(connection.execute(counted).all(), lambda row: row.quest_id):
        standing = standing_after(Attempt(*row[1:]) for row in rows)
        assert standing
        replace_standings(connection, scope.course_id, quest_id, {student_id: Move(None, standing)})
