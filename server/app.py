"""The Flask application: the API, the pages, health and metrics."""

import logging
import time

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import exc
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from dojo.grader import ENGLISH, N_, _, spoken
from dojo.server import web
from dojo.server.api import routes as api
from dojo.server.api.metrics import Metrics
from dojo.server.courses.installation import get_installation
from dojo.server.errors import Refused
from dojo.server.people.roster_table import MAX_BYTES
from dojo.server.site import Site
from dojo.server.web import language
from dojo.server.web.addresses import with_course_prefix
from dojo.server.web.sessions import Sessions

log = logging.getLogger("dojo.requests")

_HTTP_ERRORS = {
    404: N_("There is nothing at this address. Check that it is typed correctly."),
    405: N_("This address cannot be used in that way."),
    413: N_("That is too large to send."),
}


def create_app(site: Site, *, https: bool = False, behind_proxy: bool = False) -> Flask:
    app = Flask("dojo.server", static_folder=None, template_folder=None)
    app.extensions["dojo"] = site
    app.session_interface = Sessions()
    installation = get_installation(site.db)
    app.config.update(
        SECRET_KEY=installation.cookie_key,
        # Cookies ignore the port, so two classes on one host need different names.
        SESSION_COOKIE_NAME=f"dojo-{installation.public_id}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=https or behind_proxy,
        MAX_CONTENT_LENGTH=MAX_BYTES + 100_000,
    )
    app.wsgi_app = with_course_prefix(app.wsgi_app)  # type: ignore[method-assign, assignment]
    if behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=1, x_proto=1)  # type: ignore[method-assign]
    metrics = Metrics(site.db, site.runs)

    @app.before_request
    def start_timing() -> None:
        g.started = time.perf_counter()

    app.before_request(language.speak_to_the_reader)
    app.after_request(language.remember)

    @app.teardown_request
    def forget_the_reader(error: BaseException | None) -> None:
        spoken.set(ENGLISH)

    @app.before_request
    def guard() -> ResponseReturnValue | None:
        if request.endpoint and request.endpoint.startswith("web."):
            return web.guard()
        if request.endpoint:
            api.guard()
        return None

    @app.after_request
    def finish(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["X-Content-Type-Options"] = "nosniff"
        seconds = time.perf_counter() - g.started
        # The endpoint stands in for the path, which may hold a sign-in link.
        endpoint, status = request.endpoint or "none", response.status_code
        metrics.requests.labels(endpoint, status).observe(seconds)
        if endpoint != "health" or status != 200:
            fields = {"method": request.method, "endpoint": endpoint, "status": status}
            log.info("request", extra=fields | {"ms": round(seconds * 1000, 1)})
        return response

    @app.get("/healthz")
    def health() -> Response:
        get_installation(site.db)
        return api.as_json({"status": "ok"})

    @app.get("/metrics")
    def show_metrics() -> Response:
        return Response(metrics.render(), content_type=CONTENT_TYPE_LATEST)

    app.register_blueprint(api.blueprint)
    app.register_blueprint(web.blueprint)
    app.register_error_handler(Exception, _answer_error)
    return app


def _answer_error(error: Exception) -> Response:
    status, code, message, next_step = _explain(error)
    is_api = request.path.startswith("/api/") or request.path in ("/healthz", "/metrics")
    if isinstance(error, Refused) and not is_api:
        next_step = error.on_a_page
    if is_api or web.is_from_a_script():
        refusal = {"error": code, "message": _(message), "next_step": _(next_step)}
        response = api.as_json(refusal, status)
    else:
        response = web.error_page(status, message, next_step)
    if status in (429, 503):
        response.headers["Retry-After"] = "5"
    return response


def _explain(error: Exception) -> tuple[int, str, str, str]:
    """Its own words are still in English, since an error page has yet to find out who reads it."""
    if isinstance(error, Refused):
        return error.status, error.code, error.message, error.next_step
    if isinstance(error, HTTPException) and error.code:
        message = _HTTP_ERRORS.get(error.code, error.description or "")
        return error.code, error.name.lower().replace(" ", "-"), message, ""
    if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError | OSError):
        log.error("cannot use storage", extra={"error": str(error).partition("\n")[0]})
        message = N_("The class server cannot use its storage just now.")
        return 503, "unavailable", message, N_("Try again in a minute.")
    log.error("request failed", exc_info=error)
    message = N_("The class server failed. The fault is dojo's.")
    return 500, "fault", message, N_("Tell your teacher.")
