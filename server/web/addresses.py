"""A page's address names its course, so a tab that is left open never acts on another."""

import re
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import g, redirect, request, url_for
from werkzeug import Response

_PREFIX = re.compile(r"/c/([\w-]+)(?=/|$)", re.ASCII)
_COURSE = "dojo.course"


def with_course_prefix(app: WSGIApplication) -> WSGIApplication:
    """Serve every route under /c/COURSE as well."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        slug, environ["PATH_INFO"] = split_course(environ["PATH_INFO"])
        if slug:
            environ[_COURSE] = slug
            environ["SCRIPT_NAME"] = environ.get("SCRIPT_NAME", "") + f"/c/{slug}"
        return app(environ, start_response)

    return serve


def split_course(path: str) -> tuple[str | None, str]:
    """The course that a path names, and the rest of it."""
    found = _PREFIX.match(path)
    return (found[1], path[found.end() :] or "/") if found else (None, path)


def course_in_address() -> str | None:
    return request.environ.get(_COURSE)


def url_in(slug: str | None, page: str, /, **values: Any) -> str:
    """A page of one course, or with None of no course."""
    path = url_for(f"web.{page}", **values).removeprefix(request.script_root)
    return _root() + (f"/c/{slug}" if slug else "") + path


def url(page: str, /, **values: Any) -> str:
    """A page of the course that is being shown."""
    return url_in(g.course.slug if g.get("holder") else None, page, **values)


def go(page: str, /, **values: Any) -> Response:
    return redirect(url(page, **values), 303)


def server_url() -> str:
    return request.host_url.rstrip("/") + _root()


def _root() -> str:
    slug = course_in_address()
    return request.script_root.removesuffix(f"/c/{slug}") if slug else request.script_root
