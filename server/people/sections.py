"""A section that a roster renames keeps its deadlines and assistants, which go by its name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, exists, select, update

from dojo.server.people.staff import staff_in
from dojo.server.store.database import AnyRow
from dojo.server.store.schema import assignments, enrolments
from dojo.server.store.scope import Scope


def renames(before: Iterable[str], rows: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The new name of each section that is the same group of people under another name.

    `before` has each student's section. Each of the roster's `rows` is an old section, which is
    empty for a new student, and a new one.
    """
    old_sizes, moves = Counter(before), Counter(rows)
    new_sizes: Counter[str] = Counter()
    targets = defaultdict(set)
    for (old, new), count in moves.items():
        new_sizes[new] += count
        targets[old].add(new)
    moved_whole = {
        old: new
        for (old, new), count in moves.items()
        if old and new not in old_sizes and len(targets[old]) == 1 and 2 * count > old_sizes[old]
    }
    # Of sections that are joined into one, none can say whose deadline counts.
    sources = Counter(moved_whole.values())
    return {
        old: new
        for old, new in moved_whole.items()
        if sources[new] == 1 and 2 * moves[old, new] >= new_sizes[new]
    }


def with_terms(scope: Scope) -> set[str]:
    """The sections that have a deadline of their own, or an assistant."""
    with scope.read() as connection:
        dated = {name for _, deadlines in _deadlines(connection, scope) for name in deadlines}
        return dated | {name for one in staff_in(connection, scope) for name in one.sections or ()}


def carry_over(connection: Connection, scope: Scope, old: str, new: str) -> None:
    """Once the students have moved. Whoever is left in the old section keeps its terms too."""
    anyone_left = exists().where(scope.covers(enrolments), enrolments.c.section == old)
    gone = None if connection.scalar(select(anyone_left)) else old
    for quest_id, deadlines in _deadlines(connection, scope):
        if old in deadlines:
            both = {new: deadlines[old]} | deadlines
            connection.execute(
                update(assignments)
                .where(scope.covers(assignments), assignments.c.quest_id == quest_id)
                .values(section_deadlines={name: at for name, at in both.items() if name != gone})
            )
    for person in staff_in(connection, scope):
        if old in (theirs := person.sections or ()):
            connection.execute(
                update(enrolments)
                .where(enrolments.c.id == person.id)
                .values(sections=sorted(name for name in {*theirs, new} if name != gone))
            )
    scope.record(connection, f"Section {old} is now {new}, with its deadlines and assistants.")


def _deadlines(connection: Connection, scope: Scope) -> Sequence[AnyRow]:
    query = select(*assignments.c["quest_id", "section_deadlines"]).where(scope.covers(assignments))
    return connection.execute(query).all()
