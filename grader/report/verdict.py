"""From how a check ended to what the student is told."""

import os
import re
from typing import Any, NamedTuple

from dojo.grader.language import N_
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.common_mistakes import COMMON_MISTAKES
from dojo.grader.report.model import Check, Frame, Status
from dojo.grader.report.outline import Outline
from dojo.grader.report.slips import (
    is_surely_a_bug,
    kind_of_crash,
    slip_behind,
    unfilled,
    with_suggestion,
)
from dojo.grader.report.trace import Entries, build_trace, texts_of
from dojo.grader.standins.failures import CheckFailed
from dojo.grader.standins.showing import OUTER_NAMES, show
from dojo.grader.standins.stage import Call, Stopped

_LONGEST_MESSAGE = 1200
_MOST_STATEMENT_LINES = 12
_CASE = "_dojo_case"
# In the attributes of an exception that a wrong use of something of the check's raised.
REFUSED = "_dojo_refused"
_WITH_PARTS = (OSError, SyntaxError, ImportError, UnicodeError)
_CRASH_MISTAKES: dict[type[BaseException], str] = {
    NotImplementedError: "not-started",
    EOFError: "asks-for-input",
    SystemExit: "exits",
    RecursionError: "endless-recursion",
    PermissionError: "not-allowed",
    ModuleNotFoundError: "missing-package",
}


class Evidence(NamedTuple):
    """What the judge saw of one check."""

    entries: Entries  # its calls of the student's code
    calls: list[Call]  # the student's calls of its stand-ins
    crashes: dict[int, Any]  # the student's lines behind each exception, by its id()
    offered: set[int]  # the id() of what the check handed over
    misuse: BaseException | None = None  # of a stand-in, which explains a failure that follows


def plain_check(outline: Outline, status: Status, message: str = "") -> Check:
    return Check(
        id=outline.shown_id,
        title=outline.title,
        category=outline.category,
        status=status,
        points=outline.points,
        secret=outline.secret,
        message=valid_text(message),
    )


def failed_check(
    quest: Quest, files: Files, outline: Outline, error: BaseException, seen: Evidence
) -> Check:
    if outline.secret:
        # Student code could have put the check's inputs into anything else.
        return diagnosed(plain_check(outline, "failed"), quest, outline.mistake, outline.hint)
    if seen.misuse and isinstance(error, AssertionError):
        error = seen.misuse
    status, message, mistake = _read(error, seen, files)
    if status == "failed" and (crash := _crash_behind(error, seen)):
        said, slip = _read(crash, seen, files)[1], slip_behind(_summary(crash))
        if slip and slip != "variable-not-set" and is_surely_a_bug(_summary(crash)):
            # The check expected a crash of another kind.
            error, status, message, mistake = crash, "crashed", said, slip
        elif type(crash).__name__ not in message:
            message = f"{message}\n{said}"
    if braces := _unfilled_braces(error, files):
        message += "\n" + (
            N_(
                "Your text has {value} in place of a value. Is the f before its quotes missing?"
            ).format(value=braces)
        )
    case = vars(error).get(_CASE)
    check = plain_check(
        outline,
        status,
        N_("{message}\nIn the case {value}").format(message=message, value=case)
        if type(case) is str
        else message,
    )
    check.frames = frames_in(
        files, seen.crashes.get(id(error)) or seen.crashes.get(id(error.__context__))
    )
    check.trace = build_trace(seen.entries, seen.calls, error)
    # The trace says what the student's code was given, and its own line says where it crashed.
    is_explained = status == "crashed" and check.frames and check.trace
    if not is_explained and not isinstance(error, CheckFailed | Stopped):
        check.check_frames = check_frames_in(quest, _check_lines(quest, error))
    for step in check.trace:
        step.call, step.outcome, step.note = map(valid_text, (step.call, step.outcome, step.note))
    if status == "failed" and not mistake:
        never_returns = seen.entries and all(e.outcome == "returned None" for e in seen.entries)
        mistake = outline.mistake or (
            "returns-nothing" if never_returns and "None" in message else None
        )
    diagnosed(check, quest, mistake, outline.hint)
    is_common = mistake not in quest.manifest.mistakes
    if is_common and isinstance(error, CheckFailed) and not error.fits_common_hint:
        check.hint = outline.hint
    return check


def note_case(error: BaseException, subtest: Any) -> None:
    """Note which case of `subTest` an error is from. `subtest` is pytest's account of that."""

    def text(value: Any) -> str:
        return value[:200] if type(value) is str else show(value)

    parts = [text(subtest.msg)] if subtest.msg else []
    parts += [f"{name}={text(value)}" for name, value in subtest.kwargs.items()]
    if parts:
        vars(error).setdefault(_CASE, ", ".join(parts))


def diagnosed(check: Check, quest: Quest, mistake: str | None, hint: str = "") -> Check:
    check.hint = hint
    if mistake:
        check.mistake = mistake
        check.mistake_title, check.hint = describe_mistake(quest, mistake)
    return check


def describe_mistake(quest: Quest, mistake: str) -> tuple[str, str]:
    """Its title and hint. `dojo author check` reports an id that has neither."""
    if known := quest.manifest.mistakes.get(mistake):
        return known.title, known.hint
    return COMMON_MISTAKES.get(mistake, (mistake, ""))


def _crash_behind(error: BaseException, seen: Evidence) -> BaseException | None:
    """The student's own exception, if the check caught it and then failed in its own words."""
    crash = error.__context__
    return crash if id(crash) in seen.crashes and id(crash) not in seen.offered else None


def _unfilled_braces(error: BaseException, files: Files) -> str | None:
    """A `{name}` from the student's code, in a call that lacks the text that was expected."""
    if not isinstance(error, CheckFailed) or not isinstance(error.at, Call):
        return None
    if type(error.expected) is not str:
        return None
    return unfilled(texts_of(error.at), error.expected, files.values())


def _read(error: BaseException, seen: Evidence, files: Files) -> tuple[Status, str, str | None]:
    if isinstance(error, Stopped):
        return error.status, error.message, error.mistake
    if isinstance(error, CheckFailed):
        return "failed", error.message, error.mistake
    # Exceptions that the check made itself, and that only passed through the student's code.
    own = id(error) in seen.offered and REFUSED not in vars(error)
    if id(error) in seen.crashes and not own:
        mistake = next((id for cls, id in _CRASH_MISTAKES.items() if isinstance(error, cls)), None)
        summary = _summary(error)
        said = N_("Your code raised {error}").format(error=with_suggestion(summary, files.values()))
        return "crashed", said, mistake or kind_of_crash(summary)
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        return "failed", _text(error) or N_("An assertion of this check was false."), None
    if id(error) in seen.crashes:
        return "crashed", N_("Your code did not handle {error}").format(error=_summary(error)), None
    return (
        "failed",
        N_("The check could not use what your code gave it: {error}").format(error=_summary(error)),
        None,
    )


def _summary(error: BaseException) -> str:
    if type(error) in (ExceptionGroup, BaseExceptionGroup):
        # A group's own text says only how many exceptions it holds.
        while type(error) in (ExceptionGroup, BaseExceptionGroup):
            error = error.exceptions[0]  # type: ignore[attr-defined]
        return N_("an ExceptionGroup, with {error}").format(error=_summary(error))
    text = _text(error)
    return f"{type(error).__name__}: {text}" if text else f"{type(error).__name__}."


def _text(error: BaseException) -> str:
    # Any other argument could be huge, or be a handle whose text only the student's process knows.
    if "_dojo_text" in vars(error):
        return str(vars(error)["_dojo_text"])
    if all(map(_is_short, (*error.args, *_other_parts(error)))):
        return str(error)
    return ", ".join(show(part) for part in error.args[:3])


def _other_parts(error: BaseException) -> list[Any]:
    """What some built-in exceptions put in their text besides their arguments."""
    names = ("filename", "filename2", "msg", "lineno", "reason", "encoding")
    return [getattr(error, name, None) for name in names] if isinstance(error, _WITH_PARTS) else []


def _is_short(part: Any) -> bool:
    return part is None or type(part) in (str, bytes) or (type(part) is int and abs(part) < 10**9)


def frames_in(files: Files, claimed: Any) -> list[Frame]:
    """The lines that the student's process named, read from the judge's own copy."""
    frames = []
    for entry in claimed[-5:] if type(claimed) is tuple else ():
        if type(entry) is tuple and tuple(map(type, entry)) == (str, int, str):
            file, number, function = entry
            lines = files.get(file, b"").splitlines()
            if 0 < number <= len(lines):
                source = lines[number - 1].decode("utf-8-sig", "replace").strip()
                frames.append(Frame(file, number, valid_text(function[:80]), source[:200]))
    return frames


def _check_lines(quest: Quest, error: BaseException) -> tuple[tuple[str, int, str], ...]:
    start = os.path.join(quest.path, "hidden", "")
    lines, step = [], error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if code.co_filename.startswith(start):
            file = code.co_filename.removeprefix(start).replace(os.sep, "/")
            lines.append((file, step.tb_lineno, code.co_name))
        step = step.tb_next
    return tuple(lines)


def check_frames_in(quest: Quest, claimed: Any) -> list[Frame]:
    """The lines of hidden checks, each with the rest of its statement."""
    frames = frames_in(quest.hidden, claimed) if claimed else []
    # That only wraps an imported test.
    frames = [frame for frame in frames if not frame.file.startswith("gradescope_utils/")]
    for frame in frames:
        lines = quest.hidden[frame.file].splitlines()[frame.line - 1 :][:_MOST_STATEMENT_LINES]
        text = ""
        for line in lines:
            text += line.decode("utf-8-sig", "replace").strip()
            text += "" if text.endswith(("(", "[", "{")) else " "
            if sum(map(text.count, "([{")) <= sum(map(text.count, ")]}")):
                frame.source = text.strip()[:300]
                break
    return frames


def valid_text(text: str) -> str:
    """Text that any encoder and database takes, the same on each run, and not too long."""
    if not text:
        return text
    if len(text) > _LONGEST_MESSAGE:
        text = f"{text[: _LONGEST_MESSAGE - 200]} [...] {text[-150:]}"
    text = re.sub(r" at 0x[0-9a-fA-F]+|[^\s'\"]*[/\\]dojo-\w{8}[/\\]+run[/\\]+work[/\\]*", "", text)
    if "<locals>" in text:
        text = OUTER_NAMES.sub("", text)
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
