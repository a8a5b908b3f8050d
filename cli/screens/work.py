"""What happened to a student's work: downloaded, put back or submitted."""

from collections.abc import Iterable
from pathlib import Path

from dojo.cli.backend import Listing, Outcome
from dojo.cli.local.workspace import Workspace, cd_command, current_folder, relative_path
from dojo.cli.screens.layout import Lines, say, wrap
from dojo.grader import DojoError, _, require_packages


def receipt_lines(outcome: Outcome) -> Lines:
    report = outcome.report
    news = _("Submitted with score {score}. Receipt: {receipt}")
    if outcome.submission.held:
        news = _("Submitted. Receipt: {receipt}")
    score = f"{report.score}/{report.max_score}"
    lines = wrap(news.format(score=score, receipt=outcome.submission.receipt), bold=True)
    return lines + [line for note in outcome.notes for line in wrap(note)]


def terms_lines(listed: Listing | None) -> Lines:
    """What to know of a class's quest before working on it."""
    if not listed:
        return []
    lines = []
    if not listed.open:
        why = listed.why_not_open or _("{quest} is closed and takes no more work.").format(
            quest=listed.id
        )
        lines = wrap(_("Warning: {why}").format(why=why), fg="yellow", bold=True)
    if listed.deadline or listed.closes_at or listed.held or listed.tries_left:
        lines += wrap(" ".join(listed.terms))
    return lines and [*lines, ""]


def show_replaced(backups: dict[str, Path | None], state: str) -> None:
    for name, backup in backups.items():
        say(_("{name} is back {state}.").format(name=name, state=state))
        if backup:
            say("  " + _("What you had is in {backup}").format(backup=relative_path(backup)))
    if not backups:
        say(_("Nothing to change: your work is already {state}.").format(state=state))


def show_backups(paths: Iterable[Path], sentence: str) -> None:
    for path in paths:
        say("  " + sentence.format(path=relative_path(path)))


def show_way_in(workspace: Workspace, command: str = "dojo test") -> None:
    try:
        require_packages(workspace.quest)
    except DojoError as missing:
        say(f"{missing.message}\n{missing.next_step}\n")
    say(
        _("Read README.md and edit {files}. To check your work:").format(
            files=", ".join(workspace.quest.manifest.files)
        )
    )
    if workspace.root != current_folder():
        say(f"  {cd_command(workspace.root)}")
    say(f"  {command}")
