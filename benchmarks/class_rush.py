"""A whole class submits at one moment: python benchmarks/class_rush.py --help"""

import asyncio
import json
import random
import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
from bench import CORPUS, QUEST_63, require
from class_rig import (
    SETUPS,
    Rig,
    classes,
    machine,
    percentile,
    running,
    setups_argument,
    table_header,
    table_row,
    verdict,
)

from dojo.grader.quest.catalog import find_quest

PATIENCE_SECONDS = 900
COLUMNS = (
    "set-up",
    "students",
    "receipt p50",
    "receipt p99",
    "verdict p50",
    "verdict p99",
    "graded a second",
    "`dojo grade`",
    "ratio",
    "wrong verdicts",
    "met",
)


@dataclass
class Timing:
    receipt: float
    verdict: float
    score: int | None


class Connection:
    """The least HTTP that will do, since the students here share the server's cores."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self.port = port
        self.headers = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    async def open(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    async def ask(self, method: str, path: str, body: bytes = b"") -> dict:
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n"
            f"{self.headers}\r\n".encode()
            + body
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode().lower()
        reply = await self.reader.readexactly(int(head.split("content-length:")[1].split()[0]))
        require(head.split()[1] in ("200", "201"), f"{path} was answered with {reply!r}")
        return json.loads(reply)


async def student(connection: Connection, body: bytes, started: float) -> Timing:
    """Asks as `dojo submit` does, but without its retries."""
    await connection.open()
    entry = await connection.ask("POST", "/api/v1/submissions", body)
    receipt = time.monotonic() - started
    while entry["state"] == "queued":
        wait = min(2 + (entry["place"] or 1) // 10, 25)
        path = f"/api/v1/submissions/{entry['receipt']}?wait={wait}"
        entry = await connection.ask("GET", path)
    connection.writer.close()
    return Timing(receipt, time.monotonic() - started, entry["score"])


def rush(rig: Rig, sources: list[bytes]) -> list[Timing]:
    quest = find_quest(QUEST_63)
    bodies = [json.dumps(classes.work(source, quest)).encode() for source in sources]
    connections = [
        Connection(rig.server.port, {"Authorization": f"Bearer {token}"})
        for token in rig.tokens(len(sources))
    ]

    async def everyone() -> list[Timing]:
        started = time.monotonic()
        async with asyncio.timeout(PATIENCE_SECONDS):
            pairs = zip(connections, bodies, strict=True)
            return await asyncio.gather(*(student(*pair, started) for pair in pairs))

    return asyncio.run(everyone())


def batch_rate(rig: Rig, sources: list[bytes]) -> float:
    """Submissions a second through `dojo grade`."""
    folder = rig.folder / "batch"
    folder.mkdir()
    for number, source in enumerate(sources):
        (folder / f"sample{number:05}.py").write_bytes(source)
    started = time.monotonic()
    done = rig.server.dojo("grade", QUEST_63, folder, "--json", timeout=PATIENCE_SECONDS)
    seconds = time.monotonic() - started
    scores = [json.loads(line)["score"] for line in done.stdout.splitlines()]
    require(scores == [100] * len(sources), f"dojo grade did not pass them all: {done.stderr}")
    return len(sources) / seconds


def drawn(kind: str, count: int) -> list[bytes]:
    """Each differs, so that no cache could help."""
    paths: list[Path] = sorted((CORPUS / kind).glob("*.py"))
    return [paths[n % len(paths)].read_bytes() + b"\n# %d\n" % n for n in range(count)]


def rate(timings: list[Timing]) -> float:
    return len(timings) / max(one.verdict for one in timings)


def figures(timings: list[Timing]) -> list[str]:
    receipts, verdicts = [one.receipt for one in timings], [one.verdict for one in timings]
    waits = [percentile(each, share) for each in (receipts, verdicts) for share in (0.5, 0.99)]
    return [*(f"{seconds:.1f} s" for seconds in waits), f"{rate(timings):.1f}"]


def only_right(rig: Rig, students: int) -> tuple[list[object], bool]:
    right = drawn("right", students)
    timings = rush(rig, right)
    beside, wrong = batch_rate(rig, right), sum(one.score != 100 for one in timings)
    ratio = rate(timings) / beside
    cells = [f"{students:,}, all right", *figures(timings), f"{beside:.1f}", f"{ratio:.2f}x", wrong]
    return cells, not wrong and ratio >= 0.5


def some_unruly(rig: Rig, students: int, unruly: int) -> tuple[list[object], bool]:
    mixed = [(True, source) for source in drawn("right", students - unruly)]
    mixed += [(False, source) for source in drawn("unruly", unruly)]
    random.Random(7).shuffle(mixed)
    timings = rush(rig, [source for _, source in mixed])
    pairs = zip(mixed, timings, strict=True)
    wrong = sum(one.score is None or (one.score == 100) != right for (right, _), one in pairs)
    return [f"{students:,}, {unruly} unruly", *figures(timings), "", "", wrong], not wrong


def measure(setup: str, students: int, unruly: int) -> Iterator[tuple[list[object], bool]]:
    with running(setup) as rig:
        yield only_right(rig, students)
        if unruly:
            yield some_unruly(rig, students, unruly)


@click.command()
@setups_argument
@click.option("--students", type=click.IntRange(2, 2000), default=1000)
@click.option("--unruly", type=click.FloatRange(0, 0.5), default=0.05, help="Their share.")
def main(setups: tuple[str, ...], students: int, unruly: float) -> None:
    """Time receipts and verdicts for quest 63, beside dojo grade on the same files.

    A student who gets no receipt stops the run. The exit status is 1 if a verdict is wrong or the
    throughput is under half of dojo grade's.
    """
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10_000), most))
    print(f"{machine()}\n\n{table_header(*COLUMNS)}", flush=True)
    all_met = True
    for setup in setups or SETUPS:
        for cells, met in measure(setup, students, round(students * unruly)):
            print(table_row(setup, *cells, verdict(met)), flush=True)
            all_met &= met
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
