"""The process behind `run_plain`: it imports pytest once and runs it for each job."""

import builtins
import contextlib
import io
import math
import os
import sys
import time
import traceback
from collections.abc import Generator
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
import psutil
import pytest

from dojo.grader.authoring.inspector import Inspector
from dojo.grader.authoring.mutation.value_spy import SPY, ValueSpy
from dojo.grader.authoring.operator_spy import spy_on_operators
from dojo.grader.authoring.plain import STEP_FILE, Folders, PlainRequest, PlainRun, Stock
from dojo.grader.authoring.plain_routes import follow_routes
from dojo.grader.judge.options import pytest_options
from dojo.grader.judge.shared.settings import SETTLED_OPTIONS
from dojo.grader.standins.stage import current, start_afresh
from dojo.grader.standins.wire.switchboard import serve_here


class Listener:
    def __init__(self, job: PlainRequest) -> None:
        folders = Folders(os.path.dirname(next(iter(job.suites.values()))), job.folder)
        if job.shared:
            folders = Folders("", job.folder, job.shared.checks)
        self.run = PlainRun(folders=folders, process=os.getpid(), began=time.time())
        self._suites = job.suites
        self._id = ""
        self._step = Path(job.folder).with_name(STEP_FILE)
        self._spy_on = {os.path.join(job.folder, *name.split("/")) for name in job.spy_on}

    def _begin(self, what: str) -> None:
        self._step.write_text(f"{time.time()} {what}", "utf-8", "backslashreplace")

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self._begin("Loading conftest.py")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._begin(f"Loading {collector.nodeid or 'the tests'}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        stage = current()
        try:
            return (yield)
        finally:
            if stage.earned is not None and math.isfinite(stage.earned):
                self.run.earned[self._id] = stage.earned

    def pytest_collection_finish(self) -> None:
        if self._spy_on:
            spy_on_operators(self._spy_on, self._note_operator)

    def _note_operator(self, caller: FrameType, is_decisive: bool) -> None:
        self.run.operators = True
        for frame, line in traceback.walk_stack(caller) if is_decisive else ():
            if frame.f_globals.get("__name__", "").startswith("dojo."):
                return
            file = self.run.folders.quest_file(frame.f_code.co_filename)
            if file.startswith(("hidden/", "secret/")):
                self.run.operator_places.add((file, line))
            if file:
                return

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        prefix, root = next(
            (prefix, root)
            for prefix, root in self._suites.items()
            if item.path.is_relative_to(root)
        )
        file = item.path.relative_to(root).as_posix()
        self._id = f"{prefix}{file}::{item.nodeid.partition('::')[2]}"
        self.run.outcomes[self._id] = "passed"
        self._begin(self._id)
        if (mark := item.get_closest_marker("points")) and mark.args:
            self.run.points[self._id] = mark.args[0] if type(mark.args[0]) in (int, float) else 1
        function = getattr(item, "function", None)
        if getattr(function, "__hide_errors__", None):
            self.run.visibility[self._id] = "hidden"
        elif visibility := getattr(function, "__visibility__", None):
            self.run.visibility[self._id] = str(visibility)
        self.run.checks_began[self._id] = time.time()
        cpu, wall = _cpu_time(), _unqueued_time()
        try:
            return (yield)
        finally:
            self.run.seconds[self._id] = used = _cpu_time() - cpu
            self.run.waited = max(self.run.waited, _unqueued_time() - wall - used)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        printed = len(report.capstdout) + len(report.capstderr)
        self.run.output_kb = max(self.run.output_kb, printed // 1024)
        # A subtest reports under its test's id, and one that fails makes the whole test fail.
        if not report.passed and self.run.outcomes[self._id] != "failed":
            self.run.outcomes[self._id] = "failed" if report.failed else "skipped"
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
            self.run.reasons[self._id] = _text(why)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.run.errors.append(_text(report.longreprtext))


def _cpu_time() -> float:
    """With that of the programs that checks have run."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _unqueued_time() -> float:
    """A clock that, on Linux, stands still while this process waits for a core."""
    statistics = Path("/proc/self/schedstat")
    queued = int(statistics.read_text().split()[1]) / 1e9 if statistics.exists() else 0
    return time.monotonic() - queued


def _text(text: str) -> str:
    return text[-1500:].encode(errors="backslashreplace").decode().strip()


def run_job(job: PlainRequest) -> PlainRun:
    first = next(iter(job.suites.values()))
    if job.endpoint:
        serve_here()
    listener, spy, said = Listener(job), ValueSpy(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stderr(said):
        patch.setenv("DOJO_SEED", str(job.seed))
        patch.setattr(sys, "path", [job.folder, first, *sys.path])
        # Else a suite of one check would keep the random source of the job before.
        start_afresh(job.seed)
        patch.setattr(builtins, SPY, spy, raising=False)
        patch.chdir(job.folder)
        if job.stock:
            _allow_programs(patch, job.folder)
        if job.files:
            follow_routes(patch, job.files, job.folder, os.path.dirname(first))
        status = pytest.main(
            [
                *pytest_options(first, stock=bool(job.shared or job.stock)),
                *(_stock_options(first, job.stock) if job.stock else ()),
                *("-qq", "--tb=short", "--assert=plain"),
                # Relative, because pytest reads brackets in a path as a test's parameters.
                *(job.shared.options if job.shared else map(os.path.relpath, job.suites.values())),
            ],
            plugins=[listener, *([Inspector(listener.run)] if job.inspect else [])],
        )
        _forget_modules(os.path.dirname(job.folder))
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        listener.run.errors.append(_text(said.getvalue()) or "pytest found no test to run.")
    listener.run.fitting_steps = spy.fitting
    listener.run.memory_mb = _peak_memory() // 2**20
    return listener.run


def _allow_programs(patch: pytest.MonkeyPatch, folder: str) -> None:
    """A test may start "python", or a script by its own name."""
    patch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
    for path in Path(folder).rglob("*.py"):
        path.chmod(0o755)


def _stock_options(root: str, stock: Stock) -> list[str]:
    settings = Path(root).with_name("settings.ini")
    settings.write_text(stock.settings, "utf-8")
    plugins = [f"-p{name}" for name in stock.plugins]
    return [*plugins, "-c", str(settings), *SETTLED_OPTIONS]


def _forget_modules(folder: str) -> None:
    def is_inside(module: Any) -> bool:
        names = getattr(module, "__dict__", {})
        # A package with no __init__.py has a path and no file.
        places = [names["__file__"]] if names.get("__file__") else names.get("__path__") or ()
        return any(str(place).startswith(folder) for place in places)

    for name in [name for name, module in list(sys.modules.items()) if is_inside(module)]:
        del sys.modules[name]


def _peak_memory() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if psutil.MACOS else 1024)


def main() -> None:
    sys.dont_write_bytecode = True
    with open("runs", "ab", buffering=0) as runs:
        for job in msgspec.json.decode(Path("jobs").read_bytes(), type=list[PlainRequest]):
            runs.write(msgspec.json.encode(run_job(job)) + b"\n")
    # A thread that an answer left running would hold up a normal exit.
    os._exit(0)


if __name__ == "__main__":
    main()
