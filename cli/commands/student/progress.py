from dojo.cli.commands.options import json_option, language
from dojo.cli.commands.speaking import student_command


@student_command
@json_option
def command(as_json: bool) -> None:
    """Show the track, your scores and your belt.

    Example: dojo progress
    """
    from dojo.cli.local.records import best_quizzes
    from dojo.cli.local.track import progress
    from dojo.cli.screens.layout import show
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.track import progress_lines
    from dojo.cli.source import current_backend

    standing = progress(current_backend().listing(language()), best_quizzes())
    if as_json:
        print_json(standing)
    else:
        show(progress_lines(standing))
