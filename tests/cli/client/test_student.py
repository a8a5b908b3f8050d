import json
import shutil
import socket
import threading
from contextlib import contextmanager

from classes import (
    ADDS,
    POSITIVE_ONLY,
    RIGHT,
    SCALE,
    Server,
    certificate_options,
    enrol,
    free_port,
    scale_quest,
)
from student_support import point_at, stored, submit
from support import CORPUS, ROOT, Dojo, write_files

from dojo.grader.quest.folder import load_quest
from dojo.server.courses import publishing, quests
from dojo.server.grading import submissions
from dojo.server.people import accounts, students


@contextmanager
def dropping_replies(server):
    """A proxy that passes each request on, and hangs up once the server has answered."""

    def relay():
        while True:
            try:
                near, _ = listener.accept()
            except OSError:
                return
            with near, socket.create_connection(("127.0.0.1", server.port)) as far:
                request = b""
                while not request.endswith(b"}}") and (piece := near.recv(65536)):
                    request += piece
                far.sendall(request)
                far.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def test_a_student_passes_a_bundled_quest_and_carries_on_elsewhere(
    dojo, server, invitation, tmp_path
):
    source = (CORPUS / "right" / "cp874_cookie.py").read_bytes()
    dojo(
        "login",
        *invitation.code.lower().split("-"),
        "--server",
        f"localhost:{server.port}/progress",
    )
    assert (dojo.home / "class" / "login.json").stat().st_mode & 0o077 == 0
    dojo("download", "63")
    dojo.cwd /= "quest-63-agent-loop"

    result = submit(dojo, source, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["score"], report["confined"]) == (0, 100, True)
    assert invitation.name in result.stderr

    other = Dojo(tmp_path / "other-home", tmp_path)
    other("login", invitation.code, "--server", server.url)
    assert invitation.email in other("whoami").stdout
    assert [one["receipt"] for one in json.loads(other("history", "--json").stdout)] == [
        report["receipt"]
    ]
    scores = {one["id"]: one["best_score"] for one in json.loads(other("list", "--json").stdout)}
    assert (scores["quest-63-agent-loop"], scores[SCALE]) == (100, None)
    other("download", "63")
    other("restore", cwd=tmp_path / "quest-63-agent-loop")
    assert (tmp_path / "quest-63-agent-loop" / "problem.py").read_bytes() == source

    token = json.loads((other.home / "class" / "login.json").read_bytes())["token"]
    assert other("logout").returncode == 0
    assert accounts.holder_of(server.scope.db, token) is None
    assert "not logged in" in other("whoami").stderr


def test_only_the_servers_run_counts_and_the_solution_waits_for_a_pass(dojo, server, folder):
    quests.update_quest(server.scope, SCALE, show_solution=True, deadline=1, late_penalty=100)

    result = submit(dojo, POSITIVE_ONLY)

    said = " ".join(result.stdout.split())
    assert result.returncode == 1
    assert "Your computer gave 100. The class gave 75" in said and "1 secret check" in said
    assert "days late, so it is worth 0" in said and "31337" not in said
    assert not [path for path in dojo.home.rglob("*.py") if b"31337" in path.read_bytes()]
    assert "once you have passed" in dojo("solution").stderr
    submit(dojo, RIGHT)
    assert "# the reference" in dojo("solution").stdout


def test_offline_work_is_tested_kept_and_sent_later(dojo, server, invitation, folder):
    point_at(dojo, f"http://127.0.0.1:{free_port()}")

    result = submit(dojo, ADDS, "--json")

    assert (result.returncode, result.stdout) == (2, "")
    assert "NOT submitted. Cannot reach" in result.stderr and "is kept" in result.stderr
    assert json.loads(dojo("test", "--json").stdout)["score"] == 33
    point_at(dojo, server.url)
    assert "NOT submitted yet" in dojo("whoami").stderr
    assert "now submitted too" in submit(dojo, RIGHT, "--json").stderr
    sources = [
        submissions.files_of(server.scope, one)["problem.py"] for one in stored(server, invitation)
    ]
    assert sources == [RIGHT, ADDS]


def test_a_lost_reply_is_no_success_and_the_retry_doubles_nothing(dojo, server, invitation, folder):
    with dropping_replies(server) as proxy:
        point_at(dojo, proxy)
        assert "NOT submitted" in submit(dojo, RIGHT).stderr
    [first] = stored(server, invitation)
    point_at(dojo, server.url)

    assert json.loads(dojo("submit", "--json").stdout)["receipt"] == first.receipt
    assert len(stored(server, invitation)) == 1


def test_each_refusal_has_its_own_message(dojo, server, invitation, folder, tmp_path):
    def refusal(source=RIGHT):
        result = submit(dojo, source)
        assert result.returncode == 2 and "NOT submitted" in result.stderr
        return result.stderr

    assert "too large" in refusal(b"#" * 2_000_000)
    publishing.publish(
        server.scope, load_quest(scale_quest(tmp_path, {"hidden/more.py": "# more"}))
    )
    assert "out of date" in refusal()
    dojo("download", SCALE)
    assert dojo("submit").returncode == 0
    quests.update_quest(server.scope, SCALE, state="closed")
    assert "is closed" in refusal()
    accounts.revoke_code(server.scope, students.get_student(server.scope, invitation.id))
    assert f"dojo login CODE --server {server.url}" in refusal()
    assert (
        "has revoked your access" in dojo("login", invitation.code, "--server", server.url).stderr
    )
    assert len(stored(server, invitation)) == 1


def test_kept_work_is_never_sent_under_another_name(dojo, server, invitation, folder):
    accounts.revoke_code(server.scope, students.get_student(server.scope, invitation.id))
    assert "is kept" in submit(dojo, ADDS).stderr
    [classmate] = enrol(server.scope)
    dojo("login", classmate.code, "--server", server.url)

    assert submit(dojo, RIGHT).returncode == 0
    assert [one.score for one in stored(server, classmate)] == [100]


def test_https_needs_a_trusted_certificate(dojo, tmp_path):
    options = certificate_options(tmp_path)

    with Server(tmp_path / "server", None, *options, ca=tmp_path / "ca.pem") as server:
        scope = server.open()
        login = ("login", enrol(scope)[0].code, "--server", server.url)
        scope.close()
        assert "not trusted" in dojo(*login).stderr
        assert dojo(*login, "--ca", tmp_path / "ca.pem").returncode == 0
        (tmp_path / "ca.pem").unlink()
        assert dojo("download", "63").returncode == 0
        assert json.loads(dojo("submit", "--json", cwd=dojo.cwd / "quest-63-agent-loop").stdout)[
            "receipt"
        ]
        assert "https://127.0.0.1" in server.banner()


def test_the_stored_login_and_outbox_of_format_1_open(dojo):
    shutil.copytree(ROOT / "tests" / "samples" / "class-student-1", dojo.home / "class")
    point_at(dojo, f"http://127.0.0.1:{free_port()}")

    said = dojo("logout").stdout

    assert "Sample Student is logged out" in said and f"{SCALE} is NOT submitted" in said


def test_helpers_are_graded_by_the_class_and_come_back(dojo, server, invitation, folder):
    write_files(folder, {"kit/sums.py": RIGHT, "unused.py": "", ".env": "KEY=1"})

    result = submit(dojo, b"from kit.sums import scale\n", "--json")
    shutil.rmtree(folder / "kit")
    dojo("restore")

    assert json.loads(result.stdout)["score"] == 100
    [work] = stored(server, invitation)
    assert submissions.files_of(server.scope, work).keys() == {"problem.py", "kit/sums.py"}
    assert (folder / "kit/sums.py").read_bytes() == RIGHT
