"""Correcting, dropping, merging, exporting and erasing a student, and erasing a course."""

import tempfile

from flask import flash, g, redirect, request, send_file
from werkzeug import Response

from dojo.server.errors import Refused
from dojo.server.people import editing, students
from dojo.server.people.roster import CALLED
from dojo.server.records import dropping, erasing, exporting, merging
from dojo.server.site import scope, site
from dojo.server.web import forms
from dojo.server.web.access import course, teacher
from dojo.server.web.addresses import go, url_in
from dojo.server.web.rendering import ROWS, show
from dojo.server.web.roster_pages import student


@teacher.get("/students/<int:student_id>/details")
def student_details(student_id: int) -> str:
    return show("teacher/student_details", student=students.get_student(scope(), student_id))


@teacher.post("/students/<int:student_id>/details")
@forms.form_on(student_details)
def edit_student(student_id: int) -> Response:
    sent = [name for name in CALLED if name in request.form and forms.edited(name)]
    editing.edit_student(scope(), student_id, {name: forms.text(name) for name in sent})
    flash("The details are saved.")
    return go("teacher.student", student_id=student_id)


@teacher.post("/students/<int:student_id>/drop")
@forms.form_on(student)
def drop_student(student_id: int) -> Response:
    dropping.set_dropped(scope(), student_id, True)
    flash("They have left the lists, the counts and the grade files. Their work is kept.")
    return go("teacher.student", student_id=student_id)


@teacher.post("/students/<int:student_id>/bring-back")
@forms.form_on(student)
def bring_student_back(student_id: int) -> Response:
    dropping.set_dropped(scope(), student_id, False)
    flash("They are back in the class, with their work and grades.")
    return go("teacher.student", student_id=student_id)


@teacher.get("/students/<int:student_id>/merge")
def choose_twin(student_id: int) -> str:
    kept = students.get_student(scope(), student_id)
    search = forms.search_words() or kept.name
    found = [
        one
        for dropped in (False, True)
        for one in students.list_students(scope(), search=search, size=ROWS, dropped=dropped).items
        if one.id != kept.id
    ]
    return show("teacher/merge", student=kept, twins=found)


@teacher.post("/students/<int:student_id>/merge")
@forms.form_on(choose_twin)
def merge_students(student_id: int) -> Response:
    kept = students.get_student(scope(), student_id)
    if not (twin_id := request.form.get("twin", type=int)):
        raise Refused("invalid", "Nothing was merged.", "Choose the student to merge.")
    merging.merge_students(scope(), twin_id, kept.id)
    flash("The two are now one student, who has the work of both.")
    return go("teacher.student", student_id=student_id)


@teacher.post("/students/<int:student_id>/export")
def export_student(student_id: int) -> Response:
    found = students.get_student(scope(), student_id)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    exporting.export_student(scope(), found, file)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"student-{found.id}.zip")


@teacher.post("/students/<int:student_id>/erase")
@forms.form_on(student_details)
def erase_student(student_id: int) -> Response:
    found = students.get_student(scope(), student_id)
    if "sure" not in request.form:
        raise Refused("invalid", "Nothing was erased.", "Tick the box to say that you are sure.")
    erasing.erase_student(scope(), found.id)
    flash("The student is erased. Backups and files that you saved earlier are not changed.")
    return go("teacher.roster")


@teacher.get("/erase")
def course_erasure() -> str:
    return show("teacher/erase_course", class_size=students.count_students(scope()))


@teacher.post("/erase")
@forms.form_on(course_erasure)
def erase_course() -> Response:
    if forms.text("slug").lower() != course().slug:
        raise Refused("invalid", "Nothing was erased.", f"To erase it, type: {course().slug}")
    erasing.erase_course(scope(), site().cache)
    flash("The course is erased. Backups and files that you saved earlier are not changed.")
    return redirect(url_in(None, "courses" if len(g.sign_ins) > 1 else "sign_in"), 303)
