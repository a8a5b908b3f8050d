"""Prometheus metrics. Those about the queue come from the database, so they cover every worker."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import select

from dojo.server.grading import dashboard, jobs
from dojo.server.grading.runs import Runs
from dojo.server.store.database import Database
from dojo.server.store.schema import results, submissions

RECENT_SECONDS = 300
RECENT_VERDICTS = 1000


class Metrics(Collector):
    def __init__(self, db: Database, runs: Runs) -> None:
        self._db, self._runs = db, runs
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self.requests = Histogram(
            "dojo_request_seconds",
            "Time to answer a request, in this process.",
            ["endpoint", "status"],
            registry=self._registry,
        )

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        yield from self._of_runs()
        depth = jobs.depth(self._db)
        waiting = GaugeMetricFamily(
            "dojo_queue_depth", "Submissions not yet graded.", labels=["lane"]
        )
        waiting.add_metric(["live"], depth.live)
        waiting.add_metric(["regrade"], depth.regrade)
        yield waiting
        yield GaugeMetricFamily(
            "dojo_queue_oldest_seconds", "Age of the oldest live submission.", depth.oldest_seconds
        )
        yield GaugeMetricFamily(
            "dojo_set_aside",
            "Submissions that could not be graded.",
            dashboard.count_ungradable(self._db),
        )
        latency = GaugeMetricFamily(
            "dojo_verdict_seconds", "Time from receipt to verdict, of late.", labels=["quantile"]
        )
        if waits := self._recent_waits():
            for quantile in (0.5, 0.9, 0.99):
                latency.add_metric([str(quantile)], waits[int(quantile * len(waits))])
        yield latency

    def _of_runs(self) -> Iterator[Metric]:
        ended = CounterMetricFamily(
            "dojo_run_outcomes", "How runs ended, in this process.", labels=["outcome"]
        )
        for outcome, count in sorted(self._runs.outcomes.copy().items()):
            ended.add_metric([outcome], count)
        yield ended
        now = GaugeMetricFamily("dojo_runs", "Runs in hand, in this process.", labels=["state"])
        for state, count in self._runs.turns.counts().items():
            now.add_metric([state], count)
        yield now
        yield GaugeMetricFamily(
            "dojo_run_judges", "Judges kept for runs, in this process.", self._runs.warm_judges
        )

    def _recent_waits(self) -> list[float]:
        latest = self._db.rows(
            select(results.c.graded_at, submissions.c.submitted_at, results.c.regrade_id)
            .join_from(results, submissions)
            .order_by(results.c.id.desc())
            .limit(RECENT_VERDICTS)
        )
        now = time.time()
        return sorted(
            end - start
            for end, start, regrade in latest
            # A verdict can seem to come before its submission if the clock was put back.
            if max(start, now - RECENT_SECONDS) <= end and not regrade
        )
