from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dojo.cli.commands.class_options import course_option, data_option

if TYPE_CHECKING:
    from dojo.server.courses.course import Course
    from dojo.server.courses.quests import ClassQuest


@click.command("quest")
@click.argument("name", metavar="QUEST")
@data_option
@course_option
@click.option("--opens", metavar="WHEN", help="Until then, students do not see it.")
@click.option("--deadline", metavar="WHEN", help="Later work is taken, and is late.")
@click.option(
    "--section",
    "sections",
    metavar="NAME",
    multiple=True,
    help="Give --deadline to this section only. May be repeated.",
)
@click.option("--closes", metavar="WHEN", help="Later work is refused.")
@click.option("--late-penalty", metavar="PERCENT", help="For each day, in place of the class's.")
@click.option("--points", metavar="N", help="What full marks are worth. It starts at 100.")
@click.option("--tries", metavar="N", help="How many submissions each student may have graded.")
@click.option(
    "--hold-secret/--no-hold-secret",
    default=None,
    help="Hold back the secret checks' results, and the score, until the deadline.",
)
@click.option("--state", type=click.Choice(["open", "closed", "hidden"]))
@click.option("--solution/--no-solution", default=None, help="Let those who pass see the solution.")
def command(
    name: str,
    data: Path,
    slug: str | None,
    opens: str | None,
    deadline: str | None,
    sections: tuple[str, ...],
    closes: str | None,
    late_penalty: str | None,
    points: str | None,
    tries: str | None,
    hold_secret: bool | None,
    state: str | None,
    solution: bool | None,
) -> None:
    """Show or change a quest's terms: its dates, points, tries and state.

    WHEN is in the class's time zone. A date alone means the end of that day, and for --opens its
    start. The value "none" clears a setting. Grades follow at once.

    Example: dojo class quest 63 --deadline "2027-03-31 17:00" --data my-class
    """
    from dojo.cli.commands.class_access import moment, number, opened, quest_named

    others = (opens, closes, late_penalty, points, tries, hold_secret, state, solution)
    if sections and (deadline is None or any(other is not None for other in others)):
        raise click.UsageError("--section goes with --deadline, and with no other setting.")
    with opened(data, slug) as scope:
        from dojo.server.courses.course import get_course
        from dojo.server.courses.quests import update_quest

        changes: dict[str, Any] = {
            "opens_at": ... if opens is None else moment(scope, opens, start_of_day=True),
            "deadline": ... if deadline is None else moment(scope, deadline),
            "closes_at": ... if closes is None else moment(scope, closes),
            "late_penalty": ... if late_penalty is None else number(late_penalty),
            "points": ... if points is None else number(points),
            "max_tries": ... if tries is None else number(tries),
            "hold_secret": ... if hold_secret is None else hold_secret,
            "state": state or ...,
            "show_solution": ... if solution is None else solution,
        }
        if sections:
            changes = {"section_deadlines": dict.fromkeys(sections, changes["deadline"])}
        _show_terms(update_quest(scope, quest_named(scope, name).id, **changes), get_course(scope))


def _show_terms(quest: "ClassQuest", course: "Course") -> None:
    from dojo.cli.screens.layout import one_line, say
    from dojo.grader import install_command
    from dojo.server.grading.wording import state_in_words

    solution = "shown to those who pass" if quest.show_solution else "not shown"
    if not quest.has_solution:
        solution = (
            "the class has none. Publish the quest's full folder with dojo author publish, "
            f"or for a bundled quest run: dojo class track {quest.id}"
        )
    say(state_in_words(course, quest))
    if quest.missing_packages:
        say(f"To install what it needs, run: {install_command(quest.missing_packages)}")
    if quest.opens_at:
        say(f"Opens: {course.spell(quest.opens_at)}")
    say(f"Deadline: {course.spell(quest.deadline) if quest.deadline else 'none'}")
    for section, due in quest.section_deadlines.items():
        say(f"  for {one_line(section)}: {course.spell(due)}")
    say(f"Closes: {course.spell(quest.closes_at) if quest.closes_at else 'never'}")
    say(f"Late penalty: {quest.penalty:g}% a day")
    say(f"Points: {quest.points:g}\nGraded tries: {quest.max_tries or 'no limit'}")
    if quest.has_secret:
        held = "held back until the deadline" if quest.deadline else "held back"
        if quest.waits_for_undated:
            held += " from everyone until it closes, since some students have no deadline"
        say(f"Secret results: {held if quest.hold_secret else 'shown at once'}")
    elif quest.hold_secret:
        say("Secret results: it has no secret checks, so nothing is held back")
    say(f"Solution: {solution}")
