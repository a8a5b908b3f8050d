import click

from dojo.cli.options import json_option, lang_option


@click.command()
@json_option
@lang_option
def command(as_json: bool) -> None:
    """Show the track, your scores and your belt.

    Example: dojo progress
    """
    from dojo.cli.backend import current_backend
    from dojo.cli.language import language
    from dojo.cli.layout import show
    from dojo.cli.output import print_json
    from dojo.cli.records import best_quizzes
    from dojo.cli.track import progress, progress_lines

    standing = progress(current_backend().listing(language()), best_quizzes())
    if as_json:
        print_json(standing)
    else:
        show(progress_lines(standing))
