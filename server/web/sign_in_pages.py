"""The way in and out."""

from flask import flash, g, redirect, request, session
from werkzeug import Response

from dojo.grader import _
from dojo.server.lti.connections import any_connected
from dojo.server.people import accounts
from dojo.server.site import site
from dojo.server.web import forms
from dojo.server.web.access import begin_session, blueprint, end_session, start_page
from dojo.server.web.addresses import go, url_in
from dojo.server.web.rendering import show


@blueprint.get("/")
def home() -> Response:
    if g.holder:
        return go(start_page(g.holder))
    return go("courses" if g.sign_ins else "sign_in")


@blueprint.get("/courses")
def courses() -> Response | str:
    if not g.sign_ins:
        return go("sign_in")
    return show("courses", courses=[(one.holder, one.course) for one in g.sign_ins])


@blueprint.get("/sign-in")
def sign_in() -> str:
    return show("sign_in", has_course_site=any_connected(site().db))


@blueprint.post("/sign-in")
@forms.form_on(sign_in)
def use_code() -> Response:
    address = request.remote_addr or ""
    token = accounts.sign_in_student(site().db, forms.text("code"), address, site().tries)[1]
    return begin_session(token, keep_others="keep" in request.form, asked=forms.text("next"))


@blueprint.get(f"{accounts.LINK_PATH}<secret>")
def link(secret: str) -> Response | tuple[str, int]:
    """Chat and mail programs fetch a link to preview it, so only the button uses it up."""
    live = accounts.holds(site().db, secret, "link")
    if not live and any(one.holder.role != "student" for one in g.sign_ins):
        return go("home")
    return show("link", live=live), 200 if live else 401


@blueprint.post(f"{accounts.LINK_PATH}<secret>")
def use_link(secret: str) -> Response:
    token = accounts.sign_in_teacher(site().db, secret, request.remote_addr or "", site().tries)
    return begin_session(token, keep_others="keep" in request.form, asked=session.pop("next", ""))


@blueprint.post("/sign-out")
def sign_out() -> Response:
    end_session()
    flash(_("You are signed out."))
    return redirect(url_in(None, "sign_in"), 303)
