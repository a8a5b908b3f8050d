"""Tools for the authors of quests: making one, importing one, and proving it sound."""

from dojo.grader.authoring.check.audit import check_quest, quests_at
from dojo.grader.authoring.creating import new_quest
from dojo.grader.authoring.findings import Audit, Mutation, Problem
from dojo.grader.authoring.importing.exercise import Wishes
from dojo.grader.authoring.importing.importer import import_exercise
from dojo.grader.authoring.importing.proof import Proof
from dojo.grader.authoring.translating.skeleton import start_translation

__all__ = [
    "Audit",
    "Mutation",
    "Problem",
    "Proof",
    "Wishes",
    "check_quest",
    "import_exercise",
    "new_quest",
    "quests_at",
    "start_translation",
]
