"""What a student may know of their grades and verdicts. Their pages and the API read only this.

While secret results are held back, nothing here depends on them: there is no score at all, and a
report has only the checks that the student could run at home.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from sqlalchemy import select

from dojo.grader import (
    Report,
    Solutions,
    _,
    gather,
    read_phrases,
    read_solutions,
    spoken,
    without_secret_checks,
)
from dojo.server.courses.quests import ClassQuest, open_release, quest_in, quests_in
from dojo.server.courses.terms import state_of
from dojo.server.errors import Refused
from dojo.server.gradebook.grades import Grade, grades_in
from dojo.server.grading.submissions import Submission, report_of
from dojo.server.grading.tries import refusal, tries_left
from dojo.server.grading.worth import Valued, valued
from dojo.server.people.students import Student
from dojo.server.store.schema import results
from dojo.server.store.scope import Scope


@dataclass(frozen=True)
class Offer:
    """A quest as it stands for one student."""

    quest: ClassQuest
    grade: Grade
    held: bool  # the secret results, and so the score
    tries_left: int | None
    refusal: Refused | None  # what a submission would meet now

    @property
    def state(self) -> str:
        """Open, or the reason for `refusal`: closed, no tries left or unavailable."""
        state = state_of(self.quest, self.grade.terms)
        return "no tries left" if self.tries_left == 0 and state != "closed" else state

    @property
    def has_solution(self) -> bool:
        return self.quest.show_solution and self.quest.has_solution and self.grade.passed


@dataclass(frozen=True)
class Verdict:
    work: Valued
    offer: Offer
    report: Report | None


def offers_to(
    scope: Scope, student: Student, quests: Sequence[ClassQuest] | None = None
) -> list[Offer]:
    """By default, every quest that the student can see."""
    with scope.read() as connection:
        quests = quests_in(connection, scope) if quests is None else quests
        grades = grades_in(connection, scope, [student.id], quests)[student.id]
        left = tries_left(connection, scope, student.id, {id: grades[id].terms for id in grades})
    now, offers = time.time(), []
    for quest in quests:
        grade, tries = grades[quest.id], left.get(quest.id)
        held = grade.terms.holds_results(now)
        why_not = refusal(quest, grade.terms, tries, now)
        offers.append(Offer(quest, _held_back(grade) if held else grade, held, tries, why_not))
    return offers


def late_days_left(offers: Sequence[Offer]) -> int | None:
    """Given all of a student's offers. None in a course that has no late days."""
    budget = max((offer.quest.late_days for offer in offers), default=0)
    return budget - sum(offer.grade.late_days_used for offer in offers) if budget else None


def verdict_on(scope: Scope, cache: Path, student: Student, submission: Submission) -> Verdict:
    with scope.read() as connection:
        quest = quest_in(connection, scope, submission.quest_id, hidden=True)
    [offer] = offers_to(scope, student, [quest])
    work = valued(submission, quest, offer.grade, for_student=True)
    report = report_of(scope, submission)
    if report and (offer.held or work.held):
        work = replace(work, score=None, worth=None, held=True)
        release = scope.value(select(results.c.release_id).where(results.c.id == work.result_id))
        graded_by = open_release(scope.db, cache, release)
        report = without_secret_checks(graded_by, report)
        title = read_phrases(graded_by, spoken.get()).get(report.title, report.title)
        # In the title, which every client shows beside the score, however old it is.
        report = msgspec.structs.replace(
            report, title=_("{title} (without secret checks)").format(title=title)
        )
    return Verdict(work, offer, report)


def solutions_for(scope: Scope, cache: Path, student: Student, quest: ClassQuest) -> Solutions:
    """For one who has passed and whose teacher allows it."""
    if not quest.show_solution:
        raise Refused(
            "forbidden",
            _("Your teacher has not released the solution of {quest}.").format(quest=quest.id),
        )
    [offer] = offers_to(scope, student, [quest])
    if offer.held:
        raise Refused(
            "forbidden",
            _("The results of {quest} are held back, and its solution waits for them.").format(
                quest=quest.id
            ),
            _("See until when with: dojo list"),
            on_a_page=_("The quest's page says until when."),
        )
    if not offer.grade.passed:
        raise Refused(
            "forbidden",
            _("You can see the solution of {quest} once you have passed it.").format(
                quest=quest.id
            ),
            _("Get full marks with: dojo submit"),
            on_a_page=_("Submit work that gets full marks."),
        )
    release = open_release(scope.db, cache, quest.release_id)
    if not (found := read_solutions(release)):
        raise Refused(
            "not-found",
            _("This class has no solution of {quest}.").format(quest=quest.id),
            _("Tell your teacher."),
        )
    # A solution's folder may hold other files of the author's, which are not for students.
    files, *others = (
        dict(gather(release, one.get)) for one in (found.files, *found.others.values())
    )
    return Solutions(files, found.notes, dict(zip(found.others, others, strict=True)))


def score_shown(grade: Grade, now: float) -> float | None:
    """What a student may be told elsewhere, as in their course site's gradebook."""
    return (_held_back(grade) if grade.terms.holds_results(now) else grade).score


def _held_back(grade: Grade) -> Grade:
    """It names what may be shown, so that a field that is added to a grade stays out."""
    set_by_staff = grade.override is not None
    return Grade(
        terms=grade.terms,
        score=grade.override,
        points=grade.points if set_by_staff else None,
        override=grade.override,
        attempts=grade.attempts,
        latest_id=grade.latest_id,
        latest_at=grade.latest_at,
    )
