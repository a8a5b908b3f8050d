"""A regrade as the teacher follows it in a terminal."""

import time
from contextlib import ExitStack
from pathlib import Path

from dojo.cli.commands.class_access import require_confinement
from dojo.cli.screens.drawing import table
from dojo.cli.screens.layout import say, show
from dojo.server.courses.cache import cache_in
from dojo.server.courses.quests import ClassQuest
from dojo.server.grading import jobs, regrades
from dojo.server.grading.regrades import Regrade
from dojo.server.store.scope import Scope

# Longer than a grader takes to notice new work.
UNATTENDED_SECONDS = 2.5


def review(scope: Scope, data: Path, quest: ClassQuest, *, apply: bool, everything: bool) -> None:
    regrade = None if everything else regrades.open_regrade(scope, quest)
    regrade = _wait(
        scope, data, regrade or regrades.start_regrade(scope, quest.id, everything=everything)
    )
    _show_changes(regrade, regrades.preview(scope, regrade))
    if apply:
        regrades.apply_regrade(scope, regrade.id)
        say("The new scores now count.")
    else:
        say("No grade has changed. To count the new scores, run this again with: --apply")


def show_last(scope: Scope, quest: ClassQuest) -> None:
    applied = (one for one in regrades.list_regrades(scope, quest.id) if one.state == "applied")
    if not (regrade := next(applied, None)):
        say(f"No recent regrade of {quest.id} was applied.")
    elif regrade.applied_at is None:
        say("An older dojo applied the last regrade, and kept no list of the changes.")
    else:
        _show_changes(regrade, regrades.applied_changes(scope, regrade))


def _show_changes(regrade: Regrade, changes: list[regrades.Change]) -> None:
    if changes:
        rows = [(one.name, one.email, str(one.before), str(one.after)) for one in changes]
        show([*table(("Name", "Email", "Before", "After"), rows, flexible=0), ""])
    gains = sum(one.after > one.before for one in changes)
    say(
        f"Regraded: {regrade.graded}. Students who gain: {gains}. Who lose: {len(changes) - gains}."
    )
    if regrade.failed:
        say(f"Could not be regraded, and keep their score: {regrade.failed}")


def discard(scope: Scope, quest: ClassQuest) -> None:
    if regrade := regrades.open_regrade(scope, quest):
        regrades.discard_regrade(scope, regrade.id)
    say(f"{quest.id} now has no regrade waiting.")


def _wait(scope: Scope, data: Path, regrade: Regrade) -> Regrade:
    """The class's graders do the work. If none is running, this process does."""
    attended = told = time.monotonic()
    with ExitStack() as helping:
        while (regrade := regrades.get_regrade(scope, regrade.id)).waiting:
            now = time.monotonic()
            if jobs.any_leased(scope.db):
                attended = max(attended, now)
            elif now - attended > UNATTENDED_SECONDS:
                require_confinement()
                from dojo.server.running.graders import Graders

                graders = Graders(scope.db, cache_in(data, scope.db), hide=[data])
                graders.start()
                helping.callback(graders.stop)
                attended = float("inf")
            if now - told > 5:
                say(f"Still to regrade: {regrade.waiting} of {regrade.total}", err=True)
                told = now
            time.sleep(0.2)
    return regrade
