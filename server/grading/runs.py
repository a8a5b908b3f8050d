"""Runs: the hidden checks or the example, for a student who is still working. Nothing is kept."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from dojo.grader import Files, Pool, Quest, Report, gather, new_seed
from dojo.grader.example import Caps, Showing, run_example
from dojo.server.courses.quests import ClassQuest, open_release
from dojo.server.grading.seeds import as_graded
from dojo.server.grading.submissions import check_work
from dojo.server.grading.tries import lacks_packages
from dojo.server.people.students import Student
from dojo.server.store.database import Database

EXAMPLE_CAPS = Caps(calls=20, seconds=20, tokens=200_000)


class Runs:
    """Both kinds raise `Refused`, with words for the student, if there is no result."""

    def __init__(self, db: Database, cache: Path, hide: Sequence[Path] = ()) -> None:
        self._hide = [cache, *hide]
        self._pool = Pool(hide=self._hide, secret=False)
        # A release never changes.
        self._open = lru_cache(maxsize=64)(partial(open_release, db, cache))

    def check(
        self, student: Student, quest: ClassQuest, files: Files, version: str | None = None
    ) -> Report:
        """Files that the quest's own do not import are left out."""
        release, files = self._prepare(quest, files, version)
        with self._pool.grader(release) as grader:
            return grader.grade(files, new_seed())

    def example(self, student: Student, quest: ClassQuest, files: Files) -> Showing:
        """As `dojo run` plays it, with the scripted model."""
        release, files = self._prepare(quest, files, None)
        return run_example(release, files, EXAMPLE_CAPS, None, hide=self._hide)

    def close(self) -> None:
        self._pool.close()

    def _prepare(self, quest: ClassQuest, files: Files, version: str | None) -> tuple[Quest, Files]:
        if refused := lacks_packages(quest):
            raise refused
        check_work(quest, version or quest.version, files, imported=files)
        release = self._open(quest.release_id)
        return release, gather(release, as_graded(files).get)
