"""dojo grade"""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from dojo.cli.commands.options import (
    LANG,
    complete_quest,
    json_option,
    lang_option,
    language,
    seed_option,
)
from dojo.cli.commands.submissions import check_submissions, zip_encoding_option
from dojo.grader import ENGLISH, DojoError


@click.command()
@click.argument("quest_name", metavar="QUEST", shell_complete=complete_quest)
@click.argument("path", type=click.Path(path_type=Path))
@json_option
@seed_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="A new or empty folder for the results. By default: grades-<quest id>",
)
@click.option(
    "--gradescope",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Take PATH as one student's work, and write Gradescope's results.json to FILE.",
)
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Use at most N cores.")
@zip_encoding_option
@lang_option
@click.option(
    "--unconfined",
    is_flag=True,
    help="Grade even if this machine cannot confine the code, which then runs with your rights.",
)
def command(
    quest_name: str,
    path: Path,
    as_json: bool,
    seed: int | None,
    out: Path | None,
    gradescope: Path | None,
    jobs: int | None,
    zip_encoding: str,
    unconfined: bool,
) -> None:
    """Grade a whole class from a folder or a zip.

    PATH holds a .py file, a notebook or a folder for each student, or is the zip of all
    submissions from Canvas or Moodle. The results go to a new folder: grades.csv, reports.jsonl
    and a feedback page for each student. --lang translates those pages. --json prints a report a
    line.

    Example: dojo grade 63 submissions.zip
    """
    if gradescope:
        if out:
            raise click.UsageError("Use --gradescope or --out, not both.")
        _grade_for_gradescope(quest_name, path, gradescope, as_json, seed, zip_encoding, unconfined)
        return

    from dojo.cli.local.settings import resolve_quest
    from dojo.cli.screens.class_summary import progress_bar, show_garbled, show_summary
    from dojo.grader import new_seed, usable_cores
    from dojo.grader.batch import Summary, grade_all, make_folder, open_submissions, recording

    quest = resolve_quest(quest_name)
    check_submissions(path, zip_encoding, "grade")
    _require_confinement(unconfined)
    seed = new_seed() if seed is None else seed
    lang, summary = _language_of_pages(), Summary()
    _stop_in_order_on_signals()
    with open_submissions(path, quest, zip_encoding) as submissions:
        folder = make_folder(out, quest)
        cores = min(len(usable_cores()), len(submissions), jobs or sys.maxsize)
        hide = [path.resolve(), folder.resolve()]
        with (
            _naming_what_is_kept(folder),
            recording(folder, quest, lang) as record,
            progress_bar(len(submissions), as_json) as advance,
            closing(grade_all(quest, submissions, seed, cores, hide, advance)) as results,
        ):
            for result in results:
                record(result)
                summary.add(result)
                if as_json:
                    sys.stdout.write(result.json_line)
                    sys.stdout.flush()
    if as_json:
        click.echo(f"The results are also in {folder}", err=True)
    else:
        show_summary(quest, summary, seed, folder)
    if submissions.names.garbled:
        show_garbled(submissions.names.garbled)
    if summary.faults:
        raise DojoError(
            f"A fault in dojo or in the quest left {summary.faults} without a score.",
            next_step=f"The others are graded. The reasons are in the error column in {folder}",
        )


@contextmanager
def _naming_what_is_kept(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if any(folder.glob("grades.csv*")):
            click.echo(f"The results so far are in {folder}", err=True)
        raise


def _language_of_pages() -> str:
    """The teacher's own setting says nothing of what the class reads."""
    from dojo.grader import LANGUAGES, nearest_language

    if LANG not in click.get_current_context().meta:
        return ENGLISH
    if not nearest_language(lang := language()):
        lack = f"dojo is not translated into {lang!a}, so the pages have its words in English."
        click.echo(f"{lack} It has {', '.join(LANGUAGES)}.", err=True)
    return lang


def _grade_for_gradescope(
    quest_name: str,
    path: Path,
    file: Path,
    as_json: bool,
    seed: int | None,
    zip_encoding: str,
    unconfined: bool,
) -> None:
    from dojo.cli.commands.speaking import speak_to_the_student
    from dojo.cli.local.settings import resolve_quest
    from dojo.cli.screens.gradescope import Results
    from dojo.cli.screens.layout import say
    from dojo.grader import new_seed, student_uid
    from dojo.grader.authoring import grade_upload

    lang, results = language(), Results(file)
    speak_to_the_student()
    results.begin()
    _stop_in_order_on_signals()
    try:
        quest = resolve_quest(quest_name)
        check_submissions(path, zip_encoding, "grade")
        if not student_uid():
            _require_confinement(unconfined)
        seed = new_seed() if seed is None else seed
        result = grade_upload(quest, path, seed, zip_encoding, hide=[file])
    except DojoError as fault:
        results.not_graded(f"{fault.message}\n{fault.next_step}")
        raise
    if result.graded:
        results.graded(quest, result.report, result.submission.note, lang)
    else:
        results.unusable(quest, result.submission.unusable)
    if as_json:
        sys.stdout.write(result.json_line)
    else:
        say(f"Score {result.report.score}, with seed {seed}. The result is in {file}", err=True)


def _stop_in_order_on_signals() -> None:
    """As on Ctrl+C: stop the judges, remove their scratch folders, and leave no empty table."""
    for number in signal.Signals:
        # nohup has asked for SIGHUP to be ignored.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def _require_confinement(unconfined: bool) -> None:
    from dojo.grader import unavailable_reason

    reason = unavailable_reason()
    if reason and not unconfined:
        raise DojoError(
            f"This machine cannot confine student code, so nothing was graded. {reason}",
            next_step="Grade on Linux 5.13 or later (on Windows, in WSL 2), and check it with: "
            "dojo doctor\nIf you trust every file with your own files and network, add: "
            "--unconfined",
        )
    if reason:
        click.echo("Student code is running unconfined, with your rights.", err=True)
