"""Grading one submission in separate mode: the checks run here, and its code elsewhere."""

import os
import random
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import pytest

from dojo.grader.boundary import operations as op
from dojo.grader.boundary.access import JudgeSide
from dojo.grader.errors import OR_SHARED, QuestFault
from dojo.grader.judge import process_state
from dojo.grader.judge.grading import Grading
from dojo.grader.judge.heard import HEARD
from dojo.grader.judge.link import Link
from dojo.grader.judge.outline import outline_of_item
from dojo.grader.judge.refusals import BEYOND_THE_SANDBOX, is_the_kernels
from dojo.grader.judge.session import Session, is_skip
from dojo.grader.judge.skips import is_the_authors
from dojo.grader.judge.student import NotLoaded, StudentProcess, starter_functions
from dojo.grader.judge.suite import Suite
from dojo.grader.language import N_
from dojo.grader.processes.launch import module_names
from dojo.grader.processes.process import Launcher, Process
from dojo.grader.processes.scratch import Scratch
from dojo.grader.processes.student.setup import Setup
from dojo.grader.processes.ticks import Interrupted
from dojo.grader.processes.watchdog import too_much_memory
from dojo.grader.quest.folder import Files
from dojo.grader.report.model import Check, Report
from dojo.grader.report.outline import Outline
from dojo.grader.report.score import with_credit
from dojo.grader.report.verdict import (
    Evidence,
    diagnosed,
    failed_check,
    plain_check,
)
from dojo.grader.standins.stage import CannotJudge, Stage, Stopped, set_stage

if TYPE_CHECKING:
    from dojo.grader.judge.programs import Programs

_TOO_SLOW_TO_SHOW = N_("Your code gave back a value that takes too long to show.")


class Judge:
    """What is made once for a quest, and serves each of its runs."""

    def __init__(self, suite: Suite, launcher: Launcher, setup: Setup, folder: Path) -> None:
        self.suite = suite
        self.launcher = launcher
        self.folder = folder
        self.quest = quest = suite.quest
        self.side = JudgeSide(quest.path, setup.shared, setup.packages, quest.manifest.operators)
        self.functions = starter_functions(quest)
        # Hashed now, so that it names the checks that were loaded, and no run has to.
        self.version = quest.version
        self.data = quest.data
        self.side.libraries = suite.libraries()
        self.random_state = process_state.collected_random_state()


class _JudgedStage(Stage):
    def __init__(self, seed: int, check: str, link: Link) -> None:
        super().__init__(seed, check)
        self._link = link

    def stop(self, reason: Stopped) -> NoReturn:
        self._link.stop(reason)

    def wait(self, seconds: float) -> None:
        self._link.overlap.wait(seconds)


class Run(Grading):
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._suite = suite = judge.suite
        super().__init__(
            judge.quest, suite.outlines, judge.launcher, judge.folder, suite.most_seconds
        )

    def close(self) -> None:
        self._student.close()
        # On Windows, nobody can remove the folder that a process is in.
        os.chdir(self._folder.parent)

    def grade(self, files: Files, seed: int, only: str | None, fail_fast: bool) -> Report:
        process_state.start_random(seed, self._judge.random_state)
        return super().grade(files, seed, only, fail_fast)

    @property
    def _link(self) -> Link:
        return self._student.link

    def _connect(self, process: Process, scratch: Scratch) -> None:
        judge = self._judge
        # A file that a check makes for the student's code has to be where that code may read it.
        os.chdir(scratch.work)
        tempfile.tempdir = str(scratch.work)
        link = Link(process, scratch, judge.side, self._limits, self._watchdog)
        self._suite.imports.student = self._student = StudentProcess(link, judge.functions)
        self._suite.routes.run_there = self._student.run
        self._suite.routes.programs = self._programs_of_check
        self._programs: Programs | None = None

    def _programs_of_check(self) -> "Programs":
        from dojo.grader.judge.programs import Programs

        self._programs = self._programs or Programs(
            self._quest, self._launcher.start, self._link, self._watchdog, self._libraries
        )
        return self._programs

    def _give_files(self) -> None:
        if self._quest.manifest.endpoint:
            from dojo.grader.judge.endpoint import connect_for_checks

            with self._watchdog.preloading(self._link), self._ignoring_echoes():
                connect_for_checks(self._link)
        super()._give_files()

    def _replace_process(self) -> None:
        had_temporary = self._suite.temporary.exists()
        super()._replace_process()
        if had_temporary:
            # pytest makes it only once.
            self._suite.temporary.mkdir(exist_ok=True)

    def _preload(self, libraries: list[str]) -> None:
        self._link.request(op.PRELOAD, *libraries)

    def _run_stretch(self) -> None:
        """Run checks until the process is stopped, or the secret ones begin.

        The student's code learns nothing of a secret check, not even by its being collected,
        until every check that shows what it prints is over.
        """
        # A new process, so that what a secret file sets is there before the code loads.
        has_variables = self._pending[0].secret and process_state.release_secret_environment()
        if self._link.stopped or has_variables:
            self._replace_process()
        self._link.begin_check()
        self._programs = None
        set_stage(_JudgedStage(self._seed, "", self._link))
        secret, suite = self._pending[0].secret, self._suite
        if not self._has_files:
            self._give_files()
        with ExitStack() as loading:
            skip_sleeps = any(outline.skip_sleeps for outline in suite.outlines)
            loading.enter_context(self._watched(loading=True, skip_sleeps=skip_sleeps))
            first = module_names(self._quest.manifest.files)[:1]
            if not set(first) <= set(suite.imports.imported):
                self._student.require_python()
            for name in sorted(suite.imports.imported, key=lambda name: name not in first):
                self._student.module(name)

            def run_collected(session: Session) -> None:
                unbound = self._unbound_in(session, secret)
                loading.close()
                self._require_loaded(unbound, secret)
                self._run_checks(session, unbound, secret)

            if suite.needs_student:
                suite.collect_again(secret, run_collected)
            else:
                run_collected(suite.session)
            return
        self._require_loaded({}, secret)

    def _unbound_in(self, session: Session, secret: bool) -> dict[str, NotLoaded]:
        """Give the checks their names for the student's code. Returns what each file lacks."""
        files = {outline.file for outline in self._suite.outlines if outline.secret == secret}
        if self._suite.needs_student:
            self._suite.require_listed(session)
            if not session.errors:
                return {}
            problem = self._student.missing or NotLoaded(
                "crash-on-load",
                N_("The checks could not be set up with your code: {type_name}.").format(
                    type_name=type(session.errors[0]).__name__
                ),
                self._link.crashes.get(id(session.errors[0])),
            )
            return dict.fromkeys(files - {id.partition("::")[0] for id in session.items}, problem)
        unbound: dict[str, NotLoaded] = {}
        for namespace, alias, module, name in self._suite.bindings:
            path = Path(namespace["__file__"]).relative_to(self._quest.path).as_posix()
            if secret or not path.startswith("secret/"):
                try:
                    namespace[alias] = self._student.fetch(module, name)
                except NotLoaded as missing:
                    file = path.removeprefix("hidden/")
                    is_helper = all(outline.file != file for outline in self._suite.outlines)
                    # Any check may need a helper.
                    unbound = dict.fromkeys(files if is_helper else [file], missing) | unbound
        return unbound

    def _require_loaded(self, unbound: dict[str, NotLoaded], secret: bool) -> None:
        link = self._link
        self._require_running()
        if not secret and all(o.secret or o.file in unbound for o in self._suite.outlines):
            raise next(iter(unbound.values()))
        link.table.keep_present()
        if not self._suite.keeps_first_output:
            link.scratch.take_output()

    def _run_checks(self, session: Session, unbound: dict[str, NotLoaded], secret: bool) -> None:
        pending = self._pending
        while pending and pending[0].secret == secret and not self._giving_up:
            outline, following = pending[0], pending[1] if len(pending) > 1 else None
            goes_on = following and following.secret == secret and following.file not in unbound
            next_item = session.items.get(following.id) if following and goes_on else None
            drawn = random.getstate()
            check = self._check(outline, session, next_item, unbound.get(outline.file))
            if self._suite.may_repeat and self._deserves_a_repeat():
                process_state.start_random(self._seed, drawn)
            else:
                pending.popleft()
                self._record(check)
            if self._link.stopped:
                session.drop_fixtures()
                return

    def _check(
        self,
        outline: Outline,
        session: Session,
        following: pytest.Item | None,
        problem: NotLoaded | None,
    ) -> Check:
        if problem:
            message = "" if outline.secret else problem.message
            mistake = problem.mistake
            return diagnosed(plain_check(outline, "failed", message), self._quest, mistake)
        if not (item := session.items.get(outline.id)):
            return plain_check(
                outline, "failed", N_("This check could not be set up with your code.")
            )
        if self._suite.needs_student:
            outline = outline_of_item(self._quest, outline.id, item)._replace(points=outline.points)

        link, error = self._link, None
        stage = _JudgedStage(self._seed, outline.id, link)
        set_stage(stage)
        link.begin_check()
        self._programs = None
        with self._watched(loading=False, skip_sleeps=outline.skip_sleeps):
            error = session.run(item, following)
        if isinstance(error, MemoryError):
            link.halt(too_much_memory(self._limits))
        link.is_over = True
        link.table.end_check()
        output = link.scratch.take_output()

        failure = stage.failure or link.stopped or error
        if failure is None:
            return with_credit(plain_check(outline, "passed"), stage.earned)
        self._require_a_fair_run(f"The check {outline.shown_id} cannot be judged", failure)
        if is_skip(failure):
            check = plain_check(outline, "skipped", "" if outline.secret else _reason(failure))
            bound = [binding.alias for binding in self._suite.bindings]
            is_open = not link.messages and outline.id not in self._quest.manifest.points
            if is_open and is_the_authors(failure, item, self._suite.imports.quest, bound):
                check.points = 0
            return check
        seen = Evidence(link.entries, stage.calls, link.crashes, link.table.offered, stage.misuse)
        check = plain_check(outline, "failed", "" if outline.secret else _TOO_SLOW_TO_SHOW)
        with suppress(Stopped, Interrupted), self._watchdog.wording(link):
            check = failed_check(self._quest, self._files, outline, failure, seen)
        if self._student.has_class_for_function and not (link.stopped or outline.secret):
            diagnosed(check, self._quest, "wrong-kind")
        check.output = "" if outline.secret else output.replace("\0", "\\x00")
        if self._programs and not outline.secret:
            self._programs.explain(check, self._files)
        return with_credit(check, None if link.stopped else stage.earned)

    def _require_a_fair_run(self, what: str, failure: BaseException | None = None) -> None:
        """A fault of the quest's or of the machine's is never a score."""
        link = self._link
        super()._require_a_fair_run(what)
        if self._programs and self._programs.fault:
            raise self._programs.fault
        if isinstance(link.stopped, CannotJudge):
            raise QuestFault(f"{what}: {self._suite.tell(link.stopped)}")
        if failure is None or link.stopped:
            return
        if isinstance(failure, pytest.FixtureLookupError):
            raise QuestFault(f"{what}: it asks for no known fixture: {failure.argname}.")
        # It may have passed through the student's code, but it began here.
        is_own = id(failure) not in link.crashes or id(failure) in link.table.offered
        if is_own and isinstance(failure, PermissionError) and is_the_kernels(failure):
            if HEARD.chose(failure.filename):
                return
            raise QuestFault(f"{what}: {self._suite.tell(failure)}. {BEYOND_THE_SANDBOX}")
        # `(series == 3).all()` fails on the bool that a handle's `==` gives.
        doubt = link.operators.doubt
        if doubt and is_own and not isinstance(failure, AssertionError):
            reason = CannotJudge(f"{doubt} {OR_SHARED}").with_traceback(failure.__traceback__)
            raise QuestFault(f"{what}: {self._suite.tell(reason)}")


def _reason(skip: BaseException) -> str:
    reason = getattr(skip, "msg", "")
    return reason if type(reason) is str else ""
