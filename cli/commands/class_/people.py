"""The roster and access codes."""

from pathlib import Path

import click

from dojo.cli.classes.options import codes_file_option, data_option, existing_file
from dojo.cli.options import json_option


@click.command("import")
@click.argument("roster", type=existing_file)
@data_option
@codes_file_option
@json_option
def import_(roster: Path, data: Path, output: Path | None, as_json: bool) -> None:
    """Add the students in a roster, and print their access codes.

    ROSTER is a file as Canvas, Moodle or a spreadsheet saves it. Those who are in the class
    already keep their codes, and nobody is removed.

    Example: dojo class import roster.csv --data my-class --output codes.csv
    """
    from dojo.cli.classes.codes import hand_out
    from dojo.cli.classes.teacher import opened, require_extra
    from dojo.cli.layout import say

    require_extra()
    from dojo.server.roster import read_roster
    from dojo.server.roster_table import MAX_BYTES
    from dojo.server.students import import_students

    with roster.open("rb") as file:
        rows, skipped = read_roster(file.read(MAX_BYTES + 1), roster.name)
    with opened(data, create=True) as db:
        added = hand_out(lambda: import_students(db, rows), output, as_json)
    for line, name, reason in skipped:
        say(f"Skipped line {line} ({name or 'no name'}). {reason}", err=True)
    say(f"Added {added}. Already in the class: {len(rows) - added}.", err=as_json)


@click.command()
@click.argument("search", required=False, default="")
@data_option
@json_option
def students(search: str, data: Path, as_json: bool) -> None:
    """List the students, or those who match SEARCH.

    Example: dojo class students "lab a" --data my-class
    """
    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import show, table
    from dojo.cli.output import print_json

    with opened(data) as db:
        from dojo.server.students import EVERYONE, list_students

        found = list_students(db, search=search, size=EVERYONE).items
    if as_json:
        print_json(found)
        return
    rows = [(s.name, s.email or s.login, s.section, "revoked" if s.revoked else "") for s in found]
    show(table(("Name", "Email", "Section", "Access"), rows, flexible=0))


@click.command()
@click.argument("names", metavar="[STUDENT]...", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Everyone whose access is not revoked.")
@data_option
@codes_file_option
@json_option
def reissue(
    names: tuple[str, ...], everyone: bool, data: Path, output: Path | None, as_json: bool
) -> None:
    """Give students new access codes, which logs them out everywhere.

    STUDENT is an email address, a login or a part of a name.

    Example: dojo class reissue alex@example.edu --data my-class
    """
    from dojo.cli.classes.codes import hand_out
    from dojo.cli.classes.teacher import opened

    if everyone == bool(names):
        raise click.UsageError("Name the students, or give --all.")
    with opened(data) as db:
        from dojo.server.accounts import reissue_code
        from dojo.server.students import EVERYONE, find_student, list_students

        chosen = list(dict.fromkeys(find_student(db, name) for name in names))
        if everyone:
            chosen = [one for one in list_students(db, size=EVERYONE).items if not one.revoked]
        hand_out(lambda: [reissue_code(db, one) for one in chosen], output, as_json)


@click.command()
@click.argument("name", metavar="STUDENT")
@data_option
def revoke(name: str, data: Path) -> None:
    """Shut a student out. Their work and grades stay.

    Example: dojo class revoke alex@example.edu --data my-class
    """
    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import say

    with opened(data) as db:
        from dojo.server.accounts import revoke_code
        from dojo.server.students import find_student

        student = find_student(db, name)
        revoke_code(db, student)
    say(f"{student.name} can no longer log in. To let them back in, use: dojo class reissue")
