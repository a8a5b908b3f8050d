from dojo.cli.commands.options import has_terminal, language, optional_quest
from dojo.cli.commands.speaking import student_command


@student_command
@optional_quest
def command(name: str | None) -> None:
    """Read a quest's lesson.

    On a terminal it comes a page at a time, in your PAGER if you have set one.

    Example: dojo lesson --lang th
    """
    from dojo.cli.screens.lessons import lesson_lines
    from dojo.cli.source import quest_or_current
    from dojo.cli.watch.pager import page_through

    quest, lang = quest_or_current(name), language()
    page_through(lambda: lesson_lines(quest, lang), has_terminal())
