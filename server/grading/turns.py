"""Whose run goes next.

Each core has one quick place and one slow place. A run starts in a quick place. If it lasts while
others wait, it moves to a slow place, or else is stopped and waits for one. So answers that hang
share the slow places, and cannot keep the quick ones from anybody.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from dojo.grader import _
from dojo.server.errors import Refused

MOST_FOR_A_STUDENT = 2  # one that runs, and one that waits for it
# Each holds a thread of the HTTP server, and enough must be left for submissions.
MOST_IN_ALL = 250
PATIENCE_SECONDS = 45  # less than a client waits for an answer
MOVE_AFTER_SECONDS = 0.5
# A stopped run wastes its work and its judge. So on a heavy quest or a loaded machine, a run may
# first take several times what is usual.
STOP_AFTER_SECONDS, STOP_AFTER_USUAL, STOP_AT_LATEST_SECONDS = 1, 4, 5
_TICK_SECONDS = 0.02

Place = Literal["quick", "slow"]


@dataclass(eq=False)
class Turn:
    student_id: int
    place: Place  # the one that it holds, or waits for
    started: float | None = None
    stop: Callable[[], None] | None = None  # while the student's code runs
    overdue_at: float = inf
    was_stopped: bool = False
    given: threading.Event = field(default_factory=threading.Event)


class Turns:
    def __init__(self, cores: int) -> None:
        # How many cores are busy with submissions. No run starts in their places.
        self.cores_in_use: Callable[[], int] = lambda: 0
        self._cores = cores
        self._lock = threading.Lock()
        self._turns: list[Turn] = []  # in the order of arrival
        self._was_slow: set[int] = set()  # the students whose last run was
        self._is_ticking = self._is_closed = False

    def counts(self) -> dict[str, int]:
        states = [turn.place if turn.started else "waiting" for turn in list(self._turns)]
        return {state: states.count(state) for state in ("waiting", "quick", "slow")}

    @contextmanager
    def join(self, student_id: int, place: Place = "quick") -> Iterator[Turn]:
        turn = Turn(student_id, place)
        with self._lock:
            if sum(one.student_id == student_id for one in self._turns) >= MOST_FOR_A_STUDENT:
                raise Refused(
                    "too-many",
                    _("Your earlier runs have not ended yet."),
                    _("Wait for them, and try again."),
                )
            if len(self._turns) >= MOST_IN_ALL:
                raise _busy()
            self._turns.append(turn)
        try:
            yield turn
        finally:
            with self._lock:
                self._turns.remove(turn)
                self._give_places()

    def wait(self, turn: Turn) -> None:
        """Return once the turn has a place. One that was stopped waits again, for a slow place."""
        with self._lock:
            if turn.was_stopped:
                turn.was_stopped = False
                turn.given.clear()
            self._give_places()
            if not (turn.started or self._is_ticking):
                self._is_ticking = True
                threading.Thread(target=self._tick, daemon=True).start()
        if self._is_closed or not turn.given.wait(PATIENCE_SECONDS) or self._is_closed:
            raise _busy()

    @contextmanager
    def running(
        self, turn: Turn, stop: Callable[[], None], usual_seconds: float = 0
    ) -> Iterator[None]:
        """The student's code runs in this block, and `stop` may be called only then."""
        allowed = max(STOP_AFTER_SECONDS, STOP_AFTER_USUAL * usual_seconds)
        with self._lock:
            turn.stop = stop
            turn.overdue_at = time.monotonic() + min(allowed, STOP_AT_LATEST_SECONDS)
        try:
            yield
        finally:
            with self._lock:
                turn.stop = None
                self._was_slow.discard(turn.student_id)
                if time.monotonic() > turn.overdue_at:
                    self._was_slow.add(turn.student_id)

    def close(self) -> None:
        """Send away those who wait, and stop what runs."""
        with self._lock:
            self._is_closed = True
            for turn in self._turns:
                if turn.stop:
                    self._stop(turn)
                turn.given.set()

    def _tick(self) -> None:
        while self._is_ticking:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                self._give_places()
                self._is_ticking = not all(turn.started for turn in self._turns)
                if not self._is_ticking:
                    return

    def _give_places(self) -> None:
        room = self._cores - self.cores_in_use()
        while len(self._in("slow")) < room and (line := self._waiting_for("slow")):
            self._start(line[0])
        while room > 0 and (line := self._waiting_for("quick")):
            line = [turn for turn in line if turn.student_id not in self._was_slow] or line
            if len(self._in("quick")) < room:
                self._start(line[0])
            elif not self._free_a_quick_place():
                return
            elif len(self._in("quick")) < room:
                # The newest, so that nobody waits for each of a crowd of hanging runs to be tried.
                self._start(line[-1])

    def _free_a_quick_place(self) -> bool:
        now = time.monotonic()
        for turn in self._in("quick"):
            if len(self._in("slow")) < self._cores:
                if now - (turn.started or now) > MOVE_AFTER_SECONDS:
                    turn.place = "slow"
                    return True
            elif turn.stop and now > turn.overdue_at:
                self._stop(turn)
                return True
        return False

    def _stop(self, turn: Turn) -> None:
        assert turn.stop
        turn.place, turn.started, turn.was_stopped = "slow", None, True
        turn.stop()

    def _in(self, place: Place) -> list[Turn]:
        return [turn for turn in self._turns if turn.started and turn.place == place]

    def _waiting_for(self, place: Place) -> list[Turn]:
        running = {turn.student_id for turn in self._turns if turn.given.is_set()}
        return [t for t in self._turns if t.place == place and t.student_id not in running]

    def _start(self, turn: Turn) -> None:
        turn.started = time.monotonic()
        turn.given.set()


def _busy() -> Refused:
    return Refused(
        "unavailable",
        _("The class server is too busy to run your code just now."),
        _("Try again in a minute. You can still submit."),
    )
