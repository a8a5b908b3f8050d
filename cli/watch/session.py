"""`dojo watch` on a terminal: what each save and each key does."""

import contextlib
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator

from dojo.cli.backend import Listing
from dojo.cli.local.hints import next_hint, remember
from dojo.cli.local.workspace import Workspace, relative_path
from dojo.cli.screens.full_screen import SCROLLS, Display, full_screen
from dojo.cli.screens.hints import hint_lines
from dojo.cli.screens.layout import say, show, wrap
from dojo.cli.screens.lessons import lesson_lines
from dojo.cli.screens.report import headline, report_lines
from dojo.cli.screens.track import milestone_lines
from dojo.cli.screens.work import receipt_lines, show_way_in, terms_lines
from dojo.cli.source import current_backend
from dojo.cli.steps import begin, following_quest, what_a_pass_reached
from dojo.cli.watch.keys import read_keys, single_keys
from dojo.cli.watch.saves import POLL_SECONDS
from dojo.cli.watch.watcher import GivenUp, Watcher, watching
from dojo.grader import (
    N_,
    DojoError,
    Files,
    Report,
    _,
    new_seed,
    require_packages,
    translate_report,
)

KEYS = N_("h hint   l lesson   r result   s submit   n next quest   q quit")
SLOW_SECONDS = 0.2  # after which a run says that it is still going


def watch_on_terminal(
    workspace: Workspace,
    lang: str,
    seed: int | None,
    lesson_first: bool,
    terms: Listing | None = None,
) -> None:
    """Watch one quest after another, until the student quits."""
    # Leave by an exception, so that the terminal is put back as it was.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    following: Workspace | None = workspace
    session = None
    with contextlib.suppress(KeyboardInterrupt), single_keys(), full_screen(_(KEYS)) as display:
        while following:
            require_packages(following.quest)
            display.open(list, _("Getting {quest} ready...").format(quest=following.quest.id))
            with watching(following, lang, seed) as watcher:
                session = Session(watcher, display, lang, terms)
                following = session.run(lesson_first)
            lesson_first = bool(following and following.is_untouched())
            terms = current_backend().in_class(following.quest.id) if following else None
    if session:
        if session.report:
            show(headline(session.report))
        say("")
        show_way_in(session.watcher.workspace, "dojo watch")


class Session:
    def __init__(
        self, watcher: Watcher, display: Display, lang: str, terms: Listing | None = None
    ) -> None:
        self.terms = terms  # as they were when the quest was begun
        self.watcher = watcher
        self.display = display
        self.lang = lang
        self.quest = watcher.workspace.quest
        self.report: Report | None = None
        self._keys: deque[str] = deque()  # pressed, and not yet acted on
        self._is_reading = False  # a page that was opened during this run

    def run(self, lesson_first: bool) -> Workspace | None:
        """Returns the next quest's folder, or None to quit."""
        if lesson_first:
            self.watcher.poll()
            self._show_lesson()
        else:
            self._grade_save(self.watcher.poll() or self.watcher.workspace.read())
        while True:
            files = self.watcher.poll()
            try:
                if files is not None:
                    self._grade_save(files)
                self.display.fit()
                self._keys.extend(read_keys(POLL_SECONDS))
                while self._keys:
                    if (key := self._keys.popleft()) == "q":
                        return None
                    if following := self._press(key):
                        return following
            except DojoError as error:
                self._show_error(error)

    def _press(self, key: str) -> Workspace | None:
        if key in SCROLLS:
            self.display.scroll(key)
        elif key == "h":
            hint = next_hint(self.quest)
            self.display.open(lambda: hint_lines(hint, self.watcher.translate), self._status())
        elif key == "l":
            self._show_lesson()
        elif key == "r" and not self.report:
            self._grade_save(self.watcher.workspace.read())
        elif key in ("r", "\x1b"):
            self._show_report()
        elif key == "s":
            self._submit()
        elif key == "n":
            if quest := following_quest(self.lang, self.quest):
                return begin(quest, self.lang)
            self.display.tell(_("No other quest is left to pass."))
        return None

    def _grade_save(self, files: Files) -> None:
        self._is_reading = False
        try:
            with self._saying_if_slow():
                report = self.watcher.grade_newest(files, self._take_keys_in_a_run)
        except GivenUp:
            self.report = None  # it was of older code
            return
        self.report = translate_report(report, self.watcher.translate)
        if self._is_reading:
            self.display.tell(self._status())
        else:
            self._show_report()

    def _take_keys_in_a_run(self) -> bool:
        """Returns whether the next key needs the run to end."""
        self.display.fit()
        self._keys.extend(read_keys(0))
        while self._keys and self._keys[0] not in ("q", "n", "s"):
            key = self._keys.popleft()
            if key in ("h", "l", "r", "\x1b"):
                self._is_reading = key in ("h", "l")
            if key != "r" or self.report:
                self._press(key)
                self.display.tell(_("Running the checks..."))
        return bool(self._keys)

    @contextlib.contextmanager
    def _saying_if_slow(self) -> Iterator[None]:
        notice = threading.Timer(SLOW_SECONDS, self.display.tell, [_("Running the checks...")])
        notice.start()
        try:
            yield
        finally:
            notice.cancel()
            notice.join()

    def _submit(self) -> None:
        files = self.watcher.workspace.files()
        with self._saying_if_slow():
            local_report = self.watcher.grade(files, new_seed())
        self.report = translate_report(local_report, self.watcher.translate)
        self.display.tell(_("Submitting..."))
        outcome = current_backend().submit(self.quest, files, local_report, self.display.tell)
        self.terms = None  # the tries have changed, and the receipt says how
        remember(outcome.report)
        report = translate_report(outcome.report, self.watcher.translate)
        if not (held := outcome.submission.held):
            self.report = report
        reached, status = None, self._status()
        if report.passed:
            reached = what_a_pass_reached(self.quest, self.lang)
            status = _("Press q to quit.") if reached.is_last else _("Press n for the next quest.")
        self.display.open(
            lambda: [
                *receipt_lines(outcome),
                "",
                *milestone_lines(reached),
                *report_lines(report, hint_first=True, held=held),
            ],
            status,
        )

    def _show_report(self) -> None:
        if report := self.report:
            # A class withholds its seed.
            seed = _("Repeat this run: dojo test") + f" --seed {report.seed}" if report.seed else ""
            self.display.open(
                lambda: [
                    *terms_lines(self.terms),
                    *report_lines(report, hint_first=True),
                    "",
                    *wrap(seed, dim=True),
                ],
                self._status(),
            )

    def _show_lesson(self) -> None:
        self.display.open(
            lambda: [*terms_lines(self.terms), *lesson_lines(self.quest, self.lang)], self._status()
        )

    def _show_error(self, error: DojoError) -> None:
        self.display.open(
            lambda: [*wrap(error.message, fg="red"), *wrap(_(error.next_step))], self._status()
        )

    def _status(self) -> str:
        if self.report and self.report.passed:
            return _("Full marks. Press s to submit them.")
        workspace = self.watcher.workspace
        names = _(" or ").join(relative_path(workspace.root / name) for name in workspace.to_edit())
        return _("Edit {names}. Each save is graded.").format(names=names)
