"""The calls of a check, as steps that a student can follow."""

from collections import deque
from collections.abc import Iterator
from math import inf
from typing import Any

from dojo.grader.boundary.encoder import ATOMS
from dojo.grader.language import N_
from dojo.grader.report.model import Step
from dojo.grader.standins.failures import NOTHING, RETURN, CheckFailed
from dojo.grader.standins.plain import snapshot
from dojo.grader.standins.showing import contrast, departure, show
from dojo.grader.standins.stage import Call, Stopped, current

_MOST_ENTRIES = 6
_HEAD, _AROUND = 5, 5
_VALUE_WIDTH = 36
_LONGEST_TEXT = 300
_MOST_LINES = 8
_DEEPEST = 8


class Entry:
    """One call of the student's code by the check.

    Few are ever shown, so only values that could change in the meantime are put in words at once.
    """

    def __init__(self, name: str, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        self.first_call = len(current().calls)
        self._name, self._args, self._named = name, args, named
        self._text = self._outcome = ""
        self.result: Any = NOTHING  # if it cannot change
        self.error_id = 0  # not the error itself, which would keep the student's frames alive
        if not all(type(value) in ATOMS or callable(value) for value in (*args, *named.values())):
            self._text, self._args, self._named = self.text, (), {}

    @property
    def text(self) -> str:
        return self._text or f"{self._name[:60]}({_arguments(self._args, self._named)})"

    @property
    def outcome(self) -> str:
        return self._outcome or N_("returned {value}").format(
            value=show(None if self.result is NOTHING else self.result, 150)
        )

    def returned(self, value: Any, may_change: bool) -> None:
        self.result = value
        if may_change:
            self._outcome, self.result = self.outcome, NOTHING

    def ran_to_its_end(self) -> None:
        self._outcome = N_("ran to its end")

    def raised(self, error: BaseException) -> None:
        self.error_id = id(error)
        self._outcome = (
            N_("was stopped")
            if isinstance(error, Stopped | CheckFailed)
            else N_("raised {value}").format(value=show(error))
        )


class Entries(deque[Entry]):
    def __init__(self) -> None:
        super().__init__(maxlen=_MOST_ENTRIES)

    def begin(self, name: str, args: tuple[Any, ...], named: dict[str, Any]) -> Entry:
        self.append(Entry(name, args, named))
        return self[-1]


def build_trace(entries: Entries, calls: list[Call], error: BaseException) -> list[Step]:
    """The call of the student's code in which things went wrong, with the calls that it made."""
    failure = _marking(calls, error)
    at = failure.at if failure else None
    kept = list(entries)
    # A check may try a simpler case between a crash and its verdict on that crash.
    crashed = [e for e in kept if e.error_id == id(error.__context__)]
    if crashed and not isinstance(at, Call):
        kept = kept[: kept.index(crashed[-1]) + 1]
    if not calls:
        steps = [Step(entry.text, entry.outcome) for entry in kept]
        if steps and failure and at == RETURN:
            _mark_the_end(steps[-1], kept[-1], failure)
        return steps

    wrong = next((index for index, call in enumerate(calls) if call is at), None)
    earlier = [e for e in kept if wrong is None or e.first_call <= wrong]
    entry = earlier[-1] if earlier else None
    start = entry.first_call if entry else 0
    end = next((e.first_call for e in entries if e not in earlier), len(calls))
    end = min(end, len(calls))
    focus = end - 1 if wrong is None else wrong

    steps = [Step(entry.text)] if entry else []
    left_out = 0
    for index in range(start, end):
        if index - start >= _HEAD + 1 and not focus - _AROUND < index < focus + _AROUND - 2:
            left_out += 1
            continue
        steps += _gap(left_out)
        left_out = 0
        steps += steps_of(calls[index], failure if index == wrong else None)
    steps += _gap(left_out)
    if entry and wrong is None:
        steps.append(Step(entry.text.partition("(")[0], entry.outcome, N_("end")))
        if failure and at == RETURN:
            _mark_the_end(steps[-1], entry, failure)
    return steps


def _marking(calls: list[Call], error: BaseException) -> CheckFailed | None:
    """What to mark, also for an ending that no `fail` has worded."""
    if isinstance(error, CheckFailed):
        return error
    if isinstance(error, Stopped):
        if error.at:
            return CheckFailed("", None, error.at, NOTHING, N_("expected no more calls"))
        is_runaway = error.status == "limit" and error.mistake != "greedy"
        at, note = calls[-1] if calls and is_runaway else None, N_("still calling, and was stopped")
    else:
        at = next((call for call in reversed(calls) if call.raised is error), None)
        note = N_("your code did not handle this")
    return CheckFailed("", None, at, NOTHING, note) if at else None


def _mark_the_end(step: Step, entry: Entry, failure: CheckFailed) -> None:
    step.wrong, step.note = True, failure.note
    if failure.expected is not NOTHING:
        expected = show(failure.expected)
        if entry.result is not NOTHING:
            given, expected = contrast(entry.result, snapshot(failure.expected))
            step.outcome = N_("returned {value}").format(value=given)
        step.note = step.note or N_("expected {value}").format(value=expected)


def _gap(count: int) -> list[Step]:
    text = (
        N_("... 1 more call ...")
        if count == 1
        else N_("... {count} more calls ...").format(count=count)
    )
    return [Step(text)] if count else []


def steps_of(call: Call, failure: CheckFailed | None = None) -> list[Step]:
    text = call.text(call) if call.text else f"{call.name}({_arguments(call.args, call.kwargs)})"
    *above, text = text.split("\n", _MOST_LINES) if call.text else [text]
    if isinstance(call.raised, CheckFailed):
        outcome = ""
    elif call.cancelled:
        outcome = N_("was cancelled")
    elif call.began < call.ended == inf:
        outcome = N_("was still running")
    elif call.raised:
        outcome = N_("raised {value}").format(value=show(call.raised))
    else:
        outcome = (
            call.outcome(call)
            if call.outcome
            else N_("returned {value}").format(value=show(call.returned))
        )
    step = Step(_cut(text), _cut(outcome), call.label)
    if failure:
        step.wrong, step.note = True, failure.note
        if failure.expected is not NOTHING:
            expected = show(failure.expected)
            if call.args and not call.text:
                given, expected = contrast(call.args[0], snapshot(failure.expected), _VALUE_WIDTH)
                rest = _arguments(call.args[1:], call.kwargs)
                step.call = f"{call.name}({given}{', ' * bool(rest)}{rest})"
                step.span = (len(call.name) + 1, len(call.name) + 1 + len(given))
            elif type(failure.expected) is str and (
                parted := departure(failure.expected, texts_of(call), _VALUE_WIDTH)
            ):
                step.note = N_("it has {value} in place of {value2}").format(
                    value=parted[0], value2=parted[1]
                )
            step.note = step.note or N_("expected {value}").format(value=expected)
    return [*(Step(_cut(line), label=call.label) for line in above), step]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."


def texts_of(call: Call) -> Iterator[str]:
    """Every text in a call's arguments."""
    return _texts_in([call.args, call.kwargs])


def _texts_in(value: Any, depth: int = 0) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif type(value) in (list, tuple, dict) and depth < _DEEPEST:
        for item in value.values() if type(value) is dict else value:
            yield from _texts_in(item, depth + 1)


def _arguments(args: tuple[Any, ...], named: dict[str, Any]) -> str:
    shown = [show(value, _VALUE_WIDTH) for value in args[:8]]
    shown += [f"{name}={show(value, _VALUE_WIDTH)}" for name, value in list(named.items())[:8]]
    return ", ".join(shown)
