"""Comparisons for the pages: made in the background, one at a time, and kept in memory.

They hold no names. A page looks those up when it is drawn, through its own scope.
"""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dojo.grader import Quest
from dojo.grader.similar import Comparison, compare_apart
from dojo.server.errors import Refused
from dojo.server.grading.similar_work import answers_to, state_of_answers
from dojo.server.store.scope import Scope

MAX_KEPT = 24
RETRY_SECONDS = 30  # after one that failed

log = logging.getLogger(__name__)


class Latest(NamedTuple):
    comparison: Comparison | None  # None until the first is made
    made_at: float
    is_working: bool


@dataclass
class _Kept:
    state: object = None  # of the answers, when the last one was started
    comparison: Comparison | None = None
    made_at: float = 0
    failed_at: float = 0
    worker: threading.Thread = field(default_factory=threading.Thread)


class Comparisons:
    def __init__(self) -> None:
        self._kept: dict[object, _Kept] = {}  # the least recently used first
        self._lock, self._turn = threading.Lock(), threading.Lock()

    def latest(self, scope: Scope, earlier: Sequence[Scope], quest: Quest, wait: float) -> Latest:
        """Starts a new one if the answers have changed, and waits that many seconds for it."""
        scopes = [scope, *earlier]
        key = quest.path, *((one.course_id, one.sections) for one in scopes)
        state = [state_of_answers(one, quest.id) for one in scopes]
        with self._lock:
            kept = self._kept.pop(key) if key in self._kept else self._make_room()
            self._kept[key] = kept
            is_due = kept.state != state and time.time() > kept.failed_at + RETRY_SECONDS
            if is_due and not kept.worker.is_alive():
                job = kept, scope, earlier, quest
                kept.state = state
                kept.worker = threading.Thread(target=self._make, args=job, daemon=True)
                kept.worker.start()
        kept.worker.join(wait)
        is_working = kept.worker.is_alive()
        if kept.failed_at and not is_working:
            raise Refused(
                "unavailable",
                "The answers could not be compared. The server's log says why.",
                "Try again in a minute, or run: dojo class similar",
            )
        return Latest(kept.comparison, kept.made_at, is_working)

    def _make_room(self) -> _Kept:
        if len(self._kept) >= MAX_KEPT:
            done = [key for key, kept in self._kept.items() if not kept.worker.is_alive()]
            if not done:
                raise Refused("too-many", "Many comparisons are waiting.", "Try again in a minute.")
            del self._kept[done[0]]
        return _Kept()

    def _make(self, kept: _Kept, scope: Scope, earlier: Sequence[Scope], quest: Quest) -> None:
        with self._turn:
            started = time.time()
            try:
                older = (answer for one in earlier for answer in answers_to(one, quest.id))
                kept.comparison = compare_apart(quest, answers_to(scope, quest.id), older)
                kept.made_at, kept.failed_at = started, 0
            except Exception:
                log.exception("comparison failed", extra={"quest": quest.id})
                kept.state, kept.failed_at = None, time.time()
