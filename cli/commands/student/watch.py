from dojo.cli.commands.options import (
    has_terminal,
    json_option,
    language,
    optional_quest,
    seed_option,
)
from dojo.cli.commands.speaking import student_command


@student_command
@optional_quest
@json_option
@seed_option
def command(name: str | None, as_json: bool, seed: int | None) -> None:
    """Grade this quest each time you save.

    Keys: h for a hint, l for the lesson, r for the result, s to submit, n for the next quest and
    q to quit. With --json it prints a report a line, until Ctrl-C.

    Example: dojo watch
    """
    from dojo.cli.choosing import chosen_workspace

    workspace = chosen_workspace(name)
    if has_terminal() and not as_json:
        from dojo.cli.watch.session import watch_on_terminal

        watch_on_terminal(workspace, language(), seed, lesson_first=False)
    else:
        from dojo.cli.watch.watcher import watch_in_a_pipe

        watch_in_a_pipe(workspace, language(), seed, as_json)
