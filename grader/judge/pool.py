"""Warm judges on every core, for `dojo grade`, `dojo author check` and the server."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from dojo.grader.errors import GraderFault
from dojo.grader.judge.client import Grader
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.model import Report

T = TypeVar("T")

# Each judge is a process, so a lane keeps only the latest few.
_WARM_QUESTS = 4


def usable_cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


class _Lane:
    """Room for one grading at a time."""

    def __init__(self, cpu: int | None) -> None:
        self.cpu = cpu
        # With the time of its last use, by the quest's folder. The least recently used is first.
        self.warm: dict[Path, tuple[Grader, float]] = {}

    def trim(self, keep: int, used_since: float = 0) -> None:
        for path, (grader, used) in list(self.warm.items()):
            if len(self.warm) > keep or used < used_since:
                del self.warm[path]
                grader.close()


class Pool:
    """Its judges run the `secret` checks too. Any thread may use it.

    `size` is how many gradings run at once; by default, one for each core.
    """

    def __init__(
        self, size: int | None = None, hide: Iterable[Path] = (), *, secret: bool = True
    ) -> None:
        cores = usable_cores()
        self.size = size or len(cores)
        # Pinning is faster, but two pools that each took some cores would take the same ones.
        self._idle = [
            _Lane(cores[n] if self.size == len(cores) else None) for n in range(self.size)
        ]
        self._busy: set[Grader] = set()
        self._hide, self._secret = list(hide), secret
        self._changed = threading.Condition()
        self._is_closed = False
        self._threads = ThreadPoolExecutor(self.size)
        self.submit = self._threads.submit  # Work starts in the order in which it is given.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def grader(self, quest: Quest) -> Iterator[Grader]:
        """Wait for a lane, and borrow its judge for the quest."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle)
            lane = max(self._idle, key=lambda lane: quest.path in lane.warm)
            self._idle.remove(lane)
        try:
            grader = self._warm(lane, quest)
            try:
                yield grader
            finally:
                self._busy.discard(grader)
                lane.warm[quest.path] = grader, time.monotonic()
        finally:
            with self._changed:
                self._idle.append(lane)
                self._changed.notify_all()

    def with_grader(self, quest: Quest, work: Callable[[Grader], T]) -> Future[T]:
        def borrow() -> T:
            with self.grader(quest) as grader:
                return work(grader)

        return self.submit(borrow)

    def grade(self, quest: Quest, files: Files, seed: int) -> Future[Report]:
        return self.with_grader(quest, lambda grader: grader.grade(files, seed))

    def trim(self, idle_seconds: float) -> None:
        """End the judges that have had nothing to do for this long."""
        with self._changed:
            for lane in self._idle:
                lane.trim(_WARM_QUESTS, time.monotonic() - idle_seconds)

    def close(self) -> None:
        """Work that is under way ends at once, with a GraderFault."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._changed:
            self._is_closed = True
            for grader in list(self._busy):
                grader.interrupt()
            self._changed.wait_for(lambda: len(self._idle) == self.size)
            for lane in self._idle:
                lane.trim(keep=0)
        self._threads.shutdown()

    def _warm(self, lane: _Lane, quest: Quest) -> Grader:
        if quest.path not in lane.warm:
            lane.trim(keep=_WARM_QUESTS - 1)
            lane.warm[quest.path] = (
                Grader(quest, secret=self._secret, hide=self._hide, cpu=lane.cpu),
                0,
            )
        with self._changed:
            if self._is_closed:
                raise GraderFault("Grading was stopped.")
            grader, _ = lane.warm.pop(quest.path)
            self._busy.add(grader)
        return grader
