"""Student processes on Windows and macOS: a new interpreter each, not confined."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from dojo.grader.boundary.channel import Channel
from dojo.grader.judge.process import Usage, await_greeting, clean_environment, python_command
from dojo.grader.sandbox.job import Job
from dojo.grader.student.runtime import WORK, Setup


class Spawner:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    def start(self, folder: Path, max_message_bytes: int) -> "SpawnedProcess":
        return SpawnedProcess(self._setup, folder, max_message_bytes)

    def close(self) -> None:
        """Nothing outlives a student process here."""


class SpawnedProcess:
    def __init__(self, setup: Setup, folder: Path, max_message_bytes: int) -> None:
        their_incoming, outgoing = os.pipe()
        incoming, their_outgoing = os.pipe()
        self._child = subprocess.Popen(
            python_command("dojo.grader.student", "spawned", setup.to_argument(), str(folder)),
            stdin=their_incoming,
            stdout=their_outgoing,
            stderr=subprocess.DEVNULL,
            env=clean_environment() | {"TEMP": str(folder / WORK), "TMP": str(folder / WORK)},
        )
        os.close(their_incoming)
        os.close(their_outgoing)
        self.channel = Channel(incoming, outgoing, max_message_bytes)
        # In a Windows venv the child is a launcher, and this is the pid of the real Python.
        pid, self.confined = await_greeting(self.channel)
        self._process = psutil.Process(pid)
        self._job = Job(setup.memory_mb) if sys.platform == "win32" else None
        if self._job:
            self._job.assign(pid)

    def usage(self) -> Usage | None:
        try:
            with self._process.oneshot():
                times = self._process.cpu_times()
                return Usage(
                    cpu_seconds=times.user + times.system,
                    memory_bytes=self._process.memory_info().rss,
                    threads=self._process.num_threads(),
                    # The other systems call every live process running.
                    runnable=sys.platform == "linux"
                    and self._process.status() == psutil.STATUS_RUNNING,
                )
        except psutil.Error:
            return None

    def kill(self) -> None:
        if self._job:
            self._job.close()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self.channel.close()
