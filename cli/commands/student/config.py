import sys
from pathlib import Path

import click

from dojo.cli.commands.options import language
from dojo.cli.commands.speaking import Summarised, say_what_is_lacking, speak_to_the_student
from dojo.grader import _


class _Group(Summarised, click.Group):
    pass


@click.group(cls=_Group, invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Show or change your settings.

    Example: dojo config lang th
    """
    speak_to_the_student()
    if not ctx.invoked_subcommand:
        _show()


@command.command()
@click.argument("code")
def lang(code: str) -> None:
    """Choose the language of dojo's words, and of quests.

    CODE is one such as en, th, zh-Hans or zh-Hant, or auto to follow your system.

    Example: dojo config lang zh-Hant
    """
    from dojo.cli.local.language import checked_language
    from dojo.cli.local.settings import load_settings, save_settings

    settings = load_settings()
    settings.lang = "" if code.lower() == "auto" else checked_language(code)
    save_settings(settings)
    speak_to_the_student()
    _show()


@command.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=click.Path())
@click.option("--clear", is_flag=True, help="Forget the sources that were added before.")
def quests(sources: tuple[str, ...], clear: bool) -> None:
    """Add more quests to your list.

    SOURCE is a folder of quests, a git URL, or a zip file's path or URL. To get the newest quests
    of a URL or a zip file, add it again.

    Example: dojo config quests ~/course/quests
    """
    from dojo.cli.local.settings import load_settings, save_settings
    from dojo.cli.local.sources.address import address_in
    from dojo.cli.local.sources.fetching import fetch_all

    settings = load_settings()
    if clear:
        settings.quests, settings.fetched_from = [], {}
    for source in sources:
        address = address_in(source)
        folder = str(fetch_all(address) if address else _folder_of_quests(source))
        settings.quests = list(dict.fromkeys([*settings.quests, folder]))
        if address:
            settings.fetched_from[folder] = address.shown
    save_settings(settings)
    _show()


def _folder_of_quests(source: str) -> Path:
    from dojo.grader import MANIFEST, DojoError

    folder = Path(source).resolve()
    if not folder.is_dir():
        raise DojoError(
            _("There is no folder {folder}.").format(folder=folder),
            next_step=_("Give a folder of quests, a git URL, or a zip file's path or URL."),
        )
    if (folder / MANIFEST).is_file():
        raise DojoError(
            _("{folder} is one quest, not a folder of quests.").format(folder=folder),
            next_step=_('Add the folder that it is in: dojo config quests "{parent}"').format(
                parent=folder.parent
            ),
        )
    return folder


def _show() -> None:
    from dojo.cli.local.settings import home, load_settings
    from dojo.cli.screens.layout import say

    settings = load_settings()
    say(f"lang    {settings.lang or f'auto ({language()})'}")
    for folder in settings.quests or [_("only those that come with dojo")]:
        say(f"quests  {settings.fetched_from.get(folder, folder)}")
    say(f"python  {sys.executable}")
    say(_("Settings and records are kept in {home}").format(home=home()))
    say_what_is_lacking(again=True)
