from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option
from dojo.cli.commands.comparing import full_option, html_option, least_option
from dojo.cli.commands.options import json_option


@click.command("similar")
@click.argument("name", metavar="QUEST")
@data_option
@course_option
@click.option(
    "--earlier",
    multiple=True,
    metavar="ID",
    help="Also compare with this course from an earlier term. May be repeated.",
)
@html_option
@least_option
@json_option
@full_option
def command(
    name: str,
    data: Path,
    slug: str | None,
    earlier: tuple[str, ...],
    html: Path | None,
    least: float | None,
    as_json: bool,
    full: bool,
) -> None:
    """List the answers that are most alike, for a person to read.

    It compares the submission that counts for each student, as dojo similar does with a folder.

    Example: dojo class similar 63 --data my-class --html similar.html
    """
    import tempfile

    from dojo.cli.commands.class_access import opened, quest_named
    from dojo.cli.commands.comparing import compare_and_show

    with opened(data, slug) as scope, tempfile.TemporaryDirectory() as cache:
        from dojo.server.courses.course import scope_of
        from dojo.server.courses.quests import open_release
        from dojo.server.grading.similar_work import named_answers_to

        quest = quest_named(scope, name)
        others = {other: scope_of(scope.db, other) for other in earlier}
        for other in others.values():
            quest_named(other, quest.id)
        compare_and_show(
            open_release(scope.db, Path(cache), quest.release_id),
            lambda: named_answers_to(scope, quest.id),
            lambda: (
                answer
                for other, its in others.items()
                for answer in named_answers_to(its, quest.id, f"{other}/")
            ),
            {},
            least=least,
            html=html,
            as_json=as_json,
            full=full,
        )
