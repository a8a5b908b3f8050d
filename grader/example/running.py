"""Having a judge play a quest's example, and asking a real model on its behalf."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from dojo.grader.errors import DojoError
from dojo.grader.example.request import outgoing
from dojo.grader.judge.client import Grader
from dojo.grader.language import N_, _, ngettext, spoken
from dojo.grader.quest.folder import EXAMPLE, Files, Quest
from dojo.grader.report.model import Check, Report, Step
from dojo.grader.report.translating import (
    Translator,
    step_translator,
    translate_report,
    translating_errors,
    translator,
)
from dojo.grader.standins.received import reply_of

_CAP_HINT = N_("Look for a loop with no way out. If the run only needs more, raise that option.")
_FIXED_CAP_HINT = N_("Look for a loop with no way out.")
_SLOW_HINT = N_("The model had not answered yet. Raise that option, or check the server.")
_CALL_AS_TEXT = N_(
    "A reply holds a <tool_call> as text: the server is not parsing tool calls, so your code got "
    "none. Turn that on in the server (llama.cpp: --jinja, with a chat template for tools; vLLM: "
    "--enable-auto-tool-choice and --tool-call-parser), or use another model."
)


class RealModel(NamedTuple):
    name: str
    ask: Callable[[dict[str, Any], float], dict[str, Any]]  # given a body, and the seconds left


class Caps(NamedTuple):
    calls: int  # of the model
    seconds: float
    tokens: int  # sent to a real model and written by it, in all
    have_options: bool = True  # by which the student can raise them


class Showing(NamedTuple):
    """A finished run."""

    heading: str
    steps: list[Step]
    result: list[str]
    report: Report  # its `error`, if the student's file did not load
    failure: Check | None
    fault: DojoError | None  # the endpoint's, and no fault of the student's
    notes: list[str]  # about a real model's traffic

    @property
    def finished(self) -> bool:
        return not (self.report.error or self.failure or self.fault)


def has_example(quest: Quest) -> bool:
    return (quest.path / EXAMPLE).is_file()


def run_example(
    quest: Quest,
    files: Files,
    caps: Caps,
    real: RealModel | None,
    on_heading: Callable[[str], None] = lambda news: None,
    on_step: Callable[[Step], None] = lambda news: None,
    hide: Iterable[Path] = (),
    background: bool = False,
) -> Showing:
    """Without a `real` model, the example's SCRIPT is played. It is told in the spoken language."""
    if not has_example(quest):
        raise DojoError(
            _("{quest} has no example to run.").format(quest=quest.id),
            _("Run its checks with: dojo test"),
        )
    translate = translator(quest, spoken.get())
    news = _News(real, translate, on_heading, on_step)
    example = {
        "calls": caps.calls,
        "seconds": caps.seconds,
        "tokens": caps.tokens,
        "model": real.name if real else "",
    }
    with (
        translating_errors(translate),
        Grader(
            quest, hide=hide, background=background, once=True, example=example, listener=news.hear
        ) as grader,
    ):
        report = translate_report(grader.grade(files, seed=0), translate)
    failure = None if report.error else next(iter(report.failures), None)
    if failure and news.fault:
        failure = replace(failure, message=news.fault.message)
    elif failure and news.cap and not caps.have_options:
        message = _("The example was stopped. It may take {seconds:g} s and {calls} model calls.")
        message = message.format(seconds=caps.seconds, calls=caps.calls)
        failure = replace(failure, message=message, mistake_title="", hint=_(_FIXED_CAP_HINT))
    elif failure and news.cap:
        hint = _SLOW_HINT if news.was_waiting else _CAP_HINT
        failure = replace(failure, message=_reached(news.cap, caps), mistake_title="", hint=_(hint))
    return Showing(news.heading, news.steps, news.result, report, failure, news.fault, news.notes)


class _News:
    """What the judge says while the example plays."""

    def __init__(
        self,
        real: RealModel | None,
        translate: Translator,
        on_heading: Callable[[str], None],
        on_step: Callable[[Step], None],
    ) -> None:
        self.heading = self.cap = ""
        self.steps: list[Step] = []
        self.result: list[str] = []
        self.fault: DojoError | None = None
        self.was_waiting = False  # for the model, when the time ran out
        self._left_out: set[str] = set()
        self._has_call_as_text = False
        self._translate, self._translate_step = translate, step_translator(translate)
        self._real, self._on_heading, self._on_step = real, on_heading, on_step

    @property
    def notes(self) -> list[str]:
        notes = [_(_CALL_AS_TEXT)] * self._has_call_as_text
        if self._left_out:
            names = ", ".join(sorted(self._left_out))
            notes.append(
                _("Your code may not choose these, so they were not sent: {names}.").format(
                    names=names
                )
            )
        return notes

    def hear(self, kind: str, parts: list[Any]) -> str | None:
        if kind == "heading":
            # The example's own words, and then a line about the model.
            about, newline, last = parts[0].rpartition("\n")
            last = self._translate.phrasebook.read(last).text
            in_parts = self._translate(about) + newline + last
            self.heading = self._translate.phrases.get(parts[0], in_parts)
            self._on_heading(self.heading)
        elif kind == "step":
            self.steps.append(self._translate_step(msgspec.json.decode(parts[0], type=Step)))
            self._on_step(self.steps[-1])
        elif kind == "result":
            self.result = parts
        elif kind == "cap":
            self.cap = parts[0]
        elif kind == "ask" and self._real:
            try:
                return self._ask(self._real, *parts)
            except TimeoutError:
                self.was_waiting = True
            except DojoError as fault:
                self.fault = fault
        return None

    def _ask(self, real: RealModel, request: str, seconds: float, tokens: int) -> str:
        body, left_out = outgoing(json.loads(request), tokens)
        self._left_out.update(left_out)
        response = real.ask(body, seconds)
        reply = reply_of(response)
        self._has_call_as_text |= not reply.uses and "<tool_call>" in (reply.content or "")
        return json.dumps(response)


def _reached(cap: str, caps: Caps) -> str:
    if cap == "seconds":
        return _("The run reached its cap of {seconds:g} s (--max-seconds).").format(
            seconds=caps.seconds
        )
    if cap == "tokens":
        return _(
            "The next call would pass the run's cap of {tokens:,} tokens (--max-tokens)."
        ).format(tokens=caps.tokens)
    return ngettext(
        "The run reached its cap of {calls} model call (--max-calls).",
        "The run reached its cap of {calls} model calls (--max-calls).",
        caps.calls,
    ).format(calls=caps.calls)
