"""Options and arguments that several commands share."""

import sys

import click

LANG = "dojo.lang"


def _remember_lang(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta[LANG] = value


def language() -> str:
    """The language for this run of a command, which --lang can choose."""
    from dojo.cli.local.language import preferred_language

    return preferred_language(click.get_current_context().meta.get(LANG))


lang_option = click.option(
    "--lang",
    metavar="LANG",
    expose_value=False,
    is_eager=True,
    callback=_remember_lang,
    help="The language, such as en, th, zh-Hans or zh-Hant.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", help="Repeat an earlier run."
)


def complete_quest(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from dojo.cli.local.settings import quest_places
    from dojo.grader import quest_folders

    return [name for name in quest_folders(quest_places()) if typed in name]


optional_quest = click.argument(
    "name", metavar="[QUEST]", required=False, shell_complete=complete_quest
)


def has_terminal() -> bool:
    """Whether someone is there to see a prompt and answer it."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
