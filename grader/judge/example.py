"""A quest's example.py, which the judge runs as a suite of one check.

The judge has no network and no terminal. It tells the command each step, and has the command ask
a real model.
"""

import importlib.util
import inspect
import json
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, cast

import msgspec
import pytest
from msgspec.structs import replace

from dojo.grader.boundary.channel import Channel
from dojo.grader.errors import OR_SHARED, DojoError, QuestFault
from dojo.grader.judge.real_history import real_history_faults
from dojo.grader.judge.session import Session
from dojo.grader.judge.student import StudentProcess
from dojo.grader.judge.suite import Suite
from dojo.grader.language import N_
from dojo.grader.quest.folder import EXAMPLE, Quest
from dojo.grader.report.live import LiveTrace
from dojo.grader.report.outline import Outline
from dojo.grader.report.verdict import valid_text
from dojo.grader.standins.conversation import Request, count_tokens
from dojo.grader.standins.failures import NOTHING, CheckFailed, started
from dojo.grader.standins.model import MODEL, Model, Turn
from dojo.grader.standins.received import reply_of
from dojo.grader.standins.showing import show
from dojo.grader.standins.stage import Stopped, current

# Of each message. With the words around it, that is as much as a step can hold.
_WIDTH = 200
_RESULT_ITEMS, _RESULT_DEPTH, _RESULT_WIDTH = 20, 2, 600
_SHORT = 70
# It cannot be run again, so there must be time to import a large library.
_CPU_SECONDS = 10
_GRACE_SECONDS = 2


class ExampleSuite(Suite):
    may_repeat = False
    keeps_first_output = True  # in a browser, this is the only way to try a line out
    _module: ModuleType

    def __init__(
        self,
        quest: Quest,
        folder: Path,
        command: Channel,
        calls: int,
        seconds: float,
        tokens: int,
        model: str,
    ) -> None:
        """`model` names a real one. Without it, the example's SCRIPT is played."""
        limits = quest.manifest.limits
        # Code that talks to a real model may have a reason to sleep, such as a rate limit.
        wait = seconds if model else limits.wait_seconds
        limits = replace(
            limits,
            cpu_seconds=max(limits.cpu_seconds, _CPU_SECONDS),
            wait_seconds=wait,
            total_seconds=max(limits.total_seconds, 3 * _CPU_SECONDS) + wait,
        )
        super().__init__(Quest(quest.path, replace(quest.manifest, limits=limits)), folder, False)
        self.paths = [quest.path / EXAMPLE]
        self.plugins = [self]
        self.most_seconds = seconds + _GRACE_SECONDS
        self._command = command
        self._calls, self._seconds, self._tokens, self._model = calls, seconds, tokens, model
        self._trace = LiveTrace(
            lambda step: self._tell("step", msgspec.json.encode(step)), self._take_output
        )

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Any:
        suite = self

        class Example(pytest.Module):
            def collect(self) -> Iterator[pytest.Item]:
                self.obj = suite._module = _import(module_path)
                yield pytest.Function.from_parent(self, name="main", callobj=lambda: suite._play())

        return Example.from_parent(parent, path=module_path)

    def find_outlines(self, session: Session) -> list[Outline]:
        quest = self.quest
        if session.errors and not self.needs_student:
            reason = self.tell(session.errors[0])
            raise QuestFault(f"The {EXAMPLE} of {quest.id} cannot be loaded: {reason}")
        if self.needs_student or not callable(vars(self._module).get("main")):
            raise QuestFault(
                f"The {EXAMPLE} of {quest.id} needs a function main(client, model), and may "
                "use the student's code only inside functions."
            )
        if self._model and "SCRIPT" not in vars(self._module):
            raise DojoError(
                N_("The example of {name} uses no model.").format(name=quest.id),
                next_step=N_("Leave out --base-url and --model: dojo run"),
            )
        heading = inspect.getdoc(self._module) or quest.manifest.summary
        if self._model:
            heading += "\n" + N_("The model is {name}.").format(name=self._model)
        elif "SCRIPT" in vars(self._module):
            heading += "\n" + N_("The model is scripted: its replies were written in advance.")
        self._tell("heading", heading)
        # Pauses between calls are for a real model's sake.
        return [
            Outline(id, EXAMPLE, "example", 1, skip_sleeps=not self._model) for id in session.items
        ]

    def tell(self, error: BaseException) -> str:
        return super().tell(error).replace(OR_SHARED, "An example always runs in separate mode.")

    def _play(self) -> None:
        current().watcher = self._trace.notice
        self._deadline = time.monotonic() + self._seconds
        # Refused requests never reach `_turn`, so the budget is what ends a loop of them.
        model = Model(self._turn, strict=not self._model, budget=self._calls + 1, width=_WIDTH)
        try:
            with model.serving() if self.quest.manifest.endpoint else nullcontext():
                result = self._module.main(model.client, self._model or MODEL)
                if inspect.iscoroutine(result):
                    import asyncio

                    result = asyncio.run(result)
            self._tell("result", *_result_lines(started(result)))
        except Stopped as stopped:
            # A sleep that would pass the cap is stopped as it begins.
            sleeps_past = self._model and stopped.mistake == "waits"
            if sleeps_past or (stopped.status == "timeout" and time.monotonic() > self._deadline):
                self._tell("cap", "seconds")
            raise
        finally:
            self._trace.catch_up()

    def _turn(self, request: Request) -> Turn:
        if request.number > self._calls:
            self._reach_cap("calls")
        if not self._model:
            script: list[Turn] = vars(self._module).get("SCRIPT") or [""]
            return script[min(request.number, len(script)) - 1]
        return self._ask(request)

    def _ask(self, request: Request) -> Turn:
        if fault := next(real_history_faults(request.messages), None):
            message = f"The API refuses this request: {fault.reason}"
            raise CheckFailed(message, fault.mistake, request.call, NOTHING, "refused")
        sent = count_tokens(request.body)
        if sent >= self._tokens:
            self._reach_cap("tokens")
        self._trace.catch_up()
        left = self._deadline - time.monotonic()
        body = json.dumps(request.body)
        # None if there is no time, or the endpoint failed. Its error may quote the key.
        response = self._tell("ask", body, left, self._tokens - sent) if left > 0 else None
        if response is None:
            self._reach_cap("seconds")
        reply = reply_of(json.loads(response))
        self._tokens -= (
            sum(reply.usage)
            if isinstance(reply.usage, tuple)
            else sent + count_tokens(reply.received)
        )
        return reply

    def _reach_cap(self, name: str) -> NoReturn:
        self._tell("cap", name)
        current().stop(Stopped("limit", "The run reached a cap."))

    def _tell(self, kind: str, *parts: Any) -> Any:
        self._command.send(["news", kind, *parts])
        return self._command.receive()[0]

    def _take_output(self) -> str:
        return cast(StudentProcess, self.imports.student).link.scratch.take_output()


def _import(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("dojo_example", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _result_lines(value: Any, lead: str = "", depth: int = 0) -> list[str]:
    """A long dict or list gets a line for each item."""
    whole = show(value, _RESULT_WIDTH)
    if len(lead + whole) < _SHORT or type(value) not in (dict, list) or depth == _RESULT_DEPTH:
        return [valid_text(lead + whole)]
    lines = [valid_text(lead.rstrip())] if depth else []
    indent = "  " * depth
    for item in islice(value, _RESULT_ITEMS):
        if type(value) is dict:
            lines += _result_lines(value[item], f"{indent}{show(item)}: ", depth + 1)
        else:
            lines += _result_lines(item, f"{indent}- ", _RESULT_DEPTH)
    more = len(value) - _RESULT_ITEMS
    return lines + [f"{indent}... and {more} more"] * (more > 0)
