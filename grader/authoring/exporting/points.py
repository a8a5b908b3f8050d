"""A report's score as points for each check, for a site that adds them up."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from dojo.grader.quest.folder import Quest
from dojo.grader.report.model import Check, Report, Status
from dojo.grader.report.score import earned_points, make_report

_CENTS = 100


class Points(NamedTuple):
    earned: float
    most: float


def points_of_checks(quest: Quest, report: Report) -> list[Points]:
    """In the order of the checks. They add up to the score and to full marks.

    dojo rounds its score down. So the checks share out what was earned, and apart from that what
    was lost, and one that passed shows no loss. The secret checks get what the others leave, so
    that no rounding gives their results away.
    """

    def score_if_secrets(status: Status) -> int:
        checks = [replace(c, status=status, earned=None) if c.secret else c for c in report.checks]
        return make_report(quest, report.seed, checks).score

    lost = report.max_score - report.score
    open_earned = min(score_if_secrets("failed"), report.score)
    open_lost = min(report.max_score - score_if_secrets("passed"), lost)
    points: dict[str, float] = defaultdict(float)
    for check in report.checks:
        points[check.category] += check.points
    weights = quest.manifest.categories
    worth = {name: weights.get(name, 1) / total for name, total in points.items() if total}
    open_checks = [check for check in report.checks if not check.secret]
    secret_checks = [check for check in report.checks if check.secret]
    of_open = _share(open_checks, worth, open_earned, open_lost)
    of_secret = _share(secret_checks, worth, report.score - open_earned, lost - open_lost)
    return [next(of_secret if check.secret else of_open) for check in report.checks]


def _share(
    checks: list[Check], worth: dict[str, float], earned: int, lost: int
) -> Iterator[Points]:
    """`worth` has the weight of one point in each category."""
    most = [check.points * worth.get(check.category, 0) for check in checks]
    got = [max(earned_points(check), 0) * worth.get(check.category, 0) for check in checks]
    missed = [max(whole - part, 0) for whole, part in zip(most, got, strict=True)]
    gains = _apportion(earned * _CENTS, got, most)
    losses = _apportion(lost * _CENTS, missed, most)
    for gain, loss in zip(gains, losses, strict=True):
        yield Points(gain / _CENTS, (gain + loss) / _CENTS)


def _apportion(total: int, *choices: list[float]) -> list[int]:
    """Whole numbers that add up to the total, by the first weights that are not all 0."""
    weights = next(filter(any, choices), [1.0] * len(choices[0]))
    whole, so_far, given, shares = sum(weights), 0.0, 0, []
    for weight in weights:
        so_far += weight
        shares.append(round(total * so_far / whole) - given)
        given += shares[-1]
    return shares
