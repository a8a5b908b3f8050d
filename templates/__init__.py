"""The jinja2 templates: a student's folder, a new quest and the web pages."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from dojo.grader import _, ngettext

FOLDER = Path(__file__).parent


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    add_gettext(environment)
    return environment


def add_gettext(environment: jinja2.Environment) -> None:
    """Give templates `_` and `ngettext`, which follow the reader's language."""
    environment.add_extension("jinja2.ext.i18n")
    environment.install_gettext_callables(_, ngettext, newstyle=True)  # type: ignore[attr-defined]


def render(template: str, /, **values: Any) -> str:
    """Render a template by its path under this folder. Only `.html` files are escaped."""
    return _environment().get_template(template).render(values)
