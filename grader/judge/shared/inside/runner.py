"""Has stock pytest collect the checks, and runs each one when the judge asks."""

import os
import random
import sys
import tempfile
import traceback
from collections.abc import Generator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

import pytest

from dojo.grader.boundary.channel import Channel
from dojo.grader.errors import QuestFault
from dojo.grader.judge.collection import Collection
from dojo.grader.judge.options import pytest_options
from dojo.grader.judge.outline import outline_of_item
from dojo.grader.judge.shared.inside import conditions, doctests, planted, programs, shortcuts
from dojo.grader.judge.shared.inside.calls import Calls
from dojo.grader.judge.shared.inside.judge import Judge
from dojo.grader.judge.shared.inside.modules import Missing, StudentModules
from dojo.grader.judge.shared.inside.outcome import outcome_of_error, outcome_of_report
from dojo.grader.judge.shared.messages import (
    Load,
    Loaded,
    Outcome,
    Preload,
    Problem,
    Run,
)
from dojo.grader.judge.skips import is_the_authors
from dojo.grader.language import N_
from dojo.grader.processes.launch import module_names
from dojo.grader.processes.student import libraries
from dojo.grader.processes.student.caught import NOTES
from dojo.grader.processes.student.loading import lines_behind
from dojo.grader.quest.folder import Quest
from dojo.grader.report.outline import Outline
from dojo.grader.report.verdict import note_case, plain_check, valid_text
from dojo.grader.sandbox import sleeping
from dojo.grader.standins.stage import CannotJudge, Stage, Stopped, set_stage

# No student's code could put these right.
_OWN_ERRORS = (SyntaxError, ImportError, PermissionError, pytest.UsageError, CannotJudge)


def warm_up() -> None:
    """In the fork server. pytest imports its own plugins only as it starts."""
    pytest.main([*pytest_options(os.sep, stock=True), "--noconftest", "--capture=no", "--markers"])


def serve(channel: Channel, work: str) -> None:
    judge = Judge(channel)
    while isinstance(request := judge.next_request(), Preload):
        libraries.preload(*request.libraries)
        judge.answer(None)
    if isinstance(request, Load):
        sleeping.install(judge.sleep)
        tempfile.tempdir = work
        Runner(judge, request, work).start()


class Runner:
    """A pytest plugin."""

    def __init__(self, judge: Judge, request: Load, work: str) -> None:
        self._judge = judge
        self._request = request
        self._work = work
        self._quest = Quest(Path(request.quest), request.manifest)
        self._modules = StudentModules(request, work)
        self._collection = Collection(self._serve)
        self._items: dict[str, pytest.Item] = {}
        self._outlines: dict[str, Outline] = {}
        self._coroutines: dict[str, CodeType | None] = {}
        self._doubles: dict[str, list[pytest.Item]] = {}
        self._calls = Calls(self._modules.files)
        self._reports: list[pytest.TestReport] = []  # of the check that is running
        self._errors: list[BaseException] = []
        self._was_cut_short = False

    def start(self) -> None:
        if not self._request.is_starter and (problem := self._modules.unreadable()):
            self._judge.answer(Loaded(problems={"": problem}))
            self._judge.next_request()
        if self._request.manifest.endpoint:
            from dojo.grader.standins.wire.switchboard import serve_here

            serve_here()
        self._modules.install()
        programs.install(self._judge, self._modules, Path(self._work))
        self._sources = self._read_checks()
        self._may_give_any = shortcuts.may_give_any(self._modules.files, self._sources.values())
        shortcuts.on_cutting_short(self._note_cut_short)
        if "__init__.py" in self._request.checks:
            # pytest takes this folder for a package, and the one above cannot be read.
            spec = ModuleSpec(os.path.basename(self._work), None, is_package=True)
            spec.submodule_search_locations = [self._work]
            sys.modules[spec.name] = module_from_spec(spec)
        # The checks must have the same ids on every run.
        set_stage(Stage(0, ""))
        random.seed(0)
        self._unseeded = random.getstate()
        options = [
            *pytest_options(self._work, stock=True),
            *self._request.options,
            *("--capture=no", "--tb=no", "--color=no", "--no-header", f"--confcutdir={self._work}"),
            "--override-ini=truncation_limit_lines=20",
            f"--basetemp={os.path.join(self._work, '.pytest')}",
        ]
        self._collection.collect(options, [self])

    def _note_cut_short(self) -> None:
        self._was_cut_short = True

    def _serve(self) -> None:
        if random.getstate() == self._unseeded:
            random.seed(self._request.seed)
        self._judge.answer(self._loaded())
        while True:
            self._judge.answer(self._run(self._judge.next_request()))

    def _loaded(self) -> Loaded:
        errors, items = self._collection.uncollected, self._collection.collected
        loaded = Loaded(problems={place: self._problem(error) for place, error in errors.items()})
        is_intact = self._sources == self._read_checks()
        if not self._request.is_starter:
            loaded.problems |= self._wrong_functions()
        for item in list(items):
            id = item.nodeid
            if id.partition("::")[0] in loaded.problems:
                continue
            try:
                self._outlines[id] = outline_of_item(self._quest, id, item)
            except QuestFault as fault:
                loaded.problems[id] = Problem("", "", (), fault.message, is_the_quests=True)
                continue
            self._items[id] = item
            self._coroutines[id] = shortcuts.coroutine_of(item)
            self._doubles[id] = [planted.plant(item, is_intact) for _ in range(2)]
            if isinstance(item, pytest.DoctestItem) and str(item.path) in self._modules.files:
                loaded.doctests[id] = item.dtest.docstring or ""
            reasons = [str(mark.kwargs.get("reason")) for mark in item.iter_markers("skip")]
            if any(reason.startswith("got empty parameter set") for reason in reasons):
                loaded.without_cases.append(id)
        shuffled = random.SystemRandom()
        items[:] = [
            each
            for id, item in self._items.items()
            for each in shuffled.sample([item, *self._doubles[id]], 3)
        ]
        loaded.outlines = list(self._outlines.values())
        return loaded

    def _wrong_functions(self) -> dict[str, Problem]:
        functions = [
            item for item in self._collection.collected if type(item) is not pytest.DoctestItem
        ]
        modules = {item.getparent(pytest.Module) for item in functions}
        found = {each.nodeid: self._modules.wrong_function(each.obj) for each in modules if each}
        return {file: problem for file, problem in found.items() if problem}

    def _problem(self, error: BaseException) -> Problem:
        summary = valid_text("".join(traceback.format_exception_only(error)).strip())
        problem = self._modules.explain(error) or Problem(
            "crash-on-load",
            N_("The checks could not be set up with your code: {error}").format(error=summary),
            lines_behind(error, self._modules.files),
        )
        where = [f"hidden/{f}:{line}: " for f, line, _ in lines_behind(error, self._modules.checks)]
        problem.message = valid_text(problem.message)
        problem.detail = "".join(where[-1:]) + summary
        problem.is_the_quests = isinstance(error, _OWN_ERRORS)
        return problem

    def _read_checks(self) -> dict[str, bytes]:
        sources = {}
        for path in self._modules.checks:
            with suppress(OSError):
                if path.endswith(".py"):
                    sources[path] = Path(path).read_bytes()
        return sources

    def _run(self, request: Run) -> Outcome:
        self._outline = self._outlines[request.id]
        self._reports, self._errors = [], []
        self._calls = Calls(self._modules.files, self._coroutines.get(request.id))
        self._modules.was_used = self._was_cut_short = False
        self._stage = _SharedStage(self._request.seed, request.id, self)
        set_stage(self._stage)
        following = self._items.get(request.following or "")
        try:
            if request.planted:
                double = self._doubles[request.id].pop()
                with planted.unheard_by(self._modules.checks, double):
                    double.ihook.pytest_runtest_protocol(item=double, nextitem=following)
                return Outcome(plain_check(self._outline, "passed" if self._passed else "failed"))
            item = self._items[request.id]
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:
            # pytest lets KeyboardInterrupt and its own Exit through, and is then in disorder.
            self.end_with(error)
        return self._outcome(item)

    @property
    def _passed(self) -> bool:
        reports = self._reports
        return any(each.when == "call" for each in reports) and all(each.passed for each in reports)

    def _outcome(self, item: pytest.Item) -> Outcome:
        bad = sorted((each for each in self._reports if not each.passed), key=lambda r: r.skipped)
        error = self._stage.failure or next(iter(self._errors), None)
        if self._passed and not self._stage.failure:
            reason = self._shortcut(item)
            outcome = Outcome(plain_check(self._outline, "failed" if reason else "passed", reason))
        elif error and not isinstance(item, pytest.DoctestItem):
            outcome = self._outcome_of(error)
        elif bad:
            outcome = outcome_of_report(self._outline, bad[0])
        else:
            outcome = Outcome(
                plain_check(self._outline, "failed", N_("This check gave no result."))
            )
        outcome.check.earned = self._stage.earned
        outcome.log = valid_text(bad[0].caplog) if bad else ""
        outcome.used_student = self._calls.used_student or self._modules.was_used
        self._errors = []
        return outcome

    def _shortcut(self, item: pytest.Item) -> str:
        """Why a check that passed has shown nothing, or "" if it has."""
        if self._was_cut_short or self._calls.is_unfinished or "runtest" in vars(item):
            return shortcuts.CUT_SHORT
        calls = self._calls
        met_wildcard = calls.met_wildcard or (calls.met_any and self._may_give_any)
        is_allowed = self._request.manifest.operators
        return shortcuts.EQUALS_ANYTHING if met_wildcard and not is_allowed else ""

    def _outcome_of(self, error: BaseException) -> Outcome:
        return outcome_of_error(
            self._quest, self._outline, error, self._modules, self._stage, self._calls
        )

    def end_with(self, error: BaseException) -> NoReturn:
        """No `except` of the student's can keep the check going after this."""
        try:
            sys.settrace(None)
            for entry in list(self._calls.entries)[-1:]:
                entry.raised(error)
            outcome = self._outcome_of(error)
            outcome.is_last = True
            self._judge.answer(outcome)
            self._judge.next_request()
        finally:
            os._exit(0)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """What is printed in this process is shown as the student's, so pytest must keep quiet."""
        config.pluginmanager.unregister(name="terminalreporter")
        nowhere = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        config.pluginmanager.register(pytest.TerminalReporter(config, nowhere), "terminalreporter")

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except Exception as error:
            self._collection.uncollected.setdefault("", error)
            raise pytest.UsageError from None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """A student's file that exits or skips as it loads has only failed to load."""
        failures = self._modules.failures
        before = len(failures)
        try:
            report = yield
        except BaseException as error:
            self._collection.uncollected[collector.nodeid] = error
            return pytest.CollectReport(collector.nodeid, "failed", "", [])
        if report.skipped and len(failures) > before:
            self._collection.uncollected[collector.nodeid] = failures[-1]
        if self._request.doctests and str(collector.path) in self._modules.files:
            report.result = doctests.as_the_starters(collector, report.result)
        return report

    def pytest_make_parametrize_id(self, val: object) -> None:
        if isinstance(val, Missing):
            raise LookupError("a parameter is a name that the starter does not have")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        # What the fixtures did counts only if the check reads one.
        self._modules.was_used = False
        NOTES.renew()
        with self._calls.noting():
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[Any]
    ) -> Generator[None, Any, Any]:
        report = yield
        if report.failed and call.excinfo:
            self._errors.append(call.excinfo.value)
        elif report.skipped and call.excinfo:
            skip, modules = call.excinfo.value, self._modules
            modules.was_used |= not is_the_authors(skip, item, self._work, modules.names())
            modules.was_used |= self._request.is_starter and self._waits_for_an_answer(item)
        return report

    def _waits_for_an_answer(self, item: pytest.Item) -> bool:
        path = item.nodeid.partition("[")[0].split("::")[1:]
        modules = {name.partition(".")[0] for name in module_names(self._modules.files.values())}
        source = self._sources.get(str(item.path), b"")
        return conditions.asks_about_the_student(source, path, modules, self._modules.names())

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)
        if isinstance(report, pytest.SubtestReport) and report.failed and self._errors:
            note_case(self._errors[-1], report.context)


class _SharedStage(Stage):
    def __init__(self, seed: int, check: str, runner: Runner) -> None:
        super().__init__(seed, check)
        self._runner = runner

    def stop(self, reason: Stopped) -> NoReturn:
        self._runner.end_with(reason)
