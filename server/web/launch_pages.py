"""The way in from a course site.

A launch is checked where it arrives, often in the site's frame and with no cookies. It ends in a
window of dojo's own, so no page that uses a sign-in is ever framed.
"""

import time
from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, current_app, flash, g, jsonify, redirect, request
from werkzeug import Response as Redirect

from dojo.grader import _
from dojo.server.courses.course import get_course
from dojo.server.courses.quests import list_quests
from dojo.server.errors import Refused
from dojo.server.lti import connections, entering, identities, launches, outbox, tickets, tool
from dojo.server.lti.entering import Entry
from dojo.server.lti.launches import Launch, Login
from dojo.server.lti.moodle_roles import person_in
from dojo.server.lti.picking import odd_points, picked_message
from dojo.server.lti.platforms import Platform, get_platform
from dojo.server.people.accounts import holder_of
from dojo.server.site import site
from dojo.server.web import forms, language
from dojo.server.web.access import begin_session, start_page
from dojo.server.web.addresses import server_url, url_in
from dojo.server.web.framing import frameable, framed_page, is_in_a_frame, require_own_form

MAX_LAUNCH_BYTES = 100_000

_ENTRY_COOKIE = "dojo-lti-entry"

lti = Blueprint("lti", __name__)


@lti.before_request
def _limit_size() -> None:
    request.max_content_length = MAX_LAUNCH_BYTES


@lti.errorhandler(Refused)
def _explain(error: Refused) -> Response:
    """Or else the site's frame would stay blank."""
    return framed_page("refused", [], error.status, error=error)


@lti.get(tool.KEYS_PATH)
def keys() -> Response:
    return jsonify(keys=tool.signer(site().db).get_jwks())


@lti.get(tool.CANVAS_PATH)
def canvas_configuration() -> Response:
    return jsonify(tool.canvas_configuration(server_url()))


@lti.route(tool.LOGIN_PATH, methods=["GET", "POST"])
def login() -> Response:
    begun, url = launches.begin_login(site().db, request.values, server_url() + tool.LAUNCH_PATH)
    response = _go_on(url)
    # The site posts the launch, so a Lax cookie would not come with it.
    across = {"samesite": "None", "partitioned": True} if _is_secure() else {}
    _set_cookie(response, _cookie_of(begun), "1", "launch", tickets.LOGIN_SECONDS, **across)
    return response


@lti.post(tool.LAUNCH_PATH)
def launch() -> Response:
    db = site().db
    if error := forms.text("error_description") or forms.text("error"):
        said = _("Your course site did not sign you in: {reason}").format(reason=error[:200])
        raise tickets.refusal(said)
    begun = tickets.unseal(db, forms.text("state"), Login, tickets.LOGIN_SECONDS)
    platform, launched = launches.read_launch(db, begun, forms.text("id_token"))
    language.speak_as_the_site(launched.language)
    _require_this_browser(begun, platform)
    tickets.use_once(db, launched.nonce)
    return _proceed(platform, launched)


def _require_this_browser(begun: Login, platform: Platform) -> None:
    """Or else anyone could have a classmate's browser post their own launch, and get the work.

    The cookie shows that this browser began the login. Where it is blocked, the Origin header
    shows that the site's own page posted the launch, and a site posts only its own user's.
    """
    if request.origin in platform.origins:
        return
    has_cookie = _cookie_of(begun) in request.cookies
    if request.origin not in (None, "null") and (is_in_a_frame() or not has_cookie):
        raise launches.unknown_address(request.origin or "")
    if not has_cookie:
        raise Refused(
            "invalid",
            _("dojo cannot tell that this link was opened in this browser."),
            _("Open it again. If that fails, ask your teacher to have it open in a new window."),
        )


@lti.post("/lti/connect")
def connect() -> Response:
    platform, launched = _launch_in_form()
    return _after(
        lambda: connections.connect(site().db, platform, launched, forms.text("code")),
        platform,
        launched,
    )


@lti.post("/lti/prove")
def prove() -> Response:
    platform, launched = _launch_in_form()
    scope, person = connections.course_for(site().db, launched), launched.person
    if scope is None or person.role != "student" or launched.picker:
        raise tickets.spent()
    if "as_new" in request.form:
        return _proceed(platform, launched, as_new=True)
    address = request.remote_addr or ""
    return _after(
        lambda: identities.prove(
            scope, platform, person, forms.text("code"), address, site().tries
        ),
        platform,
        launched,
    )


@lti.post("/lti/pick")
def pick() -> Response:
    platform, launched = _launch_in_form()
    scope = connections.course_for(site().db, launched)
    if not (scope and launched.picker and _role_for(launched)):
        raise tickets.spent()
    if not identities.admit(scope, platform, launched.person):
        raise tickets.spent()
    wanted = request.form.getlist("quest")
    quests = [one for one in list_quests(scope, hidden=True) if one.id in wanted]
    try:
        launch_url = server_url() + tool.LAUNCH_PATH
        message = picked_message(scope, platform, launched.picker, quests, launch_url)
    except Refused as error:
        return _proceed(platform, launched, problem=error)
    odd = odd_points(platform, quests)
    return framed_page(
        "picked", platform.origins, launch=launched, quests=quests, message=message, odd=odd
    )


@lti.post("/lti/enter")
def enter() -> Response:
    require_own_form()
    return _to_arrival(_entry_in(forms.text("ticket")))


@lti.get("/lti/arrive")
def arrive() -> Redirect:
    """A step of its own, since the browser's sign-ins do not come with a post from a site."""
    db = site().db
    entry = _entry_in(request.cookies.get(_ENTRY_COOKIE, ""))
    signed_in = {one.holder.person.id: one for one in g.sign_ins}
    # Signing in again would end the forms in the student's other tabs.
    if already := signed_in.get(entering.enrolment_of(db, entry)):
        token = already.token
    else:
        token = entering.sign_in(db, entry)
        begin_session(token, keep_others=entering.is_same_person(db, entry, signed_in))
    if (holder := holder_of(db, token)) is None:
        raise identities.shut_out()
    scope, is_staff = holder.scope(db), holder.role != "student"
    page, values = start_page(holder), {}
    if entry.quest_id in {quest.id for quest in list_quests(scope, hidden=is_staff)}:
        page = "teacher.quest" if is_staff else "student.lesson"
        values = {"quest_id": entry.quest_id}
    elif entry.quest_id:
        flash(_("That quest is not open in this class."))
    if entry.language and not (is_staff or language.has_chosen()):
        values["lang"] = entry.language
    response = redirect(url_in(get_course(scope).slug, page, **values), 303)
    _set_cookie(response, _ENTRY_COOKIE, "", "arrive", 0)
    return response


def _entry_in(ticket: str) -> Entry:
    entry = tickets.unseal(site().db, ticket, Entry, entering.BUTTON_SECONDS)
    language.speak_as_the_site(entry.language)
    return entry


def _launch_in_form() -> tuple[Platform, Launch]:
    require_own_form()
    launched = tickets.unseal(site().db, forms.text("ticket"), Launch)
    if (platform := get_platform(site().db, launched.platform_id)) is None:
        raise tickets.spent()
    language.speak_as_the_site(launched.language)
    g.ticket = forms.text("ticket")
    return platform, launched


def _after(step: Callable[[], None], platform: Platform, launched: Launch) -> Response:
    try:
        step()
    except Refused as error:
        return _proceed(platform, launched, problem=error)
    return _proceed(platform, launched)


def _proceed(
    platform: Platform, launched: Launch, *, as_new: bool = False, problem: Refused | None = None
) -> Response:
    """Show whatever is next for a launch that has been checked."""
    db, role = site().db, _role_for(launched)

    def page(template: str, **values: Any) -> Response:
        # The same ticket again, or each step would make it last longer.
        ticket = g.get("ticket") or tickets.seal(db, launched)
        values = {"launch": launched, "ticket": ticket, "problem": problem} | values
        return framed_page(template, platform.origins, problem.status if problem else 200, **values)

    scope = connections.course_for(db, launched)
    if scope is None:
        if role == "teacher":
            return page("connect", platform=platform, removed=False)
        raise Refused(
            "forbidden",
            _("This course is not connected to dojo yet."),
            _("Ask your teacher to open this link first."),
        )
    connections.learn_from(scope, launched)
    identity = identities.admit(
        scope, platform, person_in(scope, platform, launched), as_new=as_new
    )
    if identity is None:
        return (
            page("prove") if role == "student" else page("connect", platform=platform, removed=True)
        )
    if launched.picker:
        return page("pick", quests=list_quests(scope, hidden=True), course=get_course(scope))
    outbox.retry_for(scope, identity.id)
    entry = Entry(launched.nonce, identity.id, launched.quest_id, launched.language, time.time())
    if not is_in_a_frame(said_by_site=launched.framed):
        return _to_arrival(entry)
    quests = list_quests(scope, hidden=role != "student")
    quest = next((one for one in quests if one.id == launched.quest_id), None)
    return page("open", ticket=tickets.seal(db, entry), quest=quest, course=get_course(scope))


def _role_for(launched: Launch) -> str:
    role = launched.person.role
    if role is None or (launched.picker and role == "student"):
        raise Refused(
            "forbidden",
            _("Your role in this course does not let you use this link."),
            _("If that is a mistake, talk to your teacher."),
        )
    return role


def _to_arrival(entry: Entry) -> Response:
    response = _go_on(url_in(None, "lti.arrive"))
    _set_cookie(
        response, _ENTRY_COOKIE, tickets.seal(site().db, entry), "arrive", 60, samesite="Lax"
    )
    return response


def _go_on(url: str) -> Response:
    return frameable(Response(status=303, headers={"Location": url}), [])


def _cookie_of(begun: Login) -> str:
    """Each login has its own, since a page may hold several frames."""
    return f"dojo-lti-{begun.nonce}"


def _is_secure() -> bool:
    return bool(current_app.config["SESSION_COOKIE_SECURE"])


def _set_cookie(
    response: Redirect, name: str, value: str, page: str, seconds: int, **options: Any
) -> None:
    path = url_in(None, f"lti.{page}")
    response.set_cookie(
        name, value, seconds, path=path, secure=_is_secure(), httponly=True, **options
    )
