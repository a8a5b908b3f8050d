"""`dojo serve` and `dojo worker` as an operator runs them."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from classes import (
    POSITIVE_ONLY,
    RIGHT,
    Caller,
    Redis,
    Server,
    Worker,
    enrol,
    sign_in,
    wait_until,
    work,
)
from support import ROOT

from dojo.server.courses import publishing
from dojo.server.running import graders

SLOW = b"import time\ndef scale(a, b):\n    time.sleep(0.3)\n    return a * b\n"


def caller_for(server, scale):
    with closing(server.open()) as scope:
        publishing.publish(scope, scale)
        [invitation] = enrol(scope)
        return invitation, Caller(server.url, sign_in(scope, invitation)[1])


def events(service):
    return [json.loads(line) for line in service.log().splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "scaled"])
def test_it_grades_confined_logs_no_secret_and_stops_cleanly(request, tmp_path, scale, scaled):
    with ExitStack() as stack:
        env = {}
        if scaled:
            database = request.getfixturevalue("postgresql").new_database()
            env = {
                "DOJO_DATABASE_URL": database,
                "DOJO_BROKER_URL": stack.enter_context(Redis(tmp_path)).url,
            }
        server = grader = stack.enter_context(Server(tmp_path / "server", env))
        if scaled:
            grader = stack.enter_context(Worker(tmp_path / "worker", env))
        assert ("dojo worker" in server.banner()) == scaled
        invitation, student = caller_for(server, scale)
        link = server.banner().split(f"{server.url}/teacher")[1].split()[0]
        assert Caller(server.url).get(f"/teacher{link}").status_code == 200
        assert Caller(server.url).post("/api/v1/session", json={"code": invitation.code}).ok
        assert student.graded(POSITIVE_ONLY, scale)["score"] == 75

        canaries = [*grader.folder.rglob("test_secret.py"), *server.data.glob("*.sqlite3")]
        canaries.append(f"/proc/{grader.process.pid}/environ")
        curious = f"""import os
print("environment:", dict(os.environ))
for path in {list(map(str, canaries))}:
    try:
        open(path).close()
    except PermissionError:
        print("denied")
raise ValueError"""
        output = student.graded(curious.encode(), scale)["report"]["error_output"]
        assert output.count("denied") == len(canaries) > 1
        assert "environment:" in output and "DOJO_" not in output
        run = student.post("/api/v1/runs", json=work(curious.encode(), scale)).json()["report"]
        assert run["error_output"].count("denied") == len(canaries)
        assert "DOJO_" not in run["error_output"]

        receipt = student.submit(SLOW, scale).json()["receipt"]
        student.close()
        family = server.family() + grader.family()
        assert [service.stop() for service in {server, grader}] == [0] * (1 + scaled)
        wait_until(lambda: not any(map(is_alive, family)), "every process to end")
        for service in {server, grader}:
            assert events(service)[-1]["event"] == "stopped"
            for secret in (invitation.code, student.token, link[-64:], "sample-password", "31337"):
                assert secret not in service.log()
            service.start()
        assert student.verdict(receipt)["score"] == 100


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
def test_a_moved_class_is_served_by_two_servers_and_celery_wakes_the_worker(
    tmp_path, scale, postgresql
):
    first = Server(tmp_path / "first")
    _, student = caller_for(first, scale)
    with Redis(tmp_path) as redis, ExitStack() as stack:
        env = {"DOJO_DATABASE_URL": postgresql.new_database(), "DOJO_BROKER_URL": redis.url}
        # As another program on the same machine might set them.
        env |= {f"CELERY_BROKER{use}_URL": "memory://" for use in ("", "_READ", "_WRITE")}
        env |= dict.fromkeys(["CELERY_RESULT_BACKEND", "CELERY_LOADER", "CELERY_BENCH_EVERY"], "x")
        assert first.dojo("class", "move", "--data", first.data, env=env).returncode == 0
        assert "moved to PostgreSQL" in first.teacher("grades").stderr
        first.dojo.env |= env
        stack.enter_context(first)
        elsewhere = Caller(stack.enter_context(Server(tmp_path / "second", env)).url, student.token)
        sent = student.submit(RIGHT, scale, "the-same-key").json()
        again = elsewhere.submit(RIGHT, scale, "the-same-key").json()
        assert (again["receipt"], again["state"], again["place"]) == (sent["receipt"], "queued", 1)

        # This worker never looks for work by itself, so only the broker can bring it any.
        worker = Worker(tmp_path / "worker", env)
        script = (
            f"import {graders.__name__} as g, dojo.cli.main as m; g.POLL_SECONDS = 1e6; m.run()"
        )
        worker.dojo.start = lambda *args, **options: subprocess.Popen(
            [sys.executable, "-c", script, *args], env=worker.dojo.env, **options
        )
        stack.enter_context(worker)
        assert elsewhere.verdict(sent["receipt"])["score"] == 100
        for _ in range(2):

            def woken():
                receipt = student.submit(RIGHT, scale).json()["receipt"]
                return elsewhere.get(f"/api/v1/submissions/{receipt}?wait=3").json()["score"]

            assert wait_until(woken, "the broker to wake the worker") == 100
            redis.kill()
            assert student.submit(RIGHT, scale).status_code == 201
            redis.start()


@pytest.mark.slow
def test_a_thousand_connections_are_held_and_answered(tmp_path):
    import resource

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4096), most))
    with Server(tmp_path) as server, ExitStack() as stack:
        address = ("127.0.0.1", server.port)
        connections = []
        for _ in range(1000):
            connections.append(stack.enter_context(socket.create_connection(address, 120)))
            connections[-1].sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n")
        assert server.ready()

        # None of them hangs up, which must not hold up the others.
        for connection in connections:
            connection.sendall(b"Connection: close\r\n\r\n")
        assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}
        [listener] = [one for one in server.family()[0].net_connections() if one.status == "LISTEN"]
        assert listener.laddr.ip == "127.0.0.1"
        stack.close()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(120) == 0


@pytest.mark.parametrize(
    ("command", "env", "cause"),
    [
        ("serve", {"DOJO_SPAWN": "1"}, "cannot confine"),
        ("worker", {"DOJO_SPAWN": "1"}, "cannot confine"),
        ("worker", {}, "needs DOJO_DATABASE_URL and DOJO_BROKER_URL"),
        ("serve", {"DOJO_BROKER_URL": "redis://127.0.0.1:{port}"}, "Set both"),
        ("serve --port {port}", {}, "Cannot listen"),
        ("class grades", {"DOJO_DATABASE_URL": "mysql://u:hunter2@127.0.0.1/x"}, "not the address"),
        (
            "class grades",
            {"DOJO_DATABASE_URL": "postgresql://u:hunter2@127.0.0.1:{port}/x"},
            "Cannot use",
        ),
    ],
)
def test_a_bad_start_says_why(dojo, command, env, cause):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        result = dojo(
            *command.format(port=port).split(),
            env={name: value.format(port=port) for name, value in env.items()},
        )

    assert result.returncode == 2
    assert cause in result.stderr and "hunter2" not in result.stderr


def test_two_processes_can_make_the_class_at_once(dojo):
    roster = ROOT / "tests" / "corpus" / "rosters" / "plain.csv"
    with ThreadPoolExecutor() as pool:
        runs = list(
            pool.map(lambda _: dojo("class", "import", roster, "--data", "d", "--json"), "ab")
        )

    assert sorted(len(json.loads(run.stdout)) for run in runs) == [0, 6]


@pytest.mark.slow
@pytest.mark.parametrize("setup", ["embedded", "scaled"])
def test_a_short_night_of_faults_loses_and_doubles_nothing(request, setup):
    if setup == "scaled":
        request.getfixturevalue("postgresql")  # skips where there is none
    faults = {"embedded": "5", "scaled": "8"}[setup]  # one of each kind
    command = [sys.executable, ROOT / "benchmarks" / "class_faults.py", setup, "--faults", faults]
    command += ["--submissions", "200", "--resume-within", "inf"]

    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr
    assert "| lost, doubled or scored otherwise | 0 |" in result.stdout
