from dojo.cli.commands.options import language, optional_quest
from dojo.cli.commands.speaking import student_command


@student_command
@optional_quest
def command(name: str | None) -> None:
    """Get the next hint.

    The first is aimed at the mistake that your last run showed. The rest go from a nudge to
    nearly the answer. Hints cost no points.

    Example: dojo hint
    """
    from dojo.cli.local.hints import next_hint
    from dojo.cli.local.language import translator
    from dojo.cli.screens.hints import hint_lines
    from dojo.cli.screens.layout import show
    from dojo.cli.source import quest_or_current

    quest = quest_or_current(name)
    translate = translator(quest, language())
    show(hint_lines(next_hint(quest), translate))
