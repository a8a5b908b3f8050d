"""Sends `run_script`, and a check's use of subprocess and runpy, to the student's sandbox.

Whatever is not recognised here goes on to the real function, where `guard` refuses it.
"""

import functools
import inspect
import os
import runpy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from dojo.grader.standins.scripts import Ending, Script, set_runner
from dojo.grader.standins.stage import CannotJudge, current

if TYPE_CHECKING:
    from dojo.grader.judge.commands import Command, Places
    from dojo.grader.judge.programs import Launch

_signature = functools.cache(inspect.signature)


class Runs(Protocol):
    def run(self, launch: "Launch") -> Ending: ...

    def run_script(self, script: Script) -> Ending: ...


class Destination(Protocol):
    def popen(self, command: "Command", options: dict[str, Any]) -> Any:
        """What stands for `subprocess.Popen(**options)`."""

    def runpy(self, function: str, target: str, options: dict[str, Any]) -> Any:
        """The result of that function of runpy."""


def replacements(places: Callable[[], "Places"], to: Destination) -> list[tuple[Any, str, Any]]:
    """Each is a module, a name in it, and what to put there."""
    real: Any = subprocess.Popen

    class Popen(real):  # type: ignore[misc]
        def __new__(cls, *args: Any, **named: Any) -> Any:
            # asyncio needs real pipes.
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("asyncio"):
                options = _signature(real).bind(*args, **named).arguments
                words, cwd, shell = map(options.get, ("args", "cwd", "shell"))
                if command := places().command(words, cwd, bool(shell)):
                    return to.popen(command, options)
            return real(*args, **named)

    def replaced(function: Callable[..., Any], locate: Callable[[Any], str | None]) -> Any:
        @functools.wraps(function)
        def run(*args: Any, **named: Any) -> Any:
            options = _signature(function).bind(*args, **named).arguments
            if target := locate(options.pop(next(iter(options)))):
                return to.runpy(function.__name__, target, options)
            return function(*args, **named)

        return run

    def path_of(path: Any) -> str | None:
        file = places().file_at(os.fsdecode(path))
        return file and str(places().answer / file)

    return [
        (subprocess, "Popen", Popen),
        (runpy, "run_path", replaced(runpy.run_path, path_of)),
        (runpy, "run_module", replaced(runpy.run_module, lambda m: places().file_of(m) and m)),
    ]


class Routes:
    """In the process that has the checks. Until a run sets `programs` and `run_there`, there is no
    student to ask.
    """

    def __init__(
        self, files: list[str], work: Path, quest: Path, too_early: Callable[[], NoReturn]
    ) -> None:
        self.programs: Callable[[], Runs] = too_early
        self.run_there: Callable[..., Any] = lambda *_: too_early()
        self._where = (files, work, quest)
        self._places = functools.cache(self._find_places)

    def install(self) -> None:
        set_runner(lambda script: self.programs().run_script(script))
        for module, name, replacement in replacements(self._places, self):
            setattr(module, name, replacement)

    def popen(self, command: "Command", options: dict[str, Any]) -> Any:
        from dojo.grader.judge.popen import Program

        places = self._places()
        if not command.cwd.is_relative_to(places.answer):
            _refuse(f"It runs the student's file in {command.cwd}. Use tmp_path as the folder.")
        for word in filter(places.is_in_quest, command.argv):
            if os.path.exists(word):
                _refuse(
                    f"It gives the student's program {word}, which only the checks can read. "
                    "Move that to the quest's data/ folder, or copy it to tmp_path."
                )
        if places.is_in_quest(os.path.abspath(os.fsdecode(options.get("cwd") or "."))):
            command.cwd.mkdir(parents=True, exist_ok=True)
        os.listdir(command.cwd)  # A folder that is not there is the check's error, as ever.
        return Program(self.programs().run, command, options)

    def runpy(self, function: str, target: str, options: dict[str, Any]) -> Any:
        return self.run_there(function, target, *options.items())

    def _find_places(self) -> "Places":
        from dojo.grader.judge.commands import Places

        return Places(*self._where)


def _refuse(reason: str) -> NoReturn:
    current().stop(CannotJudge(reason))
