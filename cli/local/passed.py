"""Finding the work with which a student passed a quest."""

from typing import NamedTuple

from dojo.cli.backend import Backend, Record
from dojo.cli.local.workspace import Workspace
from dojo.grader import DojoError, Files, Quest, _, gather


class Passed(NamedTuple):
    record: Record
    files: Files


def passed_work(backend: Backend, quest: Quest) -> Passed:
    """The newest submission with full marks."""
    own = [record for record in backend.history() if record.quest == quest.id]
    passes = [record for record in own if record.score == 100]
    if not passes:
        if any(record.held for record in own):
            raise DojoError(
                _("Your class holds back the score of {quest}, so it is not passed yet.").format(
                    quest=quest.id
                ),
                next_step=_("See until when with: dojo list"),
            )
        if any(record.score is None and not record.ungradable for record in own):
            step = _("A submission is still waiting for its score. See it with: dojo history")
        else:
            step = _("In its folder, get 100 from dojo test, and record that with: dojo submit")
        raise DojoError(
            _("You have not passed {quest} yet.").format(quest=quest.id), next_step=step
        )
    record = ([each for each in passes if not each.older_draft] or passes)[-1]
    files = gather(quest, backend.submitted_files(record.receipt).get)
    if missing := [name for name in quest.manifest.files if name not in files]:
        raise DojoError(
            _("{quest} has changed since you passed it, and now needs {missing}.").format(
                quest=quest.id, missing=missing[0]
            ),
            next_step=_("Get it with dojo download {quest}, and then run: dojo submit").format(
                quest=quest.id
            ),
        )
    return Passed(record, files)


def changed_since(passed: Passed, workspace: Workspace) -> list[str]:
    """The files that are now different in the student's folder, line endings aside."""
    then, now = (
        {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}
        for files in (passed.files, workspace.read())
    )
    return sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))
