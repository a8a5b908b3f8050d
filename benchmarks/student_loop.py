"""What a student waits for: `dojo test`, `dojo watch` and the commands that only look."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path

from bench import CORPUS, QUEST_63, ROOT, Bench, require
from measure import Row, interleaved, milliseconds, peak_megabytes

from dojo.grader.quest.folder import load_quest

RIGHT = (CORPUS / "right" / "beginner_while.py").read_bytes()
WRONG = (CORPUS / "wrong" / "always_initial.py").read_bytes()
TRACKS = [load_quest(manifest.parent) for manifest in sorted(ROOT.glob("quests/*/quest.toml"))]
FIRST_TRACK = 13


def dojo_test(bench: Bench, folder: Path, right: bool = True) -> Callable[[], object]:
    return partial(bench.run, [bench.dojo, "test"], folder, status=[0 if right else 1])


def pytest_q(bench: Bench, right: bool = True) -> Callable[[], object]:
    command, folder = bench.peer("pytest", RIGHT if right else WRONG)
    return partial(bench.run, command, folder, status=[0 if right else 1])


def cold_test(bench: Bench) -> Iterator[Row]:
    for right, answer in ((True, RIGHT), (False, WRONG)):
        folder = bench.download(QUEST_63, {"problem.py": answer})
        ours, theirs = interleaved(
            partial(milliseconds, dojo_test(bench, folder, right)),
            partial(milliseconds, pytest_q(bench, right)),
            rounds=bench.repeats(40),
        )
        work = f"cold `dojo test`, quest 63, {'right' if right else 'wrong'} answer"
        yield Row(work, ours, "`pytest -q`", theirs, at_most=1)


def track(bench: Bench) -> Iterator[Row]:
    tests = {}
    for quest in TRACKS[:FIRST_TRACK]:
        answer = dict(quest.answers("solutions")["reference"])
        tests[quest.id] = partial(milliseconds, dojo_test(bench, bench.download(quest.id, answer)))
    times = dict(zip(tests, interleaved(*tests.values(), rounds=bench.repeats(15)), strict=True))
    base = times.pop(QUEST_63)
    for name, ours in times.items():
        yield Row(f"cold `dojo test`, {name}", ours, "quest 63", base, at_most=1.5)


@contextmanager
def watching(
    bench: Bench, folder: Path, file: str, prefix: Sequence[str] = ()
) -> Iterator[Callable[[bytes, bool], float]]:
    """Gives a function that saves an answer, right or not, and times `dojo watch`'s verdict."""
    with subprocess.Popen(
        [*prefix, bench.dojo, "watch", "--json"],
        cwd=folder,
        env=bench.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as watcher:
        give_up = threading.Timer(600, watcher.kill)
        give_up.start()
        numbers = count()

        def verdict() -> bool:
            line = watcher.stdout.readline() if watcher.stdout else b""
            require(line, "watch ended")
            return bool(json.loads(line)["passed"])

        def save_to_verdict(answer: bytes, right: bool) -> float:
            start = time.perf_counter()
            (folder / file).write_bytes(answer + b"\nSAVE = %d\n" % next(numbers))
            require(verdict() == right, f"watch gave the wrong verdict in {folder.name}")
            elapsed = time.perf_counter() - start
            # What watch does to get ready for the next save must not slow the peer.
            time.sleep(0.2)
            return elapsed * 1000

        try:
            verdict()
            yield save_to_verdict
        finally:
            give_up.cancel()
            watcher.terminate()


def watch(bench: Bench) -> Iterator[Row]:
    folder = bench.download(QUEST_63, {"problem.py": WRONG})
    saves = cycle([(RIGHT, True), (WRONG, False)])
    with watching(bench, folder, "problem.py") as save:
        ours, theirs = interleaved(
            lambda: save(*next(saves)),
            partial(milliseconds, pytest_q(bench)),
            rounds=bench.repeats(20),
        )
    work = "`dojo watch`, save to verdict, right and wrong by turns"
    yield Row(work, ours, "`pytest -q`, right answer", theirs, at_most=0.2)


def second_track(bench: Bench) -> Iterator[Row]:
    """All processes share one core, so the time to a verdict is at least the CPU time."""
    bench = replace(bench, extra="agents")
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    for quest in TRACKS[FIRST_TRACK:]:
        answer, file = dict(quest.answers("solutions")["reference"]), quest.manifest.files[0]
        with watching(bench, bench.download(quest.id, answer), file, one_core) as save:
            [ours] = interleaved(partial(save, answer[file], True), rounds=bench.repeats(7))
        allowed = 1500 if quest.id >= "quest-86" else 500
        yield Row(f"a warm grade on one core, {quest.id}", ours, "the limit", allowed, at_most=1)


def start_up(bench: Bench) -> Iterator[Row]:
    folder = bench.download(QUEST_63, {"problem.py": WRONG})
    bench.run([bench.dojo, "submit"], folder, status=[1])
    names = ["--help", "list", "hint", "progress"]
    imports = "import click, rich.console"
    commands = [[bench.dojo.with_name("python"), "-c", imports], *([bench.dojo, n] for n in names)]
    floor, *times = interleaved(
        *(partial(milliseconds, partial(bench.run, command, folder)) for command in commands),
        rounds=bench.repeats(20),
    )
    for name, ours in zip(names, times, strict=True):
        yield Row(f"`dojo {name}`", ours, f'`python -c "{imports}"`', floor, at_most=1.5)


def memory(bench: Bench) -> Iterator[Row]:
    folder = bench.download(QUEST_63, {"problem.py": RIGHT})
    ours, theirs = interleaved(
        partial(peak_megabytes, dojo_test(bench, folder), every=0.001),
        partial(peak_megabytes, pytest_q(bench), every=0.001),
        rounds=bench.repeats(7),
    )
    yield Row("peak memory (PSS) of `dojo test`", ours, "`pytest -q`", theirs, "MB", at_most=2)
