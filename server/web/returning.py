"""The page that was asked for before signing in."""

from urllib.parse import parse_qsl, quote, unquote, urlencode

from flask import current_app, request
from werkzeug.exceptions import HTTPException

from dojo.server import permissions
from dojo.server.web.addresses import course_in_address, split_course, url_in

MAX_LENGTH = 500  # a teacher's waits in the cookie


def this_page() -> str:
    slug, query = course_in_address(), urlencode(list(request.args.items(multi=True)))
    page = (f"/c/{slug}" if slug else "") + quote(request.path) + (f"?{query}" if query else "")
    return page if len(page) <= MAX_LENGTH else ""


def way_back(asked: str, slug: str, role: str) -> str | None:
    """Its address, if it is a page of this course for this role.

    The address is built anew from the route, so nothing in `asked` can lead to another site.
    """
    path, _, query = asked[:MAX_LENGTH].partition("?")
    course, path = split_course(unquote(path))
    try:
        endpoint, values = current_app.url_map.bind("").match(path, "GET")
    except HTTPException:
        return None
    is_a_page = endpoint.startswith(("web.student.", "web.teacher."))
    if not (is_a_page and course in (None, slug) and permissions.allows(endpoint, role)):
        return None
    query = urlencode(parse_qsl(query))
    return url_in(slug, endpoint.removeprefix("web."), **values) + (f"?{query}" if query else "")
