"""The other commands, each on an input of the usual size and on one ten times as large."""

import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import msgspec
from bench import QUEST_63, ROOT, Argument, Bench
from measure import Measurement, Row, interleaved, milliseconds
from sample_class import make_class
from student_loop import RIGHT

from dojo.cli.local.records import add_submission
from dojo.grader.quest.folder import load_quest
from dojo.grader.report.model import Report

# Ten times the work in ten times the time, with a fifth to spare for noise.
LINEAR = 12

# What to time, by the command's name, given how many times the usual size its input is.
Scenario = Callable[[Bench, int], dict[str, Measurement]]


def timed(
    bench: Bench, *words: Argument, cwd: Path | None = None, home: Path | None = None
) -> Measurement:
    """Without `cwd`, each run has an empty folder."""
    return lambda: milliseconds(
        partial(bench.run, [bench.dojo, *words], cwd or bench.folder(), home=home)
    )


def student(bench: Bench, times: int) -> dict[str, Measurement]:
    """10 more quests, 50 submissions and a 200-line answer"""
    home, shelf = bench.folder(), bench.folder()
    for number in range(10 * times):
        shutil.copytree(ROOT / "quests" / QUEST_63, shelf / f"sample-{number:03}")
    bench.run([bench.dojo, "config", "quests", shelf], home=home)
    padding = b"".join(b"\n\ndef helper_%d(x):\n    return [x]\n" % n for n in range(45 * times))
    files = {"problem.py": RIGHT + padding}
    folder = bench.download(QUEST_63, files, home)
    report = bench.run([bench.dojo, "submit", "--json"], folder, home=home)
    with patch.dict(os.environ, DOJO_HOME=str(home)):
        for _ in range(50 * times - 1):
            add_submission(files, msgspec.convert(json.loads(report), Report))
    answers = ",".join("A" for _ in load_quest(ROOT / "quests" / QUEST_63).manifest.quiz)
    here = partial(timed, bench, cwd=folder, home=home)
    plain = ["list", "progress", "history", "hint", "lesson", "test", "submit", "run", "config"]
    return {name: here(name) for name in [*plain, "doctor"]} | {
        "test --html": here("test", "--html", "report.html"),
        "quiz": here("quiz", "--answers", answers),
        "completion": here("completion", "bash"),
        "download": timed(bench, "download", QUEST_63, home=home),
        "start": timed(bench, "start", QUEST_63, home=home),
        # In this order, so that each round ends with the answer back in its place.
        "reset": here("reset"),
        "restore": here("restore"),
    }


def author_of_a_suite(bench: Bench, times: int) -> dict[str, Measurement]:
    """12 checks"""
    suite, solution = bench.suite("pytest"), bench.folder() / "problem.py"
    solution.write_bytes(RIGHT)
    for number in range(1, times):
        shutil.copy(suite / "test_problem.py", suite / f"test_copy_{number}.py")
    quest = bench.folder() / "imported"
    bench.run([bench.dojo, "author", "import", suite, quest, "--solution", solution])
    return {
        "author import": timed(bench, "author", "import", suite, "new", "--solution", solution),
        "author preview": timed(bench, "author", "preview", quest),
        "test": timed(bench, "test", cwd=bench.download(quest, {"problem.py": RIGHT})),
        "author translate": timed(bench, "author", "translate", quest, "th"),
        "grade --gradescope": timed(bench, "grade", quest, solution, "--gradescope", "out.json"),
    } | {
        f"author export --for {kind}": timed(
            bench, "author", "export", quest, "a.zip", "--for", kind
        )
        for kind in ("gradescope", "github", "handout")
    }


def author_of_quests(bench: Bench, times: int) -> dict[str, Measurement]:
    """1 new quest"""
    shelf = bench.folder()
    for number in range(times):
        bench.run([bench.dojo, "author", "new", f"sample-{number}"], shelf)
    return {
        "author new": timed(bench, "author", "new", "another"),
        "author check": timed(bench, "author", "check", *shelf.iterdir()),
    }


def teacher(bench: Bench, times: int) -> dict[str, Measurement]:
    """a zip of 30 submissions"""
    folder = bench.folder()
    make_class(folder, 30 * times)
    return {
        "grade": timed(bench, "grade", QUEST_63, shutil.make_archive(str(folder), "zip", folder))
    }


def teacher_of_notebooks(bench: Bench, times: int) -> dict[str, Measurement]:
    """30 notebooks, each with a 200 kB picture and in a zip of its own"""
    answers, folder = bench.folder(), bench.folder()
    picture = {"output_type": "display_data", "data": {"image/png": os.urandom(100_000).hex()}}
    for name in make_class(answers, 30 * times):
        sources = ["%pip install rich", (answers / name).read_text(encoding="utf-8")]
        cells = [{"cell_type": "code", "source": text, "outputs": []} for text in sources]
        cells[-1]["outputs"] = [picture]
        with zipfile.ZipFile((folder / name).with_suffix(".zip"), "w") as archive:
            archive.writestr("Untitled.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    handed_in = shutil.make_archive(str(folder), "zip", folder)
    return {name: timed(bench, name, QUEST_63, handed_in) for name in ("grade", "similar")}


def compare(scenario: Scenario, bench: Bench) -> Iterator[Row]:
    large, small = scenario(bench, 10), scenario(bench, 1)
    sides = [side for name in large for side in (large[name], small[name])]
    times = interleaved(*sides, rounds=bench.repeats(3), warm_up=False)
    for name, ours, usual in zip(large, times[::2], times[1::2], strict=True):
        yield Row(
            f"`dojo {name}`, tenfold", ours, f"with {scenario.__doc__}", usual, at_most=LINEAR
        )
