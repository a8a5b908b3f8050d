"""The teacher's pages about the course site: setting it up, its roster, and the grades for it."""

from flask import flash, request
from werkzeug import Response

from dojo.server.lti import connections, identities, outbox, platforms, roster, tool
from dojo.server.people import accounts
from dojo.server.site import me, scope
from dojo.server.web import forms
from dojo.server.web.access import course, teacher
from dojo.server.web.addresses import go, server_url
from dojo.server.web.rendering import ROWS, show
from dojo.server.web.work_pages import quests_by_id


@teacher.get("/course-site")
def course_site(code: str = "") -> str:
    connected = connections.site_course_of(scope())
    about: dict[str, object] = {}
    if connected:
        about = {
            "counts": outbox.count_grades(scope()),
            "unsent": outbox.list_unsent(scope(), forms.page_number(), ROWS),
            "without_column": outbox.without_column(scope()),
            "off_site": outbox.count_off_site(scope(), connected.platform),
            "twins": identities.possible_twins(scope(), ROWS),
            "quests": quests_by_id(),
        }
    return show(
        "teacher/course_site",
        connected=connected,
        code=code,
        platforms=platforms.list_platforms(scope().db, added_in=course().public_id),
        canvas=tool.canvas_settings(server_url()),
        moodle=tool.moodle_settings(server_url()),
        **about,
    )


@teacher.post("/course-site")
@forms.form_on(course_site)
def register_site() -> Response:
    ids = forms.text("client_id"), forms.text("deployment_id")
    described = platforms.described(forms.text("kind"), forms.text("address").split(), *ids)
    platforms.register_as_teacher(scope(), described)
    flash("The site is registered.")
    return go("teacher.course_site")


@teacher.post("/course-site/code")
def make_connection_code() -> str:
    return course_site(accounts.issue_token(scope(), "link", me().id))


@teacher.post("/course-site/disconnect")
@forms.form_on(course_site)
def disconnect_site() -> Response:
    flash(f"Disconnected from {connections.disconnect(scope()).title}.")
    return go("teacher.course_site")


@teacher.post("/course-site/retry")
@forms.form_on(course_site)
def retry_grades() -> Response:
    outbox.retry_all(scope())
    flash("dojo is trying again. Reload this page in a moment.")
    return go("teacher.course_site")


@teacher.post("/course-site/roster")
@forms.form_on(course_site)
def fetch_site_roster() -> str:
    pairs = (choice.partition(" ") for choice in request.form.getlist("join"))
    fetched = roster.fetch_roster(
        scope(),
        join=[(subject, int(n)) for n, _, subject in pairs if n.isdecimal() and len(n) < 12],
        join_by_address="join_by_address" in request.form,
        drop=set(request.form.getlist("drop", int)),
    )
    return show("teacher/site_roster", fetched=fetched)
