"""The students: their access, their grades and the exceptions made for them."""

from flask import flash, request
from werkzeug import Response

from dojo.server.courses import quests
from dojo.server.courses.quests import ClassQuest
from dojo.server.errors import Refused
from dojo.server.gradebook import grades
from dojo.server.grading import submissions
from dojo.server.grading.next_quest import ungraded_work
from dojo.server.people import accounts, students
from dojo.server.people.changes import changes_to
from dojo.server.people.students import Student
from dojo.server.site import scope
from dojo.server.web import forms
from dojo.server.web.access import teacher
from dojo.server.web.addresses import go
from dojo.server.web.rendering import ROWS, show
from dojo.server.web.work_pages import quests_by_id

RECENT = 10


@teacher.get("/students")
def roster() -> str:
    return _list(dropped=False)


@teacher.get("/students/dropped")
def dropped_students() -> str:
    return _list(dropped=True)


def _list(*, dropped: bool) -> str:
    page = students.list_students(
        scope(), search=forms.search_words(), page=forms.page_number(), size=ROWS, dropped=dropped
    )
    return show(
        "teacher/roster",
        page=page,
        dropped=dropped,
        class_size=students.count_students(scope(), dropped=dropped),
        others=students.list_students(scope(), size=1, dropped=not dropped).items,
    )


@teacher.get("/students/<int:student_id>")
def student(student_id: int) -> str:
    known = quests_by_id()
    found = students.get_student(scope(), student_id)
    return show(
        "teacher/student",
        student=found,
        quests=known,
        grades=grades.grades_of(scope(), found, known.values()),
        page=submissions.list_submissions(
            scope(), student_id=found.id, page=forms.page_number(), size=RECENT
        ),
        ungraded=ungraded_work(scope(), found),
        changes=changes_to(scope(), found.id),
    )


@teacher.post("/students/<int:student_id>/revoke")
def revoke(student_id: int) -> Response:
    accounts.revoke_code(scope(), students.get_student(scope(), student_id))
    flash("Access is revoked. They stay in the grade files, unless you drop them.")
    return go("teacher.student", student_id=student_id)


@teacher.get("/students/<int:student_id>/quests/<quest_id>")
def grade(student_id: int, quest_id: str) -> str:
    found, quest = _pair(student_id, quest_id)
    return show(
        "teacher/grade",
        student=found,
        quest=quest,
        grade=_grade(student_id, quest_id),
        page=submissions.list_submissions(
            scope(), student_id=found.id, quest_id=quest.id, page=forms.page_number(), size=RECENT
        ),
    )


@teacher.post("/students/<int:student_id>/quests/<quest_id>/extension")
@forms.form_on(grade)
def extend(student_id: int, quest_id: str) -> Response:
    forms.require_current(
        "until", forms.moment_field(_grade(student_id, quest_id).extension), "the extension"
    )
    until = None
    if "remove" not in request.form and not (until := forms.moment("until", None)):
        raise Refused("invalid", "An extension needs a date and a time.")
    grades.set_extension(scope(), *_pair(student_id, quest_id), until)
    flash("The extension is saved." if until else "The extension is removed.")
    return go("teacher.grade", student_id=student_id, quest_id=quest_id)


@teacher.post("/students/<int:student_id>/quests/<quest_id>/override")
@forms.form_on(grade)
def override(student_id: int, quest_id: str) -> Response:
    stored = _grade(student_id, quest_id).override
    forms.require_current("score", "" if stored is None else f"{stored:.15g}", "the override")
    score, reason = None, ""
    if "remove" not in request.form:
        score, reason = forms.number("score", "A score"), forms.text("reason")
        if score is None:
            raise Refused("invalid", "An override needs a score from 0 to 100.")
    grades.set_override(scope(), *_pair(student_id, quest_id), score, reason)
    flash("The override is removed." if score is None else "The override is saved.")
    return go("teacher.grade", student_id=student_id, quest_id=quest_id)


def _grade(student_id: int, quest_id: str) -> grades.Grade:
    found, quest = _pair(student_id, quest_id)
    return grades.grades_of(scope(), found, [quest])[quest.id]


def _pair(student_id: int, quest_id: str) -> tuple[Student, ClassQuest]:
    return students.get_student(scope(), student_id), quests.get_quest(
        scope(), quest_id, hidden=True
    )
