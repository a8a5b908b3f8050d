"""A process that measures the student processes from /proc, each time that the judge asks.

The judge is confined, and the fork server must not do it: the names of one student's files would
then be in the next one's memory.
"""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgpack

from dojo.grader.boundary.channel import Channel, unpack
from dojo.grader.processes.process import Usage
from dojo.grader.sandbox.orphans import end_with_forking_parent
from dojo.grader.sandbox.unnamed import unnamed_bytes

_LONGEST_QUESTION = 8192
# Running or waiting for a core, and waiting for a disk.
_AWAKE = (b"R", b"D")
# Reading the memory map of a process with large libraries takes a tenth of a tick.
_LOOKS_FOR_ONE_AT_THE_MAP = 4


def pack(packet: Any) -> bytes:
    return bytes(msgpack.packb(packet, unicode_errors="surrogatepass"))


@contextmanager
def monitoring(questions: socket.socket, *others: socket.socket | Channel) -> Iterator[None]:
    """Fork the monitor for the block. It alone keeps `questions`, and has none of the `others`."""
    parent = os.getpid()
    with questions:
        if not (monitor := os.fork()):
            try:
                end_with_forking_parent(parent)
                for other in others:
                    other.close()
                while question := questions.recv(_LONGEST_QUESTION):
                    pid, look, folder = unpack(question)
                    questions.send(pack([pid, look, _usage(pid, look, folder)]))
            finally:
                os._exit(0)
    try:
        yield
    finally:
        os.kill(monitor, signal.SIGKILL)
        os.waitpid(monitor, 0)


def _usage(pid: int, look: int, folder: str) -> Usage | None:
    try:
        # psutil would do, but importing it takes longer than grading does.
        fields = _fields(f"/proc/{pid}/stat")
        if fields[0] == b"Z":
            return None
        is_thorough = look % _LOOKS_FOR_ONE_AT_THE_MAP == 0
        return Usage(
            cpu_seconds=(int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
            memory_bytes=int(fields[21]) * os.sysconf("SC_PAGE_SIZE"),
            threads=int(fields[17]),
            runnable=fields[0] in _AWAKE or (fields[17] != b"1" and _a_thread_is_awake(pid)),
            unnamed_bytes=unnamed_bytes(pid, folder, mapped_too=is_thorough),
        )
    except (OSError, IndexError):
        return None


def _fields(path: str) -> list[bytes]:
    with open(path, "rb", buffering=0) as file:
        return file.readall().rpartition(b")")[2].split()


def _a_thread_is_awake(pid: int) -> bool:
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(OSError, IndexError):
            if _fields(f"/proc/{pid}/task/{thread}/stat")[0] in _AWAKE:
                return True
    return False
