"""`dojo similar` beside copydetect: what each finds, how long it takes, and how that grows."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench import Bench, require
from copied_classes import Class, Pair, classes, large_class
from measure import Row, interleaved, milliseconds, peak_megabytes

DRIVER = Path(__file__).parent / "peers" / "copydetect" / "pairs.py"
NOISES = (10, 15, 20, 25, 30, 40, 60)
THRESHOLDS = [step / 50 for step in range(10, 50)]
# copydetect gives each file of a pair its own share.
SHARES = {"smaller": min, "larger": max}

Shares = dict[Pair, list[float]]


class Setting(NamedTuple):
    noise: int
    share: str
    threshold: float

    def listed(self, by_noise: dict[int, list[Shares]]) -> list[set[Pair]]:
        pick = SHARES[self.share]
        return [
            {pair for pair, shares in one.items() if pick(shares) >= self.threshold}
            for one in by_noise[self.noise]
        ]


class Tally(NamedTuple):
    found: Counter[str]  # by the level of disguise
    false: int

    @classmethod
    def of(cls, rooms: Sequence[Class], listed: Sequence[set[Pair]]) -> "Tally":
        found: Counter[str] = Counter()
        for room, pairs in zip(rooms, listed, strict=True):
            found.update(level for pair, level in room.copies().items() if pair in pairs)
        return cls(found, sum(map(len, listed)) - found.total())


def found(bench: Bench) -> Iterator[Row]:
    """dojo has its defaults. copydetect has the settings that do best on the same classes."""
    for name, held_out in (("classes tuned on", False), ("held-out classes", True)):
        rooms = list(classes(bench.folder(), held_out=held_out))
        ours = Tally.of(rooms, [_pairs(_dojo(bench, room)) for room in rooms])
        shares = {noise: _copydetect(bench, rooms, noise) for noise in NOISES}
        settings = [Setting(n, share, at) for n in NOISES for share in SHARES for at in THRESHOLDS]
        tallies = {setting: Tally.of(rooms, setting.listed(shares)) for setting in settings}
        usual = Setting(25, "larger", 0.33)
        # Of those with no more false pairs than dojo, the one that finds most.
        best = max(
            settings,
            key=lambda one: (-max(tallies[one].false, ours.false), tallies[one].found.total()),
        )
        # Of those that find as many as dojo, the one with the fewest false pairs.
        keen = max(
            settings,
            key=lambda one: (
                min(tallies[one].found.total(), ours.found.total()),
                -tallies[one].false,
            ),
        )
        every = Tally.of(rooms, [set(room.copies()) for room in rooms])
        apart = sum(len(r.levels) * (len(r.levels) - 1) // 2 for r in rooms) - every.found.total()
        print(f"{len(rooms)} {name}, with {apart:,} pairs written apart", file=sys.stderr)
        for who, tally in [
            ("all copies", every),
            ("dojo", ours),
            (best, tallies[best]),
            (keen, tallies[keen]),
            (f"copydetect's defaults, {usual}", Tally.of(rooms, usual.listed(shares))),
        ]:
            print(f"  {who}: {sorted(tally.found.items())}, {tally.false} false", file=sys.stderr)
        yield Row(
            f"copies found of {every.found.total()}, {name} ({ours.false} false pairs)",
            ours.found.total(),
            f"copydetect at its best settings ({tallies[best].false} false pairs)",
            tallies[best].found.total(),
            "pairs",
            at_least=1,
        )


def beside_copydetect(bench: Bench) -> Iterator[Row]:
    room = large_class(bench.folder() / "class", bench.size(1000))
    bench.python_with("copydetect")
    _verify(room, _dojo(bench, room))
    sides = partial(_dojo, bench, room), partial(_copydetect, bench, [room], 25)
    times = interleaved(
        *(partial(milliseconds, side) for side in sides), rounds=bench.repeats(1), warm_up=False
    )
    yield Row(
        f"`dojo similar`, {len(room.levels):,} answers",
        times[0] / 1000,
        "copydetect, with no report",
        times[1] / 1000,
        "s",
        at_most=0.5,
    )


def growth(bench: Bench) -> Iterator[Row]:
    rooms = [large_class(bench.folder() / "class", bench.size(size)) for size in (10_000, 1000)]
    outputs = [_dojo(bench, room) for room in rooms]
    for room, output in zip(rooms, outputs, strict=True):
        _verify(room, output)
    runs = [partial(_dojo, bench, room) for room in rooms]
    times = interleaved(
        *(partial(milliseconds, run) for run in runs), rounds=bench.repeats(3), warm_up=False
    )
    figures = {
        ("time", "s"): [time / 1000 for time in times],
        ("peak memory (PSS)", "MB"): [peak_megabytes(run, every=0.1) for run in runs],
        ("output", "pairs"): list(map(len, outputs)),
    }
    large, small = (f"{len(room.levels):,} answers" for room in rooms)
    for (what, unit), (more, fewer) in figures.items():
        yield Row(f"{what} of `dojo similar`, {large}", more, small, fewer, unit, at_most=13)


def _verify(room: Class, output: list[dict[str, Any]]) -> None:
    tally, planted = Tally.of([room], [_pairs(output)]), len(room.copies())
    summary = f"{tally.found.total()} of {planted} copies, and {tally.false} other pairs"
    print(f"Among {len(room.levels):,} answers dojo listed {summary}.", file=sys.stderr)
    require(tally.found.total() >= 0.9 * planted, f"dojo listed only {summary}.")


def _dojo(bench: Bench, room: Class) -> list[dict[str, Any]]:
    return json.loads(bench.run([bench.dojo, "similar", room.quest, room.folder, "--json"]))


def _pairs(output: list[dict[str, Any]]) -> set[Pair]:
    return {frozenset((pair["a"], pair["b"])) for pair in output}


def _copydetect(bench: Bench, rooms: Sequence[Class], noise: int) -> list[Shares]:
    """With a window of 1, which keeps every fingerprint."""
    jobs = json.dumps([[str(room.folder), str(room.given()), noise, 1] for room in rooms])
    output = bench.run([bench.python_with("copydetect"), DRIVER, jobs])
    return [{frozenset((a, b)): shares for a, b, *shares in one} for one in json.loads(output)]
