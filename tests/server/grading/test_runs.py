import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

import psutil
import pytest
from classes import (
    ADDS,
    POSITIVE_ONLY,
    RIGHT,
    SCALE,
    enrol,
    hand_in,
    scale_quest,
    second_course,
    sign_in,
    students_in,
    wait_until,
    work,
)
from sqlalchemy import select

from dojo.grader import find_quest, load_quest
from dojo.server.app import create_app
from dojo.server.courses import publishing, quests
from dojo.server.errors import Refused
from dojo.server.grading import runs, turns
from dojo.server.people.accounts import issue_token
from dojo.server.records.dropping import set_dropped
from dojo.server.site import Site
from dojo.server.store.schema import metadata

pytestmark = pytest.mark.parametrize("blank", ["sqlite"], indirect=True)


@pytest.fixture
def site(store, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "usable_cores", lambda: [0])
    monkeypatch.setattr(runs, "WARM_FOR_A_CORE", 2)
    site = Site(store.db, tmp_path / "cache")
    with closing(site.runs):
        yield site


@pytest.fixture
def client(site, store, scale):
    client = create_app(site).test_client()
    client.student, token = sign_in(store, *enrol(store))
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    client.run = lambda source, **changes: client.post(
        "/api/v1/runs", json=work(source, scale) | changes
    )
    return client


def test_a_run_is_confined_records_nothing_and_knows_no_secret(client, site, store):
    quests.update_quest(store, SCALE, max_tries=1, state="open")
    hand_in(store, client.student)
    metrics = {"Authorization": f"Bearer {issue_token(store, 'metrics')}"}
    before = [store.rows(select(table)) for table in metadata.sorted_tables]

    replies = [client.run(source) for source in (POSITIVE_ONLY, POSITIVE_ONLY, ADDS)]
    [secret] = site.cache.rglob("test_secret.py")
    replies.append(client.run(f"print(open({str(secret)!r}).read())\n1 / 0".encode()))

    first, again, adds, reader = (reply.json["report"] for reply in replies)
    assert (first["score"], len(first["checks"]), first["confined"]) == (100, 3, True)
    assert len({first["seed"], again["seed"], adds["seed"]}) > 1
    assert (adds["score"], "PermissionError" in reader["error"]) == (33, True)
    assert not any(b"31337" in reply.data or b"the sign" in reply.data for reply in replies)
    assert [store.rows(select(table)) for table in metadata.sorted_tables] == before
    assert 'outcomes_total{outcome="done"} 4.0' in client.get("/metrics", headers=metrics).text


def test_a_run_is_refused_for_what_the_student_may_not_see_or_send(client, store, monkeypatch):
    def error(**changes):
        return client.run(RIGHT, **changes).json["error"]

    theirs = find_quest("quest-63-agent-loop")
    second_course(store, theirs)
    assert error(quest=theirs.id, version=theirs.version) == "not-found"
    assert error(version="0") == error(version="") == "outdated"
    assert error(files={"problem.py": "", "../stray.py": ""}) == "invalid"
    assert client.run(bytes(1_000_001)).json["error"] == "too-large"
    stray = work(bytes(900_000), theirs)["files"] | {"stray.py": ""}
    assert [error(files=stray) for _ in range(7)][-1] == "too-many"
    monkeypatch.setattr(quests.ClassQuest, "missing_packages", ["mcp"])
    assert error() == "no-packages"
    for terms in ({"state": "hidden"}, {"state": "open", "opens_at": 4e9}):
        quests.update_quest(store, SCALE, **terms)
        assert error() == client.get(f"/api/v1/quests/{SCALE}/draft").json["error"] == "not-found"
    set_dropped(store, client.student.id, True)
    assert error() == "signed-out"


@pytest.mark.slow
def test_answers_that_hang_in_every_place_let_another_through(site, store, monkeypatch):
    monkeypatch.setattr(turns, "MOVE_AFTER_SECONDS", 0)
    monkeypatch.setattr(turns, "STOP_AT_LATEST_SECONDS", 0)
    (*hangers, other), quest = students_in(store, 3), quests.get_quest(store, SCALE)
    # Only the first check hangs. A run that gives way has to begin again.
    hangs = {
        "problem.py": b"import time\n"
        + RIGHT.replace(b"return", b"while number == 1: time.sleep(0.1)\n    return")
    }

    with ThreadPoolExecutor(2) as pool:
        hanging = [pool.submit(site.runs.check, one, quest, hangs) for one in hangers]
        wait_until(lambda: site.runs.turns.counts() == {"waiting": 0, "quick": 1, "slow": 1})
        report = site.runs.check(other, quest, {"problem.py": RIGHT})
        assert (report.score, site.runs.outcomes["stopped"]) == (100, 1)

    for run in hanging:
        assert [check.status for check in run.result().checks] == ["timeout", "passed", "passed"]


def test_only_a_few_judges_are_kept_and_they_give_way(site, store, tmp_path):
    [student], others = students_in(store, 1), set(psutil.Process().children())
    for number in range(3):
        publishing.publish(store, load_quest(scale_quest(tmp_path, {"lesson.md": str(number)})))
        site.runs.check(student, quests.get_quest(store, SCALE), {"problem.py": RIGHT})

    judges = set(psutil.Process().children()) - others
    assert [judge.nice() for judge in judges] == [min(os.nice(0) + 10, 19)] * 2
    # Linux compares priorities only within a session.
    quest, waits = quests.get_quest(store, SCALE), b"import time\ntime.sleep(0.5)\n" + RIGHT
    with ThreadPoolExecutor(1) as pool:
        run, sessions = pool.submit(site.runs.check, student, quest, {"problem.py": waits}), set()
        while not wait([run], timeout=0.05).done:
            with suppress(ProcessLookupError):
                sessions |= {os.getsid(one.pid) for judge in judges for one in judge.children(True)}
    assert sessions == {os.getsid(0)}


def test_the_example_plays_with_the_scripted_model(site, store):
    [student], loop = students_in(store, 1), find_quest("quest-63-agent-loop")
    publishing.publish(store, loop)

    answer = loop.answers("solutions")["reference"]
    showing = site.runs.example(student, quests.get_quest(store, loop.id), answer)

    assert showing.finished and showing.steps and showing.result
    trying = {"problem.py": answer["problem.py"] + b"\nprint(6 * 7)"}
    first = site.runs.example(student, quests.get_quest(store, loop.id), trying).steps[0]
    assert (first.label, first.call) == ("printed", "42")
    endless = {"problem.py": b"def agent_loop(write, *_, **__):\n    while True: write('')"}
    failure = site.runs.example(student, quests.get_quest(store, loop.id), endless).failure
    assert "20 model calls" in failure.message
    assert "--" not in failure.message and "option" not in failure.hint
    with pytest.raises(Refused, match="no example"):
        site.runs.example(student, quests.get_quest(store, SCALE), {"problem.py": RIGHT})
