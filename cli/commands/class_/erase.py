from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option, every_course_option
from dojo.cli.commands.options import json_option
from dojo.grader import DojoError


@click.command("erase")
@click.argument("name", metavar="STUDENT")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only says who is meant.")
@data_option
@course_option
@json_option
def command(name: str, yes: bool, data: Path, slug: str | None, as_json: bool) -> None:
    """Delete a student and all their work for good, from the database's files too.

    Backups still hold them. To keep the work, use: dojo class drop

    Example: dojo class erase alex@example.edu --yes --data my-class
    """
    from dojo.cli.commands.class_access import opened
    from dojo.cli.screens.roster import ERASED, show_student

    with opened(data, slug) as scope:
        from dojo.server.people.students import find_for_good
        from dojo.server.records.erasing import erase_student

        student = find_for_good(scope, name)
        if not yes:
            raise DojoError(
                f"This would delete {student.label} and all their work, and cannot be undone.",
                next_step="To do it, add: --yes",
            )
        erase_student(scope, student.id)
    show_student(student, ERASED, as_json)


@click.command("erase")
@click.argument("slug", metavar="ID")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only says what would go.")
@data_option
@json_option
def course(slug: str, yes: bool, data: Path, as_json: bool) -> None:
    """Delete a course for good, with its students, staff, quests and grades.

    Example: dojo class course erase agents-2026 --yes --data my-class
    """
    from dojo.cli.commands.class_access import opened
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.roster import ERASED

    with opened(data, slug) as scope:
        from dojo.server.courses.cache import cache_in
        from dojo.server.courses.course import get_course
        from dojo.server.records.erasing import erase_course

        found = get_course(scope)
        if not yes:
            raise DojoError(
                f"This would delete {found.name} with all its students and their work, "
                "and cannot be undone.",
                next_step="To do it, add: --yes",
            )
        erase_course(scope, cache_in(data, scope.db))
    if as_json:
        print_json({"id": found.slug, "name": found.name})
    else:
        say(f"The course {found.slug} {ERASED}")


@click.command("scrub")
@data_option
@every_course_option
@json_option
def scrub(data: Path, as_json: bool) -> None:
    """Clear deleted records out of the database's files, after an erase that was cut short.

    Example: dojo class scrub --data my-class
    """
    from dojo.cli.commands.class_access import opened_server
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json

    with opened_server(data) as db:
        from dojo.server.store import scrubbing

        scrubbing.scrub(db)
    if as_json:
        print_json({"scrubbed": True})
    else:
        say("The database is written anew, without its deleted records.")
