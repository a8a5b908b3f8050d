"""What a student has submitted."""

from dojo.cli.backend import Record
from dojo.cli.screens.drawing import table
from dojo.cli.screens.layout import Lines
from dojo.grader import _, ngettext


def history_lines(history: list[Record]) -> Lines:
    if not history:
        return [_("Nothing is submitted yet. In a quest's folder, run: dojo submit")]
    rows = [(one.receipt, one.quest, _time(one), _score(one)) for one in history]
    lines = table((_("Receipt"), _("Quest"), _("Submitted"), _("Score")), rows, flexible=1)
    if any(one.older_draft for one in history):
        lines += [
            "",
            "* " + _("An older draft: it was kept offline, and arrived after newer work."),
        ]
    return [*lines, "", _("To get one back, run this in its quest's folder: dojo restore RECEIPT")]


def _time(submission: Record) -> str:
    mark = " *" if submission.older_draft else ""
    return f"{submission.submitted_at.astimezone():%Y-%m-%d %H:%M}{mark}"


def late_words(days: int) -> str:
    return ngettext("{days} day late", "{days} days late", days).format(days=days)


def _score(submission: Record) -> str:
    if submission.score is None:
        waits = _("held back") if submission.held else _("waiting")
        return _("could not be graded") if submission.ungradable else waits
    if submission.hidden:
        return _("{score} (hidden quest)").format(score=submission.score)
    if submission.override is not None:
        return _("{score} (grade set to {grade})").format(
            score=submission.score, grade=submission.override
        )
    if submission.days_late:
        return f"{submission.after_penalty} ({late_words(submission.days_late)})"
    return str(submission.score)
