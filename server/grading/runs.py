"""Runs: the hidden checks or the example, for a student who is still working. Nothing is kept.

They have judges of their own, which never load a secret check, in the process that was asked.
"""

import logging
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from statistics import median_low
from weakref import WeakSet

from dojo.grader import (
    DojoError,
    Files,
    Grader,
    GraderFault,
    Pool,
    Quest,
    Report,
    _,
    gather,
    new_seed,
    unavailable_reason,
    usable_cores,
)
from dojo.grader.example import Caps, Showing, has_example, run_example
from dojo.server.courses.quests import ClassQuest, open_release
from dojo.server.errors import Refused
from dojo.server.grading.rates import Rate
from dojo.server.grading.seeds import as_graded
from dojo.server.grading.submissions import check_work
from dojo.server.grading.tries import lacks_packages
from dojo.server.grading.turns import Place, Turn, Turns
from dojo.server.people.students import Student
from dojo.server.store.database import Database

log = logging.getLogger(__name__)

RUNS_A_MINUTE = 60
EXAMPLE_CAPS = Caps(calls=20, seconds=20, tokens=200_000, have_options=False)
WARM_FOR_A_CORE = 12
IDLE_SECONDS = 600


class Runs:
    """Both kinds raise `Refused`, with words for the student, if there is no result."""

    def __init__(self, db: Database, cache: Path, hide: Sequence[Path] = ()) -> None:
        cores = len(usable_cores())
        self.turns = Turns(cores)
        self.outcomes: Counter[str] = Counter()
        self._rate = Rate(RUNS_A_MINUTE)
        self._hide = [cache, *hide]
        self._pool = Pool(
            2 * cores, self._hide, secret=False, background=True, warm=WARM_FOR_A_CORE * cores
        )
        self._loaded: WeakSet[Grader] = WeakSet()
        self._recent_seconds: dict[Path, deque[float]] = defaultdict(partial(deque, maxlen=15))
        # A release never changes.
        self._open = lru_cache(maxsize=64)(partial(open_release, db, cache))
        self._closed = threading.Event()

    @property
    def warm_judges(self) -> int:
        return self._pool.warm_judges

    def check(
        self,
        student: Student,
        quest: ClassQuest,
        files: Files,
        version: str | None = None,
        *,
        refuse_strays: bool = False,
    ) -> Report:
        """Files that the quest's own do not import are left out, unless they are refused."""
        with self._admitted(student, quest, files, version, "quick") as (turn, release):
            if refuse_strays and files.keys() - quest.files:
                check_work(quest, quest.version, files, gather(release, files.get))
            while (report := self._grade(turn, release, as_graded(files))) is None:
                self.outcomes["stopped"] += 1
            return _confined(report)

    def example(self, student: Student, quest: ClassQuest, files: Files) -> Showing:
        """As `dojo run` plays it, with the scripted model. It needs a new judge, so it is slow."""
        with self._admitted(student, quest, files, None, "slow") as (turn, release):
            if not has_example(release):
                raise Refused("not-found", _("This quest has no example to run."))
            self.turns.wait(turn)
            showing = run_example(
                release, as_graded(files), EXAMPLE_CAPS, None, hide=self._hide, background=True
            )
            _confined(showing.report)
            return showing

    def start(self) -> None:
        threading.Thread(target=self._end_idle_judges, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self.turns.close()
        self._pool.close()

    @contextmanager
    def _admitted(
        self, student: Student, quest: ClassQuest, files: Files, version: str | None, place: Place
    ) -> Iterator[tuple[Turn, Quest]]:
        try:
            if refused := lacks_packages(quest):
                raise refused
            check_work(quest, quest.version if version is None else version, files, imported=files)
            with self.turns.join(student.id, place) as turn:
                self._rate.use(student.id, files)
                if reason := _unconfined():
                    raise GraderFault(reason)
                yield turn, self._open(quest.release_id)
            self.outcomes["done"] += 1
        except Refused as refused:
            self.outcomes[refused.code] += 1
            raise
        except DojoError as fault:
            self.outcomes["fault"] += 1
            # Its folder may have been removed.
            self._open.cache_clear()
            # The message may name the server's folders, so it is only for the log.
            log.warning("run failed", extra={"quest": quest.id, "error": fault.message[:500]})
            raise Refused(
                "unavailable",
                _("The class server could not run your code. That is our fault, not yours."),
                _("Try again. If it happens again, tell your teacher."),
            ) from None

    def _grade(self, turn: Turn, release: Quest, files: Files) -> Report | None:
        """None if it had to give its place to others."""
        self.turns.wait(turn)
        try:
            with self._pool.grader(release) as grader:
                if grader not in self._loaded:
                    # So that loading the checks does not make the student's code seem slow.
                    grader.grade({}, 0)
                    self._loaded.add(grader)
                began, recent = time.monotonic(), self._recent_seconds[release.path]
                with self.turns.running(turn, grader.interrupt, median_low([*recent] or [0])):
                    # A submission's seed comes from the course's key. This one tells nothing of it.
                    report = grader.grade(files, new_seed())
                if not (report.error or any(one.status == "timeout" for one in report.checks)):
                    recent.append(time.monotonic() - began)
                return report
        except GraderFault:
            if not turn.was_stopped:
                raise
        return None

    def _end_idle_judges(self) -> None:
        while not self._closed.wait(IDLE_SECONDS / 10):
            self._pool.trim(IDLE_SECONDS)


_unconfined = lru_cache(unavailable_reason)


def _confined(report: Report) -> Report:
    if not report.confined:
        raise GraderFault("Student code ran without confinement.")
    return report
