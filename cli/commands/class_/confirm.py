from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option
from dojo.cli.commands.options import json_option


@click.command("confirm")
@click.argument("wanted", metavar="STUDENT")
@data_option
@course_option
@json_option
def command(wanted: str, data: Path, slug: str | None, as_json: bool) -> None:
    """Say that a student who joined by the link is who they say.

    Rosters then match them like anyone else, and their certificate has no note about their name.

    Example: dojo class confirm alex@example.edu --data my-class
    """
    from dojo.cli.commands.class_access import opened
    from dojo.cli.screens.roster import show_student

    with opened(data, slug) as scope:
        from dojo.server.people.joining import confirm
        from dojo.server.people.students import find_student

        student = find_student(scope, wanted)
        confirm(scope, student.id)
    show_student(student, "is confirmed.", as_json)
