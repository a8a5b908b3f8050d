"""Cells that were not run from the top: a statement waits for a name that a later cell defines.

Only one that is sure to crash where it stands is moved, so a notebook in order stays as it is.
"""

from contextlib import suppress
from typing import NamedTuple

from dojo.grader.quest.notebook.statements import (
    ALWAYS_DEFINED,
    MOST_PARSED_BYTES,
    UNREADABLE,
    Statement,
    statements_in,
)

# A part that moves is padded to its line, so these two bound the size of the file.
_MOST_WAITS = 200
_LAST_LINE = 2000

_Placed = tuple[int, Statement]  # with the index of its cell


class Code(NamedTuple):
    mark: str
    lines: list[str]


def in_running_order(cells: list[Code]) -> list[Code]:
    """A part that moves keeps its cell's mark, and its line's number in that cell."""
    kept = [Code(cell.mark, list(cell.lines)) for cell in cells]
    ordered = []
    for cell, released in zip(kept, _released(cells), strict=True):
        ordered.append(cell)
        for origin, statement in released:
            above, lines = statement.first - 1, kept[origin].lines
            moved = lines[above : statement.last]
            lines[above : statement.last] = [""] * len(moved)
            if ordered[-1].mark != kept[origin].mark or len(ordered[-1].lines) > above:
                ordered.append(Code(kept[origin].mark, []))
            ordered[-1].lines.extend([""] * (above - len(ordered[-1].lines)) + moved)
    return ordered


def _released(cells: list[Code]) -> list[list[_Placed]]:
    """For each cell, the statements of earlier ones that can run after it."""
    defined, room, waits = set(ALWAYS_DEFINED), MOST_PARSED_BYTES, 0
    waiting: list[_Placed] = []
    released: list[list[_Placed]] = [[] for _ in cells]
    for at, cell in enumerate(cells):
        source, statements = "\n".join(cell.lines), []
        if (room := room - len(source)) >= 0:
            with suppress(*UNREADABLE):
                statements = statements_in(source)
        for statement in statements:
            can_wait = waits < _MOST_WAITS and statement.first <= _LAST_LINE and "*" not in defined
            if can_wait and not statement.needs <= defined:
                waiting.append((at, statement))
                waits += 1
            else:
                defined |= statement.binds
                waiting = _not_replaced(waiting, statement)
        # A name that is defined further down in the same cell is a mistake in a notebook too.
        while ready := next((w for w in waiting if w[0] < at and w[1].needs <= defined), None):
            place = waiting.index(ready)
            waiting[: place + 1] = _not_replaced(waiting[:place], ready[1])
            released[at].append(ready)
            defined |= ready[1].binds
    return released


def _not_replaced(waiting: list[_Placed], later: Statement) -> list[_Placed]:
    """The last definition still wins."""
    return [each for each in waiting if each[1].binds.isdisjoint(later.binds)]
