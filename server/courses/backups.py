"""Backing a class up to one file, restoring it, and moving it to PostgreSQL."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, or_, select, update
from sqlalchemy.exc import DBAPIError

from dojo.grader import DojoError, quest_folders
from dojo.server.courses.classroom import prepare
from dojo.server.courses.course import DEFAULT_NAME, FIRST_SLUG
from dojo.server.courses.timezones import machine_timezone
from dojo.server.store.copying import copy_class
from dojo.server.store.database import Database
from dojo.server.store.migrate import revision_of
from dojo.server.store.schema import (
    UNNAMED_TEACHER,
    assignments,
    courses,
    enrolments,
    installation,
    lti_platforms,
    releases,
    tokens,
)


def back_up(db: Database, path: Path) -> dict[str, int]:
    """Write the class, as it is at one moment, to a SQLite file. The server may be running.

    The file keeps the class's format, so the dojo that last ran the class can restore it.
    """
    _require_new(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        draft = Path(scratch, "backup")
        draft.touch(mode=0o600)
        with db.snapshot() as source, closing(Database.in_file(draft)) as target:
            counts = copy_class(source, target, lambda new: None)
        # A large class takes a while, in which another program may have taken the name.
        _require_new(path)
        draft.rename(path)
    return counts


def restore(path: Path, open_target: Callable[[], Database]) -> dict[str, int]:
    """The target is opened only once the backup is known to be one."""
    with tempfile.TemporaryDirectory() as scratch:
        # An older backup has to be upgraded first, and the backup itself must not change.
        draft = shutil.copyfile(path, Path(scratch, "backup"))
        with closing(Database.in_file(draft)) as source:
            if not _is_sound(source):
                raise DojoError(
                    f"{path} is not a backup of a class, or it is damaged.",
                    next_step="Give a file that was written by: dojo class backup",
                )
            prepare(source, create=False)
            with source.snapshot() as connection, closing(open_target()) as target:
                return copy_class(connection, target, _work_in)


def move(source: Database, target: Database) -> dict[str, int]:
    """Copy the class, then mark the old one so that it takes no work that would be left behind."""
    prepare(source, create=False)
    with source.write() as connection:
        if connection.scalar(select(installation.c.moved)):
            raise DojoError(
                f"{source} has already moved, so it is out of date.",
                next_step="To move the class again, use: dojo class backup",
            )
        counts = copy_class(connection, target, _work_in)
        connection.execute(update(installation).values(moved=True))
    return counts


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise DojoError(f"{path} already exists.", next_step="Choose another name for the backup.")


def _work_in(connection: Connection) -> str | None:
    """What a teacher has put into a class. One that was only started too early has nothing."""
    terms = (assignments.c.deadline, assignments.c.closes_at, assignments.c.late_penalty)
    signs = {
        "students": select(enrolments.c.id).where(enrolments.c.role == "student"),
        "staff": select(enrolments.c.id).where(enrolments.c.name != UNNAMED_TEACHER),
        "deadlines or other settings of quests": select(assignments.c.quest_id).where(
            or_(
                assignments.c.state != "open",
                assignments.c.show_solution,
                *(t.is_not(None) for t in terms),
            )
        ),
        "quests of its own": select(releases.c.quest_id)
        .group_by(releases.c.course_id, releases.c.quest_id)
        .having(or_(func.count() > 1, releases.c.quest_id.not_in(list(quest_folders())))),
        "settings of its own": select(courses.c.id).where(
            or_(
                courses.c.name != DEFAULT_NAME,
                courses.c.late_penalty != 0,
                courses.c.timezone != machine_timezone(),
                courses.c.slug != FIRST_SLUG,
                select(installation.c.moved).scalar_subquery(),
            )
        ),
        "a course site": select(lti_platforms.c.id),
        "tokens for programs": select(tokens.c.kind).where(
            tokens.c.kind.in_(["publish", "metrics"])
        ),
    }
    return next((name for name, sign in signs.items() if connection.scalar(sign.limit(1))), None)


def _is_sound(db: Database) -> bool:
    try:
        with db.read() as connection:
            whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            return whole and revision_of(connection) is not None
    except DBAPIError:
        return False
