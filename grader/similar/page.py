"""A comparison as one HTML file that loads nothing else."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files as package_files
from typing import TextIO

from markupsafe import Markup

from dojo.grader.quest.folder import Quest
from dojo.grader.report.page import page_template
from dojo.grader.similar.comparing import solutions_of
from dojo.grader.similar.given import Given
from dojo.grader.similar.marking import side_by_side
from dojo.grader.similar.model import CAUTION, Answer, Comparison

PAIRS_SHOWN = 200
_START = '<!doctype html>\n<html lang="en">\n<meta name="generator" content="dojo similar">'


def comparison_page(
    quest: Quest,
    comparison: Comparison,
    answers: Iterable[Answer],
    earlier: Iterable[Answer],
    left_out: Mapping[str, str],
) -> Iterator[str]:
    """The page, in parts. Of the answers, it keeps only those that it shows."""
    given, pairs = Given(quest), comparison.pairs[:PAIRS_SHOWN]
    shown = {side for pair in pairs for side in (("class", pair.a), (pair.kind, pair.b))}
    groups = {"class": answers, "earlier": earlier, "solution": solutions_of(quest)}
    files = {
        (kind, answer.name): answer.files
        for kind, group in groups.items()
        for answer in group
        if (kind, answer.name) in shown
    }
    css = package_files("dojo.templates").joinpath("similar/pairs.css").read_text(encoding="utf-8")
    return page_template("similar/page.html").generate(
        start=Markup(_START),
        css=Markup(css),
        title=quest.manifest.title,
        caution=CAUTION,
        comparison=comparison,
        left_out=left_out,
        pairs=pairs,
        sides=lambda pair: side_by_side(
            given, comparison.common, files["class", pair.a], files[pair.kind, pair.b]
        ),
    )


def is_comparison_page(file: TextIO) -> bool:
    return file.read(len(_START)) == _START
