"""Grading one submission in shared mode. Whatever its process says is hostile data."""

from itertools import islice
from secrets import randbelow

from dojo.grader.errors import QuestFault
from dojo.grader.judge.grading import Grading, writing_in
from dojo.grader.judge.shared import messages
from dojo.grader.judge.shared.link import SharedLink
from dojo.grader.judge.shared.messages import Loaded, Outcome
from dojo.grader.judge.shared.suite import SharedSuite, is_within
from dojo.grader.judge.student import NotLoaded
from dojo.grader.language import N_
from dojo.grader.processes.process import Process
from dojo.grader.processes.scratch import Scratch, remove_folder
from dojo.grader.processes.watchdog import too_much_memory
from dojo.grader.quest.folder import Files
from dojo.grader.report.common_mistakes import COMMON_MISTAKES
from dojo.grader.report.model import Check, Report, Step
from dojo.grader.report.outline import Outline
from dojo.grader.report.score import make_report, with_credit
from dojo.grader.report.verdict import (
    check_frames_in,
    diagnosed,
    frames_in,
    plain_check,
    valid_text,
)
from dojo.grader.standins.stage import Stopped

_MOST_STEPS, _MOST_PROBLEMS = 100, 1000
_TAMPERED = N_(
    "A check that must fail was reported as passed, so no result counts. Take "
    "out the code that changes pytest or the checks."
)


class SharedRun(Grading):
    def __init__(self, suite: SharedSuite) -> None:
        self._suite = suite
        self._doubted: list[str] = []  # the checks for which the process blames the quest
        self._uncollected: set[str] = set()  # cases that the starter had, and this answer has not
        self._is_closed = False
        super().__init__(suite.quest, suite.outlines, suite.launcher, suite.folder)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._link.close()

    def grade(self, files: Files, seed: int, only: str | None, fail_fast: bool) -> Report:
        report = super().grade(files, seed, only, fail_fast)
        if not (self._doubted or self._uncollected):
            return report
        self.close()
        remove_folder(self._folder)
        if self._uncollected:
            self._suite.require_steady(self._uncollected)
        if not self._doubted:
            return report
        opinions = self._suite.second_opinions(self._doubted, seed)
        for check in report.checks:
            opinion = opinions.get(check.id)
            if opinion and opinion.fault:
                raise QuestFault(f"The check {check.id} cannot be judged: {opinion.fault}")
            # Only a skip in which the student's code has no part is the author's own.
            if opinion and opinion.check.status == "skipped" and not opinion.used_student:
                check.points = 0
        return make_report(self._quest, seed, report.checks, report.confined)

    @property
    def _link(self) -> SharedLink:
        return self._present

    def _connect(self, process: Process, scratch: Scratch) -> None:
        self._present = SharedLink(
            process, scratch, self._quest, self._launcher, self._watchdog, self._libraries
        )
        self._is_closed = False

    def _preload(self, libraries: list[str]) -> None:
        self._link.ask(messages.Preload(libraries), type(None))

    def _run_stretch(self) -> None:
        if self._link.stopped:
            self._replace_process()
        loaded, pending = self._load(), self._pending
        claimed = {outline.id: outline for outline in loaded.outlines}
        if not loaded.problems:
            self._uncollected |= {id for id in self._suite.collected - claimed.keys() if "[" in id}
        if not any(outline.id in claimed for outline in self._outlines):
            raise _not_loaded(loaded, pending[0].id)
        self._link.scratch.take_output()
        while pending and not self._giving_up and not self._link.stopped:
            outline = pending[0]
            if outline.id in claimed:
                following = pending[1].id if len(pending) > 1 else None
                check = self._check(self._completed(outline, claimed[outline.id]), following)
            else:
                problem = _not_loaded(loaded, outline.id)
                check = plain_check(outline, "failed", problem.message)
                diagnosed(check, self._quest, problem.mistake)
            if check is None:
                self._checks = [
                    plain_check(each, "failed", _TAMPERED) for each in (*self._graded(), *pending)
                ]
                self._doubted.clear()
                pending.clear()
            elif not self._deserves_a_repeat():
                pending.popleft()
                self._record(check)

    def _graded(self) -> list[Outline]:
        done = {check.id for check in self._checks}
        return [outline for outline in self._outlines if outline.id in done]

    def _load(self) -> Loaded:
        self._give_files()
        with writing_in(self._folder):
            # Last, so that no file of the student's takes the place of a check.
            self._link.scratch.add(self._quest.hidden)
        skip_sleeps = any(outline.skip_sleeps for outline in self._outlines)
        with self._watched(loading=True, skip_sleeps=skip_sleeps):
            loaded = self._link.ask(self._suite.load_request(self._seed), Loaded)
        self._require_running()
        return loaded

    def _completed(self, outline: Outline, claimed: Outline) -> Outline:
        """A check that is only listed in quest.toml gets its words from the process."""
        if outline.id in self._suite.collected:
            return outline
        return outline._replace(
            title=valid_text(claimed.title),
            hint=valid_text(claimed.hint),
            skip_sleeps=claimed.skip_sleeps,
        )

    def _check(self, outline: Outline, following: str | None) -> Check | None:
        """None if a planted check has passed."""
        link, id = self._link, outline.id
        planted: list[Outcome] = []
        link.begin_check()
        with self._watched(loading=False, skip_sleeps=outline.skip_sleeps):
            # Not from the seed, which the student's process knows.
            if randbelow(2):
                planted.append(link.ask(messages.Run(id, id, planted=True), Outcome))
            outcome = link.ask(messages.Run(id, following), Outcome)
            # The check's own call of the student's code may be what patched pytest.
            if outcome.check.status == "passed" and not outcome.is_last:
                planted.append(link.ask(messages.Run(id, following, planted=True), Outcome))
        if any(each.check.status == "passed" for each in planted):
            return None
        output = link.scratch.take_output()
        if not link.stopped and outcome.out_of_memory:
            link.halt(too_much_memory(self._limits))

        if stopped := link.stopped:
            check = plain_check(outline, stopped.status, stopped.message)
            diagnosed(check, self._quest, stopped.mistake, outline.hint)
        else:
            check = self._believed(outline, outcome)
            output += valid_text(outcome.log)
            if outcome.is_last:
                link.halt(Stopped("crashed", check.message))
        if check.status != "passed":
            self._require_a_fair_run(f"The check {id} cannot be judged")
            check.output = output.replace("\0", "\\x00")
            check.trace += [_cut(Step(entry.text, entry.outcome)) for entry in link.entries]
            link.programs.explain(check, self._files)
        return check

    def _require_a_fair_run(self, what: str) -> None:
        super()._require_a_fair_run(what)
        if fault := self._link.programs.fault:
            raise fault

    def _believed(self, outline: Outline, outcome: Outcome) -> Check:
        """The parts of an outcome that the process may have a say in, each cut to size."""
        claim, quest = outcome.check, self._quest
        if claim.status == "passed" and not outcome.is_last:
            return with_credit(plain_check(outline, "passed"), claim.earned)
        status = "failed" if claim.status == "passed" else claim.status
        check = plain_check(outline, status, claim.message)
        may_be_free = outline.points and outline.id not in quest.manifest.points
        if outcome.fault or (status == "skipped" and may_be_free and not outcome.used_student):
            self._doubted.append(outline.id)
        if status == "skipped":
            return check
        check.frames = frames_in(self._files, outcome.lines)
        check.check_frames = check_frames_in(quest, outcome.check_lines)
        check.trace = [_cut(step) for step in claim.trace[:_MOST_STEPS]]
        mistake = claim.mistake and valid_text(claim.mistake[:80])
        diagnosed(check, quest, mistake, outline.hint)
        return with_credit(check, None if outcome.is_last else claim.earned)


def _not_loaded(loaded: Loaded, id: str) -> NotLoaded:
    for place, problem in islice(loaded.problems.items(), _MOST_PROBLEMS):
        if is_within(id, place) and problem.mistake in COMMON_MISTAKES:
            return NotLoaded(problem.mistake, problem.message, problem.lines)
    return NotLoaded("crash-on-load", N_("This check could not be set up with your code."))


def _cut(step: Step) -> Step:
    call, outcome, label, note = map(valid_text, (step.call, step.outcome, step.label, step.note))
    fits = step.span and 0 <= step.span[0] <= step.span[1] <= len(call)
    return Step(call, outcome, label[:40], step.wrong, step.span if fits else None, note)
