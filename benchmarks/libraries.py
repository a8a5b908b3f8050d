"""`dojo grade` and `dojo watch` on assignments that use libraries, or run a script."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from bench import Argument, Bench
from measure import Row, interleaved, milliseconds
from sample_class import reworded_class
from student_loop import watching
from whole_class import DojoSide, PeerSide

PEER_SAMPLE = 30
PYTEST, UNITTEST = ("pytest", "-q"), ("unittest", "-q", "test_problem")


class Assignment(NamedTuple):
    name: str
    work: str
    packages: tuple[str, ...]
    mistake: tuple[bytes, bytes]  # what a wrong answer has in place of what
    peer: tuple[str, ...] = PYTEST
    options: tuple[str, ...] = ()
    at_least: float = 4

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name("assignments") / self.name

    @property
    def answers(self) -> dict[str, list[bytes]]:
        right = (self.folder / "problem.py").read_bytes()
        return {"right": [right], "wrong": [right.replace(*reversed(self.mistake))]}


VECTORS = Assignment(
    "vectors", "numpy and pydantic", ("numpy", "pydantic"), (b"ge=0", b"ge=1"), UNITTEST
)
SALES = Assignment(
    "sales", "pandas in shared mode", ("pandas",), (b"=True", b"=False"), options=("--shared",)
)
TRIAGE = Assignment("triage", "`openai`", ("openai",), (b"", b'.rstrip(".")'))
BILL = Assignment("bill", "a script with 12 runs", (), (b"> 100", b">= 100"), at_least=3)


def _quest(bench: Bench, assignment: Assignment) -> Path:
    """The peer's own tests. For `openai`, dojo's scripted model takes the place of the mock."""
    source, quest = assignment.folder, bench.folder() / assignment.name
    if assignment is not TRIAGE:
        options = ["--solution", source / "problem.py", *assignment.options]
        bench.run([bench.dojo, "author", "import", source, quest, *options])
        return quest
    (quest / "hidden").mkdir(parents=True)
    shutil.copy(source / "test_problem.py", quest / "hidden")
    shutil.copy(source / "asking_in_dojo.py", quest / "hidden" / "asking.py")
    (quest / "starter.py").write_text("def label(ticket):\n    raise NotImplementedError\n")
    (quest / "quest.toml").write_text(
        'format = 1\ntitle = "Triage"\nendpoint = true\npackages = ["openai"]\n'
    )
    return quest


def _peer(bench: Bench, assignment: Assignment) -> tuple[list[Argument], Path]:
    folder = bench.folder()
    shutil.copytree(assignment.folder, folder, dirs_exist_ok=True)
    return [bench.programs("pytest") / "python", "-m", *assignment.peer], folder


def grade(assignment: Assignment, bench: Bench) -> Iterator[Row]:
    bench = replace(bench, packages=assignment.packages)
    make = partial(reworded_class, assignment.answers)
    ours = DojoSide(bench, _quest(bench, assignment), bench.size(200), make)
    theirs = PeerSide(bench, partial(_peer, bench, assignment), ours, bench.size(PEER_SAMPLE))
    rates = interleaved(ours.per_second, theirs.per_second, rounds=bench.repeats(3), warm_up=False)
    yield Row(
        f"`dojo grade`, {len(ours.labels):,} submissions, {assignment.work}",
        rates[0],
        f"`{assignment.peer[0]}` for each, on every core (timed on the first {len(theirs.sample)})",
        rates[1],
        "a second",
        at_least=assignment.at_least,
    )


def watch(bench: Bench) -> Iterator[Row]:
    bench = replace(bench, packages=TRIAGE.packages)
    [right], [wrong] = TRIAGE.answers.values()
    folder = bench.download(_quest(bench, TRIAGE), {"problem.py": wrong})
    saves = cycle([(right, True), (wrong, False)])
    with watching(bench, folder, "problem.py") as save:
        ours, theirs = interleaved(
            lambda: save(*next(saves)),
            partial(milliseconds, partial(bench.run, *_peer(bench, TRIAGE))),
            rounds=bench.repeats(10),
        )
    yield Row("`dojo watch`, save to verdict, `openai`", ours, "`pytest -q`", theirs, at_most=0.2)
