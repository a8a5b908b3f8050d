"""A student's certificate, and the page on which others can verify it."""

from flask import flash
from werkzeug import Response

from dojo.grader import _
from dojo.server.grading import certificates
from dojo.server.site import me, scope, site
from dojo.server.web.access import as_a_visitor_to, blueprint, student
from dojo.server.web.addresses import go
from dojo.server.web.rendering import show


@student.get("/certificates/<track>")
def certificate(track: str) -> str:
    found = certificates.certificate_of(scope(), me(), track)
    return show(
        "student/certificate",
        track=track,
        certificate=found,
        quests=found and found.quests,
        proof=certificates.proof_of(scope(), me(), track),
    )


@student.post("/certificates/<track>/share")
def share_certificate(track: str) -> Response:
    certificates.share(scope(), me(), track)
    return go("student.certificate", track=track)


@student.post("/certificates/<track>/withdraw")
def withdraw_certificate(track: str) -> Response:
    certificates.withdraw(scope(), me(), track)
    flash(_("The link no longer works. Only you can see your certificate."))
    return go("student.certificate", track=track)


@blueprint.get("/verify/<proof>")
def verify(proof: str) -> str:
    found = certificates.verified(site().db, proof)
    as_a_visitor_to(found.course_id)
    return show("verify", certificate=found, quests=found.quests, proof=proof)
