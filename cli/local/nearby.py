"""Finding the student's folder for a quest that they name."""

from pathlib import Path

from dojo.cli.local.settings import quest_places
from dojo.cli.local.whereabouts import noted_folders
from dojo.cli.local.workspace import (
    Workspace,
    current_folder,
    find_workspace,
    holds,
    nearby_folders,
    relative_path,
    workspace_at,
)
from dojo.grader import MANIFEST, DojoError, _, match_id, quest_folders


def workspace_of(name: str | None) -> Workspace:
    """The folder that is named, has the named file, or is for that quest. By default, this one."""
    if not name:
        return find_workspace()
    path = Path(name).resolve()
    if path.is_dir() and (named := workspace_at(path)):
        return named
    if path.is_file() and (named := next(filter(None, map(workspace_at, path.parents)), None)):
        graded = named.quest.manifest.files
        if path.relative_to(named.root).as_posix() in graded:
            return named
        if path.suffix == ".py":
            raise DojoError(
                _("dojo cannot grade {name} by itself. It grades {graded}.").format(
                    name=name, graded=", ".join(graded)
                ),
                next_step=_("Put your answer there, and run this again without the file's name."),
            )
    nearby = nearby_folders()
    # A folder that is near comes before the one that was downloaded last.
    nearby = {
        folder: quest
        for quest, folder in noted_folders().items()
        if quest not in nearby.values() and holds(folder, quest)
    } | nearby
    known = {*nearby.values(), *quest_folders(quest_places())}
    quest = path.name if (path / MANIFEST).is_file() else match_id(name, sorted(known))
    folders = [folder for folder in nearby if nearby[folder] == quest]
    here = current_folder()
    chosen = [folder for folder in folders if here.is_relative_to(folder)] or folders
    if len(chosen) > 1:
        raise DojoError(
            _("Several folders hold work on {quest}: {chosen}.").format(
                quest=quest, chosen=", ".join(map(relative_path, chosen))
            ),
            next_step=_("Give the folder's name, or go into it first."),
        )
    if found := workspace_at(chosen[0]) if chosen else None:
        return found
    raise DojoError(
        _("dojo cannot find your folder for {quest}.").format(quest=quest),
        next_step=_("Go to its folder, or get it with: dojo download {name}").format(name=name),
    )
