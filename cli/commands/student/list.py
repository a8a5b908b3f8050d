from dojo.cli.commands.options import json_option, language
from dojo.cli.commands.speaking import student_command


@student_command
@json_option
def command(as_json: bool) -> None:
    """Show the quests and your best score on each.

    Example: dojo list
    """
    from dojo.cli.screens.layout import show
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.track import listing_lines
    from dojo.cli.source import current_backend

    track = current_backend().listing(language())
    if as_json:
        print_json(track)
    else:
        show(listing_lines(track))
