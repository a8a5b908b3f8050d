"""The student's file as a program: a process of its own, with the limits of a check."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, NoReturn, Protocol

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.access import JudgeSide
from dojo.grader.boundary.channel import Closed
from dojo.grader.errors import GraderFault
from dojo.grader.judge import process_state
from dojo.grader.judge.commands import Command
from dojo.grader.judge.heard import HEARD
from dojo.grader.judge.link import Link
from dojo.grader.language import N_
from dojo.grader.processes.process import Process
from dojo.grader.processes.scratch import excerpt, remove_folder, size_of
from dojo.grader.processes.student.setup import STREAMS
from dojo.grader.processes.watchdog import Watchdog, Watched, too_much_disk
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.common_mistakes import COMMON_MISTAKES
from dojo.grader.report.model import Check
from dojo.grader.report.trace import Entries, Entry
from dojo.grader.report.verdict import diagnosed, frames_in, valid_text
from dojo.grader.standins.scripts import Ending, Script, as_text, written_in
from dojo.grader.standins.showing import show
from dojo.grader.standins.stage import Stopped

# Inside the student's folder, since that is all that a program may reach.
_STREAMS_FOLDER, _SCRIPT_FOLDER = ".streams", ".script"
_WIDTH = 120


Start = Callable[[Path, int], Process]  # as `Launcher.start`


class Caller(Watched, Protocol):
    """The link to the student process of the check that runs the program."""

    side: JudgeSide
    entries: Entries

    def require_running(self) -> None: ...

    def blame_quest(self, reason: str) -> NoReturn: ...


class Launch(NamedTuple):
    command: Command
    stdin: bytes
    environment: Mapping[str, str]
    errors_in_output: bool = False
    seconds: float | None = None  # the check's own timeout


class TimedOut(Exception):
    """Its argument is the Ending of a program that passed the check's own timeout."""


class _Ended(BaseException):
    """The program's process has gone, as it should."""


class _ProgramLink(Link):
    fatal = (*Link.fatal, _Ended)

    def request(self, operation: int, *body: Any) -> Any:
        """What a check patches in its own process does not reach a program."""
        return super(Link, self).request(operation, *body)

    def break_off(self, error: Exception) -> NoReturn:
        if isinstance(error, Closed):
            raise _Ended
        super().break_off(error)


class _RunEntry(Entry):
    """A program's run, in the trace."""

    def __init__(self, launch: Launch) -> None:
        super().__init__("", (), {})
        command = launch.command
        target = ["-m", command.module] if command.module else [command.file]
        words = (word if word.isalnum() else shlex.quote(word) for word in command.argv[1:])
        self._text = " ".join(["python", *target, *words])[: 2 * _WIDTH]
        if launch.stdin:
            self._text = N_("{value}, with the input {value2},").format(
                value=self._text, value2=show(as_text(launch.stdin), _WIDTH)
            )
        self._outcome = N_("was stopped")

    def ended(self, ending: Ending) -> None:
        text = (
            N_("printed {value}").format(value=show(as_text(ending.stdout), _WIDTH))
            if ending.stdout
            else N_("printed nothing")
        )
        self._outcome = (
            N_("{text}, and ended with exit status {status}").format(
                text=text, status=ending.status
            )
            if ending.status
            else text
        )


class Programs:
    """Runs those of one check."""

    def __init__(
        self, quest: Quest, start: Start, link: Caller, watchdog: Watchdog, libraries: list[str]
    ) -> None:
        self._quest = quest
        self._start_process = start
        self._link = link
        self._watchdog = watchdog
        self._libraries = libraries
        self._one_at_a_time = Lock()
        self._crash: Any = None  # of the latest, as its own process explained it
        self._output = ""
        self.fault: GraderFault | None = None  # of the machine's, which must not become a score

    def run(self, launch: Launch) -> Ending:
        with self._one_at_a_time:
            return self._run(launch, self._link.scratch.work)

    def run_script(self, script: Script, environment: Mapping[str, str] = os.environ) -> Ending:
        """In a new folder, with the files as they were handed in."""
        scratch, names = self._link.scratch, self._quest.manifest.files
        file = script.file or names[0]
        if file not in names:
            self._link.blame_quest(f"run_script can run only {', '.join(names)}, and not {file}.")
        files = {**scratch.given, **script.files}
        with self._one_at_a_time, self._new_folder(_SCRIPT_FOLDER, files) as folder:
            command = Command(file, "", [file, *script.args], folder)
            ending = self._run(Launch(command, script.stdin, environment), folder)
            limits = self._quest.manifest.limits
            if scratch.is_over(limits.disk_mb * 1024 * 1024):
                self._link.stop(too_much_disk(limits))
            try:
                written = written_in(folder, files)
            except (OSError, RecursionError):
                self._link.stop(
                    Stopped("crashed", N_("Your code wrote files that cannot be read."))
                )
        HEARD.keep_output(*written.values())
        return ending._replace(files=written)

    def explain(self, check: Check, files: Files) -> None:
        """Add to a failure what the latest program printed, and where it crashed."""
        check.output = (check.output + self._output).replace("\0", "\\x00")
        if self._link.stopped or type(self._crash) is not tuple or len(self._crash) != 3:
            return
        mistake, message, frames = self._crash
        if type(message) is type(mistake) is str:
            check.status = "crashed"
            check.message = valid_text(f"{message[:400]}\n{check.message}")
            check.frames = frames_in(files, frames)
            if mistake in COMMON_MISTAKES:
                diagnosed(check, self._quest, mistake)

    def _run(self, launch: Launch, root: Path) -> Ending:
        link, scratch = self._link, self._link.scratch
        link.require_running()
        link.messages += 1  # A skip after this is no longer the author's own.
        link.entries.append(entry := _RunEntry(launch))
        self._crash = None
        contents = dict(zip(STREAMS, (launch.stdin, b"", b""), strict=True))
        with ExitStack() as stack:
            folder = stack.enter_context(self._new_folder(_STREAMS_FOLDER, contents))
            # Opened first, since the program could put something else under these names.
            scratch.streams = [
                stack.enter_context(open(folder / name, "rb")) for name in STREAMS[1:]
            ]
            stack.callback(scratch.streams.clear)
            status, stopped = self._supervise(launch, root, folder)
            limits = self._quest.manifest.limits
            stdout, stderr = (each.read(limits.output_kb * 1024) for each in scratch.streams)
            # A crash is shown by its lines, and not by its traceback.
            shown = scratch.streams[: 1 if self._crash else 2]
            self._output = "".join(excerpt(each, 0, size_of(each)) for each in shown)
        HEARD.keep_output(stdout, stderr)
        ending = Ending(stdout, stderr, status, {})
        if stopped:
            limit = {"endless-loop": limits.cpu_seconds, "waits": limits.wait_seconds}
            most = limit.get(stopped.mistake or "", 0) if stopped.status == "timeout" else 0
            if launch.seconds is None or launch.seconds >= most:
                link.stop(stopped)
            self._crash = (
                "",
                N_("Your program was still running after {seconds:g} s.").format(
                    seconds=launch.seconds
                ),
                (),
            )
            raise TimedOut(ending)
        entry.ended(ending)
        return ending

    def _supervise(self, launch: Launch, root: Path, streams: Path) -> tuple[int, Stopped | None]:
        """Returns the exit status, and why it was stopped if it was."""
        link, limits, watchdog = self._link, self._quest.manifest.limits, self._watchdog
        command = launch.command
        with watchdog.paused() as skip_sleeps, closing(self._start()) as process:
            program = _ProgramLink(process, link.scratch, link.side, limits, watchdog)
            with _until_it_ends(program):
                if self._quest.manifest.endpoint:
                    from dojo.grader.judge.endpoint import connect

                    connect(program)
                changes = process_state.environment_changes(launch.environment)
                program.request(op.ADJUST, tuple(changes))
                self._preload(program, self._libraries)
                with (
                    watchdog.watching(
                        program, loading=False, skip_sleeps=skip_sleeps, most=launch.seconds
                    ),
                    _until_it_ends(program),
                ):
                    where = (str(root), str(command.cwd), str(streams), launch.errors_in_output)
                    what = (command.file, command.module, *command.argv)
                    self._crash = program.request(op.RUN_PROGRAM, *where, *what)
                    program.request(op.END_PROGRAM)
                    raise ValueError("the program did not end")
            return process.exit_status(), program.stopped

    def _start(self) -> Process:
        most_bytes = self._quest.manifest.limits.message_mb * 1024 * 1024
        try:
            return self._start_process(self._link.scratch.folder, most_bytes)
        except (GraderFault, OSError) as error:
            reason = getattr(
                error,
                "message",
                N_("Your program could not be started: {error}.").format(error=error),
            )
            self.fault = GraderFault(reason)
            self._link.stop(Stopped("crashed", reason))

    def _preload(self, program: Link, libraries: Sequence[str]) -> None:
        if libraries:
            with self._watchdog.preloading(program):
                program.request(op.PRELOAD, *libraries)

    @contextmanager
    def _new_folder(self, name: str, files: Mapping[str, bytes]) -> Iterator[Path]:
        self._link.require_running()
        folder = self._link.scratch.work / name
        try:
            with ExitStack() as stack:
                try:
                    remove_folder(folder)
                    stack.enter_context(self._link.scratch.lending(folder, files))
                except OSError:
                    self._link.stop(
                        Stopped(
                            "crashed",
                            N_("Your code changed dojo's folder {name}.").format(name=name),
                        )
                    )
                yield folder
        finally:
            remove_folder(folder)


@contextmanager
def _until_it_ends(program: Link) -> Iterator[None]:
    """Anything but the end of the process, or its being stopped, is a breach of the protocol."""
    try:
        yield
    except _Ended:
        pass
    except BaseException:
        program.halt(Stopped("crashed", N_("Your code gave back something that dojo cannot read.")))
