import base64

from classes import ADDS, SCALE, Caller
from student_support import submit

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
