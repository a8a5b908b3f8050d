from pathlib import Path

import click

from dojo.cli.commands.options import json_option, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@click.argument("dest", required=False, type=click.Path(path_type=Path))
@json_option
def command(name: str | None, dest: Path | None, as_json: bool) -> None:
    """Turn a quest that you have passed into a project that runs without dojo.

    The project has the code that passed, a command that runs it on a real model, tests, a README
    and a sample trace. It goes in DEST, a new or empty folder, or else beside the quest's folder.

    Example: dojo export 87 my-agent
    """
    from dojo.cli.local.new_folder import fill, require_free
    from dojo.cli.local.passed import changed_since, passed_work
    from dojo.cli.local.workspace import current_folder, find_workspace, place_beside
    from dojo.cli.screens.export import show_export
    from dojo.cli.screens.output import print_json
    from dojo.cli.source import current_backend
    from dojo.grader.example import make_project

    backend = current_backend()
    quest = backend.fetch(name) if name else find_workspace().quest
    workspace = place_beside(quest) if name else find_workspace()
    passed = passed_work(backend, quest)
    changed = changed_since(passed, workspace) if workspace.root.is_dir() else []
    project = make_project(quest, passed.files)

    usual = workspace.root.parent / project.name
    if project.name in (quest.id, workspace.root.name):
        usual = usual.with_name(f"{project.name}-project")
    folder = current_folder() / dest if dest else usual
    require_free(
        folder,
        _("Give a new folder, as in: dojo export {quest} {folder}-2").format(
            quest=quest.id, folder=folder.name
        ),
    )
    fill(folder, project.files)
    if as_json:
        print_json(
            {
                "quest": quest.id,
                "receipt": passed.record.receipt,
                "folder": str(folder.resolve()),
                "command": project.name,
                "files": sorted(project.files),
                "changed": changed,
                "notes": project.notes,
            }
        )
    else:
        show_export(project, folder, passed.record.receipt, changed)
