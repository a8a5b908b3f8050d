"""Student processes on Linux, as the judge sees them: the fork server starts and ends them."""

import os
import signal
import socket
from contextlib import suppress
from pathlib import Path
from select import POLLIN, poll
from typing import Any, cast

from dojo.grader.boundary.channel import Channel, unpack
from dojo.grader.errors import GraderFault
from dojo.grader.processes.fork_server import fork_on_request
from dojo.grader.processes.monitor import pack
from dojo.grader.processes.process import Usage, await_greeting
from dojo.grader.processes.student.setup import Setup

_LONGEST_ANSWER = 256


class ForkServer:
    """Make it first of all: every student process starts as a copy of this one as it is now."""

    def __init__(self, private: Channel) -> None:
        """No student process gets the channel `private`."""
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._monitor, questions = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs, questions:
            self._pid = os.fork()
            if not self._pid:
                self._control.close()
                self._monitor.close()
                fork_on_request(theirs, questions, private)

    def prepare(self, setup: Setup, scratch: Path) -> None:
        self._control.send(pack([setup, str(scratch)]))

    def start(self, folder: Path, max_message_bytes: int) -> "ForkedProcess":
        their_incoming, outgoing = os.pipe()
        incoming, their_outgoing = os.pipe()
        leash, their_leash = socket.socketpair()
        ends = [their_incoming, their_outgoing, their_leash.detach()]
        try:
            socket.send_fds(self._control, [pack([str(folder), [*os.sched_getaffinity(0)]])], ends)
        except OSError as error:
            raise GraderFault(f"The process that runs your code has gone: {error}.") from None
        finally:
            for end in ends:
                os.close(end)
        channel = Channel(incoming, outgoing, max_message_bytes)
        return ForkedProcess(channel, incoming, leash, self._monitor, folder)

    def close(self) -> None:
        self._control.close()
        os.waitpid(self._pid, 0)


class ForkedProcess:
    """The judge is confined, so it asks `monitor` about the process, and hangs up to end it."""

    def __init__(
        self,
        channel: Channel,
        incoming: int,
        leash: socket.socket,
        monitor: socket.socket,
        folder: Path,
    ) -> None:
        self._pipe = poll()
        self._pipe.register(incoming, POLLIN)
        self._leash, self._monitor, self._folder = leash, monitor, str(folder)
        self._looks = 0
        self._is_killed = False
        self._status: int | None = None
        self.channel = channel
        self._pid, self.confined = await_greeting(channel)

    def usage(self) -> Usage | None:
        if self._is_killed or not (figures := self._ask_the_monitor()):
            # Threads can outlive the main one, and Linux then shows nothing of what they use.
            self.kill()
            return None
        usage = Usage(*figures)
        return usage._replace(
            runnable=usage.runnable or self._awaits_an_answer(), computing=usage.runnable
        )

    def _ask_the_monitor(self) -> list[Any] | None:
        self._looks += 1
        try:
            self._monitor.send(pack([self._pid, self._looks, self._folder]))
            # A judge that was ended in the middle of a question has left its answer here.
            while packet := self._monitor.recv(_LONGEST_ANSWER):
                pid, look, figures = unpack(packet)
                if (pid, look) == (self._pid, self._looks):
                    return cast(list[Any] | None, figures)
        except OSError:
            pass
        # Like any judge that is lost, this is no score, and the next submission gets a new one.
        os._exit(1)

    def _awaits_an_answer(self) -> bool:
        """It has spoken, and sleeps only until the judge gets a core."""
        return not self.channel.is_reading or bool(self._pipe.poll(0))

    def kill(self) -> None:
        self._is_killed = True
        with suppress(OSError):
            self._leash.shutdown(socket.SHUT_WR)

    def exit_status(self) -> int:
        """The fork server answers once the process has gone."""
        if self._status is None:
            self.kill()
            self._status = -signal.SIGKILL
            with suppress(OSError, ValueError):
                self._status = int(self._leash.recv(_LONGEST_ANSWER))
        return self._status

    def close(self) -> None:
        # After this, nothing writes to its folder.
        self.exit_status()
        self._leash.close()
        self.channel.close()
