"""A process that has never held a check or a submission, and forks the student processes.

It is not confined, so it also ends each of them, and removes the judge's scratch folder at last.
"""

import gc
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import msgpack

from dojo.grader.boundary.channel import Channel, Closed
from dojo.grader.processes.monitor import answer_the_judge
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


def pack(request: Any) -> bytes:
    return bytes(msgpack.packb(request, unicode_errors="surrogatepass"))


def fork_on_request(control: socket.socket, private: Channel) -> NoReturn:
    """The first request is the Setup and the scratch folder. Each later one starts a process."""
    scratch = ""
    try:
        # A signal for the terminal's processes must not cut the cleaning up short.
        os.setsid()
        for module in _PRELOAD:
            import_module(module)
        (fields, scratch), _ = _receive(control)
        setup = Setup(*fields)
        if setup.runner:
            import_module(setup.runner)
        confinement = None if unavailable_reason() else Confinement(setup.hidden)
        other_user = OtherUser(uid, setup.hidden) if (uid := student_uid()) else None
        serve = partial(_serve, control, private, setup, confinement or other_user)
        if setup.preload and confinement:
            _serve_warm(setup, scratch, serve)
        serve()
    finally:
        if scratch:
            remove_folder(Path(scratch))
        os._exit(0)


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
    gc.freeze()
    gc.enable()
    server = os.getpid()
    # The kernel then reaps the keepers.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        while True:
            (folder, cores), (incoming, outgoing, watched) = _receive(control)
            with suppress(OSError):
                os.sched_setaffinity(0, cores)
            if not os.fork():
                try:
                    control.close()
                    private.close()
                    end_with_forking_parent(server)
                    _keep(setup, folder, incoming, outgoing, watched, confinement)
                finally:
                    os._exit(0)
            for descriptor in (incoming, outgoing, watched):
                os.close(descriptor)
    finally:
        # With SIGCHLD ignored, this waits for all of them.
        with suppress(ChildProcessError):
            os.wait()


def _receive(control: socket.socket) -> tuple[Any, list[int]]:
    request, descriptors, _, _ = socket.recv_fds(control, _LONGEST_REQUEST, 3)
    if not request:
        raise EOFError
    return msgpack.unpackb(request, unicode_errors="surrogatepass"), descriptors


def _keep(
    setup: Setup,
    folder: str,
    incoming: int,
    outgoing: int,
    watched: int,
    confinement: Confinement | OtherUser | None,
) -> None:
    """A keeper starts one student process, measures it and ends it.

    It is a fork, so that a program can run beside the process that a check calls, and so that the
    names of this student's files are not in the next one's memory.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    keeper = os.getpid()
    if not (child := os.fork()):
        os.close(watched)
        end_with_forking_parent(keeper)
        run_student(setup, folder, incoming, outgoing, confinement)
    os.close(incoming)
    os.close(outgoing)
    judge = Channel(watched, watched)
    try:
        with suppress(Closed):
            answer_the_judge(judge, child, folder)
    finally:
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError):
                kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    # The answer to each question from now on, and to the judge's hanging up.
    with suppress(Closed):
        while True:
            judge.send([status])
            judge.receive()
    judge.send([status])
