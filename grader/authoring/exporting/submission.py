"""Grading one student's upload, whose files are found by the same rules as a whole class's."""

from pathlib import Path

from dojo.grader.batch.choosing import files_in
from dojo.grader.batch.names import Names
from dojo.grader.batch.owners import with_owners
from dojo.grader.batch.results import Graded, not_graded
from dojo.grader.batch.submissions import Submissions
from dojo.grader.batch.tree import DiskNode, Node
from dojo.grader.judge.client import Grader
from dojo.grader.language import _
from dojo.grader.quest.folder import Quest


def grade_upload(quest: Quest, path: Path, seed: int, encoding: str, hide: list[Path]) -> Graded:
    """`path` is a folder, a zip or a file."""
    names = Names(encoding)
    nodes: list[Node] = [DiskNode(path.resolve(), path.is_dir(), names)]
    [submission] = Submissions(nodes, quest, names)
    if submission.unusable:
        return Graded(submission, not_graded(quest, seed, submission.unusable))
    handed_in = {found.name for found in files_in(with_owners(nodes), names)[0]}
    notes = [
        _("There is no {file}, so the file that looks most like it was graded.").format(file=file)
        for file in quest.manifest.files
        if Path(file).name.lower() not in handed_in
    ]
    submission.note = " ".join([*notes, submission.note]).strip()
    with Grader(quest, secret=True, hide=[path, *hide], once=True) as grader:
        return Graded(submission, grader.grade(submission.files, seed))
