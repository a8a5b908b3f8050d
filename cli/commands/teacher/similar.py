"""dojo similar"""

from pathlib import Path

import click

from dojo.cli.commands.comparing import full_option, html_option, least_option
from dojo.cli.commands.options import complete_quest, json_option
from dojo.cli.commands.submissions import check_submissions, zip_encoding_option


@click.command()
@click.argument("quest_name", metavar="QUEST", shell_complete=complete_quest)
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--earlier",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="Also compare with this folder or zip from an earlier term. May be repeated.",
)
@html_option
@least_option
@json_option
@full_option
@zip_encoding_option
def command(
    quest_name: str,
    path: Path,
    earlier: tuple[Path, ...],
    html: Path | None,
    least: float | None,
    as_json: bool,
    full: bool,
    zip_encoding: str,
) -> None:
    """List the answers that are most alike, for a person to read.

    PATH is as for dojo grade. Names, comments, order and layout make no difference, and what
    the quest gives or most of the class wrote does not count. No student code is run, and no
    grade changes. --json prints a list of pairs, most alike first.

    Example: dojo similar 63 submissions.zip --html similar.html
    """
    from collections.abc import Iterator

    from dojo.cli.commands.comparing import compare_and_show
    from dojo.cli.local.settings import resolve_quest
    from dojo.grader.batch import open_submissions
    from dojo.grader.similar import Answer

    quest = resolve_quest(quest_name)
    for place in (path, *earlier):
        check_submissions(place, zip_encoding, "similar")
    left_out: dict[str, str] = {}
    garbled: list[bytes] = []

    def answers_in(place: Path, prefix: str = "") -> Iterator[Answer]:
        with open_submissions(place, quest, zip_encoding) as submissions:
            for submission in submissions:
                if submission.unusable:
                    left_out[prefix + submission.name] = submission.unusable
                else:
                    yield Answer(prefix + submission.name, submission.files)
        if submissions.names.garbled:
            garbled.append(submissions.names.garbled)

    compare_and_show(
        quest,
        lambda: answers_in(path),
        lambda: (one for place in earlier for one in answers_in(place, f"{place.as_posix()}/")),
        left_out,
        least=least,
        html=html,
        as_json=as_json,
        full=full,
    )
    if garbled:
        from dojo.cli.screens.class_summary import show_garbled

        show_garbled(garbled[0])
