"""A process that has never held a check or a submission, and forks the student processes.

It is not confined, so it also ends each of them, and removes the judge's scratch folder at last.
"""

import fcntl
import gc
import os
import signal
import socket
import termios
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from select import POLLIN, poll
from typing import Any, NoReturn

from dojo.grader.boundary.channel import Channel, unpack
from dojo.grader.processes.monitor import monitoring
from dojo.grader.processes.scratch import remove_folder
from dojo.grader.processes.student.runtime import run_student
from dojo.grader.processes.student.setup import Setup
from dojo.grader.sandbox.confinement import Confinement
from dojo.grader.sandbox.orphans import end_with_forking_parent
from dojo.grader.sandbox.other_user import OtherUser
from dojo.grader.sandbox.support import student_uid, unavailable_reason

# What solutions often import, and would otherwise each pay to load.
_PRELOAD = ("copy", "dataclasses", "json", "random", "re")
_LONGEST_REQUEST = 200_000


def fork_on_request(control: socket.socket, questions: socket.socket, private: Channel) -> NoReturn:
    """The first request is the Setup and the scratch folder. Each later one starts a process."""
    scratch, stack = "", ExitStack()
    try:
        _leave_the_terminal()
        stack.enter_context(monitoring(questions, control, private))
        for module in _PRELOAD:
            import_module(module)
        (fields, scratch), _ = _receive(control)
        setup = Setup(*fields)
        if setup.runner:
            runner = import_module(setup.runner)
            if not setup.once:
                runner.warm_up()
        confinement = None if unavailable_reason() else Confinement(setup.hidden)
        other_user = OtherUser(uid, setup.hidden) if (uid := student_uid()) else None
        serve = partial(_serve, control, private, setup, confinement or other_user)
        if setup.preload and confinement:
            _serve_warm(setup, scratch, serve)
        serve()
    finally:
        stack.close()
        if scratch:
            remove_folder(Path(scratch))
        os._exit(0)


def _leave_the_terminal() -> None:
    """Its signals must not cut the cleaning up short, and students must not be able to open it.

    `setsid` does both. But Linux shares the processor equally between sessions, whatever their
    priority, so a run in a session of its own would not give way to a submission.
    """
    os.setpgid(0, 0)
    try:
        terminal = os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return
    fcntl.ioctl(terminal, termios.TIOCNOTTY)
    os.close(terminal)


def _serve_warm(setup: Setup, scratch: str, serve: Callable[[], None]) -> None:
    """In a fork, since an import can't be undone. Any requests that it leaves are for this one."""
    from dojo.grader.processes.warming import warm_up

    parent = os.getpid()
    if not (child := os.fork()):
        try:
            end_with_forking_parent(parent)
            if warm_up(setup, scratch):
                serve()
        finally:
            os._exit(0)
    os.waitpid(child, 0)


def _serve(
    control: socket.socket,
    private: Channel,
    setup: Setup,
    confinement: Confinement | OtherUser | None,
) -> None:
    """Start a process on each request, and end it when the judge hangs up on its leash."""
    gc.freeze()
    gc.enable()
    server = os.getpid()
    students: dict[int, int] = {}  # by their leashes
    news = poll()
    news.register(control, POLLIN)
    try:
        while True:
            ready = news.poll()[-1][0]
            if ready in students:
                news.unregister(ready)
                _end(students.pop(ready), ready)
                continue
            (folder, cores), (incoming, outgoing, leash) = _receive(control)
            with suppress(OSError):
                os.sched_setaffinity(0, cores)
            if not (child := os.fork()):
                try:
                    control.close()
                    private.close()
                    for descriptor in (leash, *students):
                        os.close(descriptor)
                    end_with_forking_parent(server)
                    os.setpgid(0, 0)
                    run_student(setup, folder, incoming, outgoing, confinement)
                finally:
                    os._exit(0)
            os.close(incoming)
            os.close(outgoing)
            students[leash] = child
            news.register(leash, POLLIN)
    finally:
        for leash, child in students.items():
            _end(child, leash)


def _receive(control: socket.socket) -> tuple[Any, list[int]]:
    request, descriptors, _, _ = socket.recv_fds(control, _LONGEST_REQUEST, 3)
    if not request:
        raise EOFError
    return unpack(request), descriptors


def _end(student: int, leash: int) -> None:
    """Until now it was not waited for, so its id cannot have gone to another process."""
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError):
            kill(student, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(student, 0)[1])
    with suppress(OSError):
        os.write(leash, b"%d" % status)
    os.close(leash)
