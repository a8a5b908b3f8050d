"""Waking the requests that wait for a verdict, the moment that it is stored."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dojo.server.grading.jobs import VERDICT_CHANNEL
from dojo.server.grading.submissions import Submission, own_submission
from dojo.server.people.students import Student
from dojo.server.store.database import Database
from dojo.server.store.scope import Scope

MAX_WAIT_SECONDS = 25
# Past this many, a request is answered at once, so that waiting never takes every thread.
MAX_WAITERS = 1200

log = logging.getLogger(__name__)


class Verdicts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, int] = {}
        self._closed = threading.Event()

    def __len__(self) -> int:
        return len(self._waiting)

    def wait_for(self, scope: Scope, student: Student, receipt: str, seconds: int) -> Submission:
        """The student's submission, once it is graded or the time is up."""
        found = own_submission(scope, student, receipt)
        if found.state == "queued" and seconds > 0 and len(self) < MAX_WAITERS:
            with self.watch(found.id) as graded:
                # It may have been graded just before the watch began.
                found = own_submission(scope, student, receipt)
                if found.state == "queued":
                    graded.wait(min(seconds, MAX_WAIT_SECONDS))
                    found = own_submission(scope, student, receipt)
        return found

    @contextmanager
    def watch(self, submission_id: int) -> Iterator[threading.Event]:
        """An event that is set when the submission may have been graded."""
        event = threading.Event()
        with self._lock:
            self._waiting[event] = submission_id
        if self._closed.is_set():
            event.set()
        try:
            yield event
        finally:
            with self._lock:
                del self._waiting[event]

    def announce(self, submission_id: int | None) -> None:
        """Wake those who wait for one submission, or with None for any."""
        with self._lock:
            for event, awaited in self._waiting.items():
                if submission_id in (awaited, None):
                    event.set()

    def close(self) -> None:
        self._closed.set()
        self.announce(None)

    def listen(self, db: Database) -> None:
        """Pass on what other processes announce through PostgreSQL, until closed."""
        while not self._closed.is_set():
            try:
                self._relay(db)
            except Exception as error:
                log.warning("not hearing of verdicts", extra={"error": type(error).__name__})
                self._closed.wait(1)

    def _relay(self, db: Database) -> None:
        connection = db.engine.raw_connection()
        try:
            driver = connection.driver_connection
            assert driver is not None
            driver.autocommit = True
            driver.execute(f"LISTEN {VERDICT_CHANNEL}")
            self.announce(None)  # whatever came while nobody listened
            while not self._closed.is_set():
                for notice in driver.notifies(timeout=1):
                    self.announce(int(notice.payload))
        finally:
            connection.invalidate()
