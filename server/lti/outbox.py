"""Keeping the outbox in step with the grades that count.

It holds the newest grade for each student and column, not a list of changes. So a grade that is
replaced before it could go is never sent, and one that has not changed is not sent again.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, delete, func, select, update

from dojo.server.courses.course import Course, course_in
from dojo.server.courses.quests import ClassQuest, quests_in
from dojo.server.gradebook.grades import Grade, grades_in
from dojo.server.grading.student_view import score_shown
from dojo.server.lti.connections import columns_of, expect_columns, require_site_course
from dojo.server.lti.identities import of_site
from dojo.server.lti.leases import Lease
from dojo.server.lti.platforms import Platform
from dojo.server.people.students import students_of
from dojo.server.store.database import AnyRow, upsert
from dojo.server.store.paging import Page, page_of
from dojo.server.store.schema import (
    adjustments,
    enrolments,
    lti_columns,
    lti_courses,
    lti_grades,
    lti_identities,
    lti_notices,
    tallies,
)
from dojo.server.store.scope import Scope

_NOTICES_AT_ONCE = 2000
_STUDENTS_AT_ONCE = 200

_STATE = case(
    (lti_grades.c.state != "sent", lti_grades.c.state),
    (lti_grades.c.held != "", "held"),
    else_="sent",
)
# A site refuses the grades of whoever has left it. Once they are dropped too, nothing is wrong.
_MATTERS = (lti_grades.c.state != "refused") | ~(
    select(lti_identities.c.id)
    .join(enrolments)
    .where(lti_identities.c.id == lti_grades.c.identity_id, enrolments.c.dropped)
    .correlate(lti_grades)
    .exists()
)


@dataclass(frozen=True)
class Unsent:
    student_id: int
    name: str
    quest_id: str
    score: float | None
    state: str  # waiting, refused or held
    reason: str
    tries: int
    next_try: float | None


def take_in_changes(lease: Lease, platform: Platform) -> None:
    """Look again at the students who have notices, and at everyone once a hold has ended."""
    scope, now = lease.scope, time.time()
    notices = scope.rows(
        select(lti_notices).where(scope.covers(lti_notices)).limit(_NOTICES_AT_ONCE)
    )
    review_at = (
        scope.value(select(lti_courses.c.review_at).where(scope.covers(lti_courses))) or math.inf
    )
    named = {notice.student_id for notice in notices}
    query = select(*lti_identities.c["id", "enrolment_id"]).where(
        of_site(scope, platform), ~lti_identities.c.is_staff
    )
    if None in named or review_at < now:
        review_at = math.inf
    elif named:
        query = query.where(lti_identities.c.enrolment_id.in_(named))
    else:
        return
    people = scope.rows(query)
    for start in range(0, len(people), _STUDENTS_AT_ONCE):
        with scope.db.snapshot() as connection:
            review = _Review(connection, scope, people[start : start + _STUDENTS_AT_ONCE], now)
            rows = list(review.changed_rows())
        review_at = min(review_at, review.next_change())
        # Also with no rows: it renews the lease, which a large class would outlast.
        with lease.write() as connection:
            if rows:
                _store(connection, rows)
    with lease.write() as connection:
        # By their ids: on PostgreSQL, a notice with a lower one may not be committed yet.
        connection.execute(delete(lti_notices).where(lti_notices.c.id.in_(n.id for n in notices)))
        ours = update(lti_courses).where(scope.covers(lti_courses))
        connection.execute(ours.values(review_at=review_at if review_at < math.inf else None))


class _Review:
    """Some students' grades as they are now, beside what the outbox has for them."""

    def __init__(self, connection: Connection, scope: Scope, people: Sequence[AnyRow], now: float):
        self._people, self._now, self._course = people, now, course_in(connection, scope)
        self._columns = connection.execute(
            select(lti_columns).where(scope.covers(lti_columns))
        ).all()
        self._quests = {quest.id: quest for quest in quests_in(connection, scope, hidden=True)}
        present = students_of(scope).where(enrolments.c.id.in_(one.enrolment_id for one in people))
        ids = list(connection.scalars(present))
        self._grades = grades_in(connection, scope, ids, self._quests.values())
        stored = select(lti_grades).where(lti_grades.c.identity_id.in_(one.id for one in people))
        self._stored = {(row.identity_id, row.column_id): row for row in connection.execute(stored)}

    def next_change(self) -> float:
        """Any quest's hold or opening can change the others' grades, through the late days."""
        moments = {quest.opens_at for quest in self._quests.values()}
        moments |= {one.terms.held_until for own in self._grades.values() for one in own.values()}
        return min((at for at in moments if at and at >= self._now), default=math.inf)

    def changed_rows(self) -> Iterator[dict[str, Any]]:
        for person in self._people:
            grades = self._grades.get(person.enrolment_id)
            for column in self._columns:
                old = self._stored.get((person.id, column.id))
                was = (old.score, old.held) if old else (None, "")
                # What the site has for a dropped student stays as it is.
                score, held = was[0], ""
                if grades:
                    quest = self._quests[column.quest_id]
                    score, held = _wanted(self._course, quest, grades[quest.id], was[0], self._now)
                if (score, held) != was:
                    place = {"identity_id": person.id, "column_id": column.id}
                    yield (
                        place
                        | {"course_id": self._course.id}
                        | _changed(old, score, held, self._now)
                    )


def _wanted(
    course: Course, quest: ClassQuest, grade: Grade, stored: float | None, now: float
) -> tuple[float | None, str]:
    """The score that the site should have, and why that is not the one that counts."""
    if not quest.visible:
        return stored, "" if grade.score == stored else "The quest is hidden from students."
    score = score_shown(grade, now)
    if score == grade.score:
        return score, ""
    until = grade.terms.held_until or math.inf
    when = course.spell(until) if until < math.inf else "you end the hold"
    return score, f"The results are held back until {when}."


def _changed(old: AnyRow | None, score: float | None, held: str, now: float) -> dict[str, Any]:
    row = {"score": score, "held": held, "stamp": old.stamp if old else None}
    if old and score == old.score:
        return row | {name: getattr(old, name) for name in ("state", "reason", "tries", "due_at")}
    row |= {"reason": "", "tries": 0}
    if score is None and row["stamp"] is None:
        return row | {"state": "sent", "due_at": None}
    # Even if it is the score that the site last took: a try that was cut short may have arrived.
    return row | {"state": "waiting", "due_at": now}


def _store(connection: Connection, rows: list[dict[str, Any]]) -> None:
    add = upsert(connection.dialect.name, lti_grades)
    values = {
        column.name: add.excluded[column.name] for column in lti_grades.c if not column.primary_key
    }
    connection.execute(
        add.on_conflict_do_update(index_elements=lti_grades.primary_key, set_=values), rows
    )


def count_grades(scope: Scope) -> dict[str, int]:
    """By state."""
    states = (
        select(_STATE.label("state"))
        .where(scope.covers(lti_grades), lti_grades.c.score.is_not(None) | (_STATE != "sent"))
        .where(_MATTERS)
        .subquery()
    )
    counts = dict.fromkeys(("sent", "waiting", "held", "refused"), 0)
    found = scope.rows(select(states.c.state, func.count().label("n")).group_by(states.c.state))
    return counts | {row.state: row.n for row in found}


def count_stuck(scope: Scope) -> int:
    """Those that were refused, or have failed for about a minute."""
    stuck = (lti_grades.c.state == "refused") | (lti_grades.c.tries >= 5)
    unsent = select(func.count()).where(scope.covers(lti_grades), lti_grades.c.due_at.is_not(None))
    return int(scope.value(unsent.where(stuck, _MATTERS)))


def without_column(scope: Scope) -> list[str]:
    """The quests that have grades, and nowhere on the site to send them."""
    worked = select(tallies.c.quest_id).where(
        scope.covers(tallies), tallies.c.kind == "band", tallies.c["count"] > 0
    )
    overridden = select(adjustments.c.quest_id).where(
        scope.covers(adjustments), adjustments.c.override.is_not(None)
    )
    graded = {row.quest_id for row in scope.rows(worked.union(overridden))}
    return sorted(graded - set(columns_of(scope).values()))


def count_off_site(scope: Scope, platform: Platform) -> int:
    """The students whose grades cannot go, since the site's ID for them is not known."""
    on_site = select(lti_identities.c.enrolment_id).where(of_site(scope, platform))
    query = students_of(scope).where(enrolments.c.id.not_in(on_site))
    return int(scope.value(query.with_only_columns(func.count())))


def list_unsent(scope: Scope, page: int, size: int) -> Page[Unsent]:
    """Those that were refused come first."""
    reason = case((lti_grades.c.state == "sent", lti_grades.c.held), else_=lti_grades.c.reason)
    query = (
        select(*enrolments.c["id", "name"], lti_columns.c.quest_id, lti_grades.c.score)
        .add_columns(_STATE, reason, *lti_grades.c["tries", "due_at"])
        .join_from(lti_grades, lti_identities)
        .join(enrolments)
        .join(lti_columns, lti_columns.c.id == lti_grades.c.column_id)
        .where(scope.covers(lti_grades), _STATE != "sent", _MATTERS)
        .order_by(
            lti_grades.c.state != "refused", lti_grades.c.state == "sent", *lti_grades.primary_key
        )
    )
    return page_of(scope, query, lambda row: Unsent(*row), page, size)


def retry_all(scope: Scope) -> int:
    """Try at once all that is waiting or was refused, and say how many grades that is."""
    require_site_course(scope)
    with scope.write() as connection:
        expect_columns(connection, scope)
        count = _retry(connection, scope.covers(lti_grades) & _MATTERS)
        scope.record(connection, f"Tried again to send grades to the course site: {count}.")
    return count


def retry_for(scope: Scope, identity_id: int) -> None:
    """A student who launches is in the site's course now, and the assignment is published."""
    theirs = (lti_grades.c.identity_id == identity_id) & (lti_grades.c.state == "refused")
    if scope.row(select(lti_grades.c.state).where(theirs).limit(1)):
        with scope.write() as connection:
            _retry(connection, theirs)


def send_again(connection: Connection, column_id: int) -> None:
    sent = (lti_grades.c.state == "sent") & lti_grades.c.score.is_not(None)
    again = update(lti_grades).where(lti_grades.c.column_id == column_id, sent)
    connection.execute(again.values(state="waiting", due_at=time.time()))


def _retry(connection: Connection, which: ColumnElement[bool]) -> int:
    unsent = update(lti_grades).where(which, lti_grades.c.due_at.is_not(None))
    return connection.execute(unsent.values(state="waiting", tries=0, due_at=time.time())).rowcount
