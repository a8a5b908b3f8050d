"""Marks and comments that staff give to submissions, and what a student may see of them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select

from dojo.grader import source_text
from dojo.server.courses.course import checked_text
from dojo.server.courses.quests import ClassQuest, quest_in
from dojo.server.errors import Refused
from dojo.server.gradebook.rubrics import criteria_of, stamp
from dojo.server.grading.submissions import Submission, files_of
from dojo.server.store.database import upsert
from dojo.server.store.schema import MAX_ID, comments, marks
from dojo.server.store.scope import Scope

MAX_TEXT_LENGTH = 4000
MAX_COMMENTS = 200  # to one student on one quest


@dataclass(frozen=True)
class Marks:
    submission_id: int
    submitted_at: float
    points: dict[str, float]  # by criterion id
    note: str
    marker: str
    marked_at: float


@dataclass(frozen=True)
class Comment:
    id: int
    submission_id: int
    file: str
    line: int
    text: str
    author: str


_MARKS = [marks.c[name] for name in Marks.__annotations__]


def marks_of(scope: Scope, student_id: int, quest_id: str) -> Marks | None:
    with scope.read() as connection:
        return _marks_in(connection, scope, student_id, quest_id)


def marks_by_student(scope: Scope, student_ids: list[int], quest_id: str) -> dict[int, Marks]:
    query = select(marks.c.student_id, *_MARKS).where(
        scope.covers(marks), marks.c.student_id.in_(student_ids), marks.c.quest_id == quest_id
    )
    return {number: Marks(*rest) for number, *rest in scope.rows(query)}


def marks_stamp(quest: ClassQuest, given: Marks | None) -> str:
    return stamp(quest.rubric, given)


def give_marks(
    scope: Scope, work: Submission, points: Mapping[str, float], note: str, *, seen: str
) -> None:
    """Replace the student's marks, if they still have the `marks_stamp` that the marker saw.

    No points and no note remove them.
    """
    if work.state != "graded":
        raise Refused("conflict", "This submission is not graded, so it cannot be marked yet.")
    note = _checked_text(note, "A note") if note.strip() else ""
    with scope.write(alone=True) as connection:
        quest = quest_in(connection, scope, work.quest_id, hidden=True)
        old = _marks_in(connection, scope, work.student_id, quest.id)
        if seen != marks_stamp(quest, old):
            last = f" The marks there now are by {old.marker}." if old else ""
            raise Refused(
                "conflict",
                f"The marks or the rubric changed meanwhile, so yours were not saved.{last}",
                "Compare them, and save again if yours should replace them.",
            )
        kept = _checked_points(quest, points)
        whose = {"course_id": scope.course_id, "student_id": work.student_id, "quest_id": quest.id}
        if kept or note:
            new = vars(Marks(work.id, work.submitted_at, kept, note, scope.actor.name, time.time()))
            connection.execute(
                upsert(connection.dialect.name, marks)
                .values(whose | new)
                .on_conflict_do_update(index_elements=marks.primary_key, set_=new)
            )
            listed = [f"{c.name} {kept[c.id]:g}" for c in criteria_of(quest) if c.id in kept]
            change = f"{work.receipt} marked: " + "; ".join(filter(None, [*listed, note]))
        else:
            connection.execute(delete(marks).filter_by(**whose))
            change = "marks removed"
        _record(connection, scope, work, change)


def comments_to(scope: Scope, student_id: int, quest_id: str) -> list[Comment]:
    """On any of their submissions, in the order of the code."""
    query = (
        select(*(comments.c[name] for name in Comment.__annotations__))
        .where(scope.covers(comments))
        .filter_by(student_id=student_id, quest_id=quest_id)
        .order_by(*comments.c["submission_id", "file", "line", "id"])
    )
    return [Comment(*row) for row in scope.rows(query)]


def add_comment(scope: Scope, work: Submission, file: str, line: float, text: str) -> None:
    files, text = files_of(scope, work), _checked_text(text, "A comment")
    if file not in files:
        raise Refused(
            "invalid", f"This submission has no file {file[:200]!r}.", f"It has: {', '.join(files)}"
        )
    if line not in range(1, (last := len(lines_of(files[file]))) + 1):
        raise Refused("invalid", f"{file} has lines 1 to {last}, and no line {line:g}.")
    whose = {"course_id": scope.course_id, "student_id": work.student_id, "quest_id": work.quest_id}
    with scope.write(alone=True) as connection:
        count = select(func.count()).select_from(comments).filter_by(**whose)
        if connection.execute(count).scalar_one() >= MAX_COMMENTS:
            raise Refused(
                "conflict",
                f"A student can have {MAX_COMMENTS} comments on one quest.",
                "Remove one first.",
            )
        place = {"submission_id": work.id, "file": file, "line": int(line)}
        # The command line acts under a login name of the server, which students must not learn.
        author = scope.actor.name if scope.actor.id else "Teacher"
        said = {"text": text, "author": author, "made_at": time.time()}
        connection.execute(insert(comments), whose | place | said)
        _record(connection, scope, work, f"comment on line {line:g} of {file}: {text}")


def remove_comment(scope: Scope, work: Submission, comment_id: int) -> None:
    number = comment_id if 0 < comment_id <= MAX_ID else 0
    removal = delete(comments).where(
        scope.covers(comments), comments.c.submission_id == work.id, comments.c.id == number
    )
    with scope.write() as connection:
        if (text := connection.scalar(removal.returning(comments.c.text))) is None:
            raise Refused("conflict", "That comment is not there. Someone may have removed it.")
        _record(connection, scope, work, f"comment removed: {text}")


def lines_of(content: bytes) -> list[str]:
    return source_text(content).removesuffix("\n").split("\n")


def _marks_in(connection: Connection, scope: Scope, student_id: int, quest_id: str) -> Marks | None:
    query = select(*_MARKS).where(scope.covers(marks))
    row = connection.execute(query.filter_by(student_id=student_id, quest_id=quest_id)).first()
    return Marks(*row) if row else None


def _checked_points(quest: ClassQuest, points: Mapping[str, float]) -> dict[str, float]:
    kept = {}
    for one in criteria_of(quest):
        if (given := points.get(one.id)) is not None:
            if not 0 <= given <= one.points:
                raise Refused(
                    "invalid", f"A mark for {one.name} is from 0 to {one.points:g}, not {given:g}."
                )
            kept[one.id] = round(given, 2)
    return kept


def _checked_text(text: str, what: str) -> str:
    return checked_text(text.replace("\r\n", "\n"), what, MAX_TEXT_LENGTH)


def _record(connection: Connection, scope: Scope, work: Submission, change: str) -> None:
    text = f"{work.quest_id}: {change}"
    scope.record(connection, text, student_ids=[work.student_id], quest_id=work.quest_id)
