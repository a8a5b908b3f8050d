from dojo.cli.commands.options import has_terminal, language, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
def command(name: str | None) -> None:
    """Download the next quest and begin it.

    A new quest opens on its lesson, and one that you have begun on its result. On a terminal it
    goes on to dojo watch.

    Example: dojo start 63
    """
    from dojo.cli.local.hints import remember
    from dojo.cli.local.language import translator
    from dojo.cli.local.workspace import enclosing_workspace
    from dojo.cli.screens.layout import say, show
    from dojo.cli.screens.lessons import lesson_lines
    from dojo.cli.screens.report import report_lines
    from dojo.cli.screens.work import show_way_in, terms_lines
    from dojo.cli.source import current_backend
    from dojo.cli.steps import begin, following_quest
    from dojo.grader import translate_report

    lang = language()
    if name:
        quest = current_backend().fetch(name)
    else:
        current = enclosing_workspace()
        following = following_quest(lang, current.quest if current else None, stay=True)
        if not following:
            say(_("No quest is left to pass. See your belt with: dojo progress"))
            return
        quest = following
    workspace = begin(quest, lang)
    terms = current_backend().in_class(quest.id)
    if has_terminal():
        from dojo.cli.watch.session import watch_on_terminal

        watch_on_terminal(
            workspace, lang, seed=None, lesson_first=workspace.is_untouched(), terms=terms
        )
        return
    if workspace.is_untouched():
        show([*lesson_lines(quest, lang), ""])
    else:
        from dojo.grader import grade, new_seed

        report = grade(quest, workspace.files(), new_seed())
        remember(report)
        show([*report_lines(translate_report(report, translator(quest, lang))), ""])
    show(terms_lines(terms))
    show_way_in(workspace)
