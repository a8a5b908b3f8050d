from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from dojo.cli.commands.class_options import (
    codes_file_option,
    course_option,
    data_option,
    existing_file,
)
from dojo.cli.commands.options import json_option
from dojo.grader import DojoError

if TYPE_CHECKING:
    from dojo.server.people.admission import Answers
    from dojo.server.people.roster import Roster
    from dojo.server.store.scope import Scope


@click.command("import")
@click.argument("path", metavar="ROSTER", type=existing_file)
@click.option("--dry-run", is_flag=True, help="Only show what would be added and changed.")
@click.option(
    "--same",
    multiple=True,
    metavar="ROW[=STUDENT]",
    help="Answer a question: this row is a student who is in the class. ROW may be: all",
)
@click.option(
    "--new",
    multiple=True,
    metavar="ROW",
    help="Answer a question: this row is another person. ROW may be: all",
)
@data_option
@course_option
@codes_file_option
@json_option
def command(
    path: Path,
    dry_run: bool,
    same: tuple[str, ...],
    new: tuple[str, ...],
    data: Path,
    slug: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Add the students in a roster, update the others, and print the new access codes.

    ROSTER is a file as Canvas, Moodle or a spreadsheet saves it. Those who are in the class
    already keep their codes, and nobody is removed. If a row may be one of them, this changes
    nothing and asks. ROW is the row's address or login.

    Example: dojo class import roster.csv --data my-class --output codes.csv
    """
    from dojo.cli.commands.class_access import opened, previewed, require_extra
    from dojo.cli.screens.roster import show_import, show_preview, show_questions

    require_extra()
    from dojo.cli.commands.handing_out import hand_out
    from dojo.server.people.admission import Admission
    from dojo.server.people.roster import read_roster
    from dojo.server.people.roster_table import MAX_BYTES

    with path.open("rb") as file:
        roster = read_roster(file.read(MAX_BYTES + 1), path.name)
    with previewed(data, slug) if dry_run else opened(data, slug, create=True) as scope:
        answers = _answers(scope, roster, same, new)
        if dry_run:
            show_preview(Admission(scope, roster.rows, answers), roster.skipped, as_json)
            return

        def plan() -> Admission:
            admission = Admission(scope, roster.rows, answers)
            if admission.questions:
                show_questions(admission.questions, err=True)
                raise DojoError(
                    "Nothing was imported, because dojo cannot tell who these rows are.",
                    next_step="Run this again with an answer to each. To answer all the rest "
                    "alike, add --same all or --new all",
                )
            return admission

        show_import(hand_out(scope, plan, output, as_json), roster.skipped, err=as_json)


def _answers(
    scope: "Scope", roster: "Roster", same: tuple[str, ...], new: tuple[str, ...]
) -> "Answers":
    from dojo.server.people.admission import ALL
    from dojo.server.people.students import find_student

    keys = {ALL, *(row.key for row in roster.rows)}
    given: list[tuple[str, int | Literal["new", "same"]]] = [(key, "new") for key in new]
    for text in same:
        key, _, who = (text, "", "") if text.lower() in keys else text.partition("=")
        given.append((key, find_student(scope, who, dropped=True).id if who else "same"))
    answers = {key.lower(): answer for key, answer in given}
    for key, answer in given:
        if key.lower() not in keys:
            raise click.UsageError(f"No row of the roster has the address or login {key!r}.")
        if answers[key.lower()] != answer:
            raise click.UsageError(f"{key!r} has two different answers.")
    return answers
