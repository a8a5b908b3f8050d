"""A run of a quest's example, line by line as it happens."""

from typing import TextIO

import click
from msgspec.structs import replace

from dojo.cli.screens.layout import Lines, clip, fill, one_line, pad, show, width, wrap
from dojo.cli.screens.report import failure_lines, report_lines
from dojo.grader import ENGLISH, Step, _, spoken
from dojo.grader.example import Showing


class RunScreen:
    def __init__(self, title: str) -> None:
        self._title = title
        self._gap = [""]
        # Labels such as "call 12" are longer in the other languages.
        self._label_cells = 9 if spoken.get() == ENGLISH else 15

    def begin(self, heading: str) -> None:
        show([*wrap(self._title, bold=True), *wrap(heading)])

    def step(self, step: Step) -> None:
        room = width() - self._label_cells - 2
        call, outcome = one_line(step.call), one_line(step.outcome)
        if call and len(fill(f"{call} {outcome}", room)) == 1:
            lines = [f"{call} {click.style(outcome, 'cyan')}" if outcome else call]
        else:
            lines = fill(call, room) if call else []
            lines += [f"  {click.style(line, 'cyan')}" for line in fill(outcome, room - 2) if line]
        label = click.style(
            pad(clip(one_line(step.label), self._label_cells - 1), self._label_cells), dim=True
        )
        leads = [label, *[" " * self._label_cells] * len(lines)]
        lines = [f"  {lead}{line}" for lead, line in zip(leads, lines or [""], strict=False)]
        show(self._gap + lines)
        self._gap = []

    def end(self, showing: Showing) -> None:
        for note in showing.notes:
            show(["", *wrap(one_line(_("Note: {note}").format(note=note)))])
        if showing.fault:
            show([""])
        elif showing.report.error:
            show(report_lines(showing.report)[1:])
        elif showing.failure:
            # Its trace has been shown already.
            show(
                [
                    "",
                    *failure_lines(
                        replace(showing.failure, title=_("The run did not finish."), trace=[])
                    ),
                ]
            )
        else:
            result = [line for item in showing.result for line in _hanging(item)]
            ending = _("A run is not graded. Check your code with: dojo test")
            show(["", *wrap(_("Result"), bold=True), *result, "", *wrap(ending, dim=True)])


def _hanging(text: str) -> Lines:
    """Later lines go further in, so that each item's start can be found."""
    margin = " " * (2 + len(text) - len(text.lstrip(" ")))
    first, *rest = fill(one_line(text).lstrip(" "), width() - len(margin) - 4)
    return [margin + first, *(f"{margin}    {line}" for line in rest)]


def is_run_page(file: TextIO) -> bool:
    """Whether this is a page that `dojo run --html` saved."""
    start = file.read(100_000)
    is_marked = '<meta name="generator" content="dojo run">' in start
    # Release 0.1.0 left no mark.
    return (is_marked or ": a run</title>" in start) and '<body class="report">' in start
