"""Work that a student has saved on the server and not handed in. It is never graded.

A revision is a digest of the files. Unlike a counter, it still means the same work after two
students are merged or a backup is restored.
"""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from dojo.grader import MAX_HELPERS, Files, _, is_helper_name, starter_in, unpack
from dojo.server.courses.quests import ClassQuest, student_bundle
from dojo.server.errors import Refused
from dojo.server.grading.seeds import as_graded
from dojo.server.grading.submissions import check_not_moved, check_size
from dojo.server.people.students import Student, lock_student
from dojo.server.store.blobs import pack_files, unpack_files
from dojo.server.store.schema import drafts, submissions
from dojo.server.store.scope import Scope

SAVES_A_MINUTE = 240
_MOST_COMPARED = 10  # submissions, in looking for one that holds a draft
MAX_ASIDE = 10


@dataclass(frozen=True)
class Draft:
    files: Files
    revision: str
    source: Literal["draft", "submission", "starter"]
    saved_at: float | None
    # Different work that the student has not chosen between yet: a later submission, a version
    # that was set aside, or a merged twin's draft. Each is offered until it is saved or dismissed.
    others: list["Draft"] = field(default_factory=list)


class Conflict(Refused):
    """To replace `other` on purpose, save again with its revision."""

    def __init__(self, other: Draft) -> None:
        super().__init__(
            "conflict",
            _("Your draft was changed in another tab or on another device."),
            _("Choose which version to keep."),
        )
        self.other = other


_DRAFTS, _LATEST = (
    select(table.c.id, table.c.files, *columns).where(
        table.c.course_id == bindparam("course"),
        table.c.student_id == bindparam("student"),
        table.c.quest_id == bindparam("quest"),
    )
    for table, columns in (
        (drafts, drafts.c["saved_at", "seen_submission"]),
        (submissions, [submissions.c.submitted_at]),
    )
)
_DRAFTS = _DRAFTS.order_by(drafts.c.saved_at.desc(), drafts.c.id.desc())
# The sum keeps the planner from walking the whole class's work in order of id.
_LATEST = _LATEST.order_by((submissions.c.id + 0).desc()).limit(1)
_CHANGE = update(drafts).where(drafts.c.id == bindparam("row"))


class _Stored:
    """All of one student's work on one quest that could be opened."""

    def __init__(
        self, connection: Connection, scope: Scope, student: Student, quest: ClassQuest
    ) -> None:
        self._whose = {"course": scope.course_id, "student": student.id, "quest": quest.id}
        self._connection = connection
        rows = connection.execute(_DRAFTS, self._whose).all()
        self.drafts = {row.id: _draft(unpack_files(row.files), row.saved_at) for row in rows}
        self.row = rows[0].id if rows else None  # the current draft's
        self.older = {row.id: self.drafts[row.id] for row in rows[1:]}
        self.seen: int = rows[0].seen_submission if rows else 0
        self.latest_id, self.unseen = self.seen, None
        latest = connection.execute(_LATEST, self._whose).first()
        if latest and latest.id > self.seen:
            self.latest_id = latest.id
            self.unseen = _draft(unpack_files(latest.files), latest.submitted_at, "submission")

    def current(self) -> Draft | None:
        versions = [*self.drafts.values(), *filter(None, [self.unseen])]
        if self.unseen and self.row and self._was_submitted(self.drafts[self.row]):
            # That draft is safe in the history, so the later work can take its place.
            versions = [self.unseen, *self.older.values()]
        return _with_others(*versions) if versions else None

    def _was_submitted(self, draft: Draft) -> bool:
        # `save` notes a submission as seen when it has the draft's files, so look no further back.
        since = _LATEST.where(submissions.c.id >= self.seen).limit(_MOST_COMPARED)
        earlier = self._connection.execute(since, self._whose)
        return any(revision_of(unpack_files(row.files)) == draft.revision for row in earlier.all())


def load(scope: Scope, student: Student, quest: ClassQuest) -> Draft:
    """The student's draft, or else their latest submission, or else the starter."""
    with scope.read() as connection:
        found = _Stored(connection, scope, student, quest).current()
    if found and found.files.keys() >= set(quest.files):
        return found
    starter = starter_in(unpack(student_bundle(scope, quest)), quest.files)
    # A later release may ask for a further file.
    if found:
        return replace(found, files={**starter, **found.files})
    return _draft(starter, None, "starter")


def save(
    scope: Scope,
    student: Student,
    quest: ClassQuest,
    files: Files,
    revision: str,
    *,
    aside: Files | None = None,
) -> Draft:
    """Replace the work that had this revision. Raises `Conflict` if another draft has come since.

    A submission that has come since is in no danger. It is among the `others` of the answer.
    So is `aside`: a version that these files replace, and that the student may want back.
    """
    _check_files(quest, files)
    aside = aside and _storable_part(quest, aside)
    new = _draft(files, time.time())
    known = (revision, new.revision)
    with scope.write() as connection:
        lock_student(connection, student.id)
        check_not_moved(connection)
        stored = _Stored(connection, scope, student, quest)
        old = stored.drafts[stored.row] if stored.row else None
        if old and old.revision not in known:
            current = stored.current()
            if current and current.revision not in known:
                raise Conflict(current)
        unseen = stored.unseen
        if unseen and unseen.revision in (*known, old and old.revision):
            unseen = None
        values = {
            "files": pack_files(files),
            # The latest draft is the current one, even if the clock was put back.
            "saved_at": max(new.saved_at or 0, (old and old.saved_at) or 0),
            "seen_submission": stored.seen if unseen else stored.latest_id,
        }
        whose = {"course_id": scope.course_id, "student_id": student.id, "quest_id": quest.id}
        if old:
            connection.execute(_CHANGE, values | {"row": stored.row})
        else:
            connection.execute(insert(drafts), values | whose)
        _forget(connection, stored, new.revision)
        if aside and revision_of(aside) != new.revision:
            _set_aside(connection, stored, aside, values | whose)
    return _with_others(new, *stored.older.values(), *filter(None, [unseen]))


def dismiss(scope: Scope, student: Student, quest: ClassQuest, revision: str) -> None:
    """Stop offering one of the `others`. A submission stays in the history."""
    with scope.write() as connection:
        lock_student(connection, student.id)
        stored = _Stored(connection, scope, student, quest)
        if stored.row is None:
            return
        _forget(connection, stored, revision)
        if stored.unseen and stored.unseen.revision == revision:
            connection.execute(_CHANGE, {"row": stored.row, "seen_submission": stored.latest_id})


def revision_of(files: Files) -> str:
    """Line endings make no difference, since a browser and Windows each choose their own."""
    return hashlib.sha256(pack_files(as_graded(files))).hexdigest()[:24]


def _set_aside(connection: Connection, stored: _Stored, files: Files, row: dict[str, Any]) -> None:
    """`row` is the current draft's, which has to stay the latest."""
    kept = _draft(files, row["saved_at"] - 0.001)
    _forget(connection, stored, kept.revision)
    older = list(stored.older.items())
    if too_old := [number for number, one in older[MAX_ASIDE - 1 :]]:
        connection.execute(delete(drafts).where(drafts.c.id.in_(too_old)))
    values = row | {"files": pack_files(files), "saved_at": kept.saved_at}
    number = connection.execute(insert(drafts).returning(drafts.c.id), values).scalar_one()
    stored.older = {number: kept} | dict(older[: MAX_ASIDE - 1])


def _storable_part(quest: ClassQuest, files: Files) -> Files:
    """A file that could never be saved must cost neither the others nor the work that follows."""
    kept: Files = {}
    for name in islice(files, len(quest.files) + MAX_HELPERS):
        with suppress(Refused):
            _check_files(quest, more := {**kept, name: files[name]})
            kept = more
    return kept


def _forget(connection: Connection, stored: _Stored, revision: str) -> None:
    if rows := [row for row, draft in stored.older.items() if draft.revision == revision]:
        connection.execute(delete(drafts).where(drafts.c.id.in_(rows)))
        stored.older = {row: draft for row, draft in stored.older.items() if row not in rows}


def _draft(
    files: Files,
    saved_at: float | None,
    source: Literal["draft", "submission", "starter"] = "draft",
) -> Draft:
    return Draft(files, revision_of(files), source, saved_at)


def _with_others(first: Draft, *rest: Draft) -> Draft:
    different = {one.revision: one for one in rest if one.revision != first.revision}
    return replace(first, others=list(different.values()))


def _check_files(quest: ClassQuest, files: Files) -> None:
    check_size(quest, files)
    for name in files.keys() - quest.files:
        if not is_helper_name(name):
            raise Refused(
                "invalid",
                _("A file cannot be named {name}.").format(name=repr(name[:200])),
                _("Give it a name that Python can import, such as helper.py."),
            )
