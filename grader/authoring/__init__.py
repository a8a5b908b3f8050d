"""Tools for the authors of quests: making, importing, proving and exporting one."""

from dojo.grader.authoring.check.audit import check_quest, quests_at
from dojo.grader.authoring.creating import new_quest
from dojo.grader.authoring.exporting.copies import copy_of, inside
from dojo.grader.authoring.exporting.points import Points, points_of_checks
from dojo.grader.authoring.exporting.submission import grade_upload
from dojo.grader.authoring.exporting.targets import (
    TOOLS,
    github_files,
    gradescope_advice,
    gradescope_files,
    zipped,
)
from dojo.grader.authoring.findings import Audit, Mutation, Problem
from dojo.grader.authoring.importing.exercise import Wishes
from dojo.grader.authoring.importing.importer import import_exercise
from dojo.grader.authoring.importing.proof import Proof
from dojo.grader.authoring.translating.skeleton import start_translation

__all__ = [
    "TOOLS",
    "Audit",
    "Mutation",
    "Points",
    "Problem",
    "Proof",
    "Wishes",
    "check_quest",
    "copy_of",
    "github_files",
    "grade_upload",
    "gradescope_advice",
    "gradescope_files",
    "import_exercise",
    "inside",
    "new_quest",
    "points_of_checks",
    "quests_at",
    "start_translation",
    "zipped",
]
