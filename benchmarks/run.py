"""Measure dojo beside its peers, in one run: python benchmarks/run.py --help"""

import os
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

import click
import libraries
import similar_work
import student_loop
import tenfold
import whole_class
from bench import Bench, Invalid
from measure import HEADER

BENCHMARKS = {
    "test": student_loop.cold_test,
    "track": student_loop.track,
    "watch": student_loop.watch,
    "second-track": student_loop.second_track,
    "start-up": student_loop.start_up,
    "test-memory": student_loop.memory,
    "grade-pytest": whole_class.beside_pytest,
    "grade-gradescope": whole_class.beside_gradescope,
    "grade-numpy": partial(libraries.grade, libraries.VECTORS),
    "grade-pandas": partial(libraries.grade, libraries.SALES),
    "grade-openai": partial(libraries.grade, libraries.TRIAGE),
    "grade-script": partial(libraries.grade, libraries.BILL),
    "watch-openai": libraries.watch,
    "grade-memory": whole_class.memory,
    "similar-found": similar_work.found,
    "similar-time": similar_work.beside_copydetect,
    "similar-growth": similar_work.growth,
    "tenfold-student": partial(tenfold.compare, tenfold.student),
    "tenfold-import": partial(tenfold.compare, tenfold.author_of_a_suite),
    "tenfold-check": partial(tenfold.compare, tenfold.author_of_quests),
    "tenfold-grade": partial(tenfold.compare, tenfold.teacher),
    "tenfold-notebooks": partial(tenfold.compare, tenfold.teacher_of_notebooks),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--peers",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=Path(__file__).parent / "peers",
    help="Other suites for the peers, laid out like benchmarks/peers.",
)
@click.option("--installed", is_flag=True, help="Measure this environment's dojo; build no wheel.")
@click.option("--scale", default=1.0, help="Multiply the number of submissions, such as by 0.1.")
@click.option("--rounds", type=click.IntRange(min=1), help="Measure each side this many times.")
def main(
    names: tuple[str, ...], peers: Path, installed: bool, scale: float, rounds: int | None
) -> None:
    """Print a Markdown table of the named benchmarks, or of all. Needs Linux, git and uv.

    dojo's wheel and each pinned peer are installed apart in a temporary folder. The sides take
    turns, and each figure is a median. The exit status is 1 if a target is missed, and 2 if a
    side did not do its work.
    """
    cores = len(os.sched_getaffinity(0))
    print(f"Python {platform.python_version()}, {platform.platform()}, {cores} cores\n\n{HEADER}")
    status = 0
    with tempfile.TemporaryDirectory(prefix="dojo-benchmarks-") as scratch:
        bench = Bench(Path(scratch), peers, installed, scale, rounds)
        for name in names or BENCHMARKS:
            try:
                for row in BENCHMARKS[name](bench):
                    print(row, flush=True)
                    status = max(status, int(not row.met))
            except Invalid as reason:
                print(f"{name} has no figure. {reason}", file=sys.stderr)
                status = 2
    sys.exit(status)


if __name__ == "__main__":
    main()
