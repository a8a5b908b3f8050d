"""What `dojo export` made."""

from pathlib import Path

from dojo.cli.local.workspace import cd_command, relative_path
from dojo.cli.screens.layout import say
from dojo.grader import _
from dojo.grader.example import Project


def show_export(project: Project, folder: Path, receipt: str, changed: list[str]) -> None:
    say(
        _("Exported the code that passed (submission {receipt}) to {folder}").format(
            receipt=receipt, folder=relative_path(folder)
        )
    )
    if changed:
        say(
            _("Your folder has changed since then, in {changed}.").format(
                changed=", ".join(changed)
            )
        )
        say(_("Those changes are NOT in the project. For them, run dojo submit and export again."))
    for note in project.notes:
        say(note)
    say(
        "\n"
        + _("Its README.md says how to install it, and to run its command, {command}.").format(
            command=project.name
        )
    )
    say(_("Go there with: {command}").format(command=cd_command(folder)))
