"""Turns the calls of a run into steps while they happen."""

from collections.abc import Callable

from msgspec.structs import replace

from dojo.grader.language import N_
from dojo.grader.report.model import Step
from dojo.grader.report.trace import steps_of
from dojo.grader.report.verdict import valid_text
from dojo.grader.standins.failures import CheckFailed
from dojo.grader.standins.showing import show
from dojo.grader.standins.stage import Call, Stopped

MOST_STEPS = 2000
PRINTED = N_("printed")
_VALUE_WIDTH = 100


class LiveTrace:
    """A quick call is one step. One with something inside it is a step at each end."""

    def __init__(self, on_step: Callable[[Step], None], take_output: Callable[[], str]) -> None:
        self._count = 0
        self._on_step = on_step
        self._take_output = take_output
        self._open: list[Call] = []
        self._unshown: Call | None = None
        self._label = ""

    def notice(self, call: Call) -> None:
        """Hears of each call twice: as it begins, and as it ends."""
        if call not in self._open:
            self.catch_up()
            self._open.append(call)
            self._unshown = call
            return
        self._open.remove(call)
        *above, last = _steps(call)
        stopped = isinstance(call.raised, Stopped | KeyboardInterrupt)
        if stopped:
            last.outcome = ""
        if call is self._unshown:
            self._unshown = None
            # A request past a cap was never sent.
            if not (stopped and call.text):
                self._add(*above, last)
        elif last.outcome:
            self.catch_up()
            self._add(Step("" if call.text else call.name, last.outcome))

    def catch_up(self) -> None:
        """Show the call that is under way, and what the student's code has printed."""
        call, self._unshown = self._unshown, None
        if call:
            self._add(*(replace(step, outcome="") for step in _steps(call)))
        self._add(*(Step(line, label=PRINTED) for line in self._take_output().splitlines()))

    def _add(self, *steps: Step) -> None:
        for step in steps:
            # A label opens a group of steps.
            self._label, step.label = step.label, "" if step.label == self._label else step.label
            if self._count == MOST_STEPS:
                step = Step(N_("... later steps are not shown ..."))
            if self._count <= MOST_STEPS:
                step.call, step.outcome = valid_text(step.call), valid_text(step.outcome)
                self._count += 1
                self._on_step(step)


def _steps(call: Call) -> list[Step]:
    """As in a failure's trace, but with more of each value: here they are words to be read."""
    *above, last = steps_of(call)
    if not call.text:
        values = [show(value, _VALUE_WIDTH) for value in call.args[:8]]
        named = list(call.kwargs.items())[:8]
        values += [f"{name}={show(value, _VALUE_WIDTH)}" for name, value in named]
        last.call = f"{call.name}({', '.join(values)})"
    if isinstance(call.raised, CheckFailed):
        last.outcome = call.raised.note if call.raised.at is call else ""
    elif not call.raised and not call.outcome:
        last.outcome = N_("returned {value}").format(value=show(call.returned, _VALUE_WIDTH))
    return [*above, last]
