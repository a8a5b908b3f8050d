"""The JSON API that the `dojo` command uses. docs/api.md describes it."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from flask import Blueprint, Response, g, request
from msgspec import Meta
from werkzeug.exceptions import RequestEntityTooLarge

from dojo.grader import MAX_BUNDLE_BYTES, DojoError, _, extract, load_quest
from dojo.server import permissions
from dojo.server.courses import publishing, quests
from dojo.server.courses.course import Course, get_course
from dojo.server.courses.translations import translated
from dojo.server.errors import Refused
from dojo.server.grading import drafts, student_view, submissions, wording
from dojo.server.grading.feedback import released_feedback
from dojo.server.grading.submissions import Submission
from dojo.server.grading.worth import Valued, all_valued
from dojo.server.people import accounts
from dojo.server.people.students import Student
from dojo.server.site import me, scope, site

PREFIX = "/api/v1"
HISTORY_PAGE = 200

blueprint = Blueprint("api", __name__, url_prefix=PREFIX)
Body = TypeVar("Body")


class SignIn(msgspec.Struct):
    code: str


class Run(msgspec.Struct):
    quest: str
    version: str
    files: dict[str, bytes]


class Saving(msgspec.Struct):
    files: dict[str, bytes]
    revision: str


class Work(Run):
    key: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{8,100}$")]
    local_score: Annotated[int, Meta(ge=0, le=100)] | None = None
    kept_seconds: Annotated[float, Meta(ge=0, le=10**10)] | None = None


@blueprint.post("/session")
def sign_in() -> Response:
    code = _body(SignIn, limit=10_000).code
    student, token = accounts.sign_in_student(
        site().db, code, request.remote_addr or "", site().tries
    )
    _admit(accounts.holder_of(site().db, token), "student")
    return as_json({"token": token} | _who(student), 201)


@blueprint.get("/session")
def who() -> Response:
    return as_json(_who(me()))


@blueprint.delete("/session")
def sign_out() -> Response:
    accounts.sign_out(site().db, bearer())
    return as_json({})


@blueprint.get("/quests")
def list_quests() -> Response:
    offers, course = student_view.offers_to(scope(), me()), get_course(scope())
    for_all = {"late_days_left": student_view.late_days_left(offers)}
    return as_json([_offer(course, offer) | for_all for offer in offers])


@blueprint.get("/feedback")
def feedback() -> Response:
    return as_json(
        [
            vars(released) | {"notes": wording.marks_in_words(offer)}
            for offer in student_view.offers_to(scope(), me())
            if (released := released_feedback(scope(), me().id, offer.quest))
        ]
    )


@blueprint.get("/quests/<quest_id>/bundle")
def bundle(quest_id: str) -> Response:
    quest = quests.get_quest(scope(), quest_id)
    headers = {"Dojo-Version": quest.version}
    return Response(quests.student_bundle(scope(), quest), 200, headers, "application/zip")


@blueprint.get("/quests/<quest_id>/solution")
def solution(quest_id: str) -> Response:
    quest = quests.get_quest(scope(), quest_id)
    return as_json(student_view.solutions_for(scope(), site().cache, me(), quest))


@blueprint.put("/quests/<quest_id>")
def publish(quest_id: str) -> Response:
    if g.holder.role != "teacher":
        raise Refused("forbidden", "Only a teacher may publish a quest.")
    if (meant := request.args.get("course")) and meant.lower() != get_course(scope()).slug:
        raise Refused(
            "forbidden",
            f"This token is not for the course {meant[:100]!r}.",
            "Make one on the server with: dojo class token publish --data FOLDER --course ID",
        )
    request.max_content_length = 2 * MAX_BUNDLE_BYTES
    archive = request.get_data()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, publishing.checked_id(quest_id))
        try:
            extract(archive, folder)
            hidden = request.args.get("hidden", "false").lower() not in ("false", "0")
            return as_json(publishing.publish(scope(), load_quest(folder), hidden=hidden))
        except DojoError as error:
            raise Refused("invalid", error.message.replace(f"{scratch}/", "")) from None


@blueprint.post("/submissions")
def submit() -> Response:
    student, work = me(), _work(Work)
    stored = submissions.submit(
        scope(),
        student,
        work.quest,
        work.files,
        key=work.key,
        version=work.version,
        local_score=work.local_score,
        kept_seconds=work.kept_seconds,
        imported=submissions.imported_files(scope(), site().cache, work.quest, work.files),
    )
    site().wake()
    return as_json(_in_full(student, stored), 201)


@blueprint.post("/runs")
def run() -> Response:
    work = _work(Run)
    quest = quests.get_quest(scope(), work.quest)
    report = site().runs.check(me(), quest, work.files, work.version, refuse_strays=True)
    return as_json({"report": report})


@blueprint.get("/quests/<quest_id>/draft")
def draft(quest_id: str) -> Response:
    return as_json(drafts.load(scope(), me(), quests.get_quest(scope(), quest_id)))


@blueprint.put("/quests/<quest_id>/draft")
def save_draft(quest_id: str) -> Response:
    work, quest = _work(Saving), quests.get_quest(scope(), quest_id)
    site().saves.use(me().id, work.files)
    try:
        return as_json(drafts.save(scope(), me(), quest, work.files, work.revision))
    except drafts.Conflict as conflict:
        why = {"error": conflict.code, "message": conflict.message, "next_step": conflict.next_step}
        return as_json(why | {"draft": conflict.other}, conflict.status)


@blueprint.delete("/quests/<quest_id>/draft/others/<revision>")
def dismiss_draft(quest_id: str, revision: str) -> Response:
    quest = quests.get_quest(scope(), quest_id)
    site().saves.use(me().id, {})
    drafts.dismiss(scope(), me(), quest, revision)
    return as_json({})


@blueprint.get("/submissions")
def history() -> Response:
    student = me()
    page = submissions.list_submissions(
        scope(),
        student_id=student.id,
        quest_id=request.args.get("quest"),
        page=request.args.get("page", 1, type=int),
        size=HISTORY_PAGE,
    )
    entries = [
        _in_brief(one) | _worth(one) for one in all_valued(scope(), page.items, for_student=True)
    ]
    return as_json({"submissions": entries, "more": page.more})


@blueprint.get("/submissions/<receipt>")
def verdict(receipt: str) -> Response:
    seconds = request.args.get("wait", 0, type=int)
    return as_json(_in_full(me(), site().verdicts.wait_for(scope(), me(), receipt, seconds)))


@blueprint.get("/submissions/<receipt>/files")
def files(receipt: str) -> Response:
    found = submissions.own_submission(scope(), me(), receipt)
    return as_json({"files": submissions.files_of(scope(), found)})


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def bearer() -> str:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def guard() -> None:
    """Refuse a caller whom `permissions` does not allow on this route."""
    if permissions.allows(request.endpoint, None):
        return
    kinds = permissions.ALLOWED.get(request.endpoint or "")
    if not kinds:
        raise Refused("forbidden", "Nobody may use this address.")
    if not ("metrics" in kinds and accounts.holds(site().db, bearer(), "metrics")):
        _admit(accounts.holder_of(site().db, bearer()), *sorted(kinds))


def _admit(holder: accounts.Holder | None, *kinds: str) -> None:
    if holder and holder.kind in kinds:
        g.holder, g.scope = holder, holder.scope(site().db)
    elif "student" in kinds:
        raise _turned_away(
            _("You are not logged in to this class, or your access code has been replaced."),
            _("Log in again with: dojo login CODE --server URL"),
        )
    else:
        raise _turned_away(
            f"This needs a token for {kinds[0]}.",
            f"Make one on the server with: dojo class token {kinds[0]} --data FOLDER",
        )


def _turned_away(message: str, next_step: str) -> Refused:
    refusal = Refused("signed-out", message, next_step)
    # A student with an old token needs these words, even while their lab is being slowed down.
    counted = site().tries.refuse(request.remote_addr or "", refusal)
    return Refused(counted.code, message, next_step)


def _body(shape: type[Body], *, limit: int) -> Body:
    request.max_content_length = limit
    try:
        return msgspec.json.decode(request.get_data(cache=False), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refused(
            "invalid",
            _("The request is malformed: {error}.").format(error=error),
            _("Upgrade dojo."),
        ) from None


def _work(shape: type[Body]) -> Body:
    try:
        return _body(shape, limit=submissions.MAX_SUBMISSION_BYTES * 3 // 2)
    except RequestEntityTooLarge:
        raise submissions.too_large() from None


def _who(student: Student) -> dict[str, Any]:
    course = get_course(scope())
    # A joiner whose address was taken must not learn of it from an empty one.
    email = student.email or student.claimed_email
    return {
        "student": {"id": student.id, "name": student.name, "email": email},
        "course": {"id": course.public_id, "name": course.name, "timezone": course.timezone},
    }


def _offer(course: Course, offer: student_view.Offer) -> dict[str, Any]:
    quest = translated(site().db, site().cache, offer.quest)
    grade, refusal = offer.grade, offer.refusal
    shown = (
        "id",
        "title",
        "summary",
        "difficulty",
        "minutes",
        "prerequisites",
        "version",
        "digest",
    )
    return {name: getattr(quest, name) for name in shown} | {
        "open": refusal is None,
        "state": offer.state,
        "why_not_open": refusal and f"{refusal.message} {refusal.next_step}",
        "missing_packages": quest.missing_packages,
        "terms": wording.terms_in_words(course, offer),
        "deadline": grade.deadline,
        "closes_at": grade.terms.closes_at,
        "extension": grade.extension,
        "max_tries": grade.terms.max_tries,
        "tries_left": offer.tries_left,
        "held": offer.held,
        # An end that only a teacher can set is infinite, which JSON has as null.
        "held_until": grade.terms.held_until if offer.held else None,
        "max_points": quest.points,
        "points": grade.points,
        "late_days_used": grade.late_days_used,
        "late_penalty": quest.penalty,
        "best_score": grade.best,
        "grade": grade.score,
        "days_late": grade.days_late,
        "overridden": grade.override is not None,
        "with_marks": grade.override is None and grade.from_marks is not None,
        "attempts": grade.attempts,
        "solution": offer.has_solution,
    }


def _in_brief(submission: Submission) -> dict[str, Any]:
    shown = ("receipt", "submitted_at", "state", "score", "local_score", "kept_seconds")
    return {"quest": submission.quest_id} | {name: getattr(submission, name) for name in shown}


def _worth(work: Valued) -> dict[str, Any]:
    return {
        # A client that sees days here shows `after_penalty` beside them.
        "days_late": 0 if work.worth is None else work.days_late,
        "late_days_used": work.late_days_used,
        "after_penalty": work.worth,
        "override": work.override,
        "hidden": not work.visible,
        "held": work.held,
    }


def _in_full(student: Student, submission: Submission) -> dict[str, Any]:
    full = {"student": student.name, "place": submissions.place_in_queue(scope(), submission)}
    if submission.state == "queued":
        unknown = {"days_late": 0, "after_penalty": None, "report": None}
        return _in_brief(submission) | full | unknown
    verdict = student_view.verdict_on(scope(), site().cache, student, submission)
    told = {
        "report": verdict.report,
        "tries_left": verdict.offer.tries_left,
        "notes": wording.verdict_in_words(get_course(scope()), verdict),
    }
    return _in_brief(verdict.work) | _worth(verdict.work) | full | told
