"""Adding students, and the pages that hand out their codes."""

from collections.abc import Callable
from typing import Literal

import msgspec
from flask import g, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import RequestEntityTooLarge

from dojo.grader import ENGLISH, LANGUAGES, spoken
from dojo.server.errors import Refused
from dojo.server.people import students
from dojo.server.people.accounts import Reissue, UnusedReissue
from dojo.server.people.admission import ALL, Admission, Answers
from dojo.server.people.codes import NewCode, as_csv
from dojo.server.people.editing import typed_row
from dojo.server.people.roster import Roster, problem_with, read_roster
from dojo.server.people.roster_table import too_large
from dojo.server.site import scope
from dojo.server.store.roster_lock import roster_lock
from dojo.server.web import forms
from dojo.server.web.access import teacher
from dojo.server.web.course_pages import csv_file
from dojo.server.web.rendering import show
from dojo.server.web.roster_pages import roster, student

PATIENCE_SECONDS = 10


class _Upload(msgspec.Struct):
    """The server keeps no roster between a preview and its import, so the form carries it."""

    roster: Roster
    whole_class: bool  # whether to list those who are not in it


@teacher.post("/students/import")
@forms.form_on(roster)
def import_roster() -> str:
    file = request.files.get("roster")
    if not file:
        raise Refused("invalid", "No file was chosen.", "Choose your roster, then press Import.")
    return _preview(_Upload(read_roster(file.read(), file.filename or "The file"), True))


@teacher.errorhandler(RequestEntityTooLarge)
def _too_much_sent(_: RequestEntityTooLarge) -> ResponseReturnValue:
    if request.endpoint == "web.teacher.import_roster":
        error = too_large("That file")
        message, next_step = error.message, error.next_step
    else:
        message, next_step = "That form holds too much, so nothing was changed.", "Send less."
    return show("error", status=413, message=message, next_step=next_step), 413


@teacher.post("/students/add")
@forms.form_on(roster)
def add_student() -> str:
    """As a roster of one, with a preview only if the class may already have them."""
    row = typed_row({name: forms.text(name) for name in ("name", "email", "section")})
    upload = _Upload(Roster([row], []), False)
    admission = Admission(scope(), [row])
    for one in admission.changed:
        # One who means to add a student must not rename another.
        if one.student and one.student.name != row.name:
            raise Refused(
                "conflict",
                f"{one.student.label} already has that address, so {row.name} was not added.",
                "Check the address. To correct a name, open the student's page.",
            )
    return _hand_out(lambda: admission, upload) if admission.added else _preview(upload)


@teacher.post("/students/import/confirm")
def confirm_import() -> ResponseReturnValue:
    try:
        upload = msgspec.json.decode(forms.text("upload"), type=_Upload)
    except (msgspec.DecodeError, RecursionError):
        upload = None
    if upload is None or any(map(problem_with, upload.roster.rows)):
        raise Refused("invalid", "The preview is damaged.", "Import the roster again.")

    def plan() -> Admission:
        admission = Admission(scope(), upload.roster.rows, _answers())
        if admission.basis != forms.text("basis"):
            raise Refused(
                "conflict",
                "The class has changed since that preview, so nothing was imported.",
                "Here is a new one.",
            )
        if admission.questions:
            raise Refused(
                "invalid",
                "Nothing was imported yet.",
                f"Say who {admission.questions[0].label} is.",
            )
        return admission

    try:
        return _hand_out(plan, upload)
    except Refused as refusal:
        g.problem = refusal
        return _preview(upload), refusal.status


@teacher.post("/students/unused-codes")
@forms.form_on(roster)
def replace_unused_codes() -> str:
    """For when the page of codes was closed before they were handed out."""
    return _hand_out(lambda: UnusedReissue(scope()))


@teacher.post("/students/<int:student_id>/reissue")
@forms.form_on(student)
def reissue(student_id: int) -> str:
    return _hand_out(lambda: Reissue(scope(), [students.get_student(scope(), student_id)]))


@teacher.get("/students/add")
@teacher.get("/students/import")
@teacher.get("/students/import/confirm")
@teacher.get("/students/unused-codes")
@teacher.get("/students/codes.csv")
@teacher.get("/students/slips")
@teacher.get("/students/<int:student_id>/reissue")
def codes_gone(student_id: int | None = None) -> str:
    """Where a bookmark, the history or a restored tab leads."""
    found = None if student_id is None else students.get_student(scope(), student_id)
    return show("teacher/codes_gone", student=found)


@teacher.post("/students/codes.csv")
def download_codes() -> Response:
    """The server keeps only the codes' hashes, so the page that shows them sends them back."""
    return csv_file("access-codes.csv", as_csv(_codes_sent_back()))


@teacher.post("/students/slips")
def translate_slips() -> str:
    lang = forms.text("language")
    return _codes_page(_codes_sent_back(), lang if lang in LANGUAGES else ENGLISH, upload=None)


def _codes_sent_back() -> list[NewCode]:
    try:
        return msgspec.json.decode(forms.text("codes"), type=list[NewCode])
    except (msgspec.DecodeError, RecursionError):
        raise Refused("invalid", "The list of codes is damaged.") from None


def _codes_page(codes: list[NewCode], lang: str, **values: object) -> str:
    before = spoken.set(lang)
    try:
        slips = Markup(show("teacher/slips", invitations=codes))
    finally:
        spoken.reset(before)
    values |= {"packed": msgspec.json.encode(codes).decode(), "languages": LANGUAGES}
    return show("teacher/codes", invitations=codes, slips=slips, **values)


def _answers() -> Answers:
    answers: dict[str, int | Literal["new", "same"]] = {}
    for name, value in request.form.items():
        if name.startswith("is-") and value:
            number = value.isdecimal() and len(value) < 11 and int(value)
            answers[name.removeprefix("is-")] = number or ("new" if value == "new" else "same")
    return answers


def _preview(upload: _Upload) -> str:
    return show(
        "teacher/import",
        admission=Admission(scope(), upload.roster.rows),
        upload=upload,
        packed=msgspec.json.encode(upload).decode(),
        all_others=ALL,
    )


def _hand_out(plan: Callable[[], Admission | Reissue], upload: _Upload | None = None) -> str:
    """The page is made first, so that a fault in making it changes no code."""
    with roster_lock(scope(), patience=PATIENCE_SECONDS):
        change = plan()
        page = _codes_page(change.codes, ENGLISH, change=change, upload=upload)
        with scope().write(alone=True) as connection:
            change.store(connection)
    return page
