from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option
from dojo.cli.commands.options import json_option


@click.command("students")
@click.argument("search", required=False, default="")
@click.option("--dropped", is_flag=True, help="List those who were dropped instead.")
@data_option
@course_option
@json_option
def command(search: str, dropped: bool, data: Path, slug: str | None, as_json: bool) -> None:
    """List the students, or those who match SEARCH.

    Example: dojo class students "lab a" --data my-class
    """
    from dojo.cli.commands.class_access import opened
    from dojo.cli.screens.drawing import table
    from dojo.cli.screens.layout import show
    from dojo.cli.screens.output import print_json

    with opened(data, slug) as scope:
        from dojo.server.people.students import EVERYONE, list_students

        found = list_students(scope, search=search, size=EVERYONE, dropped=dropped).items
    if as_json:
        print_json(found)
        return
    rows = []
    for one in found:
        access = "revoked" if one.revoked else "joined by link" if one.claimed_email else ""
        rows.append((one.name, one.email or one.login, one.section, access))
    show(table(("Name", "Email", "Section", "Access"), rows, flexible=0))
