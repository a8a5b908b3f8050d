"""What a student sees: their own work, and the lessons."""

from dojo.grader import translate_report
from dojo.server.courses import quests
from dojo.server.courses.translations import translator_of
from dojo.server.grading import certificates, student_view, submissions
from dojo.server.grading.feedback import released_feedback
from dojo.server.grading.next_quest import drafted_at, next_quest, ungraded_work
from dojo.server.grading.wording import marks_in_words, verdict_in_words
from dojo.server.site import me, scope, site
from dojo.server.web import forms
from dojo.server.web.access import course, student
from dojo.server.web.lessons import to_html
from dojo.server.web.rendering import ROWS, show
from dojo.server.web.source import listings
from dojo.server.web.work_pages import about_submission, quests_by_id

RECENT = 5


@student.get("/progress")
def progress() -> str:
    offers = student_view.offers_to(scope(), me())
    ungraded, drafted = ungraded_work(scope(), me()), drafted_at(scope(), me())
    offered = {offer.quest.id for offer in offers}
    return show(
        "student/progress",
        offers=offers,
        ungraded=ungraded,
        drafted=drafted,
        up_next=next_quest(offers, ungraded, drafted),
        tracks={
            track: (len(one.passed), len(one.needed))
            for track, one in certificates.progress_in_tracks(scope(), me()).items()
            if one.is_finished or (one.needed and offered >= one.needed)
        },
        late_days_left=student_view.late_days_left(offers),
        quests=quests_by_id(),
        recent=submissions.list_submissions(scope(), student_id=me().id, size=RECENT),
    )


@student.get("/submissions")
def history() -> str:
    page = submissions.list_submissions(
        scope(), student_id=me().id, page=forms.page_number(), size=ROWS
    )
    return show("student/history", page=page, quests=quests_by_id())


@student.get("/submissions/<receipt>")
def submission(receipt: str) -> str:
    work = submissions.own_submission(scope(), me(), receipt)
    verdict = student_view.verdict_on(scope(), site().cache, me(), work)
    translate = translator_of(site().db, site().cache, verdict.offer.quest)
    theirs = {
        "work": verdict.work,
        "grade": verdict.offer.grade,
        "report": verdict.report and translate_report(verdict.report, translate),
        "feedback": released_feedback(scope(), me().id, verdict.offer.quest),
        "notes": verdict_in_words(course(), verdict, on_a_page=True),
    }
    if verdict.work.held:
        theirs["results"] = []
    return show("student/submission", **about_submission(work, me()) | theirs)


@student.get("/quests/<quest_id>/feedback")
def feedback(quest_id: str) -> str:
    quest = quests.get_quest(scope(), quest_id)
    [offer] = student_view.offers_to(scope(), me(), [quest])
    return show(
        "student/feedback",
        quest=quest,
        feedback=released_feedback(scope(), me().id, quest),
        notes=marks_in_words(offer),
    )


@student.get("/quests/<quest_id>/solution")
def solution(quest_id: str) -> str:
    quest = quests.get_quest(scope(), quest_id)
    solutions = student_view.solutions_for(scope(), site().cache, me(), quest)
    return show(
        "student/solution",
        quest=quest,
        listings=listings(solutions.files),
        notes=to_html(solutions.notes),
        others={name: listings(files) for name, files in solutions.others.items()},
    )
