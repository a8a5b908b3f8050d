"""The pages. They load nothing from another site, and only the workbench runs scripts."""

from contextlib import suppress

from flask import Response, g, make_response, request
from flask.blueprints import BlueprintSetupState
from sqlalchemy.exc import SQLAlchemyError

from dojo.grader import _

# Importing a module of pages adds its routes.
from dojo.server.web import (  # noqa: F401
    admission_pages,
    certificate_pages,
    course_pages,
    course_site_pages,
    dashboard_pages,
    gradebook_pages,
    joining_pages,
    marking_pages,
    quest_pages,
    record_pages,
    roster_pages,
    sign_in_pages,
    similar_pages,
    staff_pages,
    student_pages,
    terminal_pages,
    tries_pages,
    work_pages,
    workbench_pages,
)
from dojo.server.web.access import blueprint, guard, identify, is_from_a_script, student, teacher
from dojo.server.web.launch_pages import lti
from dojo.server.web.rendering import prepare_templates, show

__all__ = ["blueprint", "error_page", "guard", "is_from_a_script"]

SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
}

blueprint.register_blueprint(student)
blueprint.register_blueprint(teacher)
blueprint.register_blueprint(lti)


@blueprint.record_once
def _configure(state: BlueprintSetupState) -> None:
    state.app.config.update(
        # A form stays good for as long as the sign-in that it belongs to.
        WTF_CSRF_TIME_LIMIT=None,
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    prepare_templates(state.app)


@blueprint.after_app_request
def _add_safety_headers(response: Response) -> Response:
    # The steps of a launch have their own: see `framing.py`.
    is_a_step = request.blueprint == "web.lti" and "Content-Security-Policy" in response.headers
    if response.mimetype != "application/json" and not is_a_step:
        response.headers.update(SAFETY_HEADERS)
        if "runs_scripts" in g:
            response.headers["Content-Security-Policy"] += "; script-src 'self'; connect-src 'self'"
    return response


def error_page(status: int, message: str, next_step: str) -> Response:
    # After a 503 the database has just failed, and asking it again would double the wait.
    if "course" not in g and status != 503:
        with suppress(SQLAlchemyError):
            identify()
    page = show("error", status=status, message=_(message), next_step=_(next_step))
    return make_response(page, status)
