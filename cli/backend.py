"""Where quests and records come from. Commands know only `Backend` and `current_backend`."""

import contextlib
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Protocol

import msgspec

from dojo.cli import records
from dojo.cli.classes.login import load_login
from dojo.cli.language import translator
from dojo.cli.layout import say
from dojo.cli.records import Submission
from dojo.cli.settings import resolve_quest, shelves
from dojo.cli.workspace import find_workspace, quest_in_hand
from dojo.grader.catalog import quest_folders
from dojo.grader.errors import QuestFault
from dojo.grader.manifest import InvalidManifest, parse_manifest
from dojo.grader.quest import MANIFEST, Files, Quest, load_quest
from dojo.grader.report import Report
from dojo.grader.translations import has_phrases


class Listing(msgspec.Struct, kw_only=True):
    id: str
    title: str
    best_score: int | None
    difficulty: str
    minutes: int
    prerequisites: list[str]
    # In a class: the gradebook's score, after any penalty or override, and this student's terms.
    grade: int | float | None = None
    deadline: datetime | None = None
    open: bool = True

    @property
    def passed(self) -> bool:
        return self.best_score == 100


class Outcome(msgspec.Struct, kw_only=True):
    """What came of submitting."""

    submission: Submission
    report: Report  # the one that counts
    notes: list[str]  # for the student: where it is recorded, and anything else to know


class Backend(Protocol):
    def listing(self, lang: str) -> list[Listing]:
        """The quests on offer, in the order of the track."""

    def fetch(self, name: str) -> Quest:
        """The quest that QUEST means, as a folder on this machine."""

    def submit(
        self, quest: Quest, files: Files, report: Report, tell: Callable[[str], None] | None = None
    ) -> Outcome:
        """Record files, given their report from this machine. Raises unless there is a receipt.

        `tell` gets news while the student waits.
        """

    def history(self) -> list[Submission]:
        """Oldest first."""

    def submitted_files(self, receipt: str) -> Files: ...


class LocalBackend:
    """The bundled quests and the user's own, with records on this machine."""

    def listing(self, lang: str) -> list[Listing]:
        best = records.best_scores()
        listing = []
        for folder in _folders().values():
            try:
                quest = _skim(folder)
            except QuestFault as fault:
                say(f"Left out {folder.name}, which has a fault:\n{fault.message}", err=True)
                continue
            manifest = quest.manifest
            listing.append(
                Listing(
                    id=quest.id,
                    title=_title(quest, lang),
                    best_score=best.get(quest.id),
                    difficulty=manifest.difficulty,
                    minutes=manifest.minutes,
                    prerequisites=manifest.prerequisites,
                )
            )
        return listing

    def fetch(self, name: str) -> Quest:
        folder = _folders().get(name)
        return (
            load_quest(folder)
            if folder and not Path(name, MANIFEST).exists()
            else resolve_quest(name)
        )

    def submit(
        self, quest: Quest, files: Files, report: Report, tell: Callable[[str], None] | None = None
    ) -> Outcome:
        note = "This is recorded on this machine only. No teacher or server has it."
        return Outcome(
            submission=records.add_submission(files, report), report=report, notes=[note]
        )

    def history(self) -> list[Submission]:
        return records.submissions()

    def submitted_files(self, receipt: str) -> Files:
        return records.submitted_files(receipt)


def _folders() -> dict[str, Path]:
    known = quest_folders(shelves())
    return known | {name: path for name, path in quest_in_hand().items() if name not in known}


def _skim(folder: Path) -> Quest:
    """A quest with only the keys above its manifest's first table.

    Reading every quest's quiz and mistakes would take a quarter of the time of `dojo list`.
    """
    try:
        top = re.split(rb"(?m)^\[", (folder / MANIFEST).read_bytes(), maxsplit=1)[0]
        return Quest(folder, parse_manifest(top))
    except (OSError, InvalidManifest):
        return load_quest(folder)


def _title(skimmed: Quest, lang: str) -> str:
    title = skimmed.manifest.title
    if not has_phrases(skimmed, lang):
        return title
    with contextlib.suppress(QuestFault):
        return translator(load_quest(skimmed.path), lang)(title)
    return title


def current_backend() -> Backend:
    if login := load_login():
        from dojo.cli.classes.backend import ClassBackend

        return ClassBackend(login)
    return LocalBackend()


def quest_or_current(name: str | None) -> Quest:
    """The named quest, or else the one whose folder dojo is run in."""
    return current_backend().fetch(name) if name else find_workspace().quest
