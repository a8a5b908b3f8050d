"""A quest's page, with its lesson and editor, and what the page's scripts ask the server."""

import time
from typing import Annotated, Any

import msgspec
from flask import g, get_template_attribute, request
from flask_wtf.csrf import generate_csrf
from msgspec import Meta

from dojo.grader import (
    EXAMPLE,
    MAX_HELPER_PATH_BYTES,
    MAX_HELPERS,
    MAX_NOTEBOOK_BYTES,
    MAX_SOURCE_BYTES,
    MAX_WORK_BYTES,
    NEVER_A_HELPER,
    Check,
    DojoError,
    Quest,
    Report,
    Translator,
    _,
    gather,
    read_notebook,
    translate_report,
)
from dojo.server.courses.quests import ClassQuest, get_quest, open_release
from dojo.server.courses.translations import translator_of
from dojo.server.errors import Refused
from dojo.server.grading import drafts, student_view, submissions
from dojo.server.grading.submissions import Submission
from dojo.server.grading.verdicts import MAX_WAIT_SECONDS
from dojo.server.grading.wording import terms_in_words, verdict_in_words
from dojo.server.site import me, scope, site
from dojo.server.web.access import course, student
from dojo.server.web.addresses import url
from dojo.server.web.lessons import lesson_of
from dojo.server.web.rendering import SCRIPTS, show
from dojo.server.web.workbench_files import Texts, as_files, as_texts, body, given_texts
from dojo.server.web.workbench_owner import copy_key, owner_tag, require_owner

Answer = dict[str, Any]
_LONGEST_CRASH = 300  # characters under the editor, which a screen reader reads out


class Work(msgspec.Struct):
    files: Texts


class Checking(Work, kw_only=True):
    version: str | None = None  # of the quest that the page shows


class Saving(Work):
    revision: str
    aside: Texts | None = None


class Submitting(Checking):
    key: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}$")]


class Dismissing(msgspec.Struct):
    revision: str


class Uploading(msgspec.Struct):
    name: Annotated[str, Meta(max_length=255)]
    text: str


@student.get("/quests/<quest_id>")
def lesson(quest_id: str) -> str:
    quest = get_quest(scope(), quest_id)
    lesson, release = lesson_of(quest), _release(quest)
    g.runs_scripts = True
    return show(
        "student/lesson",
        lesson=lesson,
        scripts=SCRIPTS,
        most_versions=drafts.MAX_ASIDE,
        manifest=release.manifest,
        translate=_translator(quest),
        has_example=(release.path / EXAMPLE).is_file(),
        given={
            "owner": owner_tag(quest),
            "key": copy_key(quest),
            "draft": _version(drafts.load(scope(), me(), quest)),
            "names": quest.files,
            "starter": as_texts(release.starter()),
            "data": given_texts(release),
            "maxBytes": MAX_SOURCE_BYTES,
            "maxNotebookBytes": MAX_NOTEBOOK_BYTES,
            "maxWorkBytes": MAX_WORK_BYTES,
            "maxHelpers": MAX_HELPERS,
            "maxNameBytes": MAX_HELPER_PATH_BYTES,
            "neverNames": NEVER_A_HELPER,
            "version": quest.version,
            "urls": {
                name: url(f"student.{name}", quest_id=quest.id)
                for name in ("draft", "dismiss", "notebook", "run", "example", "submit")
            },
        },
        **_standing(student_view.offers_to(scope(), me(), [quest])[0]),
    )


@student.get("/quests/<quest_id>/draft")
def draft(quest_id: str) -> Answer:
    found = drafts.load(scope(), me(), _quest(quest_id))
    others = [_version(other) for other in found.others]
    return _version(found) | {"others": others, "token": generate_csrf()}


@student.post("/quests/<quest_id>/draft")
def save_draft(quest_id: str) -> Answer:
    quest, sent = _quest(quest_id), body(Saving)
    aside = as_files(sent.aside) if sent.aside else None
    site().saves.use(me().id, files := as_files(sent.files))
    try:
        saved = drafts.save(scope(), me(), quest, files, sent.revision, aside=aside)
    except drafts.Conflict as conflict:
        return {"conflict": _version(conflict.other)}
    return {"revision": saved.revision, "others": [_about(other) for other in saved.others]}


@student.post("/quests/<quest_id>/dismiss")
def dismiss(quest_id: str) -> Answer:
    site().saves.use(me().id, {})
    drafts.dismiss(scope(), me(), _quest(quest_id), body(Dismissing).revision)
    return {}


@student.post("/quests/<quest_id>/notebook")
def notebook(quest_id: str) -> Answer:
    """The files that a notebook stands for. Nothing is stored."""
    quest, sent = _quest(quest_id), body(Uploading)
    try:
        found = read_notebook(sent.name, sent.text.encode())
    except DojoError as error:
        raise Refused("invalid", error.message, error.next_step) from None
    return {"files": as_texts(found.files_for(_release(quest), sent.name))}


@student.post("/quests/<quest_id>/run")
def run(quest_id: str) -> Answer:
    quest, sent = _quest(quest_id), body(Checking)
    files = as_files(sent.files)
    report = site().runs.check(me(), quest, files, sent.version)
    report = translate_report(report, _translator(quest))
    refusal = student_view.offers_to(scope(), me(), [quest])[0].refusal if report.passed else None
    has_helpers = len(files) > len(quest.files)
    unused = files.keys() - gather(_release(quest), files.get) if has_helpers else ()
    return {"html": _part("run", report, sorted(unused), refusal), "crash": _crash(report)}


@student.post("/quests/<quest_id>/example")
def example(quest_id: str) -> Answer:
    quest, files = _quest(quest_id), as_files(body(Work).files)
    release = _release(quest)
    if not (release.path / EXAMPLE).is_file():
        raise Refused("not-found", _("This quest has no example."), _("Reload the page."))
    showing = site().runs.example(me(), quest, files)
    return {
        "html": _part("example", showing, showing.report),
        "crash": _crash(showing.report, showing.failure),
    }


@student.post("/quests/<quest_id>/submit")
def submit(quest_id: str) -> Answer:
    received_at = time.time()
    quest, sent = _quest(quest_id), body(Submitting)
    files = gather(_release(quest), as_files(sent.files).get)
    work = submissions.submit(
        scope(),
        me(),
        quest.id,
        files,
        key=sent.key,
        version=sent.version,
        imported=files,
        received_at=received_at,
    )
    site().wake()
    # It came from the editor, so it is not offered there as work from somewhere else.
    drafts.dismiss(scope(), me(), quest, drafts.revision_of(files))
    return _verdict(work)


@student.get("/submissions/<receipt>/verdict")
def verdict(receipt: str) -> Answer:
    seconds = request.args.get("wait", 0, type=int)
    return _verdict(site().verdicts.wait_for(scope(), me(), receipt, seconds))


def _verdict(work: Submission) -> Answer:
    told = student_view.verdict_on(scope(), site().cache, me(), work)
    report = told.report and translate_report(told.report, _translator(told.offer.quest))
    notes = verdict_in_words(course(), told, on_a_page=True) if work.state == "graded" else []
    place = submissions.place_in_queue(scope(), work)
    again = url("student.verdict", receipt=work.receipt, wait=MAX_WAIT_SECONDS)
    return {
        "html": _part("verdict", told, report, notes, place),
        "standing": _part("standing", **_standing(told.offer)),
        "crash": report and _crash(report),
        "again": again if work.state == "queued" else None,
    }


def _standing(offer: student_view.Offer) -> dict[str, Any]:
    quest = offer.quest
    latest = submissions.list_submissions(scope(), student_id=me().id, quest_id=quest.id, size=1)
    return {
        "offer": offer,
        "terms": terms_in_words(course(), offer),
        "latest": next(iter(latest.items), None),
    }


def _crash(report: Report, failure: Check | None = None) -> dict[str, Any] | None:
    """The student's lines that led to the failure that is shown first, innermost last."""
    frames, message = report.error_frames, report.error
    if not message and (failure := failure or next(iter(report.failures), None)):
        frames, message = failure.frames, failure.message
    if not frames:
        return None
    places = [{"file": frame.file, "line": frame.line} for frame in frames]
    first_line = (message or "").partition("\n")[0]
    return {"places": places, "message": first_line[:_LONGEST_CRASH]}


def _version(one: drafts.Draft) -> Answer:
    others = [_about(other) for other in one.others]
    return _about(one) | {"files": as_texts(one.files), "others": others}


def _about(one: drafts.Draft) -> Answer:
    return {"revision": one.revision, "source": one.source, "title": _part("origin", one)}


def _part(name: str, *values: Any, **named: Any) -> str:
    return str(get_template_attribute("web/workbench/results.html", name)(*values, **named))


def _quest(quest_id: str) -> ClassQuest:
    quest = get_quest(scope(), quest_id)
    require_owner(quest)
    return quest


def _release(quest: ClassQuest) -> Quest:
    return open_release(site().db, site().cache, quest.release_id)


def _translator(quest: ClassQuest) -> Translator:
    return translator_of(site().db, site().cache, quest)
