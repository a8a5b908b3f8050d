"""The student's folder that a command is about."""

from pathlib import Path

from dojo.cli.local.nearby import workspace_of
from dojo.cli.local.workspace import Workspace, nearby_folders
from dojo.cli.screens.layout import say
from dojo.grader import _


def chosen_workspace(name: str | None) -> Workspace:
    """The folder to grade. The student may have forgotten one that is far away, so it is named."""
    workspace = workspace_of(name)
    if name and workspace.root not in (Path(name).resolve(), *nearby_folders()):
        say(_("Using your folder {folder}").format(folder=workspace.root), err=True)
    return workspace
