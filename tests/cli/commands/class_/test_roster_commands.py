import json
import zipfile
from contextlib import closing

from classes import RIGHT, SCALE, Caller, Server, scale_quest
from support import write_files

from dojo.grader.quest.folder import load_quest
from dojo.server.courses.publishing import publish


def test_an_import_asks_and_its_twins_can_be_merged(dojo):
    def listed(*options):
        found = json.loads(dojo("class", "students", "--json", *options).stdout)
        return [(one["name"], one["email"], one["section"]) for one in found]

    rosters = {"a.csv": "name,login\nJo Lee,jl1", "b.csv": "name,email\nJo Lee,jo@x.edu"}
    write_files(dojo.cwd, rosters)
    dojo("class", "import", "a.csv")

    asked = dojo("class", "import", "b.csv")
    assert asked.returncode == 2
    assert "Jo Lee (jl1), who has the same name: --same jo@x.edu" in asked.stderr
    preview = dojo("class", "import", "b.csv", "--same", "all", "--dry-run").stdout
    assert "Would update: Jo Lee (jo@x.edu). Address set to jo@x.edu." in preview
    assert listed() == [("Jo Lee", "", "")]

    dojo("class", "import", "b.csv", "--new", "jo@x.edu")
    dojo("class", "merge", "jl1", "jo@x.edu")
    dojo("class", "edit", "jl1", "--section", "B")
    dojo("class", "drop", "jo")
    assert listed("--dropped") == [("Jo Lee", "jo@x.edu", "B")]
    dojo("class", "bring-back", "jo")
    assert len(listed()) == 1
    [new] = json.loads(dojo("class", "reissue", "--unused", "--json").stdout)
    assert new["email"] == "jo@x.edu"


def test_a_student_who_is_erased_while_the_server_runs_is_in_no_file(tmp_path):
    def traces():
        files = [path for path in server.folder.rglob("*") if path.is_file()]
        stored = b"".join(path.read_bytes() for path in files)
        return [word for word in (b"Zebedee", b"zeb@x.edu", b"ownsource") if word in stored]

    write_files(tmp_path, {"roster.csv": "name,email\nZebedee Quux,zeb@x.edu"})
    quest = load_quest(scale_quest(tmp_path))
    with Server(tmp_path / "server", None, "--graders", 1) as server:
        with closing(server.open()) as scope:
            publish(scope, quest)
        [new] = json.loads(server.teacher("import", tmp_path / "roster.csv", "--json").stdout)
        token = Caller(server.url).post("/api/v1/session", json=new).json()["token"]
        student = Caller(server.url, token)
        receipt = student.graded(RIGHT + b"# ownsource\n", quest)["receipt"]
        server.teacher("export-student", "zeb", "--output", tmp_path / "zeb.zip")
        assert "--yes" in server.teacher("erase", "zeb").stderr
        assert len(traces()) == 3

        assert server.teacher("erase", "zeb", "--yes").returncode == 0

        assert traces() == []
        assert student.get("/api/v1/quests").status_code == 401
    with zipfile.ZipFile(tmp_path / "zeb.zip") as archive:
        assert b"ownsource" in archive.read(f"work/{SCALE}/{receipt}/problem.py")


def test_a_dry_run_makes_no_class(dojo):
    (dojo.cwd / "roster.csv").write_text("name,email\nAlex Carter,alex@example.edu\n")

    preview = dojo("class", "import", "roster.csv", "--dry-run", "--data", "new")

    assert (preview.returncode, "Alex Carter" in preview.stdout) == (0, True)
    assert not (dojo.cwd / "new").exists()
