from pathlib import Path

import click

from dojo.cli.commands.input_path import InputPath


@click.command()
@click.argument("source", type=InputPath())
@click.argument("dest", type=click.Path(path_type=Path))
@click.option(
    "--solution",
    "solutions",
    multiple=True,
    type=InputPath(),
    help="The answer that the tests pass with: a file or a package. May be repeated.",
)
@click.option(
    "--shared",
    is_flag=True,
    help="Run the tests beside the student's code. Takes any suite, but a score can be forged.",
)
@click.option(
    "--hold-back",
    type=click.IntRange(1, 99),
    metavar="PERCENT",
    help="Make this share of the tests secret, so that hard-coded values lose marks.",
)
@click.option(
    "--secret",
    multiple=True,
    metavar="TEXT",
    help="Make secret the tests whose id has this text. May be repeated.",
)
@click.option("--no-secret", is_flag=True, help="Let students read tests that Gradescope hides.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Give up on a test that takes longer under plain pytest.",
)
def command(
    source: Path,
    dest: Path,
    solutions: tuple[Path, ...],
    shared: bool,
    hold_back: int | None,
    secret: tuple[str, ...],
    no_secret: bool,
    timeout: int,
) -> None:
    """Make the quest DEST from an existing exercise and its tests.

    SOURCE is one Exercism exercise, a folder of pytest or unittest files, or one such file. This
    runs its code on this machine, as pytest would. If the quest would grade differently, nothing
    is written.

    Example: dojo author import tests my-quest --solution cart.py
    """
    from dojo.cli.screens.importing import show_import
    from dojo.cli.screens.layout import say
    from dojo.grader.authoring import Wishes, import_exercise

    if (hold_back or secret) and (shared or no_secret):
        raise click.UsageError(
            "With --shared or --no-secret no test is secret. Leave out --hold-back and --secret."
        )
    wishes = Wishes(
        shared, secret, hold_back or 0, no_secret, timeout, lambda news: say(news, err=True)
    )
    show_import(dest, import_exercise(source, dest, solutions, wishes))
