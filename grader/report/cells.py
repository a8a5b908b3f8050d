"""Naming the notebook's cell wherever a report names a line of a file that was made from one."""

import re
from bisect import bisect_left

from dojo.grader.language import N_
from dojo.grader.quest.notebook.marks import Cell
from dojo.grader.report.model import Frame, Report

Cells = dict[str, list[Cell]]  # by file

_PLACED = re.compile(r"(?P<file>[^\s,]+), line (?P<line>\d{1,9}): (?P<message>.*)", re.DOTALL)
_SWALLOWED = re.compile(
    r"Line (?P<line>\d{1,9}) raised (?P<error>.*?)\n"
    r"Your code caught that on line (?P<handler>\d{1,9}), and went on.\n(?P<message>.*)",
    re.DOTALL,
)
_OTHER_LINE = re.compile(r"(?<=on line )\d{1,9}|(?<=detected at line )\d{1,9}")


def point_at_cells(report: Report, cells: Cells) -> None:
    frames = [*report.error_frames, *(part.frame for part in report.left_out)]
    report.error = report.error and _placed(report.error, cells)
    for part in report.left_out:
        part.message = _placed(part.message, cells)
    for check in report.checks:
        frames += check.frames
        check.message = _placed(check.message, cells)
        if check.frames:
            check.message = _swallowed(check.message, check.frames[-1], cells)
    for frame in frames:
        if cell := cell_at(cells, frame.file, frame.line):
            frame.notebook, frame.cell = cell.notebook, cell.number
            frame.cell_line = frame.line - cell.start


def cell_at(cells: Cells, file: str, line: int) -> Cell | None:
    above = bisect_left(cells.get(file, []), line, key=lambda cell: cell.start)
    return cells[file][above - 1] if above else None


def _placed(text: str, cells: Cells) -> str:
    found = _PLACED.fullmatch(text)
    if not found or not (cell := cell_at(cells, found["file"], int(found["line"]))):
        return text

    def in_the_cell(number: re.Match[str]) -> str:
        line = int(number[0])
        return str(line - cell.start if cell.start < line <= cell.end else line)

    return N_("{file}, cell {cell}, line {line}: {message}").format(
        file=cell.notebook,
        cell=cell.number,
        line=int(found["line"]) - cell.start,
        message=_OTHER_LINE.sub(in_the_cell, found["message"]),
    )


def _swallowed(text: str, frame: Frame, cells: Cells) -> str:
    if not (found := _SWALLOWED.fullmatch(text)):
        return text
    line, handler = int(found["line"]), int(found["handler"])
    raised, caught = cell_at(cells, frame.file, line), cell_at(cells, frame.file, handler)
    if not raised or not caught:
        return text
    return N_(
        "Cell {cell}, line {line} raised {error}\nYour code caught that in cell {cell2}, "
        "line {handler}, and went on.\n{message}"
    ).format(
        cell=raised.number,
        line=line - raised.start,
        error=found["error"],
        cell2=caught.number,
        handler=handler - caught.start,
        message=found["message"],
    )
