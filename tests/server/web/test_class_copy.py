"""The wheel that a class hands out: what is in it, and the page's own commands in a new home."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from classes import Caller, Server
from support import CORPUS, QUESTS, ROOT, Dojo

from dojo.grader import track_quests
from dojo.grader.quest import wheel as building
from dojo.grader.quest.folder import PRIVATE_FOLDERS
from dojo.server.courses import quests

QUEST = "quest-63-agent-loop"
GIVEN_CODE = r"dojo/quests/[^/]+/(data/|starter)"


def test_no_answer_is_in_it_even_from_a_checkout_with_private_files(tmp_path, monkeypatch):
    bundled = shutil.copytree(QUESTS, tmp_path / "quests")
    shutil.copytree(bundled / QUEST, bundled / "my-exam")
    for name in ("secret/test_exam.py", "answers.txt", ".env"):
        (bundled / QUEST / name).parent.mkdir(exist_ok=True)
        (bundled / QUEST / name).write_text("PRIVATE = 31337\n")
    monkeypatch.setattr(building, "BUNDLED", bundled)
    with zipfile.ZipFile(io.BytesIO(building._build.__wrapped__().content)) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}

    shipped = {name.split("/")[2] for name in files if name.endswith("/quest.toml")}
    assert shipped == set(track_quests("first"))
    # Quest 62 asks for the loop that answers tool calls, which later quests are given.
    given_code = [data for name, data in files.items() if re.match(GIVEN_CODE, name)]
    assert given_code and not any(b'"tool_call_id": call.id' in data for data in given_code)
    folders = {part for name in files for part in name.split("/")[:-1]}
    assert not folders & {*PRIVATE_FOLDERS, "right", "wrong", "withheld", "demo"}
    answers = [
        *(path for path in bundled.glob("*/solutions/**/*") if path.is_file()),
        *ROOT.glob("server/demo/quests/*/right/*.py"),
        *ROOT.glob("templates/quest/*/solutions/*"),
    ]
    assert len(answers) > 60
    held = set(files.values())
    # A solution of several files may leave one as the starter has it.
    given = {data for name, data in files.items() if "/starter/" in name} | {b""}
    assert [path for path in answers if path.read_bytes() in held - given] == []
    assert not any(b"PRIVATE = 31337" in data for data in held)


@pytest.mark.slow
def test_the_pages_commands_lead_from_only_python_to_a_receipt(tmp_path):
    home = tmp_path / "สมชาย home"
    home.mkdir()
    env = Dojo(tmp_path / "records", home).env | {"HOME": str(home)}
    env.pop("PYTHONPATH", None)
    # pip's settings stay those of the real home.
    env.setdefault("XDG_CONFIG_HOME", str(Path.home() / ".config"))
    env.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    env |= {"PATH": f"{Path(sys.base_prefix, 'bin')}:{os.defpath}", "PIP_NO_COMPILE": "0"}

    def terminal(line, status=0):
        script = f"[ ! -e ~/.bashrc ] || . ~/.bashrc; {line}"
        done = subprocess.run(
            ["bash", "-c", script], cwd=home, env=env, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == status, done.stdout + done.stderr
        return " ".join((done.stdout + done.stderr).split())

    def press(path, **typed):
        form = BeautifulSoup(browser.get(path).text, "html.parser").select_one("main form")
        fields = {one["name"]: one.get("value", "") for one in form.select("input")}
        return BeautifulSoup(browser.post(form["action"], data=fields | typed).text, "html.parser")

    with Server(tmp_path, None, "--graders", 1) as server, closing(server.open()) as scope:
        browser = Caller(server.url)
        link = json.loads(server.teacher("joining", "open", "--places", 1, "--json").stdout)["link"]
        press(link.removeprefix(server.url), name="Som", email="som@example.edu")
        page = press("/terminal")
        for command in page.select("details[open] .command"):
            terminal(command.text)

        assert "+class." in terminal("dojo --version")
        assert "Agent Loop Builder" in terminal("dojo list")
        for command in ("solution 63", "author new mine", "serve --demo"):
            assert "came from a class" in terminal(f"dojo {command}", status=2)
        advice = terminal("dojo class students", status=2)
        assert "pip install" in advice and "dojo-quests" not in advice

        terminal(page.select_one("#login .command").text + " && dojo download 63")
        shutil.copyfile(CORPUS / "right" / "beginner_while.py", home / QUEST / "problem.py")
        assert json.loads(terminal("dojo submit 63 --json 2>/dev/null"))["score"] == 100
        assert "not released" in terminal("dojo solution 63", status=2)
        quests.update_quest(scope, QUEST, show_solution=True)
        assert "def agent_loop(" in terminal("dojo solution 63")
        assert "1 of 1 places" in server.teacher("joining").stdout
        assert "joined by link" in server.teacher("students").stdout
        assert "is confirmed" in server.teacher("confirm", "som").stdout
        assert "no joining link" in server.teacher("joining", "close").stdout
