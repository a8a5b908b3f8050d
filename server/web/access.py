"""Who is at the browser, and in which course. `permissions` says which pages they may use."""

from collections.abc import Collection
from typing import NamedTuple

from flask import Blueprint, g, redirect, request, session
from flask_wtf.csrf import validate_csrf
from werkzeug import Response
from wtforms import ValidationError

from dojo.grader import _
from dojo.server import permissions
from dojo.server.courses.course import Course, get_course, list_courses
from dojo.server.errors import Refused
from dojo.server.people import accounts, joining
from dojo.server.people.accounts import Holder
from dojo.server.site import site
from dojo.server.store.scope import Scope
from dojo.server.web import language, once, returning
from dojo.server.web.addresses import course_in_address, go, url_in
from dojo.templates import FOLDER

MAX_FORM_BYTES = 10_000  # for all but a teacher, who sends rosters
MAX_COURSES = 30  # their tokens have to fit in one cookie
# Besides all that staff send.
_ACT_ONCE = ("web.use_link", "web.join", "web.student.new_code")

blueprint = Blueprint("web", __name__, template_folder=FOLDER)
student = Blueprint("student", __name__)
teacher = Blueprint("teacher", __name__, url_prefix="/teacher")


class SignIn(NamedTuple):
    token: str
    holder: Holder
    course: Course


def guard() -> Response | None:
    if request.endpoint == "web.asset":
        return None
    identify()
    reading = request.method in ("GET", "HEAD", "OPTIONS")
    if not permissions.allows(request.endpoint, g.holder and g.holder.role):
        if is_from_a_script():
            raise Refused("signed-out", _("You are signed out."))
        if reading and not course_in_address() and len(g.sign_ins) > 1:
            return go("courses")
        if request.blueprint == "web.student":
            if reading and not g.holder:
                return go("sign_in", next=returning.this_page() or None)
            return go("home")
        if g.staff:
            raise Refused("forbidden", "Only a teacher can do this.", "Ask one of the teachers.")
        if reading:
            # Staff come in by a link, which cannot carry it.
            session["next"] = returning.this_page()
        raise Refused(
            "forbidden" if g.sign_ins else "signed-out",
            _("This page is for the class's teachers."),
            _("If you are one, you need a sign-in link.") + " " + _(accounts.HOW_TO_GET_A_LINK),
        )
    # A launch has no cookie for a CSRF token, so its steps check where each form came from.
    return None if reading or request.blueprint == "web.lti" else _admit_form()


def is_from_a_script() -> bool:
    """The workbench's, which can use neither a page nor a redirect as an answer."""
    return "Dojo-Owner" in request.headers


def identify(token: str | None = None) -> None:
    """An address without a course means the only one that the browser is signed in to.

    After a sign-in, its `token` says which course is meant.
    """
    db, slug = site().db, course_in_address()
    g.sign_ins = _sign_ins()
    meant = [one for one in g.sign_ins if slug in (one.course.slug, None)]
    if token:
        meant = [one for one in g.sign_ins if one.token == token]
    if len(meant) == 1:
        g.token, g.holder, g.course = meant[0]
        g.scope = g.holder.scope(db)
    else:
        # A stranger is told the name of a server's only course, and of no other.
        known = list_courses(db, limit=2)
        g.holder, g.course = None, known[0] if len(known) == 1 else None
    role = g.holder and g.holder.role
    g.staff = role in permissions.STAFF
    g.student = g.holder.person if role == "student" else None
    language.speak_to_the_reader()


def as_a_visitor_to(course_id: int) -> None:
    """Show a page under the name of the course that its link is of, whoever is signed in."""
    g.holder, g.course = None, get_course(Scope(site().db, course_id))


def may(page: str) -> bool:
    """Whether to offer a link or a form."""
    return permissions.allows(f"web.{page}", g.holder.role if g.get("holder") else None)


def _tokens() -> list[str]:
    return [session["token"], *session.get("others", [])] if "token" in session else []


def _sign_ins() -> list[SignIn]:
    db = site().db
    return [
        SignIn(token, holder, get_course(holder.scope(db)))
        for token in _tokens()
        if (holder := accounts.holder_of(db, token)) and holder.kind in ("student", "teacher")
    ]


def _admit_form() -> Response | None:
    """Returns the earlier answer to a form that is sent again."""
    if g.staff:
        request.max_form_memory_size = request.max_content_length
    else:
        request.max_content_length = MAX_FORM_BYTES
    is_ours = _is_from_this_browser()
    if not is_ours and (there := _after_a_first_click()):
        return there
    form = once.sent_form() if g.staff or request.endpoint in _ACT_ONCE else None
    while form:
        if earlier := once.replay(form, is_from_this_browser=is_ours):
            return earlier
        if not (is_ours and _may_act()):
            break
        if form.claim():
            once.keep_the_answer(form)
            break
    if not is_ours:
        raise Refused(
            "invalid",
            _("That form is out of date or came from another site, so nothing was changed."),
            _("Go back, reload the page and send it again. Your browser has to accept cookies."),
        )
    return None


def _may_act() -> bool:
    """No stranger gets to write to the database. A link that is used up is only looked up."""
    db, values = site().db, request.view_args or {}
    if request.endpoint == "web.use_link":
        return accounts.holds(db, values["secret"], "link")
    if request.endpoint == "web.join":
        return joining.link_with(db, values["key"]) is not None
    return bool(g.holder)


def _after_a_first_click() -> Response | None:
    """The first of two clicks on Sign in or Sign out ends the form that the second one sends."""
    if request.endpoint == "web.sign_out" and not g.sign_ins:
        return go("sign_in")
    if request.endpoint == "web.use_code":
        owner = accounts.owner_of(site().db, request.form.get("code", ""))
        for one in g.sign_ins:
            if one.holder.person.id == owner:
                return _arrive(one.holder, request.form.get("next", ""))
    return None


def _is_from_this_browser() -> bool:
    try:
        validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
    except ValidationError:
        return False
    return True


def begin_session(token: str, *, keep_others: bool, asked: str = "") -> Response:
    """Sign the browser in, and go to the page that it `asked` for, or else to the course.

    Students share computers, so its other courses stay only if they are asked for.
    """
    db = site().db
    holder = accounts.holder_of(db, token)
    if holder is None:
        return go("sign_in")
    others = [one for one in g.sign_ins if one.course.id != holder.course_id]
    kept = others[: MAX_COURSES - 1] if keep_others else []
    end_session(keep=[one.token for one in kept])
    session.update(token=token, others=[one.token for one in kept])
    holders = [*(one.holder for one in kept), holder]
    if kept:
        accounts.join_people(db, [one.person.id for one in holders])
    # A student can type their code again. A link for staff works only once.
    session.permanent = any(one.role != "student" for one in holders)
    return _arrive(holder, asked)


def _arrive(holder: Holder, asked: str) -> Response:
    slug = get_course(holder.scope(site().db)).slug
    back = returning.way_back(asked, slug, holder.role)
    return redirect(back or url_in(slug, start_page(holder)), 303)


def start_page(holder: Holder) -> str:
    return "student.progress" if holder.role == "student" else "teacher.dashboard"


def end_session(*, keep: Collection[str] = ()) -> None:
    for token in _tokens():
        if token not in keep:
            accounts.sign_out(site().db, token)
    # The forms in the tabs of a course that is kept have to stay good.
    if not keep:
        session.clear()


def course() -> Course:
    found: Course = g.course
    return found
