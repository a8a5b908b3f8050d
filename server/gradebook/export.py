"""The gradebook as files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TextIO

from sqlalchemy import func, select, union

from dojo.server.courses.quests import ClassQuest, list_quests
from dojo.server.errors import Refused
from dojo.server.gradebook.csv_formats import FORMATS, Column, GradeRow, is_gradebook
from dojo.server.gradebook.table import BATCH, all_rows
from dojo.server.people.search import namesakes
from dojo.server.people.students import still_in
from dojo.server.store.schema import adjustments, releases, standings
from dojo.server.store.scope import Scope

MAX_POINTS = 10_000


def erases_grades(form: str) -> bool:
    """Whether the site that imports this form takes a blank as an order to erase a grade."""
    return form != "plain"


def files_without_blanks(scope: Scope, quests: Sequence[ClassQuest]) -> list[list[ClassQuest]]:
    """The quests that have grades, divided into files. There is always at least one file.

    They share one if the same students have a grade on all of them. Otherwise each has its own.
    """
    pairs = union(
        select(standings.c.student_id, standings.c.quest_id).where(scope.covers(standings)),
        select(adjustments.c.student_id, adjustments.c.quest_id).where(
            scope.covers(adjustments), adjustments.c.override.is_not(None)
        ),
    ).subquery()
    chosen = pairs.c.quest_id.in_([quest.id for quest in quests]) & still_in(pairs)
    by_quest = select(pairs.c.quest_id, func.count()).where(chosen).group_by(pairs.c.quest_id)
    with scope.db.snapshot() as connection:
        counts = dict(connection.execute(by_quest).all())
        anyone = connection.scalar(select(func.count(pairs.c.student_id.distinct())).where(chosen))
    graded = [quest for quest in quests if quest.id in counts]
    if all(count == anyone for count in counts.values()):
        return [graded]
    return [[quest] for quest in graded]


def why_several_files(form: str) -> str:
    return (
        "Some students have a grade on only some of the quests. One file would have blanks, "
        f"and in {form.title()} a blank erases a grade."
    )


def gradebook(
    scope: Scope,
    form: str = "plain",
    quests: Sequence[ClassQuest] | None = None,
    *,
    points: float | None = None,
    blanks: bool = False,
) -> Iterator[str]:
    """Lines of CSV in one of `FORMATS`, by default for every quest that is not hidden.

    Full marks are each quest's points, or `points` if given.
    Where a blank would erase a grade, the file has none unless `blanks` is set.
    """
    if points is not None and not 1 <= points <= MAX_POINTS:
        raise Refused("invalid", f"Full marks are from 1 to {MAX_POINTS:,} points, not {points:g}.")
    quests = list_quests(scope) if quests is None else quests
    whole_rows = erases_grades(form) and not blanks
    if whole_rows:
        quests, *others = files_without_blanks(scope, quests)
        if others:
            raise Refused("conflict", why_several_files(form), "Export a file for each quest.")
    rows = _rows(scope, quests)
    if whole_rows:
        rows = (row for row in rows if None not in row.scores.values())
    return FORMATS[form](_columns(scope, quests, points), rows)


def is_earlier_export(scope: Scope, file: TextIO) -> bool:
    """A quest may have been hidden, or given another title, since the file was written."""
    published = scope.rows(
        select(releases.c.quest_id, releases.c.about).where(scope.covers(releases))
    )
    names = {name for row in published for name in (row.quest_id, row.about["title"])}
    return is_gradebook(file, names)


def _columns(scope: Scope, quests: Sequence[ClassQuest], points: float | None) -> list[Column]:
    """A title that two quests share would send both to one assignment, even from two files."""
    visible = list_quests(scope)

    def title(quest: ClassQuest) -> str:
        shared = any(other.title == quest.title and other.id != quest.id for other in visible)
        return quest.id if shared else quest.title

    return [Column(quest.id, title(quest), points or quest.points) for quest in quests]


def _rows(scope: Scope, quests: Sequence[ClassQuest]) -> Iterator[GradeRow]:
    rows = all_rows(scope, quests)
    while batch := list(islice(rows, BATCH)):
        # A course site has every section, so a namesake in another one matters too.
        details = namesakes(replace(scope, sections=None), (row.student.name for row in batch))
        for row in batch:
            one, scores = row.student, {id: grade.score for id, grade in row.grades.items()}
            known_by = one.canvas_id, one.sis_id, one.login, one.section
            yield GradeRow(one.name, one.email, scores, *known_by, details.get(one.id, ""))
