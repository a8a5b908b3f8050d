"""What a student should do next."""

import math
import time
from collections.abc import Mapping, Sequence

from sqlalchemy import func, select

from dojo.server.courses.terms import DAY
from dojo.server.grading.student_view import Offer
from dojo.server.people.students import Student
from dojo.server.store.schema import drafts, submissions
from dojo.server.store.scope import Scope

_SOON = 7 * DAY


def ungraded_work(scope: Scope, student: Student) -> dict[str, str]:
    """The quests that have work with no verdict: "queued" if any of it is, or else "set_aside"."""
    work = submissions.c
    theirs = select(work.quest_id, work.state).where(
        scope.covers(submissions), work.student_id == student.id, work.state != "graded"
    )
    return {row.quest_id: row.state for row in scope.rows(theirs.order_by(work.state.desc()))}


def drafted_at(scope: Scope, student: Student) -> dict[str, float]:
    """When each quest's draft was last saved."""
    theirs = select(drafts.c.quest_id, func.max(drafts.c.saved_at).label("at")).where(
        scope.covers(drafts), drafts.c.student_id == student.id
    )
    return {row.quest_id: row.at for row in scope.rows(theirs.group_by(drafts.c.quest_id))}


def next_quest(
    offers: Sequence[Offer], ungraded: Mapping[str, str], drafted: Mapping[str, float]
) -> Offer | None:
    """What is due within a week, or else the quest last worked on, or else the first one ready."""
    now = time.time()
    left = {one.quest.id: one for one in offers if one.state == "open" and not _is_done(one)}

    def rank(offer: Offer) -> tuple[float, float, bool]:
        ends = (offer.grade.terms.deadline, offer.grade.terms.closes_at)
        due = min((end for end in ends if end and now < end < now + _SOON), default=math.inf)
        must_wait = any(other in left for other in offer.quest.prerequisites)
        return due, -max(offer.grade.latest_at or 0, drafted.get(offer.quest.id, 0)), must_wait

    doable = [offer for id, offer in left.items() if ungraded.get(id) != "queued"]
    return min(doable, key=rank, default=None)


def _is_done(offer: Offer) -> bool:
    """Work whose score is held back counts as done, whatever that score is."""
    grade = offer.grade
    return grade.passed or grade.override is not None or (offer.held and grade.attempts > 0)
