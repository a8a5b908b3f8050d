"""Grading. Every command and the server start their judges here."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import msgspec

from dojo.grader.judge.connection import JudgeProcess, Listener
from dojo.grader.language import N_
from dojo.grader.quest.folder import MAX_SOURCE_BYTES, Files, Quest
from dojo.grader.quest.helpers import gather
from dojo.grader.quest.notebook.marks import is_from_a_notebook
from dojo.grader.report.model import Report
from dojo.grader.report.score import make_report
from dojo.grader.sandbox.support import must_spawn, unavailable_reason


def new_seed() -> int:
    """Return a random six-digit seed, short enough to type."""
    return int.from_bytes(os.urandom(4)) % 1_000_000


class Grader:
    """A judge for one quest, in a process that has none of this one's settings or credentials.

    It grades one submission at a time; a `Pool` has several. `hide` adds to the folders that
    student code and the checks cannot read. `cpu` is the core for the judge and the student's
    process to share; without it, each run takes the one that the system gave it. Unless it
    is to grade only `once`, it imports the quest's libraries ahead of all submissions. With
    `example`, it plays the quest's example in place of the checks. In the `background`, it gives
    way to other processes.
    """

    def __init__(
        self,
        quest: Quest,
        *,
        secret: bool = False,
        hide: Iterable[Path] = (),
        cpu: int | None = None,
        once: bool = False,
        background: bool = False,
        example: dict[str, Any] | None = None,
        listener: Listener = lambda kind, parts: None,
    ) -> None:
        self.quest = quest
        self._opening = {
            "path": str(quest.path),
            "secret": secret,
            "hide": [str(Path(path).resolve()) for path in hide],
            "cpu": cpu,
            "once": once,
            "example": example,
        }
        self._listener, self._background = listener, background
        self.is_interrupted = self._has_graded = False
        self._process: JudgeProcess | None = None
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def grade(
        self, files: Files, seed: int, only: str | None = None, fail_fast: bool = False
    ) -> Report:
        """Run the checks, or `only` some. With `fail_fast`, those after a failure are skipped."""
        notebooks = [
            name
            for name, content in files.items()
            if len(content) <= MAX_SOURCE_BYTES and is_from_a_notebook(name, content)
        ]
        if not notebooks:
            return self._ask(files, seed, only, fail_fast)
        from dojo.grader.judge.notebook import grade_notebook

        return grade_notebook(files, notebooks, lambda rest: self._ask(rest, seed, only, fail_fast))

    def _ask(self, files: Files, seed: int, only: str | None, fail_fast: bool) -> Report:
        process = self._process or self._open()
        if self.is_interrupted:
            process.interrupt()
        # Whoever stored the files, only the quest's and their helpers reach the judge.
        names = list(gather(self.quest, files.get))
        # One byte over the limit is enough for the judge to refuse a file.
        contents = [files[name][: MAX_SOURCE_BYTES + 1] for name in names]
        try:
            kind, *body = process.ask([names, contents, seed, only, fail_fast], self._listener)
        except BaseException:
            self.close()
            raise
        if must_spawn():
            # A judge that cannot fork serves once. Where more are needed, the next gets ready now.
            self._process = None
            if self._has_graded:
                self._open()
            self._has_graded = True
            process.close()
        if kind == "stalled":
            report = make_report(self.quest, seed, [], unavailable_reason() is None)
            report.error = N_("Your code gave back a value that takes too long to check.")
            return report
        return msgspec.json.decode(body[0], type=Report)

    def interrupt(self) -> None:
        """From another thread: make `grade` raise at once, now and from now on."""
        self.is_interrupted = True
        if process := self._process:
            process.interrupt()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def _open(self) -> JudgeProcess:
        self._process = JudgeProcess(self._opening)
        if self._background:
            self._process.give_way()
        return self._process


def grade(quest: Quest, files: Files, seed: int, only: str | None = None) -> Report:
    """Grade one submission with the hidden checks."""
    with Grader(quest, once=True) as grader:
        return grader.grade(files, seed, only)
