"""Sending what the outbox holds to the sites, and trying again when that fails."""

import logging
import math
import threading
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, case, delete, func, select, update

from dojo.server.errors import Refused
from dojo.server.lti.connections import SiteCourse, add_columns, look_soon, path_of, site_course_of
from dojo.server.lti.leases import Lease, LeaseLost, courses_with_work, take_lease
from dojo.server.lti.outbox import send_again, take_in_changes
from dojo.server.lti.platforms import Platform
from dojo.server.lti.services import ANSWERED, Services, SiteSaysNo
from dojo.server.store.database import AnyRow, Database
from dojo.server.store.schema import lti_columns, lti_courses, lti_grades, lti_identities
from dojo.server.store.scope import Scope

log = logging.getLogger(__name__)

POLL_SECONDS = 1
TURN_SECONDS = 3  # then new changes are taken in, so that a long line holds no old grades
# The first and the longest. A refusal can end too, as when an assignment is published.
_PAUSES = {"waiting": (2, 900), "refused": (3600, 30 * 86_400)}
_LOOK_PAUSES = (20, 86_400)
_GRADES_AT_ONCE = 100


class Sender:
    """A thread for each course that has work, so that a slow site holds up no other."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._stopping = threading.Event()
        self._threads: dict[int, threading.Thread] = {}

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        """A request that is still out is like one that a kill cuts short: it is made again."""
        self._stopping.set()
        deadline = time.monotonic() + TURN_SECONDS
        for thread in list(self._threads.values()):
            thread.join(max(0, deadline - time.monotonic()))

    def _watch(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            try:
                busy = {number: one for number, one in self._threads.items() if one.is_alive()}
                for number in set(courses_with_work(self._db)) - busy.keys():
                    busy[number] = threading.Thread(target=self._serve, args=[number], daemon=True)
                    busy[number].start()
                self._threads = busy
            except Exception as error:
                _log_fault(error)

    def _serve(self, course_id: int) -> None:
        try:
            while take_turn(Scope(self._db, course_id)) and not self._stopping.is_set():
                pass
        except Exception as error:
            # The lease is left to run out, which is the pause before the next try.
            _log_fault(error)


def _log_fault(error: Exception) -> None:
    log.error("cannot send grades", extra={"error": repr(error).partition("\\n")[0][:300]})


def take_turn(scope: Scope) -> bool:
    """Work on a course for a few seconds, unless another sender is. Say whether more may be due."""
    with suppress(LeaseLost):
        if (lease := take_lease(scope)) and (site := site_course_of(scope)):
            with Services(scope.db, site.platform) as services:
                take_in_changes(lease, site.platform)
                more = _send_due(lease, services) or _look_for_columns(lease, site, services)
            lease.release()
            return more
    return False


def _look_for_columns(lease: Lease, site: SiteCourse, services: Services) -> bool:
    """A launch names its own column. This finds those of links that nobody has opened yet."""
    scope, now = lease.scope, time.time()
    due = scope.covers(lti_courses) & (lti_courses.c.look_at <= now)
    if not scope.row(select(lti_courses.c.course_id).where(due)):
        return False
    pause = min(max(now - site.picked_at, _LOOK_PAUSES[0]), _LOOK_PAUSES[1])
    with lease.write() as connection:
        connection.execute(update(lti_courses).where(due).values(look_at=now + pause))
    try:
        listed = services.columns(site.columns_url)
    except Refused as error:
        log.warning("cannot list a course site's columns", extra={"error": error.message})
        return False
    add_columns(scope, {one.id: one.quest_id for one in listed})
    points = {path_of(one.id): one.score_maximum for one in listed}
    _follow_points(lease, points)
    if site.columns_url:
        _forget_deleted(lease, points)
    return True


def _follow_points(lease: Lease, listed: Mapping[str, float | None]) -> None:
    """Canvas leaves 80 of 100 as 80 of 50 when an assignment's points change."""
    scope = lease.scope
    for column in scope.rows(select(lti_columns).where(scope.covers(lti_columns))):
        if (points := listed.get(path_of(column.url))) not in (None, column.points):
            with lease.write() as connection:
                this = update(lti_columns).where(lti_columns.c.id == column.id)
                connection.execute(this.values(points=points))
                if column.points is not None:
                    send_again(connection, column.id)


def _forget_deleted(lease: Lease, listed: Container[str]) -> None:
    """A column is gone only if the site neither finds it nor lists it."""
    scope = lease.scope
    not_found = lti_grades.c.reason.startswith(ANSWERED.format(status=404))
    failing = select(lti_grades.c.column_id).where(scope.covers(lti_grades), not_found)
    for column in scope.rows(select(lti_columns).where(lti_columns.c.id.in_(failing))):
        if path_of(column.url) not in listed:
            with lease.write() as connection:
                connection.execute(delete(lti_grades).where(lti_grades.c.column_id == column.id))
                connection.execute(delete(lti_columns).where(lti_columns.c.id == column.id))
                said = f"{column.quest_id}: a column was deleted on the course site."
                scope.record(connection, said, quest_id=column.quest_id)


def _send_due(lease: Lease, services: Services) -> bool:
    scope, deadline = lease.scope, time.monotonic() + TURN_SECONDS
    tried_at = func.coalesce(lti_grades.c.stamp, 0)
    column_tried_at = func.max(tried_at).over(partition_by=lti_grades.c.column_id)
    due = (
        select(lti_grades, lti_identities.c.subject, lti_columns.c.url)
        .join_from(lti_grades, lti_identities)
        .join(lti_columns, lti_columns.c.id == lti_grades.c.column_id)
        .where(scope.covers(lti_grades), lti_grades.c.due_at <= time.time())
        # New ones first. The rest take turns, so a column or a grade that always fails stops none.
        .order_by(lti_grades.c.tries > 0, column_tried_at, tried_at)
    )
    grades = scope.rows(due.limit(_GRADES_AT_ONCE))
    for grade in grades:
        if not _send(lease, services, grade) or time.monotonic() > deadline:
            break
    return bool(grades)


def _send(lease: Lease, services: Services, grade: AnyRow) -> bool:
    """Say whether the other grades that were due still are."""

    def note(**values: Any) -> None:
        cell = (part == getattr(grade, part.name) for part in lti_grades.primary_key)
        with lease.write() as connection:
            connection.execute(update(lti_grades).where(*cell).values(values))

    # Sites keep the score with the latest timestamp, and Moodle reads only whole seconds.
    stamp, earliest = time.time(), math.floor(grade.stamp or 0) + 1
    if 0 < earliest - stamp <= 1:
        note(due_at=earliest)
        return True
    stamp = max(stamp, earliest)
    # Stored first, so that whoever sends after a kill has a later one.
    note(stamp=stamp)
    try:
        services.put_score(grade.url, grade.subject, grade.score, stamp)
    except Refused as error:
        fault = _fault_in(error, services.platform)
        reason = f"{error.message} {error.next_step}".strip()
        state = "refused" if fault == "refusal" else "waiting"
        tries = grade.tries + 1 if state == grade.state else 1
        first, longest = _PAUSES[state]
        due_at = time.time() + min(first * 2 ** min(tries - 1, 20), longest)
        note(state=state, reason=reason, tries=tries, due_at=due_at)
        if isinstance(error, SiteSaysNo) and error.answered == 404:
            look_soon(lease.scope)
        if fault == "site":
            _put_off_the_rest(lease, reason, tries, due_at)
        elif fault == "column":
            beside = lti_grades.c.column_id == grade.column_id
            _put_off_the_rest(lease, reason, tries, due_at, beside)
        return fault not in ("site", "column")
    note(state="sent", reason="", tries=0, due_at=None)
    return True


def _fault_in(error: Refused, platform: Platform) -> str:
    """Whether it is in the "site", the "column" or this "grade" for now, or is a "refusal"."""
    if not isinstance(error, SiteSaysNo):
        return "site"
    status, words = error.answered, error.words.lower()
    # Moodle answers a stale timestamp with 409, and Canvas with 400.
    if status == 409 or (status == 400 and "before last updated" in words):
        return "grade"
    # Moodle answers so for a lock, which may be on one student's grade.
    if status == 500:
        return "grade" if platform.is_moodle else "column"
    # Canvas answers too many requests with 403.
    if status in (401, 408, 425, 429) or status >= 500 or "rate limit" in words:
        return "site"
    return "refusal"


def _put_off_the_rest(
    lease: Lease, reason: str, tries: int, until: float, *which: ColumnElement[bool]
) -> None:
    """The try counts as theirs too, or else each grade would begin with the shortest pause."""
    most = case((lti_grades.c.tries > tries, lti_grades.c.tries), else_=tries)
    rest = lease.scope.covers(lti_grades), lti_grades.c.state == "waiting", *which
    with lease.write() as connection:
        due = update(lti_grades).where(*rest, lti_grades.c.due_at <= time.time())
        connection.execute(due.values(reason=reason, tries=most, due_at=until))
