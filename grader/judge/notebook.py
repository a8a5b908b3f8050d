"""Grading code that came from a notebook, where one failing cell does not stop the others.

What cannot be read or crashes as it loads is blanked out, and the rest is graded again.
Every line keeps its number, and the report lists what was left out.
"""

import ast
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dojo.grader.language import N_
from dojo.grader.quest.folder import Files
from dojo.grader.quest.notebook.exports import read_export
from dojo.grader.quest.notebook.marks import Cell, cells_in, defined_in
from dojo.grader.quest.notebook.statements import (
    ALWAYS_DEFINED,
    MOST_PARSED_BYTES,
    UNREADABLE,
    Definition,
    Statement,
    from_the_fault,
    statements_in,
)
from dojo.grader.report.cells import Cells, point_at_cells
from dojo.grader.report.model import Frame, LeftOut, Report
from dojo.grader.report.verdict import frames_in, valid_text

MOST_CRASHES = 20  # that are listed
MOST_STOPS = 2  # that are traced to their statement, since each waits for the limit once more
_MOST_STARTS = 30
_MAY_FAIL = b"with __import__('contextlib').suppress(BaseException): "
# What the student prints would push these words out of the report.
_SAY = (
    b"__import__('sys').stdout = __import__('sys').stderr = open(__import__('os').devnull, 'w', "
    b"errors='replace'); __import__('os').write(1, b'<dojo %s %d>')"
)
_AWAIT = "__import__('importlib').import_module('dojo.grader.processes.student.awaiting').run"
_SAID = re.compile(r"<dojo (\w+ \d+)>")

Grade = Callable[[Files], Report]


class _Failure(NamedTuple):
    file: str
    lines: range
    code: bytes
    explain: Callable[[], Report]  # the report that it gets when it is not left out

    def holds(self, frame: Frame) -> bool:
        return frame.file == self.file and frame.line in self.lines


def grade_notebook(files: Files, notebooks: list[str], grade: Grade) -> Report:
    files, marked = dict(files), {name: cells_in(files[name]) for name in notebooks}
    cells = dict(marked)
    for name in notebooks:
        if not marked[name]:
            files[name], cells[name] = read_export(name, files[name])
    work = _Work(files, cells, grade)
    report = work.grade(work.files())
    for _ in range(_MOST_STARTS):
        if not (work.leave_out_crash(report) or work.leave_out_stop(report)):
            break
        report = work.grade(work.files())
    if cause := work.cause_of(report):
        report = cause.explain()
    # Another part, such as a missing import, may be why that one failed.
    others = (part for part in work.left_out if not (cause and cause.holds(part.frame)))
    report.left_out = sorted(others, key=lambda part: part.frame.line)[:MOST_CRASHES]
    point_at_cells(report, marked)
    return report


class _Work:
    def __init__(self, files: Files, cells: Cells, grade: Grade) -> None:
        self._given, self._grade = files, grade
        self._written = {name: files[name].splitlines() for name in cells}
        self._lines = {name: list(lines) for name, lines in self._written.items()}
        self._statements: dict[str, list[Statement]] = {name: [] for name in cells}
        self._failures: list[_Failure] = []
        self.left_out: list[LeftOut] = []
        self._stops = 0
        self._stopped_in: set[str] = set()  # the functions that those statements called
        room = MOST_PARSED_BYTES
        for name in cells:
            for cell in cells[name]:
                source = b"\n".join(self._lines[name][cell.start : cell.end])
                if 0 < len(source) <= room:
                    room -= len(source)
                    self._read(name, cell, source.decode(errors="replace"))
            if b"await" in files[name] or b"async" in files[name]:
                self._give_a_loop(name)

    def files(self) -> Files:
        return {**self._given, **{name: b"\n".join(each) for name, each in self._lines.items()}}

    def grade(self, files: Files) -> Report:
        """The report quotes each line as the student wrote it."""
        report = self._grade(files)
        for frame in [*report.error_frames, *(f for check in report.checks for f in check.frames)]:
            for given in frames_in(self._given, ((frame.file, frame.line, ""),)):
                frame.source = given.source
        return report

    def leave_out_crash(self, report: Report) -> bool:
        """Whether the report is about a statement that crashed as the code was loading."""
        # A program loads only in a check, and there any line but an import may be the answer's.
        crashes: list[tuple[list[Frame], str, Any]] = [
            (report.error_frames, report.error or "", ast.stmt)
        ]
        crashes += [
            (check.frames, check.message.partition("\n")[0], ast.Import | ast.ImportFrom)
            for check in report.failures
            if not check.secret
        ]
        for frames, message, kind in crashes:
            at_top = [f for f in frames if f.function == "<module>" and f.file in self._lines]
            for frame in at_top[-1:]:
                for each in self._statements[frame.file]:
                    if each.first <= frame.line <= each.last and isinstance(each.nodes[0], kind):
                        self._leave_out_crashed(each, LeftOut(frame, message), report)
                        return True
        return False

    def _leave_out_crashed(self, crashed: Statement, part: LeftOut, report: Report) -> None:
        frame = part.frame
        self.left_out.append(part)
        code, lines = self._leave_out(frame.file, crashed), range(crashed.first, crashed.last + 1)
        self._failures.append(_Failure(frame.file, lines, code, lambda: report))
        if len(self._failures) >= MOST_CRASHES:
            self._let_lines_fail()

    def leave_out_stop(self, report: Report) -> bool:
        """Whether the code was stopped while it loaded. Such a report has no line to blame."""
        if report.error_frames or report.mistakes != ["crash-on-load"] or not report.error:
            return False
        self._stops += 1
        running = self._running_at_the_stop() if self._stops <= MOST_STOPS else []
        message = N_("{message} This line may be the cause.").format(message=report.error)
        for _, statement in running:
            calls = (f for f in statement.calls if getattr(f, "id", "") not in ALWAYS_DEFINED)
            self._stopped_in.update(map(ast.dump, calls))
        blamed = running or self._slow_looking()
        for file, statement in blamed:
            self._note(file, statement.first, message)
            if statement in self._statements[file]:
                self._leave_out(file, statement)
        return bool(blamed)

    def _running_at_the_stop(self) -> list[tuple[str, Statement]]:
        """Loads the code again, with each statement saying when it starts and ends."""
        every = [(file, each) for file, found in self._statements.items() for each in found]
        lines = {file: list(each) for file, each in self._lines.items()}
        for number, (file, statement) in enumerate(every):
            first, last = statement.first - 1, statement.last - 1
            lines[file][first] = _SAY % (b"starts", number) + b"\n" + lines[file][first]
            lines[file][last] += b"\n" + _SAY % (b"ends", number)
        files = {file: b"\n".join(each) for file, each in lines.items()}
        said = _SAID.findall(self._grade({**self._given, **files}).error_output)
        return [each for number, each in enumerate(every) if said[-1:] == [f"starts {number}"]]

    def _slow_looking(self) -> list[tuple[str, Statement]]:
        found = []
        for file, statements in self._statements.items():
            own = {name.decode() for name in defined_in(self._given[file])} | {"sleep"}
            found += [
                (file, each) for each in statements if _may_be_slow(each, own, self._stopped_in)
            ]
        return found

    def _leave_out(self, file: str, failed: Statement) -> bytes:
        statements = self._statements[file]
        code = self._blank(file, failed.first, failed.last)
        self._lines[file][failed.first - 1] = _other_imports(failed)
        # One missing package can fail dozens of trial lines, and each would cost a new start.
        at = statements.index(failed)
        kept, lost = statements[:at], set(failed.binds)
        if self._lines[file][failed.first - 1] or any("*" in each.binds for each in statements):
            lost.clear()
        defined = set(ALWAYS_DEFINED).union(*(statement.binds for statement in kept))
        for statement in statements[at + 1 :]:
            if statement.is_simple and (statement.needs & lost) - defined:
                self._blank(file, statement.first, statement.last)
                lost |= statement.binds
            else:
                kept.append(statement)
                defined |= statement.binds
        self._statements[file] = kept
        return code

    def _let_lines_fail(self) -> None:
        """No more would be listed, so the rest need not cost a start each."""
        for file, statements in self._statements.items():
            for statement in statements:
                lines, first = self._lines[file], statement.first - 1
                if statement.is_simple and not lines[first].startswith(_MAY_FAIL):
                    lines[first] = _MAY_FAIL + lines[first]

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
            self._statements[file] += statements_in(source, cell.start)
        except UNREADABLE as error:
            self._leave_out_cell(file, cell, error)

    def _give_a_loop(self, file: str) -> None:
        """If a statement awaits, the others may need the loop too, as `create_task` does."""
        awaiting = [statement.awaits for statement in self._statements[file]]
        if not any(awaiting):
            return
        for statement, awaits in zip(self._statements[file], awaiting, strict=True):
            if awaits or statement.calls:
                above = statement.first - 1
                code = self._blank(file, statement.first, statement.last).decode(errors="replace")
                self._lines[file][above] = f"{_AWAIT}({code!r}, {above})".encode()

    def _leave_out_cell(self, file: str, cell: Cell, error: Exception) -> None:
        line = min(cell.start + (getattr(error, "lineno", None) or 1), cell.end)
        message = N_("Python cannot read this line (SyntaxError: {error}).").format(
            error=getattr(error, "msg", type(error).__name__)
        )
        self._note(file, line, message)
        code = self._blank(file, cell.start + 1, cell.end)
        faulty = from_the_fault(code.decode(errors="replace"), error).encode()
        # Alone, an open bracket or string cannot swallow the next cell and be blamed on it.
        self._failures.append(
            _Failure(
                file,
                range(cell.start, cell.end + 1),
                code,
                lambda: self.grade({**self.files(), file: b"\n" * cell.start + faulty}),
            )
        )

    def _note(self, file: str, line: int, message: str) -> None:
        if len(self.left_out) < MOST_CRASHES:
            placed = N_("{file}, line {line}: {message}").format(
                file=file, line=line, message=message
            )
            frames = frames_in(self._given, ((file, line, ""),))
            self.left_out += [LeftOut(frame, valid_text(placed)) for frame in frames]

    def _blank(self, file: str, first: int, last: int) -> bytes:
        """Returns what the student had written there."""
        code = self._written[file][first - 1 : last]
        self._lines[file][first - 1 : last] = [b""] * len(code)
        return b"\n".join(code)


def _other_imports(failed: Statement) -> bytes:
    """One line that keeps `json` when `import openai, json` fails."""
    imports: list[ast.stmt] = [node for node in failed.nodes if isinstance(node, ast.ImportFrom)]
    for node in failed.nodes:
        imports += [ast.Import([name]) for name in node.names] if type(node) is ast.Import else []
    tries = "".join(f"try: {ast.unparse(each)}\nexcept Exception: pass\n" for each in imports)
    return f"exec({tries!r})".encode() if len(imports) > 1 else b""


def _may_be_slow(statement: Statement, own_functions: set[str], stopped_in: set[str]) -> bool:
    if isinstance(statement.nodes[0], Definition):
        return False
    return any(
        isinstance(node, ast.While | ast.For | ast.AsyncFor) for node in statement.parts
    ) or any(
        getattr(each, "id", getattr(each, "attr", "")) in own_functions
        or ast.dump(each) in stopped_in
        for each in statement.calls
    )
