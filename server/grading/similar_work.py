"""A course's answers to one quest, for comparing."""

from collections.abc import Collection, Iterator
from itertools import islice

from sqlalchemy import func, select

from dojo.grader import Files
from dojo.grader.similar import Answer
from dojo.server.courses.quests import get_quest
from dojo.server.gradebook.table import BATCH, all_rows
from dojo.server.store.blobs import unpack_files
from dojo.server.store.database import AnyRow
from dojo.server.store.schema import changes, enrolments, jobs, submissions
from dojo.server.store.scope import Scope


def answers_to(scope: Scope, quest_id: str) -> Iterator[Answer]:
    """Each is named by its submission's id."""
    for row, files in _counted(scope, quest_id):
        yield Answer(str(row.id), dict(files), row.user_id)


def named_answers_to(scope: Scope, quest_id: str, prefix: str = "") -> Iterator[Answer]:
    """The student's id is in each name, since two may have the same one."""
    for row, files in _counted(scope, quest_id):
        yield Answer(f"{prefix}{row.name} (#{row.student_id})", dict(files), row.user_id)


def _counted(scope: Scope, quest_id: str) -> Iterator[tuple[AnyRow, Files]]:
    """The submission that counts for each student, or else their latest."""
    quest = get_quest(scope, quest_id, hidden=True)
    grades = (row.grades[quest_id] for row in all_rows(scope, [quest]))
    chosen = filter(None, (grade.submission_id or grade.latest_id for grade in grades))
    while batch := list(islice(chosen, BATCH)):
        for row in owners_of(scope, batch):
            # One at a time, since a submission may be megabytes.
            if files := files_of(scope, row.id):
                yield row, files


def owners_of(scope: Scope, submission_ids: Collection[int]) -> list[AnyRow]:
    """Of those that are still there, and in sight."""
    query = (
        select(*submissions.c["id", "student_id", "submitted_at"], *enrolments.c["name", "user_id"])
        .join_from(submissions, enrolments)
        .where(submissions.c.id.in_(submission_ids), scope.covers(enrolments))
    )
    return list(scope.rows(query.order_by(submissions.c.id)))


def files_of(scope: Scope, submission_id: int) -> Files | None:
    query = select(submissions.c.files).filter_by(id=submission_id).where(scope.covers(submissions))
    packed = scope.value(query)
    return None if packed is None else unpack_files(packed)


def state_of_answers(scope: Scope, quest_id: str) -> tuple[int | None, ...]:
    """Changes when work arrives or is graded, and with each change by staff. Reads few rows."""
    course = scope.course_id
    of_quest = (submissions.c.course_id == course) & (submissions.c.quest_id == quest_id)
    is_of_quest = select(submissions.c.quest_id).where(submissions.c.id == jobs.c.submission_id)
    waiting = (jobs.c.course_id == course) & (is_of_quest.scalar_subquery() == quest_id)
    queries = [
        select(func.max(submissions.c.id)).where(of_quest),
        select(func.count()).select_from(jobs).where(waiting),
        select(func.max(changes.c.id)).where(changes.c.course_id == course),
    ]
    return tuple(map(scope.value, queries))
