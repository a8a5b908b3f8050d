import base64
import re
import time
from contextlib import closing

import pytest
from classes import RIGHT, SCALE, enrol, report_with, scored, sign_in, work
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT

from dojo.grader.quest.bundle import pack, unpack
from dojo.grader.quest.folder import MAX_SOURCE_BYTES, read_folder
from dojo.server import errors
from dojo.server.api import routes as api
from dojo.server.app import create_app
from dojo.server.courses import quests
from dojo.server.grading import jobs
from dojo.server.people import accounts
from dojo.server.site import Site

ANYONE = {"nobody", "owner", "classmate", "revoked", "teacher", "link", "publish", "metrics"}
STUDENTS = {"owner", "classmate"}
MAY_USE = {
    "health": ANYONE,
    "show_metrics": {"metrics"},
    "api.sign_in": ANYONE,
    "api.who": STUDENTS,
    "api.list_quests": STUDENTS,
    "api.bundle": STUDENTS,
    "api.solution": {"owner"},
    "api.publish": {"publish"},
    "api.submit": STUDENTS,
    "api.run": STUDENTS,
    "api.draft": STUDENTS,
    "api.save_draft": STUDENTS,
    "api.dismiss_draft": STUDENTS,
    "api.history": STUDENTS,
    "api.feedback": STUDENTS,
    "api.verdict": {"owner"},
    "api.files": {"owner"},
    "api.sign_out": STUDENTS,
}


@pytest.fixture
def app(store, tmp_path):
    site = Site(store.db, tmp_path / "cache")
    with closing(site.runs):
        yield create_app(site)


@pytest.fixture
def member(app, store):
    client = app.test_client()
    client.student, token = sign_in(store, *enrol(store))
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


@pytest.mark.parametrize("blank", ["sqlite"], indirect=True)
def test_the_manual_has_every_route_field_and_error(app, member, store):
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    routes = {
        f"{method} {rule.rule.removeprefix(api.PREFIX)}".replace("<quest_id>", "ID")
        .replace("<receipt>", "RECEIPT")
        .replace("<revision>", "REVISION")
        for rule in app.url_map.iter_rules()
        if rule.endpoint.startswith("api.")
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    receipt = scored(store, member.student, 50).receipt
    fields = {
        *member.get("/api/v1/quests").json[0],
        *member.get(f"/api/v1/submissions/{receipt}").json,
    }

    assert set(re.findall(r"^\| `([A-Z]+ /\S+)`", manual, re.M)) == routes
    assert fields <= set(re.findall(r"""[`"](\w+)[`"]""", manual))
    for code, status in errors.STATUS.items():
        assert f"| {status} | `{code}` |" in manual


def test_every_route_against_every_role(app, store, scale):
    invitations = enrol(store, 3)
    (owner, _), _, (revoked, _) = people = [sign_in(store, one) for one in invitations]
    tokens = dict(
        zip(("owner", "classmate", "revoked"), (token for _, token in people), strict=True)
    )
    tokens |= {
        kind: accounts.issue_token(store, kind)
        for kind in ("teacher", "link", "publish", "metrics")
    }
    accounts.revoke_code(store, revoked)
    quests.update_quest(store, SCALE, show_solution=True)
    values = {"quest_id": SCALE, "receipt": scored(store, owner, 100).receipt, "revision": "a"}
    bodies = {
        "api.sign_in": {"json": {"code": invitations[0].code}},
        "api.submit": {"json": work(RIGHT, scale)},
        "api.run": {"json": work(RIGHT, scale)},
        "api.save_draft": {"json": work(RIGHT, scale) | {"revision": ""}},
        "api.publish": {"data": pack(read_folder(scale.path))},
    }
    rules = {
        rule.endpoint: rule
        for rule in app.url_map.iter_rules()
        if not rule.endpoint.startswith("web.")
    }
    assert rules.keys() == MAY_USE.keys()

    for endpoint, allowed in MAY_USE.items():
        rule = rules[endpoint]
        [method] = rule.methods - {"HEAD", "OPTIONS"}
        path = rule.build({name: values[name] for name in rule.arguments})[1]
        for role in ANYONE:
            headers = {"Authorization": f"Bearer {tokens[role]}"} if role in tokens else {}
            reply = app.test_client().open(
                path, method=method, headers=headers, **bodies.get(endpoint, {})
            )
            expected = (200, 201) if role in allowed else (401, 403, 404, 429)
            assert reply.status_code in expected, (endpoint, role)
            if role == "classmate":
                assert values["receipt"].encode() not in reply.data


def test_a_student_gets_no_secret_check_solution_seed_or_hidden_quest(member, store):
    receipt = scored(store, member.student, 100).receipt

    assert set(unpack(member.get(f"/api/v1/quests/{SCALE}/bundle").data)) == {
        "quest.toml",
        "lesson.md",
        "starter.py",
        "hidden/test_scale.py",
    }
    assert member.get(f"/api/v1/quests/{SCALE}/solution").status_code == 403
    assert member.get(f"/api/v1/submissions/{receipt}").json["report"]["seed"] == 0
    quests.update_quest(store, SCALE, state="hidden", show_solution=True)
    assert member.get("/api/v1/quests").json == []
    for part in ("bundle", "solution"):
        assert member.get(f"/api/v1/quests/{SCALE}/{part}").status_code == 404


def test_each_refusal_has_its_own_code_and_stores_nothing(member, store, scale):
    def refusal(source=RIGHT, **changes):
        return member.post("/api/v1/submissions", json=work(source, scale) | changes).json["error"]

    assert refusal(version="old") == "outdated"
    assert refusal(quest="no\x00such") == "not-found"
    assert refusal(files={"../problem.py": ""}) == "invalid"
    assert refusal(local_score=10**30) == "invalid"
    assert refusal(b"#" * (MAX_SOURCE_BYTES + 1)) == refusal(b"#" * 5_000_000) == "too-large"
    quests.update_quest(store, SCALE, state="closed")
    assert refusal() == "closed"
    assert member.get("/api/v1/submissions").json["submissions"] == []


def test_a_claimed_score_counts_for_nothing_and_lateness_is_shown(member, store, scale):
    quests.update_quest(store, SCALE, deadline=time.time() - 60, late_penalty=10)
    entry = member.post("/api/v1/submissions", json=work(RIGHT, scale) | {"local_score": 100}).json
    assert (entry["state"], entry["place"], entry["score"]) == ("queued", 1, None)
    jobs.finish(store.db, jobs.claim(store.db), report_with(50))

    path = f"/api/v1/submissions/{entry['receipt']}"
    graded, [offer] = member.get(f"{path}?wait=25").json, member.get("/api/v1/quests").json
    assert (graded["score"], graded["days_late"], graded["after_penalty"]) == (50, 1, 45)
    assert (offer["best_score"], offer["grade"]) == (50, 45)
    assert base64.b64decode(member.get(f"{path}/files").json["files"]["problem.py"]) == RIGHT


def test_metrics_show_the_queue_and_its_latency(member, store, scale):
    scored(store, member.student, 50)
    member.post("/api/v1/submissions", json=work(RIGHT, scale))
    token = accounts.issue_token(store, "metrics")

    text = member.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text

    assert 'dojo_queue_depth{lane="live"} 1.0' in text
    assert 'dojo_verdict_seconds{quantile="0.99"}' in text
    assert 'dojo_request_seconds_count{endpoint="api.submit",status="201"} 1.0' in text


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(), st.binary())
def test_odd_requests_are_refused_and_never_crash(member, scale, text, junk):
    replies = [
        member.post("/api/v1/session", data=junk),
        member.post("/api/v1/session", json={"code": text}),
        member.post("/api/v1/submissions", data=b"[" * 5000 + junk),
        member.post("/api/v1/submissions", json=work(junk, scale) | {"quest": text, "key": text}),
        member.get(f"/api/v1/submissions/%00{junk.hex()}", query_string={"wait": text}),
    ]

    assert all(400 <= reply.status_code < 500 and reply.json["message"] for reply in replies)
    page = {"page": int.from_bytes(junk), "quest": text}
    assert member.get("/api/v1/submissions", query_string=page).json["submissions"] == []


def test_only_imported_helpers_within_the_limits_are_taken(member, scale):
    def send(source, *names):
        body = work(source.encode(), scale)
        body["files"] |= dict.fromkeys(names, "")
        return member.post("/api/v1/submissions", json=body).json

    for name in ("random", "conftest", "sitecustomize", "pytest", "hidden.conftest"):
        assert send(f"import {name}", name.replace(".", "/") + ".py")["error"] == "invalid"
    for name in (".env", "../helpers.py", "/helpers.py", "helpers.pth", "unused.py"):
        assert name in send("import helpers", name)["message"]
    many = [f"m{number}" for number in range(51)]
    refusal = send(f"import {', '.join(many)}", *(f"{name}.py" for name in many))
    assert (refusal["error"], "50 helper files" in refusal["message"]) == ("too-large", True)
    assert member.get("/api/v1/submissions").json["submissions"] == []
    assert send("import helpers", "helpers.py")["receipt"]
