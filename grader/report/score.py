"""From the checks' verdicts to a report."""

import math

import msgspec

from dojo.grader.quest.folder import Quest
from dojo.grader.report.causes import lead_of
from dojo.grader.report.model import Category, Check, Report

MAX_SCORE = 100


def make_report(quest: Quest, seed: int, checks: list[Check], confined: bool = False) -> Report:
    counted: dict[str, list[Check]] = {name: [] for name in quest.manifest.categories}
    for check in checks:
        if check.points:
            counted.setdefault(check.category, []).append(check)
    weights = {name: quest.manifest.categories.get(name, 1) for name in counted if counted[name]}
    categories, total = [], 0.0
    for name, weight in weights.items():
        passed = [check for check in counted[name] if check.status == "passed"]
        most = MAX_SCORE * weight / sum(weights.values())
        # A check with no points of its own may still give a bonus.
        points = sum(earned_points(check) for check in checks if check.category == name)
        earned = most * min(max(points / sum(check.points for check in counted[name]), 0), 1)
        total += earned
        categories.append(
            Category(name, round(earned, 1), round(most, 1), len(passed), len(counted[name]))
        )
    flawless = bool(categories) and all(each.passed == each.total for each in categories)
    lead = lead_of(quest, checks)
    titles = {
        check.mistake: check.mistake_title
        for check in (lead, *checks)
        if check and check.mistake and check.points
    }
    return Report(
        quest=quest.id,
        title=quest.manifest.title,
        quest_version=quest.version,
        seed=seed,
        # Rounded down, so that only a run with no failure shows full marks.
        score=MAX_SCORE if flawless else min(int(round(total, 6)), MAX_SCORE - 1),
        passed=flawless,
        lead=lead.id if lead else None,
        mistakes=list(titles),
        mistake_titles=titles,
        categories=categories,
        checks=checks,
        confined=confined,
        isolation=quest.manifest.isolation,
    )


def without_secret_checks(quest: Quest, report: Report) -> Report:
    """The report that the same run would have had if the quest had no secret checks."""
    checks = [check for check in report.checks if not check.secret]
    rest = make_report(quest, report.seed, checks, report.confined)
    if report.error is None:
        return msgspec.structs.replace(rest, left_out=report.left_out)
    # The code never loaded, so no secret check ran.
    return msgspec.structs.replace(report, checks=checks, categories=rest.categories)


def with_credit(check: Check, earned: object) -> Check:
    """Note the points that a check gave by itself. Anything but a finite number gives none."""
    if isinstance(earned, float) and math.isfinite(earned):
        check.earned = earned
    return check


def earned_points(check: Check) -> float:
    if check.earned is not None:
        return check.earned
    return check.points if check.status == "passed" else 0
