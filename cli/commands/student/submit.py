import sys

from dojo.cli.commands.options import json_option, language, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Grade your work on a quest and record it.

    Keeps your source and its report, and gives a receipt. The best score counts. In a class,
    the server grades it, your tries may be limited, and work that could not be sent earlier goes
    too. Exits with 0 for full marks and 1 for less.

    Example: dojo submit
    """
    import msgspec

    from dojo.cli.choosing import chosen_workspace
    from dojo.cli.local.hints import remember
    from dojo.cli.local.language import for_programs, translator
    from dojo.cli.screens.layout import say, show, wrap
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.report import report_lines
    from dojo.cli.screens.track import after_a_pass_lines
    from dojo.cli.screens.work import receipt_lines
    from dojo.cli.source import current_backend
    from dojo.cli.steps import what_a_pass_reached
    from dojo.grader import grade, new_seed, translate_report

    workspace = chosen_workspace(name)
    quest, files = workspace.quest, workspace.files()
    translate = translator(quest, language())
    local_report = grade(quest, files, new_seed())
    outcome = current_backend().submit(quest, files, local_report, lambda news: say(news, err=True))
    remember(outcome.report)
    report = translate_report(outcome.report, translate)
    receipt = outcome.submission
    if as_json:
        extra = ("receipt", "submitted_at", "days_late", "after_penalty", "override", "held")
        fields = msgspec.to_builtins(for_programs(outcome.report, report))
        print_json(fields | {name: getattr(receipt, name) for name in extra})
        for note in outcome.notes:
            say(note, err=True)
    else:
        show([*report_lines(report, held=receipt.held), "", *receipt_lines(outcome), ""])
        if report.passed:
            reached = what_a_pass_reached(quest, language())
            show(after_a_pass_lines(reached, has_quiz=bool(quest.manifest.quiz)))
        elif outcome.can_improve:
            show(wrap(_("The best score counts, so you can edit and submit again.")))
    sys.exit(0 if report.passed else 1)
