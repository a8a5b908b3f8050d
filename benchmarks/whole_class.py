"""`dojo grade` beside a peer that is started once for each submission, on the same cores."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from bench import CORPUS, QUEST_63, Argument, Bench, require
from measure import Row, interleaved, milliseconds, peak_megabytes
from sample_class import make_class

PYTEST_SAMPLE = 200
CHECKS = 12
Place = tuple[list[Argument], Path]  # a peer's command, and a folder to run it in


class DojoSide:
    def __init__(
        self,
        bench: Bench,
        quest: Argument,
        size: int,
        make: Callable[[Path, int], dict[str, bool]] = make_class,
    ) -> None:
        self.bench, self.quest, self.folder = bench, quest, bench.folder()
        self.labels = make(self.folder, size)
        # The peers' twelve checks let a few wrong answers to quest 63 through.
        self.catches_all = quest == QUEST_63 or make is not make_class

    def grade(self) -> None:
        """As a teacher runs it: with the spreadsheet, the pages and the summary."""
        self.out = self.bench.folder()
        self.bench.run([self.bench.dojo, "grade", self.quest, self.folder, "--out", self.out])

    def per_second(self) -> float:
        rate = len(self.labels) * 1000 / milliseconds(self.grade)
        self.verify()
        return rate

    def verify(self) -> None:
        self.passed: dict[str, int] = {}
        with open(self.out / "reports.jsonl", encoding="utf-8") as lines:
            for report in map(json.loads, lines):
                name = report["submission"]
                require(report["confined"], f"dojo graded {name} unconfined.")
                if self.labels[name] or self.catches_all:
                    require(report["passed"] == self.labels[name], f"dojo misjudged {name}.")
                self.passed[name] = _count_passed(report["checks"])
        require(self.passed.keys() == self.labels.keys(), "dojo left out a submission.")
        require(len(os.listdir(self.out / "feedback")) == len(self.labels), "Pages are missing.")


class PeerSide:
    """Each core has a folder of its own, so the peer keeps its compiled checks between runs."""

    def __init__(
        self, bench: Bench, new_place: Callable[[], Place], ours: DojoSide, size: int
    ) -> None:
        self.bench, self.ours = bench, ours
        self.sample = list(ours.labels)[:size]
        self.cores = len(os.sched_getaffinity(0))
        self.free: SimpleQueue[Place] = SimpleQueue()
        for _ in range(self.cores):
            self.free.put(new_place())
        for _ in range(self.cores):
            self._grade_one(self.sample[0])

    def grade(self) -> None:
        with ThreadPoolExecutor(self.cores) as pool:
            counts = pool.map(self._grade_one, self.sample)
            self.passed = dict(zip(self.sample, counts, strict=True))

    def per_second(self) -> float:
        rate = len(self.sample) * 1000 / milliseconds(self.grade)
        for name, passed in self.passed.items():
            require(passed == CHECKS or not self.ours.labels[name], f"The peer failed {name}.")
        require(min(self.passed.values()) < CHECKS, "The peer passed every wrong answer.")
        return rate

    def _grade_one(self, submission: str) -> int:
        command, folder = place = self.free.get()
        try:
            # Python would take the last student's bytecode for a file of the same size and second.
            for stale in [*folder.glob("__pycache__/problem.*"), folder / "results.json"]:
                stale.unlink(missing_ok=True)
            (folder / "problem.py").write_bytes((self.ours.folder / submission).read_bytes())
            if "unittest" in command:
                done = subprocess.run(
                    list(map(str, command)), cwd=folder, env=self.bench.env, capture_output=True
                )
                [ran] = re.findall(rb"Ran (\d+) tests", done.stderr)
                return int(ran) - len(re.findall(rb"(?m)^(FAIL|ERROR): ", done.stderr))
            output = self.bench.run(command, folder, status=(0, 1))
            if "run_tests.py" not in command:
                return sum(map(int, re.findall(r"(\d+) passed", output.splitlines()[-1])))
            return _count_passed(json.loads((folder / "results.json").read_bytes())["tests"])
        finally:
            self.free.put(place)


def _count_passed(checks: list[dict[str, Any]]) -> int:
    return sum(check["status"] == "passed" for check in checks)


def beside_pytest(bench: Bench) -> Iterator[Row]:
    ours = DojoSide(bench, QUEST_63, bench.size(1000))
    theirs = PeerSide(bench, partial(bench.peer, "pytest"), ours, bench.size(PYTEST_SAMPLE))
    rates = interleaved(ours.per_second, theirs.per_second, rounds=bench.repeats(3), warm_up=False)
    yield Row(
        f"`dojo grade`, {len(ours.labels):,} submissions of quest 63",
        rates[0],
        f"`pytest -q` for each, on every core (timed on the first {len(theirs.sample)})",
        rates[1],
        "a second",
        at_least=5,
    )


def beside_gradescope(bench: Bench) -> Iterator[Row]:
    quest = bench.folder() / "twelve-checks"
    solution = bench.folder() / "problem.py"
    solution.write_bytes((CORPUS / "right" / "beginner_while.py").read_bytes())
    bench.run(
        [bench.dojo, "author", "import", bench.suite("pytest"), quest, "--solution", solution]
    )
    ours = DojoSide(bench, quest, bench.size(400))
    theirs = PeerSide(bench, partial(bench.peer, "gradescope-utils"), ours, len(ours.labels))
    rates = interleaved(ours.per_second, theirs.per_second, rounds=bench.repeats(3), warm_up=False)
    differing = [name for name in ours.passed if ours.passed[name] != theirs.passed[name]]
    require(not differing, f"The two sides passed different checks on: {differing[:5]}")
    yield Row(
        f"`dojo grade`, {len(ours.labels):,} submissions, the peers' 12 checks",
        rates[0],
        "gradescope-utils for each, on every core",
        rates[1],
        "a second",
        at_least=2,
    )


def memory(bench: Bench) -> Iterator[Row]:
    large, small = (DojoSide(bench, QUEST_63, bench.size(size)) for size in (10_000, 100))
    peaks = interleaved(
        *(partial(peak_megabytes, side.grade, every=0.03) for side in (large, small)),
        rounds=1,
        warm_up=False,
    )
    large.verify()
    small.verify()
    yield Row(
        f"peak memory (PSS) of `dojo grade`, {len(large.labels):,} submissions",
        peaks[0],
        f"{len(small.labels):,} submissions",
        peaks[1],
        "MB",
        at_most=1.25,
    )
