"""Certificates of finished tracks. Each is worked out when it is read, so none outlives its facts.

Only a shared link is stored.
"""

import secrets
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, insert, select

from dojo.grader import TRACKS, _, track_quests
from dojo.server.courses.quests import ClassQuest, list_quests
from dojo.server.errors import Refused
from dojo.server.grading.student_view import offers_to
from dojo.server.people.students import Student, get_student, lock_student
from dojo.server.store.database import Database
from dojo.server.store.schema import certificates, standings
from dojo.server.store.scope import Scope


@dataclass(frozen=True)
class Certificate:
    course_id: int
    student: Student
    track: str
    quests: list[ClassQuest]
    finished_at: float

    @property
    def quests_in_track(self) -> int:
        return len(track_quests(self.track))


@dataclass(frozen=True)
class Progress:
    needed: set[str]
    passed: list[ClassQuest]

    @property
    def is_finished(self) -> bool:
        return bool(self.passed) and len(self.passed) == len(self.needed)


def progress_in_tracks(scope: Scope, student: Student) -> dict[str, Progress]:
    """As the student may know it: a result that is held back is no pass yet.

    A quest that was hidden afterwards stays passed. One whose grade staff set to 0 does not.
    """
    offers = offers_to(scope, student, list_quests(scope, hidden=True))
    passed = [one.quest for one in offers if one.grade.passed and one.grade.override != 0]
    left_out = {one.quest.id for one in offers if _is_left_out(one.quest)}
    left_out -= {quest.id for quest in passed}
    return {
        track: Progress(
            set(track_quests(track)) - left_out,
            [quest for quest in passed if quest.id in track_quests(track)],
        )
        for track in TRACKS
    }


def _is_left_out(quest: ClassQuest) -> bool:
    """Being hidden or absent is not enough: many teachers open or add quests week by week."""
    return quest.state == "hidden" and not quest.points


def certificate_of(scope: Scope, student: Student, track: str) -> Certificate | None:
    """None until every quest of the track is passed, but for those that the course leaves out."""
    progress = progress_in_tracks(scope, student)[_known(track)]
    if not progress.is_finished:
        return None
    theirs = select(standings.c.bests).where(
        scope.covers(standings),
        standings.c.student_id == student.id,
        standings.c.quest_id.in_(progress.needed),
    )
    # A quest's last new best is its first pass.
    finished_at = max(row.bests[-1][0] for row in scope.rows(theirs))
    return Certificate(scope.course_id, student, track, progress.passed, finished_at)


def proof_of(scope: Scope, student: Student, track: str) -> str | None:
    """The end of the link, if the student has shared one."""
    theirs = select(certificates.c.proof).where(_theirs(scope, student, track))
    found: str | None = scope.value(theirs.order_by(certificates.c.proof))
    return found


def share(scope: Scope, student: Student, track: str) -> None:
    if not certificate_of(scope, student, track):
        raise Refused("conflict", _("Pass every quest of this track to get its certificate."))
    with scope.write() as connection:
        lock_student(connection, student.id)
        theirs = select(certificates).where(_theirs(scope, student, track))
        if not connection.execute(theirs).first():
            whose = {"course_id": scope.course_id, "student_id": student.id, "track": track}
            connection.execute(insert(certificates), whose | {"proof": secrets.token_hex(16)})


def withdraw(scope: Scope, student: Student, track: str) -> None:
    """Its link never works again. Two students who were merged may have had one each."""
    theirs = _theirs(scope, student, track)
    with scope.write() as connection:
        connection.execute(delete(certificates).where(theirs))


def verified(db: Database, proof: str) -> Certificate:
    """The refusal is the same whatever the reason, which is the student's own affair."""
    if row := db.row(select(certificates).where(certificates.c.proof == proof[:100].lower())):
        scope = Scope(db, row.course_id)
        student = get_student(scope, row.student_id)
        if not student.dropped and (found := certificate_of(scope, student, row.track)):
            return found
    raise Refused(
        "not-found",
        _("There is no certificate at this address."),
        _("Check the address, or ask the person who gave it to you for a new link."),
    )


def _known(track: str) -> str:
    if track not in TRACKS:
        raise Refused("not-found", _("There is no such track."))
    return track


def _theirs(scope: Scope, student: Student, track: str) -> ColumnElement[bool]:
    own = certificates.c.student_id == student.id
    return scope.covers(certificates) & own & (certificates.c.track == _known(track))
