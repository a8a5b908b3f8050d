"""The quests and records of a student who is in no class."""

from collections.abc import Callable
from pathlib import Path

from dojo.cli.backend import Listing, Outcome, Record
from dojo.cli.local import records
from dojo.cli.local.cache import open_quest
from dojo.cli.local.language import translator
from dojo.cli.local.settings import quest_places, resolve_quest
from dojo.cli.local.workspace import quest_in_hand
from dojo.grader import (
    BUNDLED,
    MANIFEST,
    DojoError,
    Files,
    Quest,
    Report,
    Solutions,
    _,
    in_track_order,
    is_class_copy,
    quest_folders,
    read_solutions,
)


class LocalBackend:
    """The bundled quests and the user's own, with records on this machine."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn

    def listing(self, lang: str) -> list[Listing]:
        best = records.best_scores()
        listing = []
        for folder in _folders().values():
            try:
                quest = open_quest(folder)
            except DojoError as fault:
                self._warn(
                    _("Left out {folder}, which has a fault:\n{message}").format(
                        folder=folder.name, message=fault.message
                    )
                )
                continue
            manifest = quest.manifest
            listing.append(
                Listing(
                    id=quest.id,
                    title=translator(quest, lang)(manifest.title),
                    best_score=best.get(quest.id),
                    difficulty=manifest.difficulty,
                    minutes=manifest.minutes,
                    prerequisites=manifest.prerequisites,
                )
            )
        return in_track_order(listing)

    def in_class(self, quest_id: str) -> Listing | None:
        return None

    def fetch(self, name: str) -> Quest:
        folder = _folders().get(name)
        return (
            open_quest(folder)
            if folder and not Path(name, MANIFEST).exists()
            else resolve_quest(name)
        )

    def submit(
        self, quest: Quest, files: Files, report: Report, tell: Callable[[str], None] | None = None
    ) -> Outcome:
        note = _("This is recorded on this machine only. No teacher or server has it.")
        return Outcome(
            submission=records.add_submission(files, report), report=report, notes=[note]
        )

    def history(self) -> list[Record]:
        return records.submissions()

    def submitted_files(self, receipt: str) -> Files:
        return records.submitted_files(receipt)

    def solutions(self, name: str) -> Solutions:
        quest = self.fetch(name)
        if quest.path.is_relative_to(BUNDLED.resolve()) and is_class_copy():
            raise DojoError(
                _("This copy of dojo came from a class, so it has no solutions."),
                next_step=_("If your teacher shows them, log in: dojo login CODE --server URL"),
            )
        if records.best_scores().get(quest.id) != 100:
            raise DojoError(
                _("You can see the solutions of {quest} once you have passed it.").format(
                    quest=quest.id
                ),
                next_step=_("Submit it with full marks: dojo submit")
                + "    "
                + _("Stuck? Run: dojo hint"),
            )
        if solutions := read_solutions(quest):
            return solutions
        raise DojoError(
            _("This copy of {quest} has no solutions.").format(quest=quest.id),
            next_step=_("Ask whoever gave you the quest."),
        )


def _folders() -> dict[str, Path]:
    known = quest_folders(quest_places())
    return known | {name: path for name, path in quest_in_hand().items() if name not in known}
