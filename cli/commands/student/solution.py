from dojo.cli.commands.options import has_terminal, optional_quest
from dojo.cli.commands.speaking import student_command


@student_command
@optional_quest
def command(name: str | None) -> None:
    """Show the solutions of a quest that you have passed.

    The reference comes first, then the notes on it and the other solutions. In a class, your
    teacher must allow it. Your own files stay as they are.

    Example: dojo solution 63
    """
    from dojo.cli.local.workspace import find_workspace
    from dojo.cli.screens.solutions import solution_lines
    from dojo.cli.source import current_backend
    from dojo.cli.watch.pager import page_through

    solutions = current_backend().solutions(name or find_workspace().quest.id)
    page_through(lambda: solution_lines(solutions), has_terminal())
