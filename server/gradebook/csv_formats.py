"""The gradebook as CSV, a line at a time: plain, and as Canvas and Moodle import it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dojo.grader import csv_line

# Canvas drops a column named like one of its totals, and reads "(12)" as an assignment's id.
_SPECIAL_TO_CANVAS = re.compile(r"(current|final) (points|score|grade)|override|\(\d+\)", re.I)
_SCORE = re.compile(r"([\d.]+%?)?")
_PLAIN = ["name", "email"]
_CANVAS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_MOODLE = ["Email address", "ID number", "Username", "Full name"]


class Column(NamedTuple):
    quest_id: str
    title: str
    points: float = 100  # what full marks are worth


class GradeRow(NamedTuple):
    name: str
    email: str
    scores: Mapping[
        str, float | None
    ]  # percent, by quest id; absent or None where there is no grade
    canvas_id: str = ""
    sis_id: str = ""
    login: str = ""
    section: str = ""
    detail: str = ""  # what tells them from another student of the same name

    @property
    def unique_name(self) -> str:
        return f"{self.name} ({self.detail})" if self.detail else self.name


def plain_csv(columns: Sequence[Column], rows: Iterable[GradeRow]) -> Iterator[str]:
    yield csv_line([*_PLAIN, *(column.quest_id for column in columns)])
    for row in rows:
        yield csv_line(
            [row.name if row.email else row.unique_name, row.email, *_scores(row, columns)]
        )


def canvas_csv(columns: Sequence[Column], rows: Iterable[GradeRow]) -> Iterator[str]:
    """Canvas reads the first five columns by position, and assignments by title.

    Points Possible counts only for an assignment that the import makes. One that exists keeps its
    own points, so grades are percentages, which Canvas turns into those points.
    """
    yield csv_line([*_CANVAS, *map(_title, columns)])
    yield csv_line(["Points Possible", "", "", "", "", *(column.points for column in columns)])
    for row in rows:
        # If Canvas knows none of a row's ids, it takes a student of that name.
        name = row.name if row.canvas_id else row.unique_name
        identity = [name, row.canvas_id, row.sis_id, row.login or row.email, row.section]
        scores = (row.scores.get(column.quest_id) for column in columns)
        percents = (None if score is None else f"{round(score, 2):g}%" for score in scores)
        yield csv_line([*identity, *percents])


def moodle_csv(columns: Sequence[Column], rows: Iterable[GradeRow]) -> Iterator[str]:
    """Only students' rows follow the header, since one unknown user aborts Moodle's import."""
    yield csv_line([*_MOODLE, *map(_title, columns)])
    above = ["", "", ""]
    for row in rows:
        # Moodle gives the grades of a row that names nobody to the student in the row above.
        # A name that it does not know stops the import instead.
        above = [
            cell or (earlier and f"(none for {row.name})")
            for cell, earlier in zip([row.email, row.sis_id, row.login], above, strict=True)
        ]
        yield csv_line([*above, row.name, *_scores(row, columns)])


FORMATS: dict[str, Callable[[Sequence[Column], Iterable[GradeRow]], Iterator[str]]] = {
    "plain": plain_csv,
    "canvas": canvas_csv,
    "moodle": moodle_csv,
}


def is_gradebook(lines: Iterable[str], quest_names: Collection[str]) -> bool:
    """Whether this is one of the formats, with nothing in it but students and quests' scores."""
    known = {csv_line([name]) for name in quest_names}
    rows = csv.reader(lines)
    try:
        header = next(rows, [])
        starts = [start for start in (_PLAIN, _CANVAS, _MOODLE) if header[: len(start)] == start]
        # Names and addresses alone are a roster.
        if not starts or header == _PLAIN:
            return False
        # Canvas's own export starts alike, but indents this.
        if starts == [_CANVAS] and next(rows, [])[:1] != ["Points Possible"]:
            return False
        first = len(starts[0])
        return all(csv_line([name]) in known for name in header[first:]) and all(
            len(row) == len(header) and all(map(_SCORE.fullmatch, row[first:])) for row in rows
        )
    except csv.Error:
        return False


def _scores(row: GradeRow, columns: Sequence[Column]) -> list[float | None]:
    return [
        None if (score := row.scores.get(column.quest_id)) is None else score * column.points / 100
        for column in columns
    ]


def _title(column: Column) -> str:
    """The quest's title, or its id where the title would send grades to the wrong place."""
    return column.quest_id if _SPECIAL_TO_CANVAS.search(column.title) else column.title
