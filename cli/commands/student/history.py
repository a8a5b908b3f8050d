from dojo.cli.commands.options import json_option, optional_quest
from dojo.cli.commands.speaking import student_command


@student_command
@optional_quest
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Show what you have submitted, oldest first.

    Example: dojo history 63
    """
    from pathlib import Path

    from dojo.cli.screens.history import history_lines
    from dojo.cli.screens.layout import show
    from dojo.cli.screens.output import print_json
    from dojo.cli.source import current_backend
    from dojo.grader import ENGLISH, MANIFEST, match_id

    backend = current_backend()
    history = backend.history()
    if name:
        if (Path(name) / MANIFEST).is_file():
            quest = Path(name).resolve().name
        else:
            known = {s.quest for s in history} | {q.id for q in backend.listing(ENGLISH)}
            quest = match_id(name, sorted(known))
        history = [submission for submission in history if submission.quest == quest]
    if as_json:
        print_json(history)
    else:
        show(history_lines(history))
