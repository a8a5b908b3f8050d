"""Grades, and the ways to change them."""

from pathlib import Path

import click

from dojo.cli.classes.options import data_option, new_file
from dojo.cli.options import json_option


@click.command()
@click.argument("name", metavar="[QUEST]", required=False)
@data_option
@click.option(
    "--limit",
    type=click.IntRange(1, 10**6),
    metavar="N",
    default=20,
    show_default=True,
    help="Lines in each list.",
)
@json_option
def stuck(name: str | None, data: Path, limit: int, as_json: bool) -> None:
    """Show the commonest mistakes, and who has the most tries without a pass.

    Example: dojo class stuck 63 --data my-class
    """
    from dojo.cli.classes.teacher import opened, quest_named

    with opened(data) as db:
        from dojo.cli.classes.stuck import show_stuck

        show_stuck(db, quest_named(db, name).id if name else None, limit, as_json)


@click.command()
@data_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["plain", "canvas", "moodle"], case_sensitive=False),
    default="plain",
    help="Write it as that system imports it.",
)
@click.option("--output", type=new_file, metavar="FILE", help="Save it in a form that Excel opens.")
def grades(data: Path, form: str, output: Path | None) -> None:
    """Print the gradebook as CSV.

    A grade is the best submission after any late penalty, or your override. It is blank where
    nothing was graded.

    Example: dojo class grades --data my-class --format canvas --output grades.csv
    """
    import sys
    from contextlib import nullcontext

    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import say
    from dojo.grader.spreadsheet import BYTE_ORDER_MARK

    with (
        opened(data) as db,
        output.open("wb") if output else nullcontext(sys.stdout.buffer) as file,
    ):
        from dojo.server.dashboard import count_set_aside
        from dojo.server.export import gradebook
        from dojo.server.jobs import depth

        if missing := depth(db).live + count_set_aside(db):
            say(f"Submissions that are not graded yet, and so not counted: {missing}", err=True)
        file.write(BYTE_ORDER_MARK.encode() if output else b"")
        file.writelines(line.encode() for line in gradebook(db, form))


@click.command()
@click.argument("student_name", metavar="STUDENT")
@click.argument("quest_name", metavar="QUEST")
@click.argument("when", nargs=-1, required=True, metavar="WHEN")
@data_option
def extend(student_name: str, quest_name: str, when: tuple[str, ...], data: Path) -> None:
    """Give one student a later deadline, or with "none" take it back.

    Until then the quest is open to them, even if it is closed to the class.

    Example: dojo class extend alex@example.edu 63 2027-04-07 --data my-class
    """
    from dojo.cli.classes.teacher import moment, opened, quest_named
    from dojo.cli.layout import say

    with opened(data) as db:
        from dojo.server.course import get_course
        from dojo.server.grades import set_extension
        from dojo.server.students import find_student

        student, quest = find_student(db, student_name), quest_named(db, quest_name)
        until = moment(db, " ".join(when))
        set_extension(db, student, quest, until)
        terms = f"until {get_course(db).spell(until)}" if until else "no extension"
    say(f"{student.name} has {terms} for {quest.id}.")


@click.command()
@click.argument("student_name", metavar="STUDENT")
@click.argument("quest_name", metavar="QUEST")
@click.argument("score")
@click.option("--reason", default="", help="Why. It is required, and is kept.")
@data_option
def override(student_name: str, quest_name: str, score: str, reason: str, data: Path) -> None:
    """Set a student's grade yourself, or with "none" go back to the graded one.

    Example: dojo class override alex@example.edu 63 90 --reason "Oral exam" --data my-class
    """
    from dojo.cli.classes.teacher import number, opened, quest_named
    from dojo.cli.layout import say

    if number(score) is not None and not reason.strip():
        raise click.UsageError('Say why, with --reason "..."')
    with opened(data) as db:
        from dojo.server.grades import grades_of, set_override
        from dojo.server.students import find_student

        student, quest = find_student(db, student_name), quest_named(db, quest_name)
        set_override(db, student, quest, number(score), reason)
        now = grades_of(db, student, [quest])[quest.id].score
    say(f"{student.name} now has {'no grade' if now is None else now} for {quest.id}.")


@click.command()
@click.argument("name", metavar="QUEST")
@data_option
@click.option("--apply", "action", flag_value="apply", help="Count the new scores.")
@click.option("--discard", "action", flag_value="discard", help="Drop the preview.")
@click.option("--all", "everything", is_flag=True, help="Start again, with every submission.")
def regrade(name: str, data: Path, action: str | None, everything: bool) -> None:
    """Grade old submissions by a quest's new checks, and show who gains and loses.

    No grade changes without --apply, and the old results stay in each submission's history.

    Example: dojo class regrade 63 --data my-class
    """
    from dojo.cli.classes.teacher import opened, quest_named

    with opened(data) as db:
        from dojo.cli.classes.regrading import discard, review

        if action == "discard":
            discard(db, quest_named(db, name))
        else:
            review(db, data, quest_named(db, name), apply=action == "apply", everything=everything)


@click.command()
@data_option
@click.option("--list", "only_list", is_flag=True, help="Only show them, each with its fault.")
def retry(data: Path, only_list: bool) -> None:
    """Queue again the submissions that were set aside because grading them failed.

    Each keeps its time of submission.

    Example: dojo class retry --data my-class
    """
    from dojo.cli.classes.teacher import opened
    from dojo.cli.layout import say

    with opened(data) as db:
        from dojo.server.students import EVERYONE
        from dojo.server.submissions import list_submissions, retry_set_aside

        aside = list_submissions(db, set_aside=True, size=EVERYONE).items
        for one in aside:
            say(f"{one.student_name}, {one.quest_id}, receipt {one.receipt}: {one.fault}")
        if not aside:
            say("No submission is set aside.")
        elif not only_list:
            say(f"Queued again: {retry_set_aside(db)}")
