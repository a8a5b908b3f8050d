"""Threads that take jobs from the queue and grade them: the same in a server and in a worker."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from dojo.grader import DojoError, GraderFault, Pool
from dojo.server.grading import jobs
from dojo.server.grading.jobs import Job
from dojo.server.running.judges import JobGrader
from dojo.server.store.database import Database

log = logging.getLogger(__name__)

IDLE_SECONDS = 600
POLL_SECONDS = 1  # finds work whose wake-up was lost, and leases that have run out
RETRY_SECONDS = 1
TROUBLE_SECONDS = 5
# Runs wait for a submission this long at most, or one that hangs would hold them all up.
AHEAD_OF_RUNS_SECONDS = 1


class Graders:
    def __init__(
        self,
        db: Database,
        cache: Path,
        *,
        hide: Sequence[Path] = (),
        count: int | None = None,
        on_verdict: Callable[[int], None] = lambda submission_id: None,
    ) -> None:
        """By default, one grader for each core."""
        self._pool = Pool(count, [cache, *hide])
        self._judges = JobGrader(db, cache, self._pool)
        self._db, self._on_verdict = db, on_verdict
        self._work = threading.Event()
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._leases: dict[str, Job] = {}
        self._live_since: dict[int, float] = {}  # when each thread began a submission
        self._threads = [
            threading.Thread(target=self._run, daemon=True) for _ in range(self._pool.size)
        ]

    def __len__(self) -> int:
        return len(self._threads)

    def start(self) -> None:
        threading.Thread(target=self._keep_leases, daemon=True).start()
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        self._work.set()

    def cores_in_use(self) -> int:
        """For submissions that students are waiting for."""
        since = time.monotonic() - AHEAD_OF_RUNS_SECONDS
        return sum(started > since for started in list(self._live_since.values()))

    def stop(self, patience: float = 10) -> None:
        """Finish the jobs in hand. Any that outlast `patience` go back to the queue."""
        self._stopping.set()
        self._work.set()
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._stopped.set()
        for job in list(self._leases.values()):
            self._attempt(partial(jobs.put_back, self._db, job, pause=0, crashed=False))
        self._pool.close()

    def _run(self) -> None:
        busy = False
        while not self._stopping.is_set():
            self._work.clear()
            try:
                job = jobs.claim(self._db) if busy or jobs.any_free(self._db) else None
                is_live = job is not None and job.regrade_id is None
                self._live_since[threading.get_ident()] = time.monotonic() if is_live else -inf
                if busy := job is not None:
                    self._leases[job.lease] = job
                    try:
                        self._grade(job)
                    finally:
                        del self._leases[job.lease]
                elif not self._stopping.is_set():
                    self._pool.trim(IDLE_SECONDS)
                    self._work.wait(POLL_SECONDS)
            except Exception as error:
                log.error("cannot take work", extra={"error": _first_line(error)})
                self._stopping.wait(RETRY_SECONDS)

    def _grade(self, job: Job) -> None:
        if job.tries > jobs.MAX_TRIES:
            self._give_up(job, f"Grading was cut short {jobs.MAX_TRIES} times.")
            return
        started = time.monotonic()
        try:
            report = self._judges.grade(job)
        except Exception as error:
            if not self._stopped.is_set():
                self._after_fault(job, error)
            return
        self._store(lambda: jobs.finish(self._db, job, report))
        self._on_verdict(job.submission_id)
        elapsed = round((time.monotonic() - started) * 1000)
        log.info("graded", extra=_about(job) | {"ms": elapsed})

    def _after_fault(self, job: Job, error: Exception) -> None:
        fault = error.message if isinstance(error, DojoError) else _first_line(error)
        # The message may quote a secret check, so it goes to the teacher and not to the log.
        log.warning("grading failed", extra=_about(job) | {"error": type(error).__name__})
        broken_quest = isinstance(error, DojoError) and not isinstance(error, GraderFault)
        if isinstance(error, SQLAlchemyError) or not (
            broken_quest or self._judges.can_grade_starter(job)
        ):
            log.error("cannot grade on this machine", extra={"error": fault.partition("\n")[0]})
            self._store(lambda: jobs.put_back(self._db, job, pause=TROUBLE_SECONDS, crashed=False))
            self._stopping.wait(RETRY_SECONDS)
        elif job.crashes + 1 < jobs.MAX_CRASHES:
            # Spread out, so that one bad moment on this machine cannot use up every try.
            pause = RETRY_SECONDS * (job.crashes + 1)
            self._store(lambda: jobs.put_back(self._db, job, pause=pause, crashed=True))
        else:
            step = error.next_step if isinstance(error, DojoError) else ""
            self._give_up(job, f"{fault}\n{step}".strip())

    def _give_up(self, job: Job, fault: str) -> None:
        self._store(lambda: jobs.give_up(self._db, job, fault))
        self._on_verdict(job.submission_id)
        log.error("set aside", extra=_about(job))

    def _keep_leases(self) -> None:
        while not self._stopped.wait(jobs.LEASE_SECONDS / 4):
            if held := list(self._leases.values()):
                self._attempt(lambda: jobs.renew(self._db, held))

    def _store(self, write: Callable[[], object]) -> None:
        """Outlast a database that is restarting or full, so that finished work is not wasted."""
        for _ in range(60):
            if self._attempt(write) or self._stopped.wait(RETRY_SECONDS):
                return

    def _attempt(self, write: Callable[[], object]) -> bool:
        try:
            write()
        except SQLAlchemyError as error:
            log.error("cannot use storage", extra={"error": _first_line(error)})
            return False
        return True


def _about(job: Job) -> dict[str, object]:
    return {"submission": job.submission_id, "quest": job.quest_id, "regrade": job.regrade_id}


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0]
