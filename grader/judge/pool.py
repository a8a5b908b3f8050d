"""Warm judges on every core, for `dojo grade`, `dojo author check` and the server."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from dojo.grader.errors import GraderFault
from dojo.grader.judge.client import Grader
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.model import Report

T = TypeVar("T")

# Each judge is a process, so a pool keeps only the latest few for each of its lanes.
_WARM_QUESTS = 4


def usable_cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


class _Warm(NamedTuple):
    grader: Grader
    cpu: int | None
    used_at: float


class Pool:
    """Judges that any thread may use. They run the `secret` checks too.

    `size` is how many gradings run at once; by default, one for each core. At most `warm` judges
    are kept. In the `background`, they give way to other processes.
    """

    def __init__(
        self,
        size: int | None = None,
        hide: Iterable[Path] = (),
        *,
        secret: bool = True,
        background: bool = False,
        warm: int | None = None,
    ) -> None:
        cores = usable_cores()
        self.size = size or len(cores)
        # A lane is room for one grading, and is known by its core. Pinning is faster, but two pools
        # that each took some cores would take the same ones.
        self._idle: list[int | None] = [None] * self.size
        if self.size % len(cores) == 0:
            self._idle = [*cores] * (self.size // len(cores))
        self._warm: list[_Warm] = []  # not in use, the least recently used first
        self._most_warm = warm or _WARM_QUESTS * self.size
        self._busy: set[Grader] = set()
        self._new_grader = partial(Grader, secret=secret, hide=list(hide), background=background)
        self._changed = threading.Condition()
        self._is_closed = False
        self._threads = ThreadPoolExecutor(self.size)
        self.submit = self._threads.submit  # Work starts in the order in which it is given.

    @property
    def warm_judges(self) -> int:
        return len(self._warm) + len(self._busy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def grader(self, quest: Quest) -> Iterator[Grader]:
        """Wait for a lane, and borrow a judge for the quest."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle)
            cpu, grader = self._take_lane(quest)
            surplus = len(self._warm) + self.size - len(self._idle) - self._most_warm
            unwanted = self._take_warm(self._warm[: max(0, surplus)])
        try:
            _close(unwanted)
            grader = grader or self._new_grader(quest, cpu=cpu)
            with self._changed:
                self._busy.add(grader)
                if self._is_closed:
                    raise GraderFault("Grading was stopped.")
            yield grader
        finally:
            self._give_back(cpu, grader)

    def with_grader(self, quest: Quest, work: Callable[[Grader], T]) -> Future[T]:
        def borrow() -> T:
            with self.grader(quest) as grader:
                return work(grader)

        return self.submit(borrow)

    def grade(self, quest: Quest, files: Files, seed: int) -> Future[Report]:
        return self.with_grader(quest, lambda grader: grader.grade(files, seed))

    def trim(self, idle_seconds: float) -> None:
        """End the judges that have had nothing to do for this long."""
        since = time.monotonic() - idle_seconds
        with self._changed:
            unwanted = self._take_warm([one for one in self._warm if one.used_at < since])
        _close(unwanted)

    def close(self) -> None:
        """Work that is under way ends at once, with a GraderFault."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._changed:
            self._is_closed = True
            for grader in list(self._busy):
                grader.interrupt()
            self._changed.wait_for(lambda: len(self._idle) == self.size)
            _close(self._take_warm(list(self._warm)))
        self._threads.shutdown()

    def _take_lane(self, quest: Quest) -> tuple[int | None, Grader | None]:
        """One that has a judge for the quest, if any has. Then one on the least busy core."""
        ready = {one.cpu: one for one in self._warm if one.grader.quest.path == quest.path}
        cpu = max(self._idle, key=lambda cpu: (cpu in ready, self._idle.count(cpu)))
        self._idle.remove(cpu)
        return cpu, self._take_warm([ready[cpu]])[0] if cpu in ready else None

    def _take_warm(self, chosen: list[_Warm]) -> list[Grader]:
        self._warm = [one for one in self._warm if one not in chosen]
        return [one.grader for one in chosen]

    def _give_back(self, cpu: int | None, grader: Grader | None) -> None:
        if grader and grader.is_interrupted:
            self._busy.discard(grader)
            grader.close()
            grader = None
        with self._changed:
            if grader:
                self._busy.discard(grader)
                self._warm.append(_Warm(grader, cpu, time.monotonic()))
            self._idle.append(cpu)
            self._changed.notify_all()


def _close(graders: list[Grader]) -> None:
    for grader in graders:
        grader.close()
