import csv
import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from classes import (
    POSITIVE_ONLY,
    RIGHT,
    SCALE,
    Caller,
    Server,
    open_database,
    scale_quest,
    sign_in,
)
from support import QUESTS, ROOT, write_files

from dojo.grader.quest.folder import load_quest
from dojo.grader.report.common_mistakes import COMMON_MISTAKES
from dojo.server.courses import publishing, quests
from dojo.server.people import accounts

pytestmark = pytest.mark.slow

ROSTERS = ROOT / "tests" / "corpus" / "rosters"
SAMPLE = ROOT / "tests" / "samples" / "class-1"


def gradebook(result):
    return {row["email"]: row for row in csv.DictReader(result.stdout.splitlines())}


def test_a_new_class_has_its_roster_and_the_bundled_track(dojo):
    def teacher(*arguments):
        return dojo("class", *arguments, "--data", "class")

    assert "no class in" in teacher("grades").stderr
    first = teacher("import", ROSTERS / "canvas-gradebook.csv", "--json", "--output", "codes.csv")
    assert [set(one) for one in json.loads(first.stdout)] == [{"name", "email", "code"}] * 6
    assert "test student" in first.stderr
    assert teacher("import", ROSTERS / "plain.csv", "--json").stdout == "[]\n"
    assert "a new name" in teacher("reissue", "--all", "--output", "codes.csv").stderr
    assert "DOJO_DATABASE_URL is not set" in teacher("move").stderr
    assert "Nobody is stuck" in teacher("stuck").stdout
    assert json.loads(first.stdout)[5]["code"] in (dojo.cwd / "codes.csv").read_text("utf-8")

    assert teacher("grades").stdout.splitlines()[0].split(",") == [
        "name",
        "email",
        *(quest["id"] for quest in json.loads(dojo("list", "--json").stdout)),
    ]
    assert "Alex Carter,41207,0067001" in teacher("grades", "--format", "canvas").stdout
    assert (dojo.cwd / "class" / "class.sqlite3").stat().st_mode & 0o077 == 0


def test_names_stay_text_in_the_terminal_and_the_gradebook(dojo):
    write_files(dojo.cwd, {"roster.csv": 'name,email\n"=1+1\x1b[2J",sample@example.edu\n'})

    assert "\x1b" not in dojo("class", "import", "roster.csv").stdout
    assert not dojo("class", "grades").stdout.splitlines()[1].lstrip('"').startswith("=")


def test_deadlines_overrides_and_access_while_the_server_runs(server, invitation):
    student = Caller(server.url, sign_in(server.scope, invitation)[1])
    student.graded(POSITIVE_ONLY, server.quest)

    def grade_after(*arguments):
        assert server.teacher(*arguments).returncode == 0
        return {one["id"]: one for one in student.get("/api/v1/quests").json()}[SCALE]["grade"]

    assert "Asia/Bangkok" in server.teacher("settings", "--timezone", "bangkok").stdout
    assert grade_after("quest", SCALE, "--deadline", "1 Jan 2020", "--late-penalty", "10%") == 0
    assert grade_after("extend", invitation.email, SCALE, "2120-01-01", "17:00") == 75
    assert "--reason" in server.teacher("override", invitation.email, SCALE, "90").stderr
    assert grade_after("override", invitation.email, SCALE, "90,5", "--reason", "Oral") == 90.5
    assert gradebook(server.teacher("grades"))[invitation.email][SCALE] == "90.5"
    server.teacher("revoke", invitation.name)
    assert "revoked" in server.teacher("students", invitation.email).stdout
    assert not student.get("/api/v1/quests").ok
    [new] = json.loads(server.teacher("reissue", invitation.email, "--json").stdout)
    assert student.post("/api/v1/session", json=new).ok
    link = server.teacher("link").stdout.strip()
    assert student.get(link.removeprefix(server.url)).ok


def test_the_terminal_says_who_is_stuck_and_on_what(server, invitation):
    student = Caller(server.url, sign_in(server.scope, invitation)[1])

    def theirs():
        found = json.loads(server.teacher("stuck", SCALE, "--json", "--limit", 1000).stdout)
        return [one for one in found["students"] if one["name"] == invitation.name]

    for _ in range(2):
        student.graded(b"def scale(number, factor)\n", server.quest)

    assert [(one["attempts"], one["mistakes"]) for one in theirs()] == [(2, ["syntax-error"])]
    assert COMMON_MISTAKES["syntax-error"][0] in server.teacher("stuck").stdout
    student.graded(RIGHT, server.quest)
    assert theirs() == []


def test_a_backup_of_a_running_class_is_restored_and_served(server, invitation, tmp_path):
    token = sign_in(server.scope, invitation)[1]
    receipt = Caller(server.url, token).submit(POSITIVE_ONLY, server.quest).json()["receipt"]
    restored = Server(tmp_path / "restored", None, "--graders", 1)

    assert server.teacher("backup", tmp_path / "saved").returncode == 0
    assert restored.teacher("restore", tmp_path / "saved").returncode == 0

    with restored:
        student = Caller(restored.url, token)
        assert student.verdict(receipt)["score"] == 75
        assert student.graded(RIGHT, server.quest)["score"] == 100


def test_a_regrade_and_a_restore_work_without_a_server(dojo, tmp_path):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    with closing(open_database(data)) as scope:
        publishing.publish(scope, load_quest(scale_quest(tmp_path, {"secret/test_secret.py": ""})))
    before = dojo("class", "grades", "--data", data)
    assert "dojo class regrade" in dojo("class", "quests", "--data", data).stdout
    assert dojo("class", "backup", "saved", "--data", data).returncode == 0

    assert "gain: 1. Who lose: 0" in dojo("class", "regrade", SCALE, "--data", data).stdout
    assert "now count" in dojo("class", "regrade", SCALE, "--apply", "--data", data).stdout

    assert dojo("class", "grades", "--data", data).stdout != before.stdout
    assert dojo("class", "restore", "saved", "--data", "restored").returncode == 0
    assert dojo("class", "grades", "--data", "restored").stdout == before.stdout


def test_an_upgrade_replaces_a_quest_only_when_asked(dojo, tmp_path):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    older = shutil.copytree(QUESTS / "quest-63-agent-loop", tmp_path / "quest-63-agent-loop")
    with closing(open_database(data)) as scope:
        publishing.publish(scope, load_quest(write_files(older, {"hidden/old.py": "# old"})))

    assert "quest-63-agent-loop differs" in dojo("class", "track", "--data", data).stdout
    replaced = dojo("class", "track", "63", "--data", data).stdout
    assert "has new checks" in replaced
    assert "no solution to show" not in replaced


def test_an_upgrade_never_drops_a_teachers_secret_checks(dojo, tmp_path):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    own = shutil.copytree(QUESTS / "quest-63-agent-loop", tmp_path / "quest-63-agent-loop")
    write_files(own, {"hidden/old.py": "# old", "secret/test_own.py": "def test_own(): pass"})
    with closing(open_database(data)) as scope:
        publishing.publish(scope, load_quest(own))

        listed = dojo("class", "track", "--data", data)
        refused = dojo("class", "track", "63", "--data", data)

        assert quests.get_quest(scope, own.name).has_secret
    assert "dojo class track quest-63" not in listed.stdout
    assert (refused.returncode, "dojo author publish" in refused.stderr) == (2, True)


def test_only_a_sound_quest_is_published_and_only_with_a_token(dojo, server):
    assert dojo("author", "new", "sample-new").returncode == 0
    afar = ("author", "publish", "sample-new", "--server", server.url)
    token = server.teacher("token", "publish").stdout
    assert accounts.holds(server.scope.db, token.strip(), "publish")

    assert "dojo class token publish" in dojo(*afar).stderr
    assert "now open" in dojo(*afar, env={"DOJO_PUBLISH_TOKEN": token}).stdout
    published = quests.get_quest(server.scope, "sample-new")
    write_files(dojo.cwd, {"sample-new/solutions/reference.py": "broken("})
    assert dojo("author", "publish", "sample-new", "--data", server.data).returncode == 1
    assert quests.get_quest(server.scope, "sample-new") == published


def test_without_the_extra_it_gives_the_install_command(dojo):
    script = "import sys; sys.modules['flask'] = None; from dojo.cli.main import run; run()"

    for arguments, extra in [
        (["serve"], "server"),
        (["class", "grades"], "server"),
        (["worker"], "scale"),
    ]:
        result = subprocess.run(
            [sys.executable, "-c", script, *arguments], env=dojo.env, capture_output=True, text=True
        )
        assert result.returncode == 2
        assert "-m pip install " in result.stderr and '"flask>=' in result.stderr
        assert ('"celery[redis]>=' in result.stderr) == (extra == "scale")
        assert "dojo-quests" not in result.stderr
