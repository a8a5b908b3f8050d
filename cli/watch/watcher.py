"""Grading each save from a warm judge."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context

from dojo.cli.local.cache import is_copy, open_quest
from dojo.cli.local.hints import remember
from dojo.cli.local.language import for_programs, translator
from dojo.cli.local.workspace import Workspace, enclosing_workspace
from dojo.cli.screens.layout import say, show
from dojo.cli.screens.output import print_json
from dojo.cli.screens.report import report_lines
from dojo.cli.watch.saves import POLL_SECONDS, Saves
from dojo.grader import DojoError, Files, Grader, Report, _, new_seed, translate_report

# Stopping a run also ends the warm judge, and a new one takes about this long to start.
_WORTH_STOPPING_SECONDS = 0.5


class GivenUp(Exception):
    """The student ended a slow run, so it has no report."""


class Watcher:
    def __init__(self, workspace: Workspace, lang: str, seed: int | None) -> None:
        self.workspace = workspace
        self.translate = translator(workspace.quest, lang)
        self._saves = Saves(workspace)
        self._grader = Grader(workspace.quest)
        self._seed = seed

    def poll(self) -> Files | None:
        if not self.workspace.root.is_dir():
            # When a folder is renamed or moved, a terminal that is in it goes with it.
            moved = enclosing_workspace()
            if not moved or moved.quest.id != self.workspace.quest.id:
                raise DojoError(
                    _("{folder} has been moved or deleted.").format(folder=self.workspace.root),
                    next_step=_("Go to the quest's folder, then run: dojo watch"),
                )
            self.workspace, self._saves = moved, Saves(moved)
        files = self._saves.poll()
        if files is not None and is_copy(self.workspace.quest.path):
            # A watch can run for days, and the copy can be damaged in that time.
            open_quest(self.workspace.quest.path)
        return files

    def grade(self, files: Files, seed: int | None = None) -> Report:
        self._replace_stopped_judge()
        return self._grade(files, seed)

    def _grade(self, files: Files, seed: int | None = None) -> Report:
        seed = self._seed if seed is None else seed
        report = self._grader.grade(files, new_seed() if seed is None else seed)
        remember(report)
        return report

    def grade_newest(self, files: Files, gives_up: Callable[[], bool] = lambda: False) -> Report:
        """A save made during a slow run ends that run, and is graded in its place.

        `gives_up` is asked again and again during a slow run, on another thread.
        """
        while True:
            if self.workspace.notebook():
                # A damaged one is an error. `files` would then be the untouched starter.
                self.workspace.files()
            self._replace_stopped_judge()
            finished = threading.Event()
            with ThreadPoolExecutor(1) as thread:
                context = copy_context()  # which holds the language
                saved = thread.submit(context.run, self._stop_early, files, finished, gives_up)
                try:
                    report = self._grade(files)
                except DojoError:
                    finished.set()
                    if saved.result() is None:
                        raise
                finally:
                    finished.set()
            if (newer := saved.result()) is None:
                return report
            files = newer

    def close(self) -> None:
        self._grader.close()

    def _replace_stopped_judge(self) -> None:
        if self._grader.is_interrupted:
            self.close()
            self._grader = Grader(self.workspace.quest)

    def _stop_early(
        self, running: Files, finished: threading.Event, gives_up: Callable[[], bool]
    ) -> Files | None:
        finished.wait(_WORTH_STOPPING_SECONDS)
        while not finished.wait(POLL_SECONDS):
            if (files := self._saves.poll()) not in (None, running):
                self._grader.interrupt()
                return files
            if gives_up():
                self._grader.interrupt()
                raise GivenUp
        return None


def watching(workspace: Workspace, lang: str, seed: int | None) -> closing[Watcher]:
    return closing(Watcher(workspace, lang, seed))


def watch_in_a_pipe(workspace: Workspace, lang: str, seed: int | None, as_json: bool) -> None:
    """Print a report for each save, until interrupted."""
    worked = False
    with watching(workspace, lang, seed) as watcher:
        while True:
            if (files := watcher.poll()) is None:
                time.sleep(POLL_SECONDS)
                continue
            try:
                english = watcher.grade_newest(files)
            except DojoError as error:
                if not worked:
                    raise
                say(f"{error.message}\n{error.next_step}", err=True)
                continue
            worked, report = True, translate_report(english, watcher.translate)
            if as_json:
                print_json(for_programs(english, report))
            else:
                show(
                    [
                        *report_lines(report),
                        "",
                        _("Seed {seed}. Waiting for a save.").format(seed=report.seed),
                        "",
                    ]
                )
