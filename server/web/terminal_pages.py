"""How a student gets dojo on their own computer, and a code to log it in with."""

from flask import Response, g

from dojo.grader import _, student_wheel
from dojo.server.errors import Refused
from dojo.server.people import accounts
from dojo.server.site import me, scope, site
from dojo.server.web import forms
from dojo.server.web.access import blueprint, student
from dojo.server.web.addresses import server_url
from dojo.server.web.rendering import show

_INSTALL_PATH = "/install/"


@student.get("/terminal")
def terminal(code: str | None = None) -> str:
    address = server_url() + _INSTALL_PATH + student_wheel().name
    return show("student/terminal", wheel=address, code=code)


@student.post("/terminal")
@forms.form_on(terminal)
def new_code() -> str:
    student_wheel()  # first, so that a fault in making the page changes no code
    return terminal(accounts.renew_own_code(scope(), me(), g.token, site().recent))


@blueprint.get(f"{_INSTALL_PATH}<wheel>")
def install(wheel: str) -> Response:
    """Open to all, since pip has no sign-in. It holds nothing of any course."""
    served = student_wheel()
    if wheel != served.name:
        raise Refused(
            "not-found",
            _("The class has another version of dojo now."),
            _("Sign in, and copy the install command again."),
        )
    return Response(served.content, mimetype="application/zip")
