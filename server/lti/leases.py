"""One sender at a time works on a course, in whichever process, so its grades go in order."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, exists, select, update

from dojo.server.store.database import Database, Now
from dojo.server.store.schema import lti_courses, lti_grades, lti_notices
from dojo.server.store.scope import Scope

LEASE_SECONDS = 25.0  # enough for a token and a score, and the longest that a kill holds grades up

_FREE = lti_courses.c.free_at <= Now()
_WITH_WORK = select(lti_courses.c.course_id).where(
    _FREE,
    (lti_courses.c.look_at <= bindparam("now"))
    | (lti_courses.c.review_at < bindparam("now"))
    | exists().where(lti_notices.c.course_id == lti_courses.c.course_id)
    | exists().where(
        lti_grades.c.course_id == lti_courses.c.course_id, lti_grades.c.due_at <= bindparam("now")
    ),
)


class LeaseLost(Exception):
    """Another sender has the course now, or it was disconnected."""


@dataclass(frozen=True)
class Lease:
    scope: Scope
    key: str

    @contextmanager
    def write(self, *, seconds: float = LEASE_SECONDS) -> Iterator[Connection]:
        """A transaction that only the lease's holder gets. It renews the lease."""
        ours = update(lti_courses).where(
            self.scope.covers(lti_courses), lti_courses.c.lease == self.key
        )
        with self.scope.write() as connection:
            if not connection.execute(ours.values(free_at=Now() + seconds)).rowcount:
                raise LeaseLost
            yield connection

    def release(self) -> None:
        with self.write(seconds=-1):
            pass


def courses_with_work(db: Database) -> list[int]:
    return [row.course_id for row in db.rows(_WITH_WORK, now=time.time())]


def take_lease(scope: Scope) -> Lease | None:
    key = secrets.token_hex(8)
    free = update(lti_courses).where(scope.covers(lti_courses), _FREE)
    with scope.write() as connection:
        taken = connection.execute(free.values(lease=key, free_at=Now() + LEASE_SECONDS)).rowcount
    return Lease(scope, key) if taken else None
