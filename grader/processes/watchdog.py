"""Looks at the student's process many times a second, and stops it past the quest's limits.

Time is counted as CPU used and time asleep, never by the wall clock, so a busy machine cannot fail
a right answer.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from os.path import dirname

# Bound by name, because a check may have patched the time module.
from time import monotonic, process_time, sleep
from types import FrameType
from typing import NoReturn, Protocol

from dojo.grader.language import N_
from dojo.grader.processes.process import Process, Usage
from dojo.grader.processes.scratch import Scratch
from dojo.grader.processes.ticks import TICK, signal_ticks, thread_ticks
from dojo.grader.quest.manifest import Limits
from dojo.grader.sandbox.support import must_spawn
from dojo.grader.standins.stage import Stopped

_DOJO = dirname(dirname(__file__))
_MB = 1024 * 1024
_LOAD_SECONDS = 4
# For importing libraries, on each side, over a whole run.
_IMPORT_SECONDS = 60
# What the judge may spend on one check beyond the student's own allowance.
_JUDGE_SECONDS = 1
# Over a whole run, for checks that neither compute nor wait on the student, as in a deadlock.
_IDLE_SECONDS = 120
# In one check. A loop that only sleeps must end too.
_MOST_SKIPS, _MOST_SKIPPED_SECONDS = 10_000, 86_400
# For `await_quiet`. The second is for a system that does not show whether threads are asleep.
_SHORTEST_PAUSE, _PAUSE_UNSEEN, _MOST_UNQUIET_SECONDS = 0.0001, 0.01, 0.05
_OF_ONE_CHECK = (
    *("_cpu_limit", "_wait_limit", "_skip_sleeps", "_began", "_cpu_start", "_cpu", "_waited"),
    *("_asked", "_judge_cpu", "_skipped", "_messages", "_skips", "_allowed"),
)


class Watched(Protocol):
    process: Process
    scratch: Scratch
    stopped: Stopped | None
    waiting: bool  # whether the student's process has control
    messages: int

    def halt(self, reason: Stopped) -> None: ...

    def stop(self, reason: Stopped) -> NoReturn: ...


class Watchdog:
    def __init__(self, limits: Limits, most_seconds: float | None = None) -> None:
        """`most_seconds` caps a check by the wall clock. That is for what has no score."""
        self._limits = limits
        self._most_seconds = most_seconds
        self._most_idle = _IDLE_SECONDS + (most_seconds or 0)
        self._link: Watched | None = None
        self._changing = threading.RLock()  # held by a tick, and to change what is watched
        self._computed = self._slept = self._idle = 0.0  # in the checks that have ended
        self._preloaded = self._judge_imports = 0.0
        self._cpu = self._waited = self._asked = self._judge_cpu = (
            0.0  # in the one that is being watched
        )
        self._wait_limit = self._allowed = 0.0
        self._begin(0, 0, skip_sleeps=False)

    @property
    def out_of_time(self) -> bool:
        # In whole seconds of CPU, so that its small changes can't move the end of a run of sleeps.
        used = int(self._computed + self._cpu + self._judge_cpu) + self._slept + self._asleep
        return round(used, 6) > self._limits.total_seconds or self._idle > self._most_idle

    @property
    def _asleep(self) -> float:
        """Sleeps that were asked for are exact, and measuring must not blur them."""
        return min(max(self._asked, self._waited), self._wait_limit + self._allowed)

    @contextmanager
    def ticking(self) -> Iterator[None]:
        with (thread_ticks if must_spawn() else signal_ticks)(self._tick):
            yield

    @contextmanager
    def watching(
        self, link: Watched, *, loading: bool, skip_sleeps: bool, most: float | None = None
    ) -> Iterator[None]:
        """`most` lowers the limits on time."""
        least = _LOAD_SECONDS if loading else 0
        cpu, wait = (
            min(max(limit, least), inf if most is None else most)
            for limit in (self._limits.cpu_seconds, self._limits.wait_seconds)
        )
        self._begin(cpu, wait, skip_sleeps)
        with self._armed(link):
            yield

    @contextmanager
    def paused(self) -> Iterator[bool]:
        """Set a check aside while a program of its own is watched. Gives its `skip_sleeps`."""
        with self._changing:
            link, self._link = self._link, None
            kept = {name: getattr(self, name) for name in _OF_ONE_CHECK}
            self.refund()
        try:
            yield self._skip_sleeps
        finally:
            with self._changing:
                self._begin(0, 0, skip_sleeps=False)
                vars(self).update(kept)
                self._link = link

    @contextmanager
    def preloading(self, link: Watched) -> Iterator[None]:
        """No student code is in the process yet, so this time is not the student's."""
        left = _IMPORT_SECONDS - self._preloaded
        self._begin(left, left, skip_sleeps=False)
        self._is_charged = False
        try:
            with self._armed(link):
                yield
        finally:
            self._preloaded += self._cpu + self._asleep
            self.refund()

    @contextmanager
    def wording(self, link: Watched) -> Iterator[None]:
        """A hostile value can be slow to put into words, too."""
        self._computed += self._judge_cpu
        self._judge_cpu = 0.0
        with self._armed(link):
            yield

    def refund(self) -> None:
        """The time of what was last watched does not count."""
        self._cpu = self._waited = self._asked = self._judge_cpu = 0.0

    def sleep_for_student(self, seconds: float) -> float:
        """Returns the seconds that were skipped."""
        self._skips += 1
        if (
            self._skip_sleeps
            and self._skips <= _MOST_SKIPS
            and self._skipped + seconds <= _MOST_SKIPPED_SECONDS
        ):
            self._skipped += seconds
            return seconds
        self._asked += seconds
        if self._link and (reason := self._out_of_sleep()):
            self._link.stop(reason)
        sleep(seconds)
        return 0

    def allow_wait(self, seconds: float) -> None:
        """The student's process is about to do a tool's waiting, which is not its own."""
        if seconds > 0 and self._allowed + seconds <= self._limits.total_seconds / 3:
            self._allowed += seconds

    def await_quiet(self) -> None:
        """Return once each of the student's threads is asleep, or one has long been computing."""
        pause, quiet, first = _SHORTEST_PAUSE, 0, None
        # Twice in a row, since one thread may wake another while they are being looked at.
        while quiet < 2 and (usage := self._ask_usage()):
            if usage.computing is None:
                sleep(_PAUSE_UNSEEN)
                return
            first = first or usage
            if usage.cpu_seconds - first.cpu_seconds > _MOST_UNQUIET_SECONDS:
                return
            quiet = 0 if usage.computing else quiet + 1
            if usage.computing:
                sleep(pause)
                pause = min(2 * pause, TICK)

    def _ask_usage(self) -> Usage | None:
        with self._changing:
            # A tick on this same thread must not ask in the middle.
            link, self._link = self._link, None
            try:
                return link.process.usage() if link and not link.stopped else None
            finally:
                self._link = link

    def _begin(self, cpu_limit: float, wait_limit: float, skip_sleeps: bool) -> None:
        self._computed += self._cpu + self._judge_cpu
        self._slept += self._asleep
        self._cpu_limit, self._wait_limit = cpu_limit, wait_limit
        self._skip_sleeps = skip_sleeps
        self._is_charged = True
        self._began = monotonic()
        self._judge_seen = process_time()
        self._cpu_start: float | None = None
        self._cpu = self._waited = self._asked = self._judge_cpu = self._skipped = 0.0
        self._messages = self._skips = 0
        self._allowed = 0.0  # beyond the limit, for tools that take time

    @contextmanager
    def _armed(self, link: Watched) -> Iterator[None]:
        self._arm_backstop()
        self._link = link
        try:
            yield
        finally:
            with self._changing:
                self._link = None
        if reason := self._too_much_output(link):
            link.halt(reason)

    def _arm_backstop(self) -> None:
        """A forked judge that is held in a C call, where no tick comes, is ended by the kernel."""
        if sys.platform == "linux" and not must_spawn():
            signal.setitimer(signal.ITIMER_PROF, self._cpu_limit + 2 * _JUDGE_SECONDS)

    def _tick(self, seconds: float, frame: FrameType | None) -> Stopped | None:
        """Returns what to raise in the check, if the check itself must be interrupted."""
        with self._changing:
            return self._look(seconds, frame)

    def _look(self, seconds: float, frame: FrameType | None) -> Stopped | None:
        self._arm_backstop()
        link = self._link
        if link is None:
            return None
        computed = process_time() - self._judge_seen
        if self._judge_imports < _IMPORT_SECONDS and is_importing(frame, _DOJO):
            self._judge_imports += computed
        else:
            self._judge_cpu += computed
        usage = None if link.stopped else link.process.usage()
        if computed < seconds / 20 and not (usage and link.waiting):
            self._idle += seconds
        if usage and (reason := self._breach(link, usage, seconds)):
            link.halt(reason)
        self._judge_seen = process_time()
        if (
            self._judge_cpu > self._cpu_limit + _JUDGE_SECONDS
            or self._idle > self._most_idle
            or (self._most_seconds and monotonic() - self._began > self._most_seconds)
        ):
            link.halt(Stopped("timeout", N_("Checking what your code gave back took too long.")))
            return link.stopped
        return None

    def _breach(self, link: Watched, usage: Usage, seconds: float) -> Stopped | None:
        limits = self._limits
        if self._cpu_start is None:
            self._cpu_start = usage.cpu_seconds
        cpu = usage.cpu_seconds - self._cpu_start
        if link.waiting and usage.runnable is False:
            self._waited += seconds
        elif link.waiting and usage.runnable is None and cpu == self._cpu:
            # One that has spoken since the last tick may only be waiting for a busy judge.
            self._waited += seconds if link.messages == self._messages else seconds / 10
        self._cpu, self._messages = cpu, link.messages
        if cpu > self._cpu_limit:
            message = N_(
                "Your code was still running after {seconds:g} s, and was stopped."
            ).format(seconds=self._cpu_limit)
            return Stopped("timeout", message, "endless-loop")
        if reason := self._out_of_sleep():
            return reason
        if usage.memory_bytes > limits.memory_mb * _MB:
            return too_much_memory(limits)
        if usage.threads > limits.threads:
            return too_many_threads(limits)
        if link.scratch.is_over(limits.disk_mb * _MB - usage.unnamed_bytes):
            return too_much_disk(limits)
        return self._too_much_output(link)

    def _out_of_sleep(self) -> Stopped | None:
        if round(max(self._asked, self._waited), 6) > self._wait_limit + self._allowed:
            message = N_(
                "Your code was still waiting after {seconds:g} s, and was stopped."
            ).format(seconds=self._wait_limit)
            return Stopped("timeout", message, "waits")
        if self._is_charged and self.out_of_time:
            self._slept = self._limits.total_seconds + 1
            return Stopped("timeout", out_of_time_message(self._limits))
        return None

    def _too_much_output(self, link: Watched) -> Stopped | None:
        if link.scratch.new_output_bytes() > self._limits.output_kb * 1024:
            return _greedy(N_("printed more than {limit} KB").format(limit=self._limits.output_kb))
        return None


def is_importing(frame: FrameType | None, importer: str) -> bool:
    """Whether the frame is inside an import that began after the last line from that folder."""
    while frame and not frame.f_code.co_filename.startswith(("<frozen importlib", importer)):
        frame = frame.f_back
    return frame is not None and not frame.f_code.co_filename.startswith(importer)


def out_of_time_message(limits: Limits) -> str:
    return N_("Your code used up the {seconds:g} s that it has for all the checks.").format(
        seconds=limits.total_seconds
    )


def too_much_memory(limits: Limits) -> Stopped:
    return _greedy(N_("needed more than {limit} MB of memory").format(limit=limits.memory_mb))


def too_many_threads(limits: Limits) -> Stopped:
    return _greedy(N_("started more than {limit} threads").format(limit=limits.threads))


def too_much_disk(limits: Limits) -> Stopped:
    return _greedy(N_("wrote more than {limit} MB, or too many files").format(limit=limits.disk_mb))


def _greedy(what: str) -> Stopped:
    return Stopped("limit", N_("Your code {what}, and was stopped.").format(what=what), "greedy")
