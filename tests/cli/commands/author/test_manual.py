"""The page for authors, followed to the letter."""

import inspect
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import DOJO, ROOT, make_quest, problem, write_files

from dojo.grader import standins
from dojo.grader.judge.client import Grader
from dojo.grader.standins import model

MANUAL = "\n".join(
    (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    for page in ("authors", "models", "scripts")
)


def steps(heading):
    """Each fenced block of a section, as the paragraph before it, its language and its text."""
    section = re.search(rf"^#+ {heading}\n(.*?)^##", MANUAL, re.M | re.S)[1]
    found = re.findall(r"((?:[^\n]+\n)+)\n(`{3,})(\w+)\n(.*?)^\2$", section, re.M | re.S)
    return [(before, language, text) for before, _, language, text in found]


@pytest.mark.slow
def test_the_first_quest_is_sound(dojo):
    env = dojo.env | {"PATH": f"{Path(DOJO).parent}{os.pathsep}{os.environ['PATH']}"}
    script = ""
    for before, language, text in steps("Your first quest"):
        is_command = language in ("console", "sh")
        script += text if is_command else f"cat > {before.split('`')[1]} <<'END'\n{text}END\n"

    result = subprocess.run(
        ["bash", "-ec", script], cwd=dojo.cwd, env=env, capture_output=True, text=True, timeout=600
    )

    assert result.returncode == 0, result.stdout + result.stderr
    assert "2 checks, 1 solution with 20 seeds, 1 known mistake, 1 lesson example" in result.stdout
    assert "2 passed" in result.stdout

    [(_, _, translation)] = steps("Translations")
    write_files(dojo.cwd, {"last-messages/quest.th.toml": translation})
    assert "จะไม่เก็บอะไรเลย" in (
        dojo(
            *("author", "preview", "last-messages", "--lang", "th"),
            *("--answer", "last-messages/mistakes/zero-keeps-all.diff"),
        ).stdout
    )


def test_the_scripted_models_sample_passes_a_right_agent(tmp_path):
    [(_, _, checks)] = steps("The light client")
    agent = """
        def run_agent(client, model, tools, task):
            messages = [{"role": "user", "content": task}]
            while True:
                reply = client.chat.completions.create(
                    model=model, messages=messages, tools=tools.schemas()
                ).choices[0].message
                if not reply.tool_calls:
                    return reply.content
                [call] = reply.tool_calls
                result = tools.call(call.function.name, call.function.arguments)
                messages += [reply, {"role": "tool", "tool_call_id": call.id, "content": result}]
    """

    with Grader(make_quest(tmp_path / "agent", checks)) as grader:
        assert grader.grade(problem(agent), 1).passed
        assert not grader.grade(problem(agent.replace(": result}", ": 'ok'}")), 1).passed


@pytest.mark.parametrize("module", [standins, model], ids=lambda module: module.__name__)
def test_every_stand_in_and_option_is_described(module):
    options = [
        name
        for cls in (standins.Recorder, model.Model)
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    ]

    assert [n for n in (*module.__all__, *options) if not re.search(rf"`{n}\b", MANUAL)] == []
