"""A student process: it confines itself, then does what the judge asks until it is killed."""

import io
import os
import sys
import time
from _thread import allocate_lock, get_ident
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any, NoReturn

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.channel import Channel, Closed
from dojo.grader.boundary.peer import Peer
from dojo.grader.boundary.side import Side
from dojo.grader.processes.idling import copy_memory_while_idle
from dojo.grader.processes.student import caught, exiting, libraries, loading, running
from dojo.grader.processes.student.setup import CAUGHT, LIBRARIES, OUTPUT, WORK, Setup
from dojo.grader.sandbox import sleeping
from dojo.grader.sandbox.clocks import running_loop
from dojo.grader.sandbox.rlimits import apply_rlimits

if TYPE_CHECKING:
    from dojo.grader.processes.student.tasks import Coroutines
    from dojo.grader.processes.student.threads import Threads
    from dojo.grader.sandbox.confinement import Confinement
    from dojo.grader.sandbox.other_user import OtherUser

_TERMINAL = os.terminal_size((80, 24))


def run_student(
    setup: Setup,
    folder: str,
    incoming: int,
    outgoing: int,
    confinement: "Confinement | OtherUser | None",
) -> NoReturn:
    try:
        channel = Channel(incoming, outgoing)
        work = os.path.join(folder, WORK)
        try:
            runner = import_module(setup.runner) if setup.runner else None
            libraries.note_imports(_append_to(os.path.join(folder, LIBRARIES)), work)
            caught.note_caught(_append_to(os.path.join(folder, CAUGHT)), work)
            _settle(setup, work, os.path.join(folder, OUTPUT), confinement)
        except Exception as error:
            channel.send([0, f"{type(error).__name__}: {error}"])
        else:
            channel.send([os.getpid(), confinement is not None])
            if confinement:
                copy_memory_while_idle(incoming)
            if runner:
                # It returns only if this process is to be a program.
                runner.serve(channel, work)
            StudentPeer(channel, setup, work).serve_forever()
    finally:
        os._exit(0)


def _append_to(path: str) -> int:
    # This may be root, and without Landlock a student can move a check's link to this name.
    by_system = getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
    return os.open(path, os.O_WRONLY | os.O_APPEND | by_system)


def _settle(
    setup: Setup, work: str, output: str, confinement: "Confinement | OtherUser | None"
) -> None:
    if sys.platform != "win32" and os.getpgrp() != os.getpid():
        # Ctrl-C is the judge's to handle, and the judge kills the whole group. The fork server
        # has already made one for a process of its own.
        os.setsid()
    nothing = os.open(os.devnull, os.O_RDONLY)
    printed = _append_to(output)
    for source, standard in ((nothing, 0), (printed, 1), (printed, 2)):
        os.dup2(source, standard)
    os.close(nothing)
    os.close(printed)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # What is printed goes to a file, where code that is right in a terminal would crash.
    vars(os)["get_terminal_size"] = lambda _=1: _TERMINAL
    os.chdir(work)
    os.environ["HOME"] = os.environ["TMPDIR"] = work
    sys.argv[:] = setup.files[:1]
    sys.path.insert(0, work)
    sys.dont_write_bytecode = True
    if confinement:
        confinement.enter(work)
    apply_rlimits(setup.memory_mb, setup.disk_mb, setup.cpu_seconds)


class StudentPeer(Peer):
    def __init__(self, channel: Channel, setup: Setup, work: str) -> None:
        super().__init__(channel, Side(setup.shared, setup.packages))
        self._work = work
        self._setup = setup
        self._unpatched: dict[tuple[str, str], Any] = {}
        self._handlers: dict[int, Callable[..., Any]] = {
            **op.HANDLERS,
            op.IMPORT: self._import,
            op.FETCH: loading.fetch,
            op.ADJUST: self._adjust,
            op.PRELOAD: libraries.preload,
            op.COMPILE: lambda: (None, running.compile_only(self._files)),
            op.RUN: lambda *request: running.run_for_check(self._files, *request),
            op.RUN_PROGRAM: self._run_program,
            op.WAIT: self._wait_for_tool,
        }
        sleeping.install(self._sleep_with_the_judge)
        self._sleep = time.sleep  # A check may patch it.
        self._main_thread = get_ident()
        self._askers: list[None] = []
        self._making = allocate_lock()  # of `_threads`, which several may want at once

    @cached_property
    def _threads(self) -> "Threads":
        from dojo.grader.processes.student.threads import Threads

        return Threads(self, self._askers)

    @cached_property
    def _coroutines(self) -> "Coroutines":
        from dojo.grader.processes.student.tasks import Coroutines

        return Coroutines(self)

    @cached_property
    def _files(self) -> dict[str, str]:
        # This process starts before the submission comes.
        files = loading.own_files(self._work, self._setup.files, self._setup.shared)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), caught.OwnModules(files))
        return files

    def serve_forever(self) -> None:
        with self.turn:
            self.serve()

    def handle(self, operation: int, body: list[Any]) -> Any:
        if self.depth == 1:
            caught.NOTES.renew()
        if operation in op.OF_TASKS:
            return self._coroutines.handle(operation, body)
        return self._handlers[operation](*body)

    def request(self, operation: int, *body: Any) -> Any:
        self._askers.append(None)
        try:
            return super().request(operation, *body)
        finally:
            self._askers.pop()

    def call(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if get_ident() == self._main_thread:
            return super().call(function, args, named)
        with self._making:
            threads = self._threads
        return threads.call(function, args, named)

    async def result_of(self, awaitable: Any) -> Any:
        if not running_loop():
            return await super().result_of(awaitable)
        return await self._coroutines.result_of(awaitable)

    def _wait_for_tool(self, seconds: float) -> None:
        if sleeping.is_alone():
            self._sleep(seconds)
            return
        with self._making:
            threads = self._threads
        threads.wait(seconds)
        sleeping.hold_up_the_loop(seconds)

    def break_off(self, error: Exception) -> NoReturn:
        try:
            if not isinstance(error, Closed):
                sys.setrecursionlimit(sys.getrecursionlimit() + 100)
                self.channel.send([op.GIVE_UP, [type(error).__name__], [], []])
        finally:
            os._exit(0)

    def raised_here(self, error: BaseException) -> tuple[tuple[str, int, str], ...]:
        return loading.lines_behind(error, self._files)

    def raised_there(self, error: BaseException, beside: Any) -> None:
        if beside:
            vars(error)[caught.SCRIPTED] = True

    def _sleep_with_the_judge(self, seconds: float) -> float | None:
        # A finaliser may sleep while a message is being read.
        if self.waiting:
            return None
        # A thread that does a tool's waiting must be free to speak.
        has_tools = "_threads" in vars(self) and self._threads.is_waiting
        return None if has_tools else self.request(op.SLEEP, seconds)

    def _import(self, module: str) -> tuple[Any, ...]:
        """The module and None, or None and why it cannot be loaded."""
        try:
            return loading.load(module, self._files), None
        except BaseException as error:
            return None, loading.explain(error, self._files, self.raised_here(error))

    def _run_program(
        self, root: str, cwd: str, streams: str, merged: bool, file: str, module: str, *argv: str
    ) -> loading.Explanation | None:
        """Returns why it crashed, if it did. `root` holds the student's files."""
        files = self._files = {os.path.join(root, *n.split("/")): n for n in self._files.values()}
        running.take_streams(streams, merged)
        os.chdir(cwd)
        sys.path[0] = root
        exiting.begin_program()
        ending = running.run_as_main(os.path.join(root, *file.split("/")), module, argv)
        crash = ending and running.explain_crash(ending, files, self.raised_here(ending))
        status = running.exit_status(ending)
        self._handlers[op.END_PROGRAM] = lambda: exiting.end_program(status)
        return crash or None

    def _adjust(self, changes: tuple[tuple[Any, ...], ...]) -> Any:
        """Repeat here what a check changed in its own process. See `process_state`."""
        answer = None
        for kind, module, name, *value in changes:
            if kind == "call":
                answer = getattr(import_module(module), name)(*value)
            elif kind == "environ":
                os.environ.pop(name, None)
                os.environ.update((name, text) for text in value)
            elif target := self.side.resolve_module(module):
                original = self._unpatched.setdefault((module, name), getattr(target, name, None))
                setattr(target, name, value[0] if value else original)
        return answer
