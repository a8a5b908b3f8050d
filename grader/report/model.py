"""The result of grading: one shape for the terminal, JSON, the web and the database.

Text in a report may come from student code. It is capped and valid UTF-8, but it is not
escaped: whatever shows it must treat it as text.
"""

from typing import Literal

from msgspec import Struct

REPORT_FORMAT = 1

Status = Literal["passed", "failed", "crashed", "timeout", "limit", "skipped"]


class Step(Struct, omit_defaults=True):
    """One call in a trace."""

    call: str  # generator("initial")
    outcome: str = ""  # returned "draft 1"
    label: str = ""  # round 2
    wrong: bool = False  # set on the first wrong step only
    span: tuple[int, int] | None = None  # the characters of `call` to underline
    note: str = ""  # expected ""


class Frame(Struct, omit_defaults=True):
    """A line of the student's code, or of a check."""

    file: str
    line: int
    function: str
    source: str
    # Where the line is in the notebook that `file` was made from.
    notebook: str = ""
    cell: int = 0
    cell_line: int = 0


class LeftOut(Struct):
    """A part of a notebook that failed as it was loading. The rest was graded without it."""

    frame: Frame
    message: str


class Check(Struct, kw_only=True):
    id: str
    title: str
    category: str
    status: Status
    points: float = 1  # its share of the category; 0 when the author left it out of the score
    earned: float | None = None  # of those points, if the check gives partial credit
    secret: bool = False
    message: str = ""
    hint: str = ""
    mistake: str | None = None
    mistake_title: str = ""
    trace: list[Step] = []
    frames: list[Frame] = []  # where it crashed, innermost last
    check_frames: list[Frame] = []  # the check's own lines that failed, innermost last
    output: str = ""


class Category(Struct, omit_defaults=True):
    name: str
    score: float
    max_score: float
    passed: int  # checks
    total: int
    title: str = ""  # the name in the reader's language, once the report is translated


class Report(Struct, kw_only=True):
    format: int = REPORT_FORMAT
    quest: str
    title: str
    quest_version: str
    seed: int
    score: int
    max_score: int = 100
    passed: bool
    # Why the student's file could not be loaded. The checks are then all skipped.
    error: str | None = None
    error_hint: str = ""
    error_frames: list[Frame] = []
    error_output: str = ""
    left_out: list[LeftOut] = []
    lead: str | None = None  # the id of the failed check that best explains the others
    mistakes: list[str] = []  # the lead's, then in the order of the checks that found them
    mistake_titles: dict[str, str] = {}
    categories: list[Category] = []
    checks: list[Check] = []  # in written order
    confined: bool = False
    isolation: Literal["separate", "shared"] = "separate"

    @property
    def failures(self) -> list[Check]:
        """The checks that cost points: the lead, then the others in written order."""
        failures = [check for check in self.checks if check.status != "passed" and check.points]
        return sorted(failures, key=lambda check: check.id != self.lead)
