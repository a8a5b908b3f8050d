"""The quests that a class offers, and on what terms."""

import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, get_args

from sqlalchemy import Connection, bindparam, exists, select, update

from dojo.grader import (
    COMMON_MISTAKES,
    Quest,
    _,
    digest_of,
    extract,
    for_students,
    in_track_order,
    load_quest,
    missing_packages,
    pack,
    read_folder,
    unpack,
)
from dojo.server.courses.course import checked_count, checked_percent, course_in, differences
from dojo.server.errors import Refused
from dojo.server.store.database import AnyRow, Database
from dojo.server.store.schema import assignments, courses, enrolments, releases
from dojo.server.store.scope import Scope

# Students can read a closed quest but not submit to it. They cannot see a hidden one.
State = Literal["open", "closed", "hidden"]

USUAL_POINTS = 100
MAX_POINTS = 10_000
MAX_TRIES = 1000

_QUESTS = (
    select(
        *(column for column in assignments.c if column.name != "course_id"),
        releases.c.version,
        releases.c.rules,
        releases.c.digest,
        releases.c.published_at,
        courses.c.late_penalty.label("course_penalty"),
        courses.c.late_days,
        releases.c.about,
    )
    .join_from(assignments, releases)
    .join(courses, courses.c.id == assignments.c.course_id)
    .where(assignments.c.course_id == bindparam("course"))
)
_QUEST = _QUESTS.where(assignments.c.quest_id == bindparam("id"))

_RECHECK_SECONDS = 10  # so that installing a package needs no restart

_unpacking = threading.Lock()
_sound: set[Path] = set()


@dataclass(frozen=True)
class ClassQuest:
    id: str
    release_id: int
    state: State
    deadline: float | None  # later work is taken, and marked late
    closes_at: float | None  # later work is refused
    late_penalty: float | None  # None follows the course
    show_solution: bool
    opens_at: float | None  # until then it is as if hidden
    section_deadlines: dict[str, float]  # in place of `deadline`
    points: float  # what full marks add to a student's total
    max_tries: int | None
    hold_secret: bool  # whether students wait until the deadline for the secret checks' results
    rubric: list[dict[str, Any]]  # see gradebook/rubrics.py
    rubric_share: float  # percent of the grade
    feedback_released: bool  # whether marks count, and students see them and the comments
    version: str
    rules: str
    digest: str
    published_at: float
    course_penalty: float
    late_days: int  # each student's, for the whole course
    title: str
    summary: str
    difficulty: str
    minutes: int
    prerequisites: list[str]
    files: list[str]
    mistakes: dict[str, str]  # each diagnosis's title
    has_secret: bool
    has_solution: bool
    isolation: str = "separate"  # older releases do not say
    packages: Sequence[str] = ()
    # Whether held results must wait for a student who has no deadline.
    waits_for_undated: bool = False

    @property
    def visible(self) -> bool:
        """To students."""
        return self.state != "hidden" and (self.opens_at or 0) <= time.time()

    @property
    def has_closed(self) -> bool:
        """Whether its closing time has passed."""
        return self.closes_at is not None and self.closes_at < time.time()

    @property
    def missing_packages(self) -> list[str]:
        """Those that this machine lacks. With any, the quest is unavailable."""
        return _missing(tuple(self.packages), time.monotonic() // _RECHECK_SECONDS)

    @property
    def penalty(self) -> float:
        return self.course_penalty if self.late_penalty is None else self.late_penalty

    def mistake_title(self, mistake: str) -> str:
        """Of one of the quest's own diagnoses, or of a common mistake that any quest can meet."""
        return self.mistakes.get(mistake) or _(COMMON_MISTAKES.get(mistake, (mistake,))[0])


def list_quests(scope: Scope, *, hidden: bool = False) -> list[ClassQuest]:
    """In track order. Only staff may be shown those that are hidden, or have yet to open."""
    with scope.read() as connection:
        return quests_in(connection, scope, hidden=hidden)


def quests_in(connection: Connection, scope: Scope, *, hidden: bool = False) -> list[ClassQuest]:
    rows = connection.execute(_QUESTS, {"course": scope.course_id}).all()
    by_id = sorted((_to_quest(connection, scope, row) for row in rows), key=lambda quest: quest.id)
    found = in_track_order(by_id)
    return [quest for quest in found if hidden or quest.visible]


def get_quest(scope: Scope, quest_id: str, *, hidden: bool = False) -> ClassQuest:
    with scope.read() as connection:
        return quest_in(connection, scope, quest_id, hidden=hidden)


def quest_in(
    connection: Connection, scope: Scope, quest_id: str, *, hidden: bool = False
) -> ClassQuest:
    row = connection.execute(_QUEST, {"course": scope.course_id, "id": quest_id}).first()
    quest = _to_quest(connection, scope, row) if row else None
    if quest is None or not (hidden or quest.visible):
        raise Refused(
            "not-found",
            _("This class has no quest {quest_id!r}.").format(quest_id=quest_id[:100]),
            _("See its quests with: dojo list"),
            on_a_page=_("If you expected to find it, ask your teacher."),
        )
    return quest


def update_quest(
    scope: Scope,
    quest_id: str,
    *,
    state: str | EllipsisType = ...,
    opens_at: float | EllipsisType | None = ...,
    deadline: float | EllipsisType | None = ...,
    section_deadlines: Mapping[str, float | None] | None = None,
    closes_at: float | EllipsisType | None = ...,
    late_penalty: float | EllipsisType | None = ...,
    points: float | EllipsisType | None = ...,
    max_tries: float | EllipsisType | None = ...,
    hold_secret: bool | EllipsisType = ...,
    show_solution: bool | EllipsisType = ...,
) -> ClassQuest:
    """Change what is given. None clears a setting.

    Opening a quest also clears a closing time that has passed, unless another is given.
    """
    if state is not ... and state not in get_args(State):
        raise Refused("invalid", "A quest is open, closed or hidden.")
    if late_penalty is not ...:
        checked_percent(late_penalty, "A late penalty")
    if max_tries is not ...:
        max_tries = checked_count(max_tries, "The limit on tries", 1, MAX_TRIES)
    if points is not ... and points is not None and not 0 <= points <= MAX_POINTS:
        raise Refused("invalid", f"A quest is worth 0 to {MAX_POINTS:,} points, not {points:g}.")
    given: dict[str, Any] = {
        "state": state,
        "opens_at": opens_at,
        "deadline": deadline,
        "closes_at": closes_at,
        "late_penalty": late_penalty,
        "points": USUAL_POINTS if points is None else points,
        "max_tries": max_tries,
        "hold_secret": hold_secret,
        "show_solution": show_solution,
    }
    with scope.write(alone=True) as connection:
        old = quest_in(connection, scope, quest_id, hidden=True)
        if state == "open" and old.has_closed and closes_at in (..., old.closes_at):
            given["closes_at"] = None
        if section_deadlines:
            given["section_deadlines"] = _merged(connection, scope, old, section_deadlines)
        if changes := {name: value for name, value in given.items() if value is not ...}:
            this = scope.covers(assignments), assignments.c.quest_id == quest_id
            connection.execute(update(assignments).where(*this).values(changes))
        quest = quest_in(connection, scope, quest_id, hidden=True)
        _check_order(quest)
        if said := differences(old, quest, _spellings(course_in(connection, scope).spell)):
            scope.record(connection, f"{quest_id}: {said}", quest_id=quest_id)
    return quest


def sections_for(connection: Connection, scope: Scope, quest: ClassQuest) -> list[str]:
    """Those that have students, or a deadline of their own on this quest."""
    query = select(enrolments.c.section).where(scope.covers(enrolments)).distinct()
    return sorted({*filter(None, connection.scalars(query)), *quest.section_deadlines})


def _merged(
    connection: Connection, scope: Scope, quest: ClassQuest, given: Mapping[str, float | None]
) -> dict[str, float]:
    known = sections_for(connection, scope, quest)
    merged: dict[str, float | None] = dict(quest.section_deadlines)
    for name, moment in given.items():
        alike = [section for section in known if section.casefold() == name.strip().casefold()]
        if name not in known and len(alike) != 1:
            raise Refused(
                "invalid",
                f"No student is in a section {name[:100]!r}.",
                f"The sections are: {', '.join(known)}" if known else "Import the roster first.",
            )
        merged[name if name in known else alike[0]] = moment
    return {name: moment for name in sorted(merged) if (moment := merged[name])}


def _check_order(quest: ClassQuest) -> None:
    if quest.deadline and quest.closes_at and quest.closes_at < quest.deadline:
        raise Refused(
            "invalid",
            "The quest would close before its deadline.",
            "Move the closing time too, or clear it.",
        )
    ends = (quest.deadline, quest.closes_at, *quest.section_deadlines.values())
    if quest.opens_at and any(end and end <= quest.opens_at for end in ends):
        raise Refused(
            "invalid",
            "The quest would open after a deadline or its closing time.",
            "Move those too, or clear them.",
        )


def _spellings(spell: Callable[[float], str]) -> dict[str, Callable[[Any], str]]:
    """How the log of changes writes each of the terms."""

    def by_section(deadlines: dict[str, float]) -> str:
        return ", ".join(f"{name} {spell(deadlines[name])}" for name in deadlines) or "none"

    return {
        "state": str,
        **dict.fromkeys(("opens_at", "deadline", "closes_at"), spell),
        "section_deadlines": by_section,
        "late_penalty": "{:g}%".format,
        **dict.fromkeys(("points", "max_tries"), "{:g}".format),
        **dict.fromkeys(("hold_secret", "show_solution"), lambda on: "yes" if on else "no"),
    }


def student_bundle(scope: Scope, quest: ClassQuest) -> bytes:
    """What the quest declares, as a zip, without secret checks, solutions or mistakes."""
    return _bundle(scope.db, quest.release_id)


@lru_cache(maxsize=16)
def _bundle(db: Database, release_id: int) -> bytes:
    stored = bytes(db.value(select(releases.c.bundle).where(releases.c.id == release_id)))
    # A release never changes, and one from an older dojo has every file of the author's folder.
    return pack(for_students(unpack(stored)))


def open_release(db: Database, cache: Path, release_id: int) -> Quest:
    """The whole quest, secret parts included, unpacked under `cache` the first time."""
    release = releases.c.id == release_id
    [(quest_id, digest)] = db.rows(select(releases.c.quest_id, releases.c.digest).where(release))
    folder = cache / digest / quest_id
    with _unpacking:
        # A power cut can leave files empty, and a quest with checks missing gives wrong scores.
        if folder not in _sound and folder.is_dir() and digest_of(read_folder(folder)) != digest:
            shutil.rmtree(folder)
        if not folder.is_dir():
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            extract(db.value(select(releases.c.archive).where(release)), folder)
        _sound.add(folder)
    return load_quest(folder)


@lru_cache(maxsize=256)
def _missing(packages: tuple[str, ...], period: float) -> list[str]:
    return missing_packages(list(packages))


def _to_quest(connection: Connection, scope: Scope, row: AnyRow) -> ClassQuest:
    quest = ClassQuest(*row[:-1], **row.about)
    if quest.deadline or not (quest.hold_secret and quest.section_deadlines):
        return quest
    # The whole course counts, whichever sections the scope may see.
    undated = exists().where(
        enrolments.c.course_id == scope.course_id,
        enrolments.c.role == "student",
        ~enrolments.c.dropped,
        enrolments.c.section.not_in(quest.section_deadlines.keys()),
    )
    waits = quest.state != "closed" and connection.scalar(select(undated))
    return replace(quest, waits_for_undated=bool(waits))
