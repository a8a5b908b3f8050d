"""A submission as the checks see it: its modules, in a process that can be replaced."""

import io
import os
import re
import sys
from typing import Any

from dojo.grader.boundary import operations as op
from dojo.grader.judge.link import Link
from dojo.grader.language import N_
from dojo.grader.quest.folder import Quest
from dojo.grader.report.common_mistakes import COMMON_MISTAKES


class NotLoaded(Exception):
    """Why a student's module, or a name in it, is not there."""

    def __init__(self, mistake: str, message: str, frames: Any = ()) -> None:
        super().__init__(message)
        self.mistake = mistake
        self.message = message
        self.frames = frames


class NoSuchName(NotLoaded, AttributeError):
    pass


def starter_functions(quest: Quest) -> set[str]:
    """The names that must be plain functions."""
    source = b"\n".join(quest.starter().values()).decode(errors="replace")
    return set(re.findall(r"^(?:async )?def (\w+)\b(?!\(self\b)", source, re.M))


class StudentProcess:
    def __init__(self, link: Link, functions: set[str]) -> None:
        self.link = link
        self.missing: NoSuchName | None = None  # the latest, to explain a failed import
        self.has_class_for_function = False  # which may work, so it matters only in a failure
        self._functions = functions
        self._modules: dict[str, Any] = {}

    def module(self, name: str) -> Any:
        if name not in self._modules:
            self._modules[name] = self._ask(NotLoaded, op.IMPORT, name)
        return self._modules[name]

    def require_python(self) -> None:
        """For a file that the checks do not import at first: it may be a script."""
        self._ask(NotLoaded, op.COMPILE)

    def run(self, how: str, target: str, *options: tuple[str, Any]) -> Any:
        """Import a module, or have runpy run it, for a check. What it raises reaches the check."""
        if how.startswith("run_"):
            return self._run_as_script(how, target, *options)
        try:
            self._modules[target] = self.link.request(op.RUN, how, target)
        except SyntaxError:
            self.module(target)  # This has the explanation.
            raise

    def _run_as_script(self, how: str, target: str, *options: tuple[str, Any]) -> Any:
        given = {"input": sys.stdin.getvalue()} if type(sys.stdin) is io.StringIO else {}
        entry = self.link.entries.begin(f"runpy.{how}", (os.path.basename(target),), given)
        try:
            names = self.link.request(op.RUN, how, target, *options)
        except BaseException as error:
            entry.raised(error)
            raise
        entry.ran_to_its_end()
        return names

    def fetch(self, module: str, name: str) -> Any:
        try:
            value = self._ask(
                NoSuchName, op.FETCH, self.module(module), name, name in self._functions
            )
        except NoSuchName as missing:
            self.missing = missing
            raise
        self.has_class_for_function |= name in self._functions and issubclass(type(value), type)
        if issubclass(type(value), type):
            self.link.operators.named_classes.add(value)
        if id(value) in self.link.decoder.names:
            # A decorator may have left it named `wrapper`.
            self.link.decoder.names[id(value)] = name
        return value

    def close(self) -> None:
        self.link.process.close()
        self.link.scratch.close()

    def _ask(self, failure: type[NotLoaded], operation: int, *body: Any) -> Any:
        try:
            value, explanation = self.link.request(operation, *body)
            if explanation is None:
                return value
            mistake, message, frames = explanation
            if not (type(mistake) is type(message) is str and mistake in COMMON_MISTAKES):
                raise ValueError
        except Exception:
            raise failure("crash-on-load", N_("Your file crashed while it was loading.")) from None
        raise failure(mistake, message, frames)
