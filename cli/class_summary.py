"""The screen of `dojo grade`: a progress bar, then how the class did."""

import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dojo.cli.output import console, printable
from dojo.grader.batch.records import FEEDBACK, GRADES, REPORTS
from dojo.grader.batch.results import Summary
from dojo.grader.quest import Quest

BAR_WIDTH = 40
MOST_COMMON = 8


@contextmanager
def progress_bar(total: int, printing_json: bool) -> Iterator[Callable[[], None]]:
    """A function to call for each submission graded."""
    # JSON on the same terminal would run through the bar.
    if not sys.stderr.isatty() or (printing_json and sys.stdout.isatty()):
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    with Progress(
        "Grading",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task("", total=total)
        yield lambda: progress.advance(task)


def show_summary(quest: Quest, summary: Summary, seed: int, folder: Path) -> None:
    from rich.table import Table
    from rich.text import Text

    screen = console()

    def section(title: str, rows: list[tuple[str, str | Text]]) -> None:
        if not rows:
            return
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", min_width=7, no_wrap=True)
        table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        screen.print(f"\n{title}", style="bold")
        screen.print(table)

    graded = summary.scores.total()
    total = graded + len(summary.not_graded)
    late = f", {summary.late} marked late" if summary.late else ""
    title = printable(quest.manifest.title)
    screen.print(f"{title}: graded {graded} of {total} submissions{late}", style="bold")
    if graded:
        scores = list(summary.scores.elements())
        bands = summary.bands()
        tallest, block = max(bands.values()), "#" if screen.options.ascii_only else "█"
        section(
            f"Scores: mean {statistics.fmean(scores):.1f}, median {statistics.median(scores):g}",
            [
                (band, Text.assemble((block * -(-n * BAR_WIDTH // tallest), "cyan"), f" {n}"))
                for band, n in bands.items()
            ],
        )
    mistakes = summary.mistakes.copy()
    if summary.unloadable:
        mistakes["The file could not be loaded"] += summary.unloadable
    for title, counts in (
        ("Most common mistakes", mistakes),
        ("Checks failed for other reasons", summary.failed_checks),
    ):
        section(title, [(str(n), printable(text)) for text, n in counts.most_common(MOST_COMMON)])
    if summary.not_graded:
        screen.print("\nNot graded", style="bold red")
    for name, reason in summary.not_graded:
        screen.print(printable(" ".join(["  ", *f"{name}: {reason}".split()])), soft_wrap=True)
    if summary.noted:
        screen.print(f"\n{summary.noted} had files to spare: see the note column of {GRADES}.")
    screen.print(
        printable(f"\nWrote {GRADES}, {REPORTS} and {FEEDBACK}/ in {folder}"), soft_wrap=True
    )
    screen.print(f"Repeat this run exactly with: --seed {seed}")
