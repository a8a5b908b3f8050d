from pathlib import Path

import click

from dojo.cli.commands.input_path import InputPath
from dojo.cli.commands.options import complete_quest, lang_option, language, seed_option


@click.command()
@click.argument("name", metavar="[QUEST]", default=".", shell_complete=complete_quest)
@click.option(
    "--answer",
    type=InputPath(),
    help="Show the report on this file, diff or folder, not on the starter.",
)
@seed_option
@lang_option
def command(name: str, answer: Path | None, seed: int | None) -> None:
    """Show what a student gets: the files, the hints, the quiz and a first report.

    Nothing is written. To work on the quest as a student, use: dojo download QUEST

    Example: dojo author preview my-quest --answer my-quest/mistakes/too-long.diff
    """
    from dojo.cli.commands.speaking import say_what_is_lacking
    from dojo.cli.local.settings import resolve_quest
    from dojo.cli.screens.layout import show
    from dojo.cli.screens.preview import gift_lines, verdict_lines
    from dojo.grader import grade, new_seed, student_files

    quest, lang = resolve_quest(name), language()
    say_what_is_lacking(again=True)
    files = student_files(quest, lang)
    if answer is None:
        show(gift_lines(quest, files, lang))
    elif answer.name in quest.manifest.files:
        files[answer.name] = answer.read_bytes()
    else:
        files |= quest.answer(answer)
    report = grade(quest, files, new_seed() if seed is None else seed)
    show(verdict_lines(quest, report, lang, str(answer or "the starter")))
