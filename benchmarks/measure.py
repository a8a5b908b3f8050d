"""Taking figures side by side, and a line of the table for each pair."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import psutil

Measurement = Callable[[], float]

HEADER = "| work | dojo | beside | its figure | ratio | target | met |\n" + "| --- " * 7 + "|"


class Row(NamedTuple):
    work: str
    ours: float
    beside: str
    theirs: float
    unit: str = "ms"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ours / self.theirs <= (self.at_most or float("inf"))

    def __str__(self) -> str:
        target = ""
        if self.at_most:
            target = f"at most {self.at_most:g}x"
        elif self.at_least:
            target = f"at least {self.at_least:g}x"
        cells = [
            self.work,
            f"{self.ours:,.1f} {self.unit}",
            self.beside,
            f"{self.theirs:,.1f} {self.unit}",
            f"{self.ours / self.theirs:.2f}x",
            target,
            target and ("yes" if self.met else "**no**"),
        ]
        return f"| {' | '.join(cells)} |"


def interleaved(*sides: Measurement, rounds: int, warm_up: bool = True) -> list[float]:
    """The median of each. They take turns, so that a busy moment costs every side alike."""
    figures = [[side() for side in sides] for _ in range(warm_up + rounds)]
    return [statistics.median(column) for column in zip(*figures[warm_up:], strict=True)]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def peak_megabytes(work: Callable[[], object], every: float) -> float:
    """The most that the processes started by `work` held at once, shared pages counted once."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while wait([running], timeout=every).not_done:
            peak = max(peak, _held_by_children())
        running.result()
    return peak / 1e6


def _held_by_children() -> int:
    this = psutil.Process()
    while True:
        children = this.children(recursive=True)
        total = 0
        for child in children:
            with suppress(psutil.NoSuchProcess):
                total += child.memory_full_info().pss
        # A fork or an exit halfway through would count shared pages twice, or not at all.
        if set(children) == set(this.children(recursive=True)):
            return total
