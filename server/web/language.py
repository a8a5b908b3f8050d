"""Which language a request is answered in, and the cookies that remember a reader's choice.

They are apart from the sign-in's cookie, so that the choice outlasts it.
"""

import re
from urllib.parse import urlencode

from flask import Response, current_app, g, request

from dojo.grader import ENGLISH, LANGUAGES, _, language_tag, nearest_language, spoken
from dojo.server.permissions import STAFF
from dojo.server.web.addresses import url

_CHOSEN = "dojo-lang"
_TOLD = "dojo-lang-told"  # the language that this browser has been told dojo lacks
_KEPT_SECONDS = 365 * 24 * 3600
_MAX_WISHES = 10
_LINK_PAGES = ("web.link", "web.use_link")


def wishes() -> list[str]:
    """The reader's languages, best first: `?lang=`, their choice, their site's, the browser's."""
    browser = [name for name, weight in request.accept_languages if weight and name != "*"]
    return _tags([*_choices(), g.get("site_language", ""), *browser])


def speak_as_the_site(tag: str) -> None:
    """In the steps of a launch, with the language that the reader has on their course site."""
    g.site_language = tag
    speak_to_the_reader()


def has_chosen() -> bool:
    return _CHOSEN in request.cookies


def speak_to_the_reader() -> None:
    """Call this again once it is known who they are."""
    spoken.set(ENGLISH if is_for_staff() else _best(wishes()) or ENGLISH)


def is_for_staff() -> bool:
    """A list of courses, which is in none of them, is for staff if each sign-in is."""
    holders = [g.holder] if g.get("holder") else [one.holder for one in g.get("sign_ins", ())]
    is_staff = bool(holders) and all(holder.role in STAFF for holder in holders)
    return is_staff or request.endpoint in _LINK_PAGES


def switcher() -> dict[str, tuple[str, str]]:
    """Each language's own name, and the address of this page in it."""
    if is_for_staff():
        return {}
    # The answer to a form may have no address that a link can open.
    page = "" if request.method == "GET" else url("home")
    return {
        tag: (name, f"{page}?{urlencode(request.args.to_dict() | {'lang': tag})}")
        for tag, name in LANGUAGES.items()
    }


def notice() -> str:
    """That dojo lacks the reader's language. A page that shows this is the only one that does."""
    wanted = next(iter(wishes()), ENGLISH)
    if is_for_staff() or nearest_language(wanted) or request.cookies.get(_TOLD) == wanted:
        return ""
    g.told_of = wanted
    return _("dojo is not translated into '{lang}'. It has {languages}.").format(
        lang=wanted, languages=", ".join(LANGUAGES.values())
    )


def remember(response: Response) -> Response:
    if response.mimetype != "text/html" or is_for_staff():
        return response
    if asked := _tags(request.args.getlist("lang")[:1]):
        # A quest may have a language that dojo lacks. The earlier choice then stays behind it.
        kept = dict.fromkeys(filter(None, [asked[0], _best(_tags(_choices()))]))
        _keep(response, _CHOSEN, ".".join(kept))
    if "told_of" in g:
        _keep(response, _TOLD, g.told_of)
    return response


def _choices() -> list[str]:
    remembered = "" if is_for_staff() else request.cookies.get(_CHOSEN, "")
    return [*request.args.getlist("lang")[:1], *remembered.split(".")]


def _tags(names: list[str]) -> list[str]:
    """In a form that is safe to show, and to put in a cookie."""
    tags = (language_tag(name) for name in names[:_MAX_WISHES] if name.strip())
    return [re.sub("[^A-Za-z0-9-]+", "?", tag)[:20] for tag in tags]


def _best(tags: list[str]) -> str | None:
    return next(filter(None, map(nearest_language, tags)), None)


def _keep(response: Response, name: str, value: str) -> None:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(name, value, _KEPT_SECONDS, secure=secure, httponly=True, samesite="Lax")
