"""The pages."""

from flask import Blueprint, Response

blueprint = Blueprint("web", __name__)


def error_page(status: int, message: str, next_step: str) -> Response:
    return Response(f"{message}\n{next_step}", status, mimetype="text/plain")
