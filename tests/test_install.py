"""The student's loop from a real install, far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import CORPUS, QUESTS, ROOT, Dojo

from dojo.grader.quest.folder import PRIVATE_FOLDERS

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A copy of the working tree, with a secret check added, committed to a new repository."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("cli", "grader", "quests", "server", "templates"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in filter(os.path.isfile, ROOT.glob("[!.]*")):
        shutil.copy(path, copy)
    for name in PRIVATE_FOLDERS:
        nested = copy / "quests" / "quest-63-agent-loop" / name / "deep" / "er"
        nested.mkdir(parents=True)
        (nested / "private.py").write_text("PRIVATE = True\n")
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Sample"]):
        run("git", *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_quest_under_one_name_with_solutions_and_nothing_secret(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name.split("/") for name in archive.namelist() if ".dist-info/" not in name]

    assert {name[0] for name in names} == {"dojo"}
    assert {name[2] for name in names if name[1] == "quests" and name[3:] == ["quest.toml"]} == {
        path.parent.name for path in QUESTS.glob("*/quest.toml")
    }
    assert {part for name in names if name[1] == "quests" for part in name} & {
        *PRIVATE_FOLDERS
    } == {"solutions"}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_loop(tmp_path, repository, wheel, source):
    scripts = tmp_path / "my venv" / SCRIPTS
    env = Dojo(tmp_path / "home", tmp_path).env
    env.pop("PYTHONPATH", None)
    target = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "python", "-m", "pip", "install", "--no-compile", target, env=env)
    folder = tmp_path / "quest-63-agent-loop"

    def dojo(*args, status=0, cwd=folder):
        return run(scripts / "dojo", *args, status=status, cwd=cwd, env=env)

    assert dojo("--version", cwd=tmp_path).startswith("dojo, version ")
    assert "submit" in dojo("--help", cwd=tmp_path)
    dojo("download", "quest-63-agent-loop", cwd=tmp_path)
    assert "score 0/100" in dojo("test", status=1)
    shutil.copyfile(CORPUS / "right" / "beginner_while.py", folder / "problem.py")
    run(scripts / "python", "test.py", cwd=folder, env=env)
    report = json.loads(dojo("submit", "--json"))
    assert report["score"] == 100
    assert report["receipt"] in dojo("history")
    assert "def agent_loop(" in dojo("solution")
    assert "โจทย์" in dojo("lesson", "--lang", "th")
