"""Failing a check in a way that teaches: a sentence, the call that was wrong, a named mistake."""

import inspect
from typing import Any, Final, Literal, NoReturn, TypeVar

from dojo.grader.language import N_
from dojo.grader.standins.showing import show
from dojo.grader.standins.stage import Call

T = TypeVar("T")

# As `at`, this marks the point at which the student's function returned.
RETURN: Final = "return"
NOTHING: Any = object()


class CheckFailed(AssertionError):
    fits_common_hint = True  # those about requests are written for Chat Completions

    def __init__(
        self,
        message: str,
        mistake: str | None,
        at: Call | Literal["return"] | None,
        expected: Any,
        note: str,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.mistake = mistake
        self.at = at
        self.expected = expected
        self.note = note


def fail(
    message: str,
    *,
    mistake: str | None = None,
    at: Call | Literal["return"] | None = None,
    expected: Any = NOTHING,
    note: str = "",
) -> NoReturn:
    """Fail the check.

    `mistake` is an id from quest.toml. `at` is the first wrong call, or RETURN. The trace marks
    it with `note`, or underlines its first argument with the value that was `expected`.
    """
    __tracebackhide__ = True
    raise CheckFailed(message, mistake, at, expected, note)


def started(value: T) -> T:
    """What a plain function gave back. Fails if `async` or `yield` kept it from running."""
    if inspect.iscoroutine(value):
        value.close()
        fail(N_("Your function is async, so calling it does not run it."), mistake="async-function")
    if inspect.isgenerator(value) or inspect.isasyncgen(value):
        fail(
            N_("Your function has yield in it, so it is a generator."), mistake="generator-function"
        )
    return value


def returned(value: Any, kind: type[T], *, mistake: str | None = None) -> T:
    """What a function gave back, if it is a `kind`. Otherwise fails, naming the common mistakes."""
    if started(value) is None:
        fail(
            N_("Your function returned None. It must return a {type_name}.").format(
                type_name=kind.__name__
            ),
            mistake="returns-nothing",
            at=RETURN,
            note=N_("expected a {type_name}").format(type_name=kind.__name__),
        )
    if not isinstance(value, kind):
        fail(
            N_("Your function returned {value}, which is not a {type_name}.").format(
                value=show(value), type_name=kind.__name__
            ),
            mistake=mistake,
            at=RETURN,
            note=N_("expected a {type_name}").format(type_name=kind.__name__),
        )
    return value
