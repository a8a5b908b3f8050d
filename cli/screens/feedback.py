"""Marks and comments on one quest."""

from dojo.cli.client.feedback import Feedback
from dojo.cli.screens.layout import Lines, wrap
from dojo.grader import _


def feedback_lines(feedback: Feedback, *, with_ids: bool = False) -> Lines:
    lines = wrap(f"{feedback.title} ({feedback.quest})", bold=True)
    for mark in feedback.marks:
        given = (
            _("not marked")
            if mark.points is None
            else _("{points:g} of {most:g}").format(points=mark.points, most=mark.max_points)
        )
        lines += wrap(f"{mark.criterion}: {given}", 2)
    if feedback.note:
        lines += ["", *_paragraphs(feedback.note, 2)]
    for one in feedback.comments:
        number = f"Comment {one.id}: " if with_ids else ""
        place = _("{file}, line {line} (receipt {receipt})")
        lines += [
            "",
            *wrap(number + place.format(file=one.file, line=one.line, receipt=one.receipt), 2),
        ]
        lines += [*wrap(one.code, 4, "| "), *_paragraphs(f"{one.author}: {one.text}", 4)]
    if not (feedback.marks or feedback.note or feedback.comments):
        lines += wrap(_("There are no marks or comments."), 2)
    if feedback.notes:
        lines += ["", *_paragraphs("\n".join(feedback.notes), 0)]
    return lines


def _paragraphs(text: str, indent: int) -> Lines:
    return [line for paragraph in text.split("\n") for line in wrap(paragraph, indent) or [""]]
