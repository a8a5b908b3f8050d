"""The terms of a quest as they apply to one student, in their section and with their extension."""

import math
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, select

from dojo.server.courses.quests import ClassQuest
from dojo.server.store.schema import adjustments, enrolments
from dojo.server.store.scope import Scope

DAY = 86_400

_OWN = (
    select(enrolments.c.section, adjustments.c.extension, adjustments.c.extra_tries)
    .outerjoin_from(
        enrolments,
        adjustments,
        (adjustments.c.course_id == enrolments.c.course_id)
        & (adjustments.c.student_id == enrolments.c.id)
        & (adjustments.c.quest_id == bindparam("quest")),
    )
    .where(enrolments.c.course_id == bindparam("course"), enrolments.c.id == bindparam("student"))
)


@dataclass(frozen=True)
class Terms:
    deadline: float | None = None  # later work is late
    closes_at: float | None = None  # later work is refused
    closed: bool = False  # by the teacher, whatever the time
    extension: float | None = None
    max_tries: int | None = None
    extra_tries: int = 0  # those of `max_tries` that only this student has
    held_until: float | None = None  # the secret results; infinite if only a teacher can end it

    def is_open(self, moment: float) -> bool:
        return not self.closed and moment <= (self.closes_at or math.inf)

    def holds_results(self, moment: float) -> bool:
        return self.held_until is not None and moment <= self.held_until

    def days_late(self, submitted_at: float) -> int:
        return max(0, math.ceil((submitted_at - self.deadline) / DAY)) if self.deadline else 0


def terms_for(quest: ClassQuest, section: str | None = None, adjustment: Any = None) -> Terms:
    """With a student's row of `adjustments`, if they have one."""
    extension = adjustment.extension if adjustment else None
    extra_tries = (adjustment and adjustment.extra_tries) or 0
    usual = quest.section_deadlines.get(section or "", quest.deadline)
    # An extension never shortens a deadline, even one that has since been moved or cleared.
    deadline = usual and max(usual, extension or 0)
    if quest.state == "open":
        closes_at = quest.closes_at and max(quest.closes_at, usual or 0, extension or 0)
    else:
        closes_at = extension
    held_until = None
    if quest.hold_secret and quest.has_secret:
        # A section that is due early would otherwise have the results to pass on to the rest.
        others = [quest.deadline or 0, *quest.section_deadlines.values()]
        last = None if quest.waits_for_undated else usual
        held_until = max(last or quest.closes_at or math.inf, extension or 0, *others)
    return Terms(
        deadline=deadline,
        closes_at=closes_at,
        closed=quest.state != "open" and not extension,
        extension=extension,
        max_tries=quest.max_tries and quest.max_tries + extra_tries,
        extra_tries=extra_tries,
        held_until=held_until,
    )


def state_of(quest: ClassQuest, terms: Terms | None = None) -> str:
    """Now, in one word: hidden, scheduled, closed, unavailable or open."""
    if not quest.visible:
        return "hidden" if quest.state == "hidden" else "scheduled"
    if not (terms or terms_for(quest)).is_open(time.time()):
        return "closed"
    return "unavailable" if quest.missing_packages else "open"


def terms_in(connection: Connection, scope: Scope, student_id: int, quest: ClassQuest) -> Terms:
    whose = {"course": scope.course_id, "student": student_id, "quest": quest.id}
    own = connection.execute(_OWN, whose).one()
    return terms_for(quest, own.section, own)
