"""What grading one submission takes in either mode: its processes, its limits and its report."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dojo.grader.errors import DojoError
from dojo.grader.judge.student import NotLoaded
from dojo.grader.language import N_
from dojo.grader.processes.process import Launcher, Process
from dojo.grader.processes.scratch import Scratch, no_room, remove_folder, require_room
from dojo.grader.processes.watchdog import Watchdog, Watched, out_of_time_message
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.quest.helpers import over_limit
from dojo.grader.report.causes import withdraw_doubtful_names
from dojo.grader.report.missing_file import explain_missing_file
from dojo.grader.report.model import Check, Report
from dojo.grader.report.outline import Outline
from dojo.grader.report.score import make_report
from dojo.grader.report.swallowed import Caught, read_caught, show_swallowed
from dojo.grader.report.verdict import describe_mistake, frames_in, plain_check, valid_text

MOST_HANGS = 3
# Fresh starts, in one run, for code that ran out of time after it began to import a library.
_MOST_REPEATS = 8


class Grading(ABC):
    """Its student process starts at once, so that it is ready when the submission comes."""

    def __init__(
        self,
        quest: Quest,
        outlines: list[Outline],
        launcher: Launcher,
        folder: Path,
        most_seconds: float | None = None,
    ) -> None:
        self._quest = quest
        self._outlines = outlines
        self._launcher = launcher
        self._folder = folder
        self._limits = quest.manifest.limits
        self._watchdog = Watchdog(self._limits, most_seconds)
        self._hangs = self._repeats = 0
        self._libraries: list[str] = []  # for each new process to import first
        self._checks: list[Check] = []
        self._caught: list[tuple[Check, list[Caught]]] = []
        self._giving_up = ""
        self._start_process()

    @abstractmethod
    def close(self) -> None:
        """End the student's process."""

    def grade(self, files: Files, seed: int, only: str | None, fail_fast: bool) -> Report:
        self._files, self._seed, self._fail_fast = files, seed, fail_fast
        outlines = _select(self._outlines, only)
        self._pending = deque(outlines)
        with self._watchdog.ticking():
            while self._pending and not self._giving_up:
                try:
                    self._run_stretch()
                except NotLoaded as problem:
                    self._require_a_fair_run("The checks cannot be set up")
                    if self._deserves_a_repeat():
                        continue
                    if not self._checks:
                        return self._unloaded(outlines, problem)
                    self._giving_up = N_("Not run, because your file could not be loaded again.")
        withdraw_doubtful_names(self._quest, list(zip(outlines, self._checks, strict=False)))
        show_swallowed(self._quest, files, self._caught)
        checks = self._checks + [plain_check(o, "skipped", self._giving_up) for o in self._pending]
        return make_report(self._quest, seed, checks, self._link.process.confined)

    @property
    @abstractmethod
    def _link(self) -> Watched:
        """To the present student process."""

    @abstractmethod
    def _connect(self, process: Process, scratch: Scratch) -> None:
        """Make the link to a new process."""

    @abstractmethod
    def _preload(self, libraries: list[str]) -> None:
        """Have the process import them."""

    @abstractmethod
    def _run_stretch(self) -> None:
        """Load the student's code, and run pending checks for as long as one process can."""

    def _start_process(self) -> None:
        self._connect(*start_process(self._quest, self._launcher, self._folder))
        self._has_files = False

    def _replace_process(self) -> None:
        self.close()
        remove_folder(self._folder)
        self._start_process()

    def _give_files(self) -> None:
        link = self._link
        if self._libraries:
            with self._watchdog.preloading(link), self._ignoring_echoes():
                self._preload(self._libraries)
        with writing_in(self._folder):
            link.scratch.add(_complete(self._files, self._quest))
        self._has_files = True

    def _require_running(self) -> None:
        """Call this once the student's file has loaded."""
        if stopped := self._link.stopped:
            message = N_("{message} That was while the file was loading.").format(
                message=stopped.message
            )
            raise NotLoaded("crash-on-load", message)
        self._link.scratch.take_caught()

    def _require_a_fair_run(self, what: str) -> None:
        """A fault of the machine's is never a score."""
        require_room(self._folder, self._limits.disk_mb * 1024 * 1024)

    def _record(self, check: Check) -> None:
        explain_missing_file(check, self._quest, self._files)
        self._checks.append(check)
        if not check.secret:
            self._caught.append((check, read_caught(self._link.scratch.take_caught())))
        if stopped := self._link.stopped:
            self._hangs += stopped.status == "timeout" or stopped.mistake == "greedy"
        if self._fail_fast and check.status != "passed" and check.points:
            self._giving_up = N_("Not run, because an earlier check failed.")
        elif self._hangs >= MOST_HANGS:
            self._giving_up = N_(
                "Not run, because your code had to be stopped {limit} times."
            ).format(limit=MOST_HANGS)
        elif self._watchdog.out_of_time:
            self._giving_up = N_("Not run. {message}").format(
                message=out_of_time_message(self._limits)
            )

    def _deserves_a_repeat(self) -> bool:
        """Whether the time ran out in a process that imported libraries on the student's time."""
        stopped = self._link.stopped
        # An import also waits: for a slow disk, or for a virus scanner.
        mistake = stopped.mistake if stopped and stopped.status == "timeout" else None
        if mistake not in ("endless-loop", "waits"):
            return False
        libraries = list(dict.fromkeys(self._libraries + self._link.scratch.libraries()))
        if libraries == self._libraries or self._repeats >= _MOST_REPEATS or not self._has_files:
            return False
        self._libraries = libraries
        self._repeats += 1
        self._watchdog.refund()
        return True

    @contextmanager
    def _watched(self, *, loading: bool, skip_sleeps: bool) -> Iterator[None]:
        watching = self._watchdog.watching(self._link, loading=loading, skip_sleeps=skip_sleeps)
        with self._ignoring_echoes(), watching:
            yield

    @contextmanager
    def _ignoring_echoes(self) -> Iterator[None]:
        """Whatever interrupts the block after the process was stopped is only an echo of that."""
        link = self._link
        try:
            yield
        except BaseException:
            if not link.stopped:
                raise

    def _unloaded(self, outlines: list[Outline], problem: NotLoaded) -> Report:
        checks = [plain_check(outline, "skipped") for outline in outlines]
        report = make_report(self._quest, self._seed, checks, self._link.process.confined)
        report.mistakes = [problem.mistake]
        title, report.error_hint = describe_mistake(self._quest, problem.mistake)
        report.mistake_titles = {problem.mistake: title}
        report.error = valid_text(problem.message)
        report.error_frames = frames_in(self._files, problem.frames)
        report.error_output = self._link.scratch.take_output().replace("\0", "\\x00")
        return report


def start_process(quest: Quest, launcher: Launcher, folder: Path) -> tuple[Process, Scratch]:
    with writing_in(folder):
        scratch = Scratch(folder)
        scratch.add(quest.data)
    return launcher.start(folder, quest.manifest.limits.message_mb * 1024 * 1024), scratch


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise no_room(folder.parent.parent, str(error.strerror)) from None


def _complete(files: Files, quest: Quest) -> Files:
    for name in quest.manifest.files:
        if name not in files:
            raise NotLoaded("missing-file", N_("There is no {name}.").format(name=name))
    if reason := over_limit(quest, files):
        raise NotLoaded("file-too-large", reason)
    return files


def _select(outlines: list[Outline], only: str | None) -> list[Outline]:
    if only is None:
        return outlines
    wanted = only.casefold()
    selected = [outline for outline in outlines if only in (outline.id, outline.category)] or [
        outline for outline in outlines if wanted in f"{outline.title}\n{outline.id}".casefold()
    ]
    if not selected:
        categories = ", ".join(dict.fromkeys(outline.category for outline in outlines))
        raise DojoError(
            N_("No check has {value!r} in its title.").format(value=only),
            next_step=N_("Give -k some words from a check's title, or a category: {value}").format(
                value=categories
            ),
        )
    return selected
