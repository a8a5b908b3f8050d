"""The last release, run from the repository's history beside this version."""

import io
import json
import subprocess
import sys
import sysconfig
import tarfile
from contextlib import closing

import pytest
from classes import POSITIVE_ONLY, SCALE, Caller, Server, scale_quest
from support import QUEST_63, ROOT, Dojo, write_files

from dojo.grader import grade, load_quest, unpack
from dojo.server.courses import publishing

RELEASE = "a8ccd9f"
PACKAGES = ("cli", "grader", "quests", "server", "templates")
STRAYS = ["codes.csv", "secrets/test_more.py", "data/marks.csv", "hidden/codes.csv"]
# `dojo author publish` would refuse the stray file in data/, which the API took.
PUBLISH = """
import sys, pathlib
from dojo.grader.quest import load_quest
from dojo.server import classroom, publishing
data, quest = map(pathlib.Path, sys.argv[1:])
publishing.publish(classroom.open_class(data), load_quest(quest))
"""


@pytest.fixture(scope="module")
def released_python(tmp_path_factory):
    """An environment with this one's libraries, and the release in place of this dojo."""
    folder = tmp_path_factory.mktemp("released")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [site] = folder.glob("lib/python*/site-packages")
    archive = subprocess.check_output(["git", "archive", RELEASE, *PACKAGES], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if member.isfile():
                write_files(site / "dojo", {member.name: files.extractfile(member).read()})
    # A package with this file is found before any part of the dojo among the libraries.
    write_files(site, {"dojo/__init__.py": "", "libraries.pth": sysconfig.get_path("purelib")})
    return folder / "bin" / "python"


@pytest.fixture
def released(released_python, tmp_path):
    """Runs the released command as one user would."""
    user = Dojo(tmp_path / "released-home", tmp_path / "released-work")
    user.cwd.mkdir()

    def run(*arguments, cwd=user.cwd, script="from dojo.cli.main import run; run()"):
        command = [released_python, "-c", script, *map(str, arguments)]
        return subprocess.run(
            command, cwd=cwd, env=user.env, capture_output=True, encoding="utf-8", timeout=300
        )

    run.cwd = user.cwd
    return run


def output(result, status=0):
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


@pytest.mark.slow
def test_its_class_is_served_and_its_client_works(released, dojo, tmp_path):
    server = Server(tmp_path / "server", None, "--graders", 1)
    write_files(released.cwd, {"roster.csv": "name,email\nSample,sample@example.edu\n"})
    imported = released("class", "import", "roster.csv", "--json", "--data", server.data)
    [invitation] = json.loads(output(imported))
    untidy = scale_quest(tmp_path, dict.fromkeys(STRAYS, "private"))
    output(released(server.data, untidy, script=PUBLISH))
    needs = {"quest.toml": 'format = 1\ntitle = "Needy"\npackages = ["dojo-sample-absent"]\n'}
    needy = scale_quest(tmp_path / "other", needs).rename(tmp_path / "needy")
    output(released(server.data, needy, script=PUBLISH))
    reference = (QUEST_63 / "solutions" / "reference.py").read_bytes()

    def scores(client, quest, source):
        """On the student's computer, and in the class."""
        output(client("download", quest))
        folder = write_files(client.cwd / quest, {"problem.py": source})
        tested, submitted = (client(name, "--json", cwd=folder) for name in ("test", "submit"))
        return json.loads(output(tested))["score"], json.loads(submitted.stdout)["score"]

    with server:
        for client in (released, dojo):
            output(client("login", invitation["code"], "--server", server.url))
            assert scores(client, SCALE, POSITIVE_ONLY) == (100, 75)
        token = Caller(server.url).post("/api/v1/session", json=invitation).json()["token"]
        bundle = Caller(server.url, token).get(f"/api/v1/quests/{SCALE}/bundle").content
        assert unpack(bundle).keys().isdisjoint(STRAYS)
        assert "needy is unavailable" in output(server.teacher("quest", "needy"))

        # The bundled quest as the release stored it, and then as it is now.
        assert scores(released, QUEST_63.name, reference) == (100, 100)
        with closing(server.open()) as scope:
            publishing.publish(scope, load_quest(QUEST_63))
        assert scores(released, QUEST_63.name, reference) == (100, 100)
        assert len(json.loads(output(released("history", "--json")))) == 4

        output(server.teacher("quest", SCALE, "--hold-secret", "--tries", 3))
        held = output(released("submit", cwd=released.cwd / SCALE))
        assert "(without secret checks): 3 of 3 checks pass" in held
        assert json.loads(output(released("history", "--json")))[-1]["score"] is None
        assert "no graded tries left" in released("submit", cwd=released.cwd / SCALE).stderr


def test_each_released_quest_still_gives_its_reference_full_marks(released_python):
    [folder] = released_python.parent.parent.glob("lib/python*/site-packages/dojo/quests")
    quests = [load_quest(manifest.parent) for manifest in sorted(folder.glob("*/quest.toml"))]

    scores = [grade(quest, quest.answers("solutions")["reference"], 1).score for quest in quests]

    assert scores == [100] * 13


@pytest.mark.slow
def test_its_server_is_explained_to_a_student_with_helpers(
    released, released_python, dojo, tmp_path
):
    server = Server(tmp_path / "server", None, "--graders", 1)
    command = [released_python, "-c", "from dojo.cli.main import run; run()"]
    server.dojo.start = lambda *arguments, **options: subprocess.Popen(
        [*command, *map(str, arguments)], cwd=server.folder, env=server.dojo.env, **options
    )
    write_files(released.cwd, {"roster.csv": "name,email\nSample,sample@example.edu\n"})
    imported = released("class", "import", "roster.csv", "--json", "--data", server.data)
    output(released(server.data, scale_quest(tmp_path), script=PUBLISH))
    work = {"problem.py": "from helpers import scale", "helpers.py": POSITIVE_ONLY}

    with server:
        output(dojo("login", json.loads(output(imported))[0]["code"], "--server", server.url))
        output(dojo("download", SCALE))
        refused = dojo("submit", cwd=write_files(dojo.cwd / SCALE, work))

    assert refused.returncode == 2
    assert "NOT submitted. The class server has an older dojo" in refused.stderr
