"""Showing an exception that the student's own `except` caught, where it is likely to be the bug.

An agent must catch what bad input raises, so most caught exceptions are no news. One is shown if no
input could cause it, or if it goes together with the failures.
"""

from collections import defaultdict
from typing import NamedTuple

import msgpack
import msgspec

from dojo.grader.language import N_
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.model import Check
from dojo.grader.report.slips import is_surely_a_bug, slip_behind, with_suggestion
from dojo.grader.report.verdict import diagnosed, frames_in, valid_text

# An exception that the student expects, or that a passed check meets too, has to be in this many.
_MANY_FAILURES = 3
_MOST_IN_A_CHECK = 100
# Right code catches these all the time, so one is evidence to show, and never the diagnosis.
_OFTEN_FROM_INPUT = ("ValueError", "JSONDecodeError", "FileNotFoundError")


class Caught(NamedTuple):
    """As the student's process noted it. It is only a claim, and has no say in the score."""

    kind: str
    text: str
    frames: tuple[tuple[str, int, str], ...]
    handler: int  # the line of the `except`
    catches_all: bool

    @property
    def summary(self) -> str:
        return f"{self.kind[:40]}: {self.text[:300]}".removesuffix(": ")

    @property
    def place(self) -> object:
        return self.kind, self.frames[-1:]


def read_caught(notes: bytes) -> list[Caught]:
    if not notes:
        return []
    try:
        unpacker = msgpack.Unpacker(max_buffer_size=len(notes))
        unpacker.feed(notes)
        return msgspec.convert(list(unpacker)[-_MOST_IN_A_CHECK:], list[Caught])
    except (ValueError, TypeError, msgpack.UnpackException):
        return []


def show_swallowed(quest: Quest, files: Files, noted: list[tuple[Check, list[Caught]]]) -> None:
    """`noted` has each check that ran and is not secret, with what was caught in it."""
    failures = sum(check.status != "passed" for check, _ in noted)
    met_in: dict[object, list[Check]] = defaultdict(list)
    for check, caught in noted:
        for place in {each.place for each in caught}:
            met_in[place].append(check)
    failed_in = {p: [c for c in checks if c.status != "passed"] for p, checks in met_in.items()}
    # One exception under several diagnoses is their cause. Under one, that may be the better name.
    is_the_cause = {p: len({c.mistake for c in checks}) > 1 for p, checks in failed_in.items()}

    def is_sure(each: Caught) -> bool:
        return each.catches_all and is_surely_a_bug(each.summary)

    def is_likely(each: Caught) -> bool:
        failed = len(failed_in[each.place])
        is_expected = (
            not each.catches_all
            or failed < len(met_in[each.place])
            or each.kind in _OFTEN_FROM_INPUT
        )
        return 2 * failed > failures and (failed >= _MANY_FAILURES or not is_expected)

    for check, caught in noted:
        # The system may have killed a process that "exits", and a server looks for that name.
        if check.status in ("passed", "skipped") or check.mistake == "exits":
            continue
        if each := next(filter(is_sure, caught), None):
            _show(quest, files, check, each, as_the_mistake=True)
        elif likely := list(filter(is_likely, caught)):
            each = min(likely, key=lambda each: each.kind in _OFTEN_FROM_INPUT)
            is_plain = is_the_cause[each.place] or slip_behind(each.summary) or not check.mistake
            is_common = len(failed_in[each.place]) >= _MANY_FAILURES
            is_a_slip = bool(is_plain) and is_common and each.kind not in _OFTEN_FROM_INPUT
            _show(quest, files, check, each, as_the_mistake=is_a_slip)


def _show(quest: Quest, files: Files, check: Check, caught: Caught, as_the_mistake: bool) -> None:
    frames = frames_in(files, caught.frames)
    if not frames or frames[-1:] == check.frames[-1:]:
        return
    summary = with_suggestion(caught.summary, files.values())
    check.message = valid_text(
        N_(
            "Line {line} raised {error}\nYour code caught that on line {handler}, and "
            "went on.\n{message}"
        ).format(line=frames[-1].line, error=summary, handler=caught.handler, message=check.message)
    )
    if as_the_mistake or not check.frames:
        check.frames = frames
    if as_the_mistake:
        diagnosed(check, quest, slip_behind(caught.summary) or "hidden-error")
