"""Grading code that came from a notebook, where one failing cell does not stop the others.

What cannot be read or crashes as it loads is blanked out, and the rest is graded again.
Every line keeps its number, and the report lists what was left out.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from dojo.grader.language import N_
from dojo.grader.quest.folder import Files
from dojo.grader.quest.notebook.marks import Cell, defined_in
from dojo.grader.report.cells import Cells, point_at_cells
from dojo.grader.report.model import LeftOut, Report
from dojo.grader.report.verdict import frames_in, valid_text

MOST_CRASHES = 20
_MOST_LISTED = 20
# A server parses cells in its own process. Past this much code they run as a plain file does.
MOST_PARSED_BYTES = 200_000
_CELL = "<cell>"
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

Grade = Callable[[Files], Report]

# Such as for an invalid escape. `catch_warnings` is not safe with threads.
warnings.filterwarnings("ignore", module=_CELL)


class _Statement(NamedTuple):
    """One at the left edge of a cell."""

    first: int
    last: int
    binds: set[str]
    needs: set[str]  # the names without which it is sure to crash
    loops: bool
    calls: set[str]


class _Failure(NamedTuple):
    code: bytes
    explain: Callable[[], Report]  # the report that it gets when it is not left out


def grade_notebook(files: Files, cells: Cells, grade: Grade) -> Report:
    work = _Work(files, cells, grade)
    report = grade(work.files())
    for _ in range(MOST_CRASHES):
        if not (work.leave_out_crash(report) or work.leave_out_trials(report)):
            break
        report = grade(work.files())
    if cause := work.cause_of(report):
        report = cause.explain()
    else:
        report.left_out = sorted(work.left_out, key=lambda part: part.frame.line)[:_MOST_LISTED]
    point_at_cells(report, cells)
    return report


class _Work:
    def __init__(self, files: Files, cells: Cells, grade: Grade) -> None:
        self._given, self._grade = files, grade
        self._lines = {name: files[name].splitlines() for name in cells}
        self._statements: dict[str, list[_Statement]] = {name: [] for name in cells}
        self._failures: list[_Failure] = []
        self.left_out: list[LeftOut] = []
        room = MOST_PARSED_BYTES
        for name in cells:
            for cell in cells[name]:
                source = b"\n".join(self._lines[name][cell.start : cell.end])
                if 0 < len(source) <= room:
                    room -= len(source)
                    self._read(name, cell, source.decode(errors="replace"))

    def files(self) -> Files:
        return {**self._given, **{name: b"\n".join(each) for name, each in self._lines.items()}}

    def leave_out_crash(self, report: Report) -> bool:
        """Whether the report is about a statement that crashed as the code was loading."""
        at_top = [frame for frame in report.error_frames if frame.function == "<module>"]
        frame = next((frame for frame in reversed(at_top) if frame.file in self._lines), None)
        statements = self._statements[frame.file] if frame else []
        crashed = next((s for s in statements if frame and s.first <= frame.line <= s.last), None)
        if not frame or not crashed:
            return False
        code = self._blank(frame.file, crashed.first, crashed.last)
        self._failures.append(_Failure(code, lambda: report))
        self.left_out.append(LeftOut(frame, report.error or ""))
        # One missing package can fail dozens of trial lines, and each would cost a new start.
        at = statements.index(crashed)
        kept, lost = statements[:at], set(crashed.binds)
        if any("*" in statement.binds for statement in statements):
            lost.clear()
        defined = {"display", *dir(builtins)}.union(*(statement.binds for statement in kept))
        for statement in statements[at + 1 :]:
            if any(name in lost and name not in defined for name in statement.needs):
                self._blank(frame.file, statement.first, statement.last)
                lost |= statement.binds
            else:
                kept.append(statement)
                defined |= statement.binds
        self._statements[frame.file] = kept
        return True

    def leave_out_trials(self, report: Report) -> bool:
        """Code that was stopped while loading has no line to blame, so what may be slow goes."""
        if report.error_frames or report.mistakes != ["crash-on-load"] or not report.error:
            return False
        message = N_("{message} This line may be the cause.").format(message=report.error)
        found = False
        for file, statements in self._statements.items():
            own = {name.decode() for name in defined_in(self._given[file])} | {"sleep"}
            self._statements[file] = []
            for statement in statements:
                if statement.loops or statement.calls & own:
                    self._blank(file, statement.first, statement.last)
                    self._note(file, statement.first, message)
                    found = True
                else:
                    self._statements[file].append(statement)
        return found

    def cause_of(self, report: Report) -> _Failure | None:
        """The part that was left out, if it is why the work earned nothing."""
        if report.score:
            return None
        said = "\n".join([report.error or "", *(check.message for check in report.failures)])
        missing = {name.encode() for name in re.findall(r"(?:has no |name ')(\w+)", said)}
        crashed_in = {f.function.encode() for check in report.failures for f in check.frames}
        for failure in reversed(self._failures):
            defines = defined_in(failure.code)
            if defines & (missing | crashed_in):
                return failure
        words = (each for each in self._failures if missing & set(re.findall(rb"\w+", each.code)))
        return next(words, None)

    def _read(self, file: str, cell: Cell, source: str) -> None:
        try:
            compile(source, _CELL, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            body = ast.parse(source, _CELL).body
        except _UNREADABLE as error:
            self._leave_out_cell(file, cell, error)
            return
        may_await = "await" in source or "async" in source
        for node in body:
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            first, last = cell.start + first, cell.start + (node.end_lineno or first)
            if may_await:
                try:
                    compile(ast.Module([node], []), _CELL, "exec", dont_inherit=True)
                except _UNREADABLE:
                    self._blank(file, first, last)
                    self._note(file, first, N_("`await` works only inside an async function."))
                    continue
            loops = isinstance(node, ast.While | ast.For)
            self._statements[file].append(
                _Statement(first, last, _binds(node), _needs(node), loops, _calls(node))
            )

    def _leave_out_cell(self, file: str, cell: Cell, error: Exception) -> None:
        line = min(cell.start + (getattr(error, "lineno", None) or 1), cell.end)
        message = N_("Python cannot read this line (SyntaxError: {error}).").format(
            error=getattr(error, "msg", type(error).__name__)
        )
        self._note(file, line, message)
        code = self._blank(file, cell.start + 1, cell.end)
        # Alone, an open bracket or string cannot swallow the next cell and be blamed on it.
        self._failures.append(
            _Failure(code, lambda: self._grade({**self.files(), file: b"\n" * cell.start + code}))
        )

    def _note(self, file: str, line: int, message: str) -> None:
        if len(self.left_out) < _MOST_LISTED:
            placed = N_("{file}, line {line}: {message}").format(
                file=file, line=line, message=message
            )
            frames = frames_in(self._given, ((file, line, ""),))
            self.left_out += [LeftOut(frame, valid_text(placed)) for frame in frames]

    def _blank(self, file: str, first: int, last: int) -> bytes:
        lines = self._lines[file]
        code = lines[first - 1 : last]
        lines[first - 1 : last] = [b""] * len(code)
        return b"\n".join(code)


def _binds(statement: ast.stmt) -> set[str]:
    """Perhaps too many, since it does not tell a function's own names from the module's."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
    return names


def _calls(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return set()
    called = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return {getattr(each, "id", getattr(each, "attr", "")) for each in called}


def _needs(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement)) if isinstance(statement, ast.Expr | ast.Assign) else []
    if any(
        isinstance(node, ast.Lambda | ast.IfExp | ast.BoolOp | ast.comprehension) for node in nodes
    ):
        return set()
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}
