import sys
from pathlib import Path

import click

from dojo.cli.commands.options import (
    json_option,
    language,
    optional_quest,
    seed_option,
)
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@seed_option
@click.option(
    "-k",
    "only",
    metavar="TEXT",
    help="Run only a category, or the checks with TEXT in the title or id.",
)
@json_option
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the report as JUnit XML.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the report and your code as a web page, to print or send.",
)
@click.option("--debug", is_flag=True, help="Step through your code on the first failing check.")
def command(
    name: str | None,
    seed: int | None,
    only: str | None,
    as_json: bool,
    junit: Path | None,
    html: Path | None,
    debug: bool,
) -> None:
    """Grade your work on a quest.

    QUEST finds its folder from anywhere. Without it, this folder is meant.

    Each run draws new values for the checks. Exits with 0 for full marks and 1 for less.

    Example: dojo test --seed 81723 -k feedback
    """
    from dojo.cli.choosing import chosen_workspace
    from dojo.cli.local.hints import remember
    from dojo.cli.local.language import for_programs, in_english, translator
    from dojo.cli.screens.layout import show, wrap
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.report import debugger_lines, next_step_lines, report_lines
    from dojo.grader import translate_report

    if debug and as_json:
        raise click.UsageError(_("Use --debug or --json, not both."))
    if html:
        from dojo.cli.local.outputs import page_output
        from dojo.cli.screens.page import student_page
        from dojo.grader import is_report_page

        page = page_output(html, _("a report's page"), is_report_page)
    workspace = chosen_workspace(name)
    quest, files = workspace.quest, workspace.files()
    lang = language()
    translate = translator(quest, lang)
    selector = in_english(only, quest, lang) if only else None

    from dojo.grader import ENGLISH, grade, new_seed, translating_errors

    with translating_errors(translator(quest, ENGLISH) if as_json else translate):
        english = grade(quest, files, new_seed() if seed is None else seed, selector)
    remember(english)
    report = translate_report(english, translate)
    if as_json:
        print_json(for_programs(english, report))
    else:
        blamed = {frame.file for check in report.failures[:1] for frame in check.frames[-1:]}
        blamed |= {frame.file for frame in report.error_frames[-1:]}
        names = [file for file in files if file in quest.manifest.files or file in blamed]
        names[0] = workspace.to_edit()[0]
        ending = debugger_lines(report) if debug else next_step_lines(report, names, only, name)
        if advice := workspace.advice_on_a_notebook():
            ending += wrap(advice, bold=True)
        show(report_lines(report, only) + ending)
    if junit:
        from dojo.cli.screens.junit import write_junit

        write_junit(for_programs(english, report), junit)
    if html:
        page.save([student_page(quest, files, english, lang, only).encode()])
        if not as_json:
            show([_("Saved as {html}").format(html=html)])
    if debug and report.failures and report.error is None:
        from dojo.grader import debug_check

        debug_check(quest, workspace.root, list(files), report.failures[0].id, report.seed)
    sys.exit(0 if report.passed else 1)
