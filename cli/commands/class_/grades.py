import os
from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option, new_file


@click.command("grades")
@data_option
@course_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["plain", "canvas", "moodle"], case_sensitive=False),
    default="plain",
    help="Write it as that system imports it.",
)
@click.option("--output", type=new_file, metavar="FILE", help="Save it in a form that Excel opens.")
@click.option("--quest", "names", multiple=True, metavar="QUEST", help="Only this quest.")
@click.option(
    "--points",
    type=float,
    metavar="N",
    help="What full marks are worth, if not the quest's points.",
)
@click.option("--section", help="Only this section.")
@click.option(
    "--blanks",
    is_flag=True,
    help="One file of all students and quests. In Canvas and Moodle its blanks erase grades.",
)
def command(
    data: Path,
    slug: str | None,
    form: str,
    output: Path | None,
    names: tuple[str, ...],
    points: float | None,
    section: str | None,
    blanks: bool,
) -> None:
    """Print the gradebook as CSV.

    A grade is the best submission after any late penalty, with any released marks, or your
    override. It is blank where nothing was graded. In Canvas and Moodle a blank erases a grade, so
    their files have none: if need be, --output saves a file for each quest.

    Example: dojo class grades --data my-class --format canvas --output grades.csv
    """
    import sys
    from contextlib import suppress
    from functools import partial
    from itertools import chain

    from dojo.cli.commands.class_access import opened, quest_named
    from dojo.cli.local.edited import save_keeping_edits
    from dojo.cli.local.files import back_up
    from dojo.cli.local.outputs import Output
    from dojo.cli.screens.layout import say
    from dojo.grader import BYTE_ORDER_MARK, DojoError

    with opened(data, slug) as scope:
        from dojo.server.courses.quests import list_quests
        from dojo.server.gradebook import export
        from dojo.server.gradebook.table import in_section
        from dojo.server.grading.dashboard import count_ungradable
        from dojo.server.grading.jobs import depth

        scope = in_section(scope, section)
        if missing := depth(scope).live + count_ungradable(scope):
            say(f"Submissions that are not graded yet, and so not counted: {missing}", err=True)
        named = {quest.id: quest for quest in (quest_named(scope, name) for name in names)}
        files = [list(named.values()) or list_quests(scope)]
        for quest in files[0]:
            if quest.rubric_share and not quest.feedback_released:
                say(f"The marks of {quest.id} are not released, and so not counted.", err=True)
        if export.erases_grades(form) and not blanks:
            files = export.files_without_blanks(scope, files[0])
            if not files[0]:
                say("There are no grades to export yet.", err=True)
        lines = partial(export.gradebook, scope, form, points=points, blanks=blanks)
        if len(files) > 1 and not (output and (output.is_file() or not output.exists())):
            raise DojoError(
                export.why_several_files(form),
                next_step="Save a file for each quest with: --output grades.csv\n"
                f"Or print one quest with: --quest {files[0][0].id}",
            )
        if not output:
            sys.stdout.buffer.writelines(line.encode() for line in lines(files[0]))
            return
        paths = [output, *(_beside(output, one.id) for [one] in files[1:])]
        as_output = partial(
            Output, kind="a gradebook", is_earlier=partial(export.is_earlier_export, scope)
        )
        outputs = list(map(as_output, paths))
        for place, quests in zip(outputs, files, strict=True):
            parts = (line.encode() for line in chain([BYTE_ORDER_MARK], lines(quests)))
            if copy := save_keeping_edits(place, parts):
                say(f"{place.path} may have been edited, so it is kept as {copy}", err=True)
        if len(files) > 1:
            say(f"{export.why_several_files(form)} Import each of these:", err=True)
            for path, [quest] in zip(paths, files, strict=True):
                say(f"  {path}: {quest.title}", err=True)
        if export.erases_grades(form) and not names:
            for quest in list_quests(scope, hidden=True):
                if (old := _beside(output, quest.id)) not in paths and os.path.isfile(old):
                    with suppress(DojoError):  # a file that dojo did not write is left alone
                        copy = back_up(as_output(old).path, old.read_bytes())
                        old.unlink()
                        say(f"{old} is out of date, so it is now {copy}", err=True)


def _beside(output: Path, quest_id: str) -> Path:
    return output.with_stem(f"{output.stem}-{quest_id}")
