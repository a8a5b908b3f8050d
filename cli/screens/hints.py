"""The hints that a student asked for."""

from collections.abc import Callable

from dojo.cli.local.hints import Advice
from dojo.cli.screens.layout import Lines, wrap
from dojo.grader import _


def hint_lines(advice: Advice, translate: Callable[[str], str]) -> Lines:
    lines: Lines = []
    if advice.diagnosis:
        lines += wrap(translate(advice.diagnosis.title), lead=_("Your last run: "), bold=True)
        lines += [*wrap(translate(advice.diagnosis.hint), 2), ""]
    for number, hint in advice.hints.items():
        lines += wrap(
            _("Hint {number} of {total}").format(number=number, total=advice.total), bold=True
        )
        lines += [*wrap(translate(hint).strip(), 2), ""]
    if advice.more:
        return lines + wrap(_("Ask again for another hint."), dim=True)
    ending = _("That is every hint.") if advice.total else _("This quest has no hints of its own.")
    return lines + wrap(f"{ending} " + _("The rules are in: dojo lesson"), dim=True)
