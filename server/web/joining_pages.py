"""Self-enrolment: the teacher's switch, and the page that its link opens."""

from flask import flash, request
from werkzeug import Response

from dojo.server.people import accounts, joining
from dojo.server.site import scope, site
from dojo.server.web import forms
from dojo.server.web.access import as_a_visitor_to, begin_session, blueprint, identify, teacher
from dojo.server.web.addresses import go
from dojo.server.web.rendering import show
from dojo.server.web.roster_pages import student


@teacher.get("/students/joining")
def joining_link() -> str:
    return show(
        "teacher/joining",
        link=joining.link_of(scope()),
        usual=joining.USUAL_PLACES,
        most=joining.MAX_PLACES,
    )


@teacher.post("/students/joining")
@forms.form_on(joining_link)
def open_joining() -> Response:
    joining.open_link(scope(), _places())
    return go("teacher.joining_link")


@teacher.post("/students/joining/places")
@forms.form_on(joining_link)
def change_places() -> Response:
    """A tab from before the link was closed does not open one."""
    if joining.link_of(scope()):
        joining.open_link(scope(), _places())
        flash("Saved.")
    return go("teacher.joining_link")


@teacher.post("/students/joining/close")
def close_joining() -> Response:
    joining.close_link(scope())
    flash("The link is closed. Those who joined by it stay in the class.")
    return go("teacher.joining_link")


@teacher.post("/students/<int:student_id>/confirm")
@forms.form_on(student)
def confirm_student(student_id: int) -> Response:
    joining.confirm(scope(), student_id)
    flash("They are confirmed.")
    return go("teacher.student", student_id=student_id)


def _places() -> float | None:
    return forms.number("places", "The number of places") if forms.edited("places") else None


@blueprint.get(f"{joining.JOIN_PATH}<key>")
def join_form(key: str) -> str:
    link = joining.usable(joining.link_with(site().db, key))
    as_a_visitor_to(link.course_id)
    return show("join", key=key)


@blueprint.post(f"{joining.JOIN_PATH}<key>")
@forms.form_on(join_form)
def join(key: str) -> str:
    db, address = site().db, request.remote_addr or ""
    code = joining.join(db, key, forms.text("name"), forms.text("email"), address, site().recent)
    token = accounts.sign_in_student(db, code, address, site().tries)[1]
    begin_session(token, keep_others="keep" in request.form)
    identify(token)
    return show("student/welcome", code=code)
