"""One course as one person may see it. Code that works on a course is given this."""

import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Table, insert, select

from dojo.server.store.database import AnyRow, Database
from dojo.server.store.grade_changes import grades_may_change, holds_may_end
from dojo.server.store.schema import changes, enrolments


@dataclass(frozen=True)
class Actor:
    name: str
    id: int | None = None  # their enrolment; the command line and dojo itself have none


DOJO = Actor("dojo")


@dataclass(frozen=True)
class Scope:
    db: Database
    course_id: int
    actor: Actor = DOJO
    sections: tuple[str, ...] | None = None  # an assistant's; None is the whole course

    def covers(self, table: Table) -> ColumnElement[bool]:
        """The rows of a table that are in this course, and are about no student out of sight."""
        ours = table.c.course_id == self.course_id
        if self.sections is None:
            return ours
        if table is enrolments:
            return ours & table.c.section.in_(self.sections)
        if "student_id" not in table.c:
            return ours
        in_sight = select(enrolments.c.id).where(self.covers(enrolments)).correlate(None)
        return ours & table.c.student_id.in_(in_sight)

    def record(
        self,
        connection: Connection,
        text: str,
        *,
        student_ids: Iterable[int | None] = (None,),
        quest_id: str | None = None,
    ) -> None:
        """Log a change, once for each student it is about, in the transaction that makes it."""
        change = insert(changes).values(
            course_id=self.course_id,
            actor_id=self.actor.id,
            actor_name=self.actor.name,
            made_at=time.time(),
            quest_id=quest_id,
            text=text,
        )
        if about := list(student_ids):
            connection.execute(change, [{"student_id": number} for number in about])
            named = [number for number in about if number is not None]
            grades_may_change(connection, self.course_id, None if None in about else named)
            if None not in about:
                holds_may_end(connection, self.course_id)

    def read(self) -> Connection:
        return self.db.read()

    def rows(self, query: Executable, **values: Any) -> Sequence[AnyRow]:
        return self.db.rows(query, **values)

    def row(self, query: Executable, **values: Any) -> AnyRow | None:
        return self.db.row(query, **values)

    def value(self, query: Executable, **values: Any) -> Any:
        return self.db.value(query, **values)

    def write(self, *, alone: bool = False) -> AbstractContextManager[Connection]:
        return self.db.write(alone=alone)
