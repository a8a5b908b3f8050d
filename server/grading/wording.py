"""Terms and grades in sentences, so that the pages and the commands say the same."""

import math

from dojo.grader import _, ngettext
from dojo.server.courses.course import Course
from dojo.server.courses.quests import ClassQuest
from dojo.server.courses.terms import Terms, state_of
from dojo.server.grading.student_view import Offer, Verdict
from dojo.server.grading.worth import Valued


def counted(number: float, one: str, many: str = "") -> str:
    """A number of things, in the reader's language if it is of a kind that students meet."""
    count = int(number) if number == int(number) else 2
    known = {
        "minute": ngettext("{count} minute", "{count} minutes", count),
        "hour": ngettext("{count} hour", "{count} hours", count),
        "day": ngettext("{count} day", "{count} days", count),
        "late day": ngettext("{count} late day", "{count} late days", count),
        "quest": ngettext("{count} quest", "{count} quests", count),
        "try": ngettext("{count} try", "{count} tries", count),
    }
    if one in known:
        return known[one].format(count=f"{number:,}")
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def state_in_words(course: Course, quest: ClassQuest) -> str:
    """For staff: whether students can work on it now, and if not, why."""
    state = state_of(quest)
    if state == "scheduled" and quest.opens_at:
        state = f"hidden until {course.spell(quest.opens_at)}"
    elif state == "closed" and quest.state == "open":
        state += ", because its closing time has passed"
    elif state == "unavailable":
        state += f", because this machine lacks {', '.join(quest.missing_packages)}"
    return f"{quest.id} is {state}."


def terms_in_words(course: Course, offer: Offer) -> list[str]:
    quest, terms = offer.quest, offer.grade.terms
    said = []
    if terms.deadline:
        due = _("Due {time}.")
        if terms.extension == terms.deadline:
            due = _("Due {time}, with your extension.")
        said.append(due.format(time=course.spell(terms.deadline)))
    if terms.closes_at:
        closes = _("No work is taken after {time}.")
        if terms.extension == terms.closes_at != terms.deadline:
            closes = _("No work is taken after {time}, when your extension ends.")
        said.append(closes.format(time=course.spell(terms.closes_at)))
    if not said:
        said.append(_("No deadline."))
    takes_late_work = terms.deadline and terms.closes_at != terms.deadline and not terms.closed
    if takes_late_work and quest.penalty:
        loss = _("Late work loses {percent:g}% a day.")
        if quest.late_days:
            loss = _("Late work loses {percent:g}% a day, once your late days are used.")
        said.append(loss.format(percent=quest.penalty))
    if offer.held:
        said.append(_held(course, terms))
    if quest.rubric_share:
        marks = _("Marks by staff are {percent:g}% of the grade, once released.")
        said.append(marks.format(percent=quest.rubric_share))
    return said + _tries(offer)


def worth_in_words(work: Valued) -> list[str]:
    """Why a submission does not simply count as its score."""
    if not work.visible:
        return [_("This quest is hidden, so work on it does not count for now.")]
    said = []
    if work.days_late:
        if work.worth is None or work.override is not None:
            late = _("It is {days} late.")
        elif work.late_days_used:
            late = _("It is {days} late, with {late_days} used, so it is worth {worth:g}.")
        else:
            late = _("It is {days} late, so it is worth {worth:g}.")
        days, used = counted(work.days_late, "day"), counted(work.late_days_used, "late day")
        said.append(late.format(days=days, late_days=used, worth=work.worth))
    if work.override is not None:
        said.append(_overridden(work.override))
    return said


def verdict_in_words(course: Course, verdict: Verdict, *, on_a_page: bool = False) -> list[str]:
    work, grade = verdict.work, verdict.offer.grade
    said = worth_in_words(work)
    if not work.visible:
        return said
    if work.held:
        said += [_("This report leaves out the secret checks."), _held(course, grade.terms)]
    elif work.worth is not None and work.override is None and grade.score not in (None, work.worth):
        said.append(_("Your grade on this quest is {grade:g}.").format(grade=grade.score))
    # A page has a link to them.
    if verdict.offer.quest.feedback_released and not on_a_page:
        said.append(_("See your marks and comments with: dojo feedback"))
    return said + _tries(verdict.offer)


def marks_in_words(offer: Offer) -> list[str]:
    """How released marks make the student's grade."""
    grade, share = offer.grade, offer.quest.rubric_share
    if grade.override is not None:
        return [_overridden(grade.override)]
    if grade.lacks_marks:
        so_far = _("Your work is not fully marked yet. Until it is, your grade is {grade:g}.")
        return [so_far.format(grade=grade.score)]
    if grade.from_marks is None:
        return []
    sentence = _("Your grade is {grade:g}: {checks} and {marks}.")
    if grade.days_late:
        sentence = _("Your grade is {grade:g}: {checks} and {marks}, after any late penalty.")
    checks = _("{percent:g}% from the checks ({score:g})")
    marks = _("{percent:g}% from the marks ({score:g})")
    return [
        sentence.format(
            grade=grade.score,
            checks=checks.format(percent=100 - share, score=grade.from_checks),
            marks=marks.format(percent=share, score=grade.from_marks),
        )
    ]


def _overridden(grade: float) -> str:
    sentence = _("The teacher set this quest's grade to {grade:g}, and that stands.")
    return sentence.format(grade=grade)


def _held(course: Course, terms: Terms) -> str:
    until = terms.held_until or math.inf
    if until == math.inf:
        return _(
            "The secret checks' results, and so your score, are held back until your teacher "
            "releases them."
        )
    sentence = _("The secret checks' results, and so your score, are held back until {time}.")
    return sentence.format(time=course.spell(until))


def _tries(offer: Offer) -> list[str]:
    if not (most := offer.grade.terms.max_tries):
        return []
    sentence = ngettext(
        "You have {left} of {most:,} graded try left.",
        "You have {left} of {most:,} graded tries left.",
        most,
    )
    return [sentence.format(left=offer.tries_left, most=most)]
