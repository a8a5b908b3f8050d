"""What every template can use, and the style sheets and scripts."""

import hashlib
import re
import time
from dataclasses import replace
from functools import cache
from itertools import dropwhile
from typing import Any
from urllib.parse import urlencode

from flask import Response, g, render_template, request
from flask.sansio.app import App
from flask_wtf.csrf import generate_csrf
from jinja2 import StrictUndefined

from dojo.grader import ENGLISH, N_, _, install_command, spoken, with_code
from dojo.server.courses.quests import ClassQuest
from dojo.server.courses.terms import DAY, state_of
from dojo.server.courses.translations import translated
from dojo.server.grading.student_view import Offer
from dojo.server.grading.wording import counted, worth_in_words
from dojo.server.grading.worth import all_valued
from dojo.server.people.accounts import HOW_TO_GET_A_LINK
from dojo.server.people.search import namesakes
from dojo.server.site import scope, site
from dojo.server.web import language
from dojo.server.web.access import blueprint, course, may
from dojo.server.web.addresses import server_url, url, url_in
from dojo.server.web.forms import moment_field, shown_values
from dojo.server.web.once import new_form_key
from dojo.templates import FOLDER, add_gettext

# A list shows this many rows, which even a small class fills: so a large one costs no more.
ROWS = 25

_MONTHS = (
    *(N_("Jan"), N_("Feb"), N_("Mar"), N_("Apr"), N_("May"), N_("Jun")),
    *(N_("Jul"), N_("Aug"), N_("Sep"), N_("Oct"), N_("Nov"), N_("Dec")),
)
SCRIPTS = sorted(path.name for path in (FOLDER / "web/workbench").glob("*.js"))
_ASSETS = {
    "site.css": ("text/css", ["web/site.css", "web/charts.css", "report.css", "similar/pairs.css"]),
    "icon.svg": ("image/svg+xml", ["web/icon.svg"]),
    "workbench.css": ("text/css", ["web/workbench/layout.css", "web/workbench/editor.css"]),
    **{name: ("text/javascript", [f"web/workbench/{name}"]) for name in SCRIPTS},
}


def show(template: str, /, **values: Any) -> str:
    return render_template(f"web/{template}.html", **_in_readers_language(values))


def _in_readers_language(value: Any) -> Any:
    """A page's values, with each quest among them translated."""
    if spoken.get() == ENGLISH:
        return value
    if isinstance(value, ClassQuest):
        return translated(site().db, site().cache, value)
    if isinstance(value, Offer):
        return replace(value, quest=_in_readers_language(value.quest))
    if type(value) is dict:
        return {key: _in_readers_language(item) for key, item in value.items()}
    return list(map(_in_readers_language, value)) if type(value) is list else value


def prepare_templates(app: App) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    add_gettext(app.jinja_env)
    app.jinja_env.globals.update(
        url=url,
        url_in=url_in,
        server_url=server_url,
        may=may,
        spoken=spoken.get,
        language_switcher=language.switcher,
        language_notice=language.notice,
        asset_url=lambda name: url_in(None, "asset", name=name, v=_asset(name)[1]),
        page_url=_page_url,
        csrf_token=generate_csrf,
        new_form_key=new_form_key,
        how_to_get_a_link=HOW_TO_GET_A_LINK,
        shown_values=shown_values,
        mistake_title=ClassQuest.mistake_title,
        state_of=state_of,
        now=time.time,
        install_command=install_command,
        valued=lambda several: all_valued(scope(), several, for_student=not g.staff),
        namesakes=lambda names: namesakes(scope(), names),
        worth_in_words=worth_in_words,
    )
    app.jinja_env.filters.update(
        date=_date, ago=_ago, moment_field=moment_field, figure=_figure, counted=counted
    )
    app.jinja_env.filters["with_code"] = with_code


@blueprint.get(f"/static/<any({', '.join(map(repr, _ASSETS))}):name>")
def asset(name: str) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_asset(name)[0], headers=headers, mimetype=_ASSETS[name][0])


@cache
def _asset(name: str) -> tuple[bytes, str]:
    """Its content, and a hash for its address, so that an upgrade is seen at once."""
    # Scripts import each other, so they share one hash, which each import then names.
    together = SCRIPTS if name in SCRIPTS else [name]
    version = hashlib.sha256(b"".join(map(_read, together))).hexdigest()[:10]
    return re.sub(rb'( from "\./\w+\.js)"', rb'\1?v=%b"' % version.encode(), _read(name)), version


def _read(name: str) -> bytes:
    return b"\n".join((FOLDER / part).read_bytes() for part in _ASSETS[name][1])


def _page_url(number: int) -> str:
    """Another page of the list that is being shown, with the same search."""
    endpoint = g.get("endpoint") or request.endpoint or ""
    path = url(endpoint.removeprefix("web."), **request.view_args or {})
    return f"{path}?{urlencode(request.args.to_dict() | {'page': number})}"


def _date(moment: float) -> str:
    local = course().local(moment)
    return _("{day} {month} {year}, {time}").format(
        day=local.day, month=_(_MONTHS[local.month - 1]), year=local.year, time=f"{local:%H:%M}"
    )


def _ago(moment: float) -> str:
    """Time that is left has two units, since "1 day" would also do for 47 hours."""
    seconds = time.time() - moment
    days, rest = divmod(int(abs(seconds)), DAY)
    parts = [(days, "day"), (rest // 3600, "hour"), (rest % 3600 // 60, "minute")]
    parts = list(dropwhile(lambda part: not part[0], parts))[: 1 if seconds > 0 else 2]
    if span := " ".join(counted(number, unit) for number, unit in parts if number):
        return (_("{span} ago") if seconds > 0 else _("in {span}")).format(span=span)
    return _("just now") if seconds >= 0 else _("in under a minute")


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:,.2f}".rstrip("0").rstrip(".")
