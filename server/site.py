"""What the pages and the API of one server process share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, g

from dojo.server.grading.comparisons import Comparisons
from dojo.server.grading.drafts import SAVES_A_MINUTE
from dojo.server.grading.rates import Rate
from dojo.server.grading.runs import Runs
from dojo.server.grading.verdicts import Verdicts
from dojo.server.people.accounts import WrongTries
from dojo.server.people.rates import EachMinute
from dojo.server.people.students import Student
from dojo.server.store.database import Database
from dojo.server.store.scope import Scope


@dataclass
class Site:
    db: Database
    cache: Path  # where quests are unpacked
    # Call after queueing work. Graders would find it anyway, but up to a second later.
    wake: Callable[[], None] = lambda: None
    tries: WrongTries = field(default_factory=WrongTries)
    recent: EachMinute = field(default_factory=EachMinute)  # joins, and students' new codes
    verdicts: Verdicts = field(default_factory=Verdicts)
    comparisons: Comparisons = field(default_factory=Comparisons)
    hide: Sequence[Path] = ()  # further folders that a run's code may not read
    saves: Rate = field(default_factory=lambda: Rate(SAVES_A_MINUTE))  # of drafts
    runs: Runs = field(init=False)

    def __post_init__(self) -> None:
        self.runs = Runs(self.db, self.cache, self.hide)


def site() -> Site:
    """The site that is answering this request."""
    found: Site = current_app.extensions["dojo"]
    return found


def scope() -> Scope:
    """The course of this request, as its caller may see it."""
    found: Scope = g.scope
    return found


def me() -> Student:
    """Who is calling."""
    found: Student = g.holder.person
    return found
