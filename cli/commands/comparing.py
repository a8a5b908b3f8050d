"""What `dojo similar` and `dojo class similar` share."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from dojo.grader import Quest
    from dojo.grader.similar import Answer

Answers = Callable[[], Iterable["Answer"]]  # a function, since a page reads them a second time


def _refuse_nan(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("Give a number from 0 to 1.")
    return value


html_option = click.option(
    "--html",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Save a page that has each pair side by side, with the matches marked.",
)
least_option = click.option(
    "--least",
    type=click.FloatRange(0, 1),
    callback=_refuse_nan,
    metavar="N",
    help="List pairs from this similarity up, between 0 and 1. By default: 0.5",
)
full_option = click.option(
    "--full",
    is_flag=True,
    help="Leave nothing out. JSON is then an object, with the flags and the quest's solutions.",
)


def compare_and_show(
    quest: "Quest",
    answers: Answers,
    earlier: Answers,
    left_out: Mapping[str, str],
    *,
    least: float | None,
    html: Path | None,
    as_json: bool,
    full: bool,
) -> None:
    from dojo.cli.local.outputs import Output
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.similar import print_comparison, show_comparison
    from dojo.grader.similar import LEAST_SIMILARITY, compare, comparison_page, is_comparison_page

    page = Output(html, "a page of similar work", is_comparison_page) if html else None
    least = LEAST_SIMILARITY if least is None else least
    comparison = compare(quest, answers(), earlier(), least)
    if page:
        parts = comparison_page(quest, comparison, answers(), earlier(), left_out)
        page.save(part.encode(errors="replace") for part in parts)
    if as_json:
        print_comparison(comparison, left_out, full)
    else:
        show_comparison(quest, comparison, left_out, full)
    if page:
        say(f"Saved {html}. It holds students' work, so keep it private.", err=as_json)
    elif comparison.pairs and not as_json:
        say("To read each pair side by side, add: --html similar.html")
