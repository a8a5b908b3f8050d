"""A passed quest's solutions, and the notes on them."""

import click

from dojo.cli.screens.layout import Lines, one_line, shown
from dojo.cli.screens.lessons import markdown_lines
from dojo.grader import Files, Solutions, _


def solution_lines(solutions: Solutions) -> Lines:
    lines = _source_lines(solutions.files)
    if solutions.notes:
        has_title = solutions.notes.lstrip().startswith("#")
        lines += [] if has_title else [click.style("# " + _("Notes"), bold=True), ""]
        lines += [*markdown_lines(solutions.notes), ""]
    for name, files in solutions.others.items():
        lines += _source_lines(files, _("Another solution, {name}: ").format(name=name))
    return lines


def _source_lines(files: Files, lead: str = "") -> Lines:
    lines = []
    for path, content in files.items():
        source = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        lines += [click.style(one_line(f"# {lead}{path}"), bold=True), *shown(source).split("\n")]
    return lines
