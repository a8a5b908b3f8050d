import base64

from classes import ADDS, SCALE, Caller
from student_support import stored, submit

DRAFT = f"/api/v1/quests/{SCALE}/draft"


def test_work_moves_both_ways_and_neither_side_is_lost(dojo, server, invitation, folder):
    login = Caller(server.url).post("/api/v1/session", json={"code": invitation.code})
    browser, problem = Caller(server.url, login.json()["token"]), folder / "problem.py"

    def shown():
        files = browser.get(DRAFT).json()["files"]
        return {name: base64.b64decode(content) for name, content in files.items()}

    def type_in(files, revision=None):
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        revision = revision or browser.get(DRAFT).json()["revision"]
        return browser.put(DRAFT, json={"files": encoded, "revision": revision})

    visible = (folder / "_runner.py").read_bytes()
    problem.write_bytes(b"# terminal\n")
    typed = {"problem.py": b"# browser\n", "later/use.py": b"", "_runner.py": b"# mine\n"}
    old_tab = type_in(typed).json()["revision"]
    refused = dojo("restore", "--send")
    assert (refused.returncode, shown()) == (2, typed)
    assert "dojo restore --draft" in refused.stderr

    assert "problem.py.1.bak" in dojo("restore").stdout
    assert (problem.read_bytes(), (folder / "later/use.py").exists()) == (b"# browser\n", True)
    assert (folder / "problem.py.1.bak").read_bytes() == b"# terminal\n"
    assert (folder / "_runner.py").read_bytes() == visible

    problem.write_bytes(b"# both\n")
    assert dojo("restore", "--send").returncode == 0
    assert shown() == typed | {"problem.py": b"# both\n"}
    conflict = type_in({"problem.py": b"# stale\n"}, old_tab)
    assert (conflict.status_code, conflict.json()["draft"]) == (409, browser.get(DRAFT).json())

    type_in({"problem.py": b"# browser again\n"})
    assert dojo("restore", "--send", "--replace").returncode == 0
    assert (folder / "problem.py.2.bak").read_bytes() == b"# browser again\n"
    assert browser.get("/api/v1/submissions").json()["submissions"] == []

    submit(dojo, ADDS)
    assert "dojo restore --draft" in dojo("restore").stdout
    assert (problem.read_bytes(), shown()) == (ADDS, {"problem.py": b"# both\n"})


def test_work_with_an_api_key_stays_on_this_computer(dojo, server, invitation, folder):
    (folder / "config.py").write_text(f"\nKEY = 'sk-proj-{'a1B2' * 12}'\n")

    for refused in (submit(dojo, b"import config\n" + ADDS), dojo("restore", "--send")):
        assert refused.returncode == 2 and "line 2 of config.py" in refused.stderr

    (folder / "config.py").write_text("MADE_UP = 'sk-1234567890abcdefghijkl'\n")
    dojo("submit")
    assert len(stored(server, invitation)) == 1
