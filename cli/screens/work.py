"""What happened to a student's work: downloaded, put back or submitted."""

from collections.abc import Iterable
from pathlib import Path

from dojo.cli.backend import Listing, Outcome
from dojo.cli.local.workspace import Workspace, cd_command, current_folder, relative_path
from dojo.cli.screens.layout import Lines, say, wrap
from dojo.grader import DojoError, require_packages


def receipt_lines(outcome: Outcome) -> Lines:
    report = outcome.report
    score = "" if outcome.submission.held else f" with score {report.score}/{report.max_score}"
    lines = wrap(f"Submitted{score}. Receipt: {outcome.submission.receipt}", bold=True)
    return lines + [line for note in outcome.notes for line in wrap(note)]


def terms_lines(listed: Listing | None) -> Lines:
    """What to know of a class's quest before working on it."""
    if not listed:
        return []
    lines = []
    if not listed.open:
        why = listed.why_not_open or f"{listed.id} is closed and takes no more work."
        lines = wrap(f"Warning: {why}", fg="yellow", bold=True)
    if listed.deadline or listed.closes_at or listed.held or listed.tries_left:
        lines += wrap(" ".join(listed.terms))
    return lines and [*lines, ""]


def show_replaced(backups: dict[str, Path | None], state: str) -> None:
    for name, backup in backups.items():
        say(f"{name} is back {state}.")
        if backup:
            say(f"  What you had is in {relative_path(backup)}")
    if not backups:
        say(f"Nothing to change: your work is already {state}.")


def show_backups(paths: Iterable[Path], sentence: str) -> None:
    for path in paths:
        say("  " + sentence.format(path=relative_path(path)))


def show_way_in(workspace: Workspace, command: str = "dojo test") -> None:
    try:
        require_packages(workspace.quest)
    except DojoError as missing:
        say(f"{missing.message}\n{missing.next_step}\n")
    say(f"Read README.md and edit {', '.join(workspace.quest.manifest.files)}. To check your work:")
    if workspace.root != current_folder():
        say(f"  {cd_command(workspace.root)}")
    say(f"  {command}")
