"""The few pages that a course site may show in its frame. They use no sign-in, and no cookie."""

from collections.abc import Sequence
from typing import Any

from flask import Response, make_response, request

from dojo.grader import _
from dojo.server.lti.tickets import refusal
from dojo.server.web.rendering import show


def frameable(response: Response, origins: Sequence[str]) -> Response:
    """With no origins, any site may frame it, so it must have nothing to press."""
    allowed = " ".join(origins)
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; "
        f"form-action 'self' {allowed}".rstrip()
        + f"; frame-ancestors {allowed or '*'}"
    )
    # Under no-referrer, browsers hide the Origin of a form even from its own site.
    response.headers["Referrer-Policy"] = "same-origin" if origins else "no-referrer"
    return response


def framed_page(
    template: str, origins: Sequence[str], status: int = 200, **values: Any
) -> Response:
    return frameable(make_response(show(f"lti/{template}", **values), status), origins)


def is_in_a_frame(*, said_by_site: bool = False) -> bool:
    """Old browsers do not say, and none does over plain HTTP."""
    place = request.headers.get("Sec-Fetch-Dest")
    return place != "document" if place else said_by_site


def require_own_form() -> None:
    """In place of a CSRF token, which needs a cookie. No page can forge these headers."""
    if sender := request.headers.get("Sec-Fetch-Site"):
        is_ours = sender == "same-origin"
    else:
        is_ours = request.origin is None or request.origin.partition("://")[2] == request.host
    if not is_ours:
        raise refusal(_("That form came from another site, so nothing was changed."))
