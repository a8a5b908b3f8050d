"""Students press Run: python benchmarks/class_runs.py --help"""

import asyncio
import json
import random
import sys
import time
from collections.abc import Iterator
from copy import copy
from functools import partial

import click
from bench import QUEST_63, ROOT, Bench, require
from class_rig import (
    SETUPS,
    Rig,
    classes,
    machine,
    percentile,
    post_form,
    running,
    setups_argument,
    table_header,
    table_row,
    verdict,
)
from class_rush import Connection, drawn
from measure import interleaved, milliseconds
from student_loop import RIGHT, WRONG, pytest_q

from dojo.grader import find_quest, source_text

EVERY_SECONDS = 10
HANGS = b"def agent_loop(*given, **named):\n    while True:\n        pass\n"
PAGE = f"/quests/{QUEST_63}"
Line = tuple[str, str, str, bool]


def browsers(rig: Rig, count: int) -> Iterator[Connection]:
    """Of new students, who have signed in and opened the quest."""
    for invitation in classes.enrol(rig.scope, count):
        with classes.Caller(rig.server.url) as caller:
            post_form(caller, "/sign-in", code=invitation.code)
            token = caller.get(f"{PAGE}/draft").json()["token"]
            cookies = "; ".join(f"{name}={value}" for name, value in caller.cookies.items())
        headers = {"Accept": "application/json", "Cookie": cookies, "X-CSRFToken": token}
        yield Connection(rig.server.port, headers)


async def timed_run(browser: Connection, source: bytes, due: float) -> tuple[float, bool]:
    """What the Run button sends. Timed from when it was due, so a slow server gets no less load."""
    body = json.dumps({"files": {"problem.py": source_text(source)}}).encode()
    await asyncio.sleep(due - time.monotonic())
    connection = copy(browser)
    await connection.open()
    try:
        shown = (await connection.ask("POST", f"{PAGE}/run", body))["html"]
    finally:
        connection.writer.close()
    return time.monotonic() - due, 'class="outcome passed"' in shown


def one_click(rig: Rig, rounds: int) -> Iterator[Line]:
    """To the end of the server's answer, so without the time that a browser takes to draw it."""
    bench = Bench(rig.folder, ROOT / "benchmarks" / "peers", True, 1, rounds)

    def click_run(browser: Connection, right: bool) -> float:
        source = RIGHT if right else WRONG
        seconds, passed = asyncio.run(timed_run(browser, source, time.monotonic()))
        require(passed == right, "A run gave the wrong verdict.")
        return seconds * 1000

    for right, browser in zip((True, False), browsers(rig, 2), strict=True):
        ours, theirs = interleaved(
            partial(click_run, browser, right),
            partial(milliseconds, pytest_q(bench, right)),
            rounds=rounds,
        )
        figure = f"{ours:.0f} ms beside {theirs:.0f} ms, {ours / theirs:.2f}x"
        work = f"one run, {'right' if right else 'wrong'} answer"
        yield work, figure, "at most 0.5x of `pytest -q`", ours <= theirs / 2


def whole_class(rig: Rig, students: int, rounds: int) -> Iterator[Line]:
    """Half of the answers are wrong. Each student starts at a random moment."""
    chance = random.Random(7)
    answers = [(k == "right", one) for k in ("right", "wrong") for one in drawn(k, students)]
    plan = []
    for browser in browsers(rig, students):
        start = chance.uniform(0, EVERY_SECONDS)
        for number, (right, source) in enumerate(chance.sample(answers, rounds)):
            plan.append((browser, source, start + number * EVERY_SECONDS, right))

    async def everyone() -> list[tuple[float, bool] | BaseException]:
        now = time.monotonic()
        runs = (timed_run(browser, source, now + at) for browser, source, at, _ in plan)
        async with asyncio.timeout(rounds * EVERY_SECONDS + 120):
            return await asyncio.gather(*runs, return_exceptions=True)

    waits, wrong = [], 0
    for (*_, right), outcome in zip(plan, asyncio.run(everyone()), strict=True):
        seconds, passed = outcome if isinstance(outcome, tuple) else (float("inf"), right)
        waits.append(seconds)
        wrong += passed != right
    in_time = sum(seconds <= 1 for seconds in waits) / len(waits)
    figure = (
        f"{in_time:.1%} of {len(waits)} within 1 s, p50 {percentile(waits, 0.5):.2f} s, "
        f"p95 {percentile(waits, 0.95):.2f} s, {waits.count(float('inf'))} refused, {wrong} wrong"
    )
    work = f"{students} students, each every {EVERY_SECONDS} s"
    yield work, figure, "95% within 1 s", in_time >= 0.95 and not wrong


def beside_hangs(rig: Rig, hangers: int) -> Iterator[Line]:
    quest = find_quest(QUEST_63)
    *others, own = browsers(rig, hangers + 1)
    caller = classes.Caller(rig.server.url, *rig.tokens(1))

    def submit() -> None:
        require(caller.graded(RIGHT, quest)["score"] == 100, "A right submission did not pass.")

    async def crowd() -> tuple[float, float, bool]:
        now = time.monotonic()
        hanging = [asyncio.create_task(timed_run(other, HANGS, now)) for other in others]
        waited, passed = await timed_run(own, RIGHT, now + 3)
        submitted = await asyncio.to_thread(milliseconds, submit)
        require(not all(task.done() for task in hanging), "The hanging runs ended too soon.")
        return submitted, waited, passed

    [idle] = interleaved(partial(milliseconds, submit), rounds=5)
    submitted, waited, passed = asyncio.run(crowd())
    figure = f"{submitted:.0f} ms, and {idle:.0f} ms when idle"
    yield f"a submission beside {hangers} hanging runs", figure, "within 1 s", submitted <= 1000
    yield (
        f"a run beside {hangers} hanging runs",
        f"{waited:.1f} s",
        "within 5 s",
        passed and waited <= 5,
    )


@click.command()
@setups_argument
@click.option("--students", type=click.IntRange(3, 1000), default=200)
@click.option("--rounds", type=click.IntRange(1, 6), default=6, help="Runs for each student.")
@click.option("--clicks", type=click.IntRange(1, 50), default=30, help="Runs on the idle server.")
@click.option("--hangers", type=click.IntRange(1, 100), default=20, help="Runs that never end.")
def main(setups: tuple[str, ...], students: int, rounds: int, clicks: int, hangers: int) -> None:
    """Time runs of quest 63: alone beside pytest, in a whole class, and among answers that hang.

    Needs uv, which installs the pinned pytest. The exit status is 1 if a target is missed.
    """
    print(f"{machine()}\n\n{table_header('set-up', 'work', 'figure', 'target', 'met')}", flush=True)
    all_met = True
    for setup in setups or SETUPS:
        with running(setup) as rig:
            parts = (
                one_click(rig, clicks),
                whole_class(rig, students, rounds),
                beside_hangs(rig, hangers),
            )
            for *cells, met in (line for part in parts for line in part):
                print(table_row(setup, *cells, verdict(met)), flush=True)
                all_met &= met
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
