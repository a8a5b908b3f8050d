"""A judge's process, from outside."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dojo.grader import errors
from dojo.grader.boundary.channel import Channel, Closed
from dojo.grader.judge.starting import take_process
from dojo.grader.processes.scratch import no_room, remove_folder
from dojo.grader.sandbox.support import must_spawn

# Gets a kind of news from the judge and its parts. What it returns goes back as the answer.
Listener = Callable[[str, list[Any]], Any]
_START_SECONDS, _LOAD_SECONDS = 10, 120
_NICER = 10


class JudgeProcess:
    def __init__(self, opening: dict[str, Any]) -> None:
        try:
            self._scratch = Path(tempfile.mkdtemp(prefix="dojo-")).resolve()
        except OSError as error:
            raise no_room(Path(error.filename or "TMPDIR"), str(error.strerror)) from None
        self._process, self._incoming, self._outgoing = take_process()
        self._channel = Channel(self._incoming, self._outgoing)
        self._is_ready = self._was_asked = False
        # If it has gone, `ask` says so.
        with suppress(Closed):
            self._channel.send([str(self._scratch), opening])

    def ask(self, request: list[Any], listener: Listener) -> list[Any]:
        self._was_asked = True
        try:
            if not self._is_ready:
                self._await_the_checks(listener)
            self._channel.send(request)
            return self._reply(listener)
        except Closed:
            raise errors.GraderFault("The judge's process ended without a verdict.") from None

    def _await_the_checks(self, listener: Listener) -> None:
        began = time.monotonic()
        patience = threading.Timer(_LOAD_SECONDS, self.interrupt)
        patience.daemon = True
        patience.start()
        try:
            self._is_ready = bool(self._reply(listener))
        except Closed:
            if time.monotonic() - began >= _LOAD_SECONDS:
                message = f"The quest's checks were still loading after {_LOAD_SECONDS} s."
                raise errors.QuestFault(message) from None
            raise
        finally:
            patience.cancel()

    def _reply(self, listener: Listener) -> list[Any]:
        reply: list[Any] = self._channel.receive()
        while reply[0] == "news":
            self._channel.send([listener(reply[1], reply[2:])])
            reply = self._channel.receive()
        if reply[0] == "fault":
            kinds = {"QuestFault": errors.QuestFault, "GraderFault": errors.GraderFault}
            raise kinds.get(reply[1], errors.DojoError)(*reply[2:])
        return reply

    def give_way(self) -> None:
        """Lower its priority. Call this at once, so that all that it starts has the same."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + _NICER)

    def interrupt(self) -> None:
        """End it now, with all that it started. Any thread may call this."""
        self._process.kill()

    def close(self) -> None:
        os.close(self._outgoing)
        if must_spawn() and not self._was_asked:
            # In a Windows venv the process is a launcher. Killed too early, it leaves its Python
            # half started. Left alone, that finds its pipe closed and ends.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_START_SECONDS)
        self.interrupt()
        # The fork server holds the other end until the student's process has gone.
        with suppress(OSError):
            while not must_spawn() and os.read(self._incoming, 65536):
                pass
        os.close(self._incoming)
        self._process.wait()
        remove_folder(self._scratch)
