"""What an import does to each person, and what became of one student."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dojo.cli.screens.layout import say
from dojo.cli.screens.output import print_json

if TYPE_CHECKING:
    from dojo.server.people.admission import Admission, Question
    from dojo.server.people.roster import Skipped
    from dojo.server.people.students import Student

ERASED = "is erased. Backups and files that you saved earlier are not changed."


def show_student(student: "Student", news: str, as_json: bool) -> None:
    if as_json:
        print_json(student)
    else:
        say(f"{student.label} {news}")


def show_import(admission: "Admission", skipped: Sequence["Skipped"], *, err: bool) -> None:
    """After the table of codes, which names those who were added."""
    for one in admission.added:
        if one.news:
            say(f"Added: {one.label}. {one.news}", err=err)
    _show_others(admission, skipped, "Updated", err)
    known = len(admission.changed) + len(admission.unchanged)
    say(f"Added {len(admission.added)}. Already in the class: {known}.", err=err)


def show_preview(admission: "Admission", skipped: Sequence["Skipped"], as_json: bool) -> None:
    if as_json:
        questions = [
            {
                "row": one.row.key,
                "name": one.row.name,
                "may_be": [c.student for c in one.candidates],
            }
            for one in admission.questions
        ]
        print_json(
            {
                "add": [one.details for one in admission.added],
                "change": [{"from": one.student, "to": one.details} for one in admission.changed],
                "unchanged": [one.student for one in admission.unchanged],
                "not_in_file": admission.missing,
                "questions": questions,
                "skipped": [one._asdict() for one in skipped],
            }
        )
        return
    for one in admission.added:
        say(f"Would add: {one.label}. {one.news}".strip())
    _show_others(admission, skipped, "Would update", False)
    show_questions(admission.questions, err=False)
    say("Nothing was changed. To import, run this again without --dry-run.")


def show_questions(questions: Sequence["Question"], *, err: bool) -> None:
    for question in questions:
        key = question.row.key
        say(f"Who is {question.label}?", err=err)
        for student, shared, _ in question.candidates:
            answer = key if len(question.candidates) == 1 else f"{key}=id:{student.id}"
            choice = f"{student.label}, who has the same {' and '.join(shared)}"
            if student.unconfirmed:
                choice += f", {student.unconfirmed} and is not confirmed"
            say(f"  {choice}: --same {shlex.quote(answer)}", err=err)
        say(f"  Another person: --new {shlex.quote(key)}", err=err)


def _show_others(
    admission: "Admission", skipped: Sequence["Skipped"], verb: str, err: bool
) -> None:
    for heading, outcomes in ((verb, admission.changed), ("No change", admission.unchanged)):
        for one in outcomes:
            say(f"{heading}: {one.label}. {one.news}".strip(), err=err)
    for student in admission.missing:
        say(f"Not in this file, and still in the class: {student.label}.", err=err)
    for row in skipped:
        place = row.place[0].lower() + row.place[1:]
        who = f" ({row.name or 'no name'})" if row.line else ""
        say(f"Skipped {place}{who}. {row.reason}", err=True)
