"""Grading old work by a quest's new checks. No grade changes until the teacher applies it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, literal, select, update

from dojo.server.courses.quests import ClassQuest, get_quest, quest_in
from dojo.server.errors import Refused
from dojo.server.gradebook.grades import grades_in, tidy
from dojo.server.gradebook.rubrics import stamp
from dojo.server.grading.jobs import REGRADE
from dojo.server.grading.standings import (
    Attempt,
    Move,
    Standing,
    Tally,
    add_tally,
    lock_standings,
    replace_standings,
    standing_after,
)
from dojo.server.people.students import is_dropped, still_in, students_of
from dojo.server.store.database import AnyRow, AnySelect
from dojo.server.store.schema import (
    MAX_ID,
    enrolments,
    jobs,
    regrade_changes,
    regrades,
    releases,
    results,
    submissions,
)
from dojo.server.store.scope import Scope

IDS_A_QUERY = 1000


@dataclass(frozen=True)
class Regrade:
    id: int
    course_id: int
    quest_id: str
    release_id: int
    # A stored class may have "applying": only some results count. Applying again finishes it.
    state: Literal["preview", "applying", "applied", "discarded"]
    started_at: float
    total: int  # submissions
    waiting: int
    graded: int
    applied_at: float | None

    @property
    def failed(self) -> int:
        """Submissions that kept killing their grader. They keep their old score."""
        return 0 if self.state == "discarded" else self.total - self.waiting - self.graded


@dataclass(frozen=True)
class Change:
    student_id: int
    name: str
    email: str
    before: float
    after: float


def start_regrade(scope: Scope, quest_id: str, *, everything: bool = False) -> Regrade:
    """Queue the submissions that other checks graded, in place of any earlier preview."""
    with scope.write(alone=True) as connection:
        quest = quest_in(connection, scope, quest_id, hidden=True)
        previews = select(regrades.c.id).where(
            scope.covers(regrades), regrades.c.quest_id == quest_id, regrades.c.state == "preview"
        )
        for number in connection.scalars(previews).all():
            _discard(connection, number)
        number = connection.execute(
            insert(regrades).returning(regrades.c.id),
            {
                "course_id": scope.course_id,
                "quest_id": quest_id,
                "release_id": quest.release_id,
                "state": "preview",
                "started_at": time.time(),
                "total": 0,
            },
        ).scalar_one()
        chosen = select(
            submissions.c.course_id, submissions.c.id, literal(number), literal(REGRADE), literal(0)
        ).where(
            scope.covers(submissions),
            submissions.c.quest_id == quest_id,
            submissions.c.rules.is_not(None) if everything else submissions.c.rules != quest.rules,
        )
        columns = ["course_id", "submission_id", "regrade_id", "lane", "joined_at"]
        connection.execute(insert(jobs).from_select(columns, chosen))
        total = connection.scalar(select(func.count()).where(jobs.c.regrade_id == number))
        if not total and everything:
            raise Refused("conflict", f"{quest_id} has no graded submissions to regrade.")
        if not total:
            raise Refused(
                "conflict",
                f"No submission to {quest_id} was graded by older checks, so none needs regrading.",
                "Publish the changed quest first, with: dojo author publish",
            )
        _set(connection, number, total=total, waiting=total)
        scope.record(connection, f"{quest_id}: regrade started", quest_id=quest_id)
    return get_regrade(scope, number)


def get_regrade(scope: Scope, regrade_id: int) -> Regrade:
    with scope.read() as connection:
        return _regrade_in(connection, scope, regrade_id)


def list_regrades(scope: Scope, quest_id: str) -> list[Regrade]:
    """The latest twenty, newest first."""
    query = (
        select(regrades)
        .where(scope.covers(regrades), regrades.c.quest_id == quest_id)
        .order_by(regrades.c.id.desc())
    )
    return [Regrade(*row) for row in scope.rows(query.limit(20))]


def open_regrade(scope: Scope, quest: ClassQuest) -> Regrade | None:
    """The regrade by the quest's present checks that is neither applied nor discarded."""
    query = (
        select(regrades)
        .join_from(regrades, releases)
        .where(
            scope.covers(regrades),
            regrades.c.quest_id == quest.id,
            regrades.c.state.in_(["preview", "applying"]),
            releases.c.rules == quest.rules,
        )
    )
    row = scope.row(query.order_by(regrades.c.id.desc()))
    return Regrade(*row) if row else None


def is_outdated(scope: Scope, regrade: Regrade) -> bool:
    """Whether it waits to be applied, but went by checks that the quest no longer has."""
    with scope.read() as connection:
        return regrade.state in ("preview", "applying") and _has_old_rules(
            connection, scope, regrade
        )


def preview(scope: Scope, regrade: Regrade) -> list[Change]:
    """Whose grade would change, going by what is regraded so far, with the greatest loss first."""
    if regrade.state not in ("preview", "applying"):
        return []
    changed = _affected(regrade).where(results.c.score != submissions.c.score)
    with scope.read() as connection:
        return _changes(connection, scope, regrade, _moves(connection, regrade, changed))


def applied_changes(scope: Scope, regrade: Regrade) -> list[Change]:
    """Whose grade it changed, as the grades were at that moment."""
    query = (
        select(*enrolments.c["id", "name", "email"], *regrade_changes.c["before", "after"])
        .join_from(regrade_changes, enrolments)
        .where(scope.covers(regrade_changes), regrade_changes.c.regrade_id == regrade.id)
    )
    return _worst_first(Change(*row[:3], *map(tidy, row[3:])) for row in scope.rows(query))


def _changes(
    connection: Connection, scope: Scope, regrade: Regrade, moves: Mapping[int, Move]
) -> list[Change]:
    quest = quest_in(connection, scope, regrade.quest_id, hidden=True)
    ids = sorted(id for id, (old, new) in moves.items() if not old or old.bests != new.bests)
    changes = []
    for start in range(0, len(ids), IDS_A_QUERY):
        batch = ids[start : start + IDS_A_QUERY]
        regraded = {(number, quest.id): moves[number].new for number in batch}
        old = grades_in(connection, scope, batch, [quest])
        new = grades_in(connection, scope, batch, [quest], supposing=regraded)
        for one in connection.execute(students_of(scope).where(enrolments.c.id.in_(batch))):
            before, after = (grades[one.id][quest.id].score or 0 for grades in (old, new))
            if before != after:
                changes.append(Change(one.id, one.name, one.email, before, after))
    return _worst_first(changes)


def _worst_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda one: (one.after - one.before, one.name, one.student_id))


def _keep(connection: Connection, regrade: Regrade, changes: list[Change]) -> None:
    if changes:
        connection.execute(
            insert(regrade_changes).values(course_id=regrade.course_id, regrade_id=regrade.id),
            [{"student_id": c.student_id, "before": c.before, "after": c.after} for c in changes],
        )


def apply_regrade(scope: Scope, regrade_id: int, *, seen: str | None = None) -> None:
    """Count all of the new results, or none. The old ones stay in each submission's history.

    With `seen`, only if the changes still have that `stamp`.
    """
    with scope.read() as connection:
        regrade = _applicable(connection, scope, regrade_id)
        # Worked out first, because on SQLite every submission waits for the transaction.
        moves = _moves(connection, regrade, _affected(regrade))
    with scope.write(alone=True) as connection:
        _applicable(connection, scope, regrade_id)
        stored = lock_standings(connection, scope.course_id, regrade.quest_id)
        overtaken = [student for student, move in moves.items() if move.old != stored[student]]
        for start in range(0, len(overtaken), IDS_A_QUERY):
            moves |= _moves(connection, regrade, overtaken[start : start + IDS_A_QUERY])
        changed = {
            student: Move(stored[student], move.new)
            for student, move in moves.items()
            if move.new != stored[student]
        }
        changes = _changes(connection, scope, regrade, changed)
        if seen not in (None, stamp(changes)):
            raise Refused(
                "conflict",
                "Grades have changed since you opened this preview, so nothing was applied.",
                "Look at the new preview, then apply it.",
            )
        _keep(connection, regrade, changes)
        left = {n: changed.pop(n) for n in list(changed) if is_dropped(connection, n)}
        replace_standings(connection, scope.course_id, regrade.quest_id, left)
        tally = replace_standings(connection, scope.course_id, regrade.quest_id, changed)
        tally.update(_count_results(connection, regrade))
        add_tally(connection, scope.course_id, regrade.quest_id, tally)
        _set(connection, regrade.id, state="applied", applied_at=time.time())
        scope.record(connection, f"{regrade.quest_id}: regrade applied", quest_id=regrade.quest_id)


def half_applied(scope: Scope) -> list[Regrade]:
    """Those that left some grades new and some old, and that can still be finished."""
    query = (
        select(regrades.c.quest_id)
        .where(scope.covers(regrades), regrades.c.state == "applying")
        .distinct()
    )
    found = (open_regrade(scope, get_quest(scope, id, hidden=True)) for (id,) in scope.rows(query))
    return [regrade for regrade in found if regrade and regrade.state == "applying"]


def discard_regrade(scope: Scope, regrade_id: int) -> None:
    with scope.write(alone=True) as connection:
        regrade = _regrade_in(connection, scope, regrade_id)
        if regrade.state not in ("preview", "discarded"):
            raise Refused("conflict", "This regrade has been applied, so it cannot be discarded.")
        if regrade.state == "preview":
            _discard(connection, regrade_id)
            scope.record(
                connection, f"{regrade.quest_id}: regrade discarded", quest_id=regrade.quest_id
            )


def _applicable(connection: Connection, scope: Scope, regrade_id: int) -> Regrade:
    regrade = _regrade_in(connection, scope, regrade_id)
    if regrade.state in ("applied", "discarded"):
        raise Refused("conflict", f"This regrade was already {regrade.state}.")
    if regrade.waiting:
        raise Refused(
            "conflict",
            f"{regrade.waiting} submissions are still being regraded.",
            "Try again soon.",
        )
    if _has_old_rules(connection, scope, regrade):
        raise Refused("conflict", "The quest has changed since this regrade.", "Start a new one.")
    return regrade


def _has_old_rules(connection: Connection, scope: Scope, regrade: Regrade) -> bool:
    quest = quest_in(connection, scope, regrade.quest_id, hidden=True)
    return _rules(connection, regrade) != quest.rules


def _moves(
    connection: Connection, regrade: Regrade, student_ids: list[int] | AnySelect
) -> dict[int, Move]:
    return {
        student_id: Move(_standing(work, regraded=False), _standing(work, regraded=True))
        for student_id, work in _work(connection, regrade, student_ids)
    }


def _count_results(connection: Connection, regrade: Regrade) -> Tally:
    """Point each regraded submission at its new result, and return the change for `add_tally`."""
    rules = _rules(connection, regrade)
    regraded = (results.c.submission_id == submissions.c.id, results.c.regrade_id == regrade.id)
    by_rules = select(submissions.c.rules, func.count()).where(*regraded, still_in(submissions))
    change: Tally = Counter()
    for old_rules, count in connection.execute(by_rules.group_by(submissions.c.rules)):
        change["rules", old_rules] -= count
        change["rules", rules] += count
    connection.execute(
        update(submissions)
        .where(*regraded)
        .values(result_id=results.c.id, score=results.c.score, rules=rules)
    )
    return change


def _work(
    connection: Connection, regrade: Regrade, student_ids: list[int] | AnySelect
) -> Iterator[tuple[int, list[AnyRow]]]:
    """Each student's graded submissions, with the counted result and this regrade's."""
    old, new = results.alias(), results.alias()
    query = (
        select(
            submissions.c.id,
            submissions.c.student_id,
            submissions.c.submitted_at,
            old.c.score,
            old.c.mistakes,
            new.c.id.label("new_id"),
            new.c.score.label("new_score"),
            new.c.mistakes.label("new_mistakes"),
        )
        .join_from(submissions, old, old.c.id == submissions.c.result_id)
        .outerjoin(
            new, (new.c.submission_id == submissions.c.id) & (new.c.regrade_id == regrade.id)
        )
        .where(
            submissions.c.course_id == regrade.course_id,
            submissions.c.quest_id == regrade.quest_id,
            submissions.c.student_id.in_(student_ids),
        )
        .order_by(submissions.c.student_id)
    )
    for student_id, rows in groupby(connection.execute(query), lambda row: row.student_id):
        yield student_id, list(rows)


def _standing(work: list[AnyRow], regraded: bool) -> Standing:
    standing = standing_after(
        Attempt(row.submitted_at, row.id, row.new_score, row.new_mistakes)
        if regraded and row.new_id is not None
        else Attempt(row.submitted_at, row.id, row.score, row.mistakes)
        for row in work
    )
    assert standing is not None
    return standing


def _affected(regrade: Regrade) -> AnySelect:
    query = select(submissions.c.student_id).join_from(results, submissions).distinct()
    return query.where(results.c.regrade_id == regrade.id).correlate(None)


def _regrade_in(connection: Connection, scope: Scope, regrade_id: int) -> Regrade:
    query = select(regrades).where(scope.covers(regrades), regrades.c.id == regrade_id)
    row = 0 < regrade_id <= MAX_ID and connection.execute(query).first()
    if not row:
        raise Refused("not-found", "There is no such regrade.")
    return Regrade(*row)


def _rules(connection: Connection, regrade: Regrade) -> str:
    return str(
        connection.scalar(select(releases.c.rules).where(releases.c.id == regrade.release_id))
    )


def _discard(connection: Connection, regrade_id: int) -> None:
    connection.execute(delete(jobs).where(jobs.c.regrade_id == regrade_id))
    _set(connection, regrade_id, state="discarded", waiting=0)


def _set(connection: Connection, regrade_id: int, **values: object) -> None:
    connection.execute(update(regrades).where(regrades.c.id == regrade_id).values(values))
