"""A double click or a reload gets the first answer to its form again, and changes nothing."""

import hashlib
import secrets
import zlib
from typing import Any

import msgspec
from flask import Response, after_this_request, request, session

from dojo.grader import _
from dojo.server.site import site
from dojo.server.store.sent_forms import SentForm

# A page that answers a form may be the only copy of some codes. A redirect needs only to outlast a
# second click.
_PAGE_SECONDS, _REDIRECT_SECONDS = 86_400, 60


class _Answer(msgspec.Struct):
    status: int
    location: str | None
    page: bytes
    # The browser throws the first answer away, and the cookie with it.
    session: dict[str, Any]
    signs_in: bool = False


def new_form_key() -> str:
    return secrets.token_urlsafe(16)


def sent_form() -> SentForm | None:
    """The same for the same form with the same content."""
    if "once" not in request.form:
        return None
    files = []
    for name, file in request.files.items(multi=True):
        files.append([name, hashlib.sha256(file.read()).hexdigest()])
        file.seek(0)
    content = [request.script_root, request.path, list(request.form.items(multi=True)), files]
    step = _("Open the page again from the menu, to see how things stand.")
    if request.blueprint == "web.teacher":
        step += " If you lost a page of new codes, use Replace unused codes, under Students."
    return SentForm(site().db, hashlib.sha256(ascii(content).encode()).digest(), step)


def replay(form: SentForm, *, is_from_this_browser: bool) -> Response | None:
    if (kept := form.earlier_answer()) is None:
        return None
    answer = msgspec.msgpack.decode(zlib.decompress(kept), type=_Answer)
    # Signing in ends the forms that a browser had, but then it holds the answer's own sign-in.
    if not is_from_this_browser and session.get("token", "") != answer.session.get("token"):
        return None
    if answer.location or answer.signs_in:
        session.clear()
        session.update(answer.session)
    headers = {"Location": answer.location} if answer.location else {}
    return Response(answer.page, answer.status, headers)


def keep_the_answer(form: SentForm) -> None:
    token = session.get("token")

    @after_this_request
    def keep(response: Any) -> Any:
        if response.status_code >= 400 or response.mimetype != "text/html":
            form.release()
        else:
            answer = _Answer(response.status_code, response.location, response.data, dict(session))
            answer.signs_in = session.get("token") != token
            seconds = _REDIRECT_SECONDS if response.location else _PAGE_SECONDS
            form.keep(zlib.compress(msgspec.msgpack.encode(answer)), seconds)
        return response
