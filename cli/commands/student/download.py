import click

from dojo.cli.commands.options import complete_quest, language
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@click.argument("name", metavar="QUEST", shell_complete=complete_quest)
def command(name: str) -> None:
    """Write a quest's folder, or bring it up to date.

    QUEST is an id, a part of one, the path of a quest, a git URL, or a zip file's path or URL. If
    that holds several quests, add #ID. A file that you have edited is never touched.

    Example: dojo download 63
    """
    from dojo.cli.local.sources.address import address_in
    from dojo.cli.local.workspace import current_folder, place_for
    from dojo.cli.screens.layout import say, show
    from dojo.cli.screens.work import show_way_in, terms_lines
    from dojo.cli.source import current_backend
    from dojo.cli.steps import write_quest

    if address := address_in(name):
        from dojo.cli.local.sources.fetching import fetch_one

        quest = fetch_one(address)
    else:
        quest = current_backend().fetch(name)
    workspace = place_for(quest, current_folder())
    changes = write_quest(workspace, language())
    if changes.written:
        say(
            _("Wrote {written} in {folder}.").format(
                written=", ".join(sorted(changes.written)), folder=workspace.root.name
            )
        )
    else:
        say(_("Nothing new to write in {folder}.").format(folder=workspace.root.name))
    if changes.kept:
        say(
            _("Kept your own {kept}. To start again, run: dojo reset").format(
                kept=", ".join(changes.kept)
            )
        )
    say("")
    if not address:
        show(terms_lines(current_backend().in_class(quest.id)))
    show_way_in(workspace)
