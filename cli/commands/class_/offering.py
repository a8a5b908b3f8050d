"""The class's settings and its quests."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dojo.cli.classes.options import data_option
from dojo.cli.options import json_option

if TYPE_CHECKING:
    from dojo.server.course import Course
    from dojo.server.quests import ClassQuest


@click.command()
@data_option
@click.option("--name", help="What the class is called.")
@click.option("--timezone", metavar="ZONE", help="The zone of deadlines, such as Asia/Bangkok.")
@click.option("--late-penalty", metavar="PERCENT", help="Taken off for each day, or part of one.")
def settings(data: Path, name: str | None, timezone: str | None, late_penalty: str | None) -> None:
    """Show or change the class's name, time zone and late penalty.

    Example: dojo class settings --timezone Asia/Bangkok --late-penalty 10 --data my-class
    """
    from dojo.cli.classes.teacher import number, opened
    from dojo.cli.layout import say

    penalty = None if late_penalty is None else number(late_penalty) or 0
    with opened(data) as db:
        from dojo.server.course import update_course

        course = update_course(db, name=name, timezone=timezone, late_penalty=penalty)
    say(f"Name: {course.name}\nTime zone: {course.timezone}")
    say(f"Late penalty: {course.late_penalty:g}% a day")


@click.command()
@data_option
@json_option
def quests(data: Path, as_json: bool) -> None:
    """List the class's quests, with how the class is doing on each.

    Example: dojo class quests --data my-class
    """
    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import say, show, table
    from dojo.cli.output import print_json

    with opened(data) as db:
        from dojo.server.course import get_course
        from dojo.server.dashboard import count_set_aside, summaries
        from dojo.server.quests import list_quests

        course, aside = get_course(db), count_set_aside(db)
        found = summaries(db, list_quests(db, hidden=True))
    if as_json:
        print_json(found)
        return
    rows = [
        (
            one.quest.id,
            one.quest.state,
            f"{course.local(one.quest.deadline):%Y-%m-%d %H:%M}" if one.quest.deadline else "-",
            str(one.started),
            str(one.passed),
        )
        for one in found
    ]
    show(table(("Quest", "State", f"Due ({course.timezone})", "Tried", "Passed"), rows, 0))
    for one in found:
        if one.stale:
            say(f"Older checks graded {one.stale}. See: dojo class regrade {one.quest.id}")
    if aside:
        say(f"Set aside, through no fault of the students: {aside}. See: dojo class retry --list")


@click.command()
@click.argument("name", metavar="QUEST")
@data_option
@click.option("--deadline", metavar="WHEN", help="Later work is taken, and is late.")
@click.option("--closes", metavar="WHEN", help="Later work is refused.")
@click.option("--late-penalty", metavar="PERCENT", help="For each day, in place of the class's.")
@click.option("--state", type=click.Choice(["open", "closed", "hidden"]))
@click.option("--solution/--no-solution", default=None, help="Let those who pass see the solution.")
def quest(
    name: str,
    data: Path,
    deadline: str | None,
    closes: str | None,
    late_penalty: str | None,
    state: str | None,
    solution: bool | None,
) -> None:
    """Show or change a quest's deadline, penalty and state.

    WHEN is in the class's time zone, and a date alone means the end of that day. The value "none"
    clears a setting. Grades follow at once.

    Example: dojo class quest 63 --deadline "2027-03-31 17:00" --data my-class
    """
    from dojo.cli.classes.teacher import moment, number, opened, quest_named

    with opened(data) as db:
        from dojo.server.course import get_course
        from dojo.server.quests import update_quest

        changes: dict[str, Any] = {
            "deadline": ... if deadline is None else moment(db, deadline),
            "closes_at": ... if closes is None else moment(db, closes),
            "late_penalty": ... if late_penalty is None else number(late_penalty),
            "state": state or ...,
            "show_solution": ... if solution is None else solution,
        }
        _show_terms(update_quest(db, quest_named(db, name).id, **changes), get_course(db))


@click.command()
@click.argument("names", metavar="[QUEST]...", nargs=-1)
@data_option
def track(names: tuple[str, ...], data: Path) -> None:
    """Take up the bundled quests of a newer dojo.

    An upgrade changes no quest in a class. This adds the bundled quests that the class lacks,
    replaces those that you name, and lists the others that differ.

    Example: dojo class track 63 --data my-class
    """
    from dojo.cli.classes.publishing import show_published
    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import say
    from dojo.grader.catalog import match_id, quest_folders
    from dojo.grader.quest import load_quest

    folders = quest_folders()
    named = {match_id(name, folders) for name in names}
    with opened(data) as db:
        from dojo.server.publishing import publish
        from dojo.server.quests import list_quests

        offered = {one.id: one for one in list_quests(db, hidden=True)}
        for bundled in map(load_quest, folders.values()):
            if bundled.id in named or bundled.id not in offered:
                show_published(bundled.id, publish(db, bundled).change)
            elif bundled.version != offered[bundled.id].version:
                say(f"{bundled.id} differs. To replace it: dojo class track {bundled.id}")
            else:
                say(f"{bundled.id} has the same checks.")


def _show_terms(terms: "ClassQuest", course: "Course") -> None:
    from dojo.cli.layout import say

    solution = "shown to those who pass" if terms.show_solution else "not shown"
    if not terms.has_solution:
        solution = "the class has none. Publish the quest's full folder with: dojo author publish"
    say(f"{terms.id} is {terms.state}.")
    say(f"Deadline: {course.spell(terms.deadline) if terms.deadline else 'none'}")
    say(f"Closes: {course.spell(terms.closes_at) if terms.closes_at else 'never'}")
    say(f"Late penalty: {terms.penalty:g}% a day\nSolution: {solution}")
