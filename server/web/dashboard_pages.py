"""Who is stuck, and on what."""

from flask import request

from dojo.server.courses import quests
from dojo.server.gradebook import table
from dojo.server.grading import dashboard as summary
from dojo.server.grading import jobs
from dojo.server.grading.regrades import half_applied
from dojo.server.lti.outbox import count_stuck
from dojo.server.people.students import count_students
from dojo.server.site import scope
from dojo.server.web import forms
from dojo.server.web.access import teacher
from dojo.server.web.rendering import ROWS, show
from dojo.server.web.work_pages import quests_by_id

HIGHLIGHTS = 5


@teacher.get("/")
def dashboard() -> str:
    known = quests_by_id()
    offered = [quest for quest in known.values() if quest.visible]
    summaries = summary.summaries(scope(), offered)
    mistakes = [(one.quest, mistake) for one in summaries for mistake in one.mistakes]
    return show(
        "teacher/dashboard",
        quests=known,
        summaries=summaries,
        mistakes=sorted(mistakes, key=lambda pair: -pair[1].students)[:HIGHLIGHTS],
        stuck=summary.stuck_students(scope(), size=HIGHLIGHTS),
        heat=table.page_of_rows(
            scope(), offered, search=forms.search_words(), page=forms.page_number(), size=ROWS
        ),
        class_size=count_students(scope()),
        ungradable=summary.count_ungradable(scope()),
        half_applied=half_applied(scope()),
        unsent_grades=count_stuck(scope()),
        queue=jobs.depth(scope()),
    )


@teacher.get("/stuck")
def stuck() -> str:
    page = summary.stuck_students(scope(), page=forms.page_number(), size=ROWS)
    return show("teacher/stuck", page=page, quests=quests_by_id())


@teacher.get("/quests")
def all_quests() -> str:
    summaries = summary.summaries(scope(), quests.list_quests(scope(), hidden=True))
    return show("teacher/quests", summaries=summaries, class_size=count_students(scope()))


@teacher.get("/quests/<quest_id>")
def quest(quest_id: str) -> str:
    number = forms.page_number()
    found = quests.get_quest(scope(), quest_id, hidden=True)
    if mistake := request.args.get("mistake", "")[:200]:
        page = summary.students_with_mistake(scope(), found.id, mistake, page=number, size=ROWS)
    else:
        page = summary.stuck_students(scope(), quest_id=found.id, page=number, size=ROWS)
    return show(
        "teacher/quest",
        quest=found,
        summary=summary.summaries(scope(), [found])[0],
        chosen=mistake,
        page=page,
        class_size=count_students(scope()),
    )
