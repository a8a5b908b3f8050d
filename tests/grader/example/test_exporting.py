"""The projects that are made from every bundled quest, and from quests that authors might write."""

import json
import re
import runpy
import sys
import tomllib
from unittest import mock

import pytest
from endpoint_support import serving
from export_support import python
from packaging.requirements import Requirement
from support import QUESTS, make_quest, problem, write_files

from dojo.grader import DojoError, load_quest
from dojo.grader.example import make_project
from dojo.grader.example.exporting import project as exporting
from dojo.grader.example.exporting.porting import package_choices, ported_example
from dojo.grader.example.exporting.requirements import requirements
from dojo.grader.standins.model import HttpError, Model, Reply
from dojo.grader.standins.troubles import Trouble

BUNDLED = sorted(manifest.parent for manifest in QUESTS.glob("*/quest.toml"))
# One process for both, since importing the libraries is most of the cost.
EXAMPLE_THEN_TESTS = """
import importlib, sys, pytest
commands = importlib.import_module(sys.argv.pop() + ".__main__")
getattr(commands, "example", commands.main)()
for name, module in list(sys.modules.items()):
    if "app" in str(getattr(module, "__file__", "")).replace("\\\\", "/").split("/"):
        del sys.modules[name]
sys.exit(pytest.main(["-q"]))
"""


def script_of(quest):
    modules = [name.removesuffix(".py") for name in quest.manifest.files]
    with (
        mock.patch.dict(sys.modules, dict.fromkeys(modules, mock.MagicMock())),
        mock.patch.object(sys, "path", [str(quest.path / "data"), *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
    ):
        return runpy.run_path(str(quest.path / "example.py")).get("SCRIPT")


def playing(script):
    """An answer for `serving`. A scripted failure is a 500, and a stream has a single piece."""
    failed = []

    def turn(request):
        played = script[min(request.number, len(script)) - 1]
        while callable(played):
            played = played(request)
        trouble = played.trouble if isinstance(played, Reply) else played
        if isinstance(trouble, Trouble | BaseException):
            failed.append(trouble.status if isinstance(trouble, HttpError) else 500)
            return "Never sent."
        return played

    create = Model(turn, budget=500).client.chat.completions.create

    def answer(body):
        whole = create(**{k: v for k, v in body.items() if not k.startswith("stream")}).to_dict()
        if failed:
            return failed.pop(), {"error": {"message": "It failed."}}, {"Retry-After": "0"}
        if not body.get("stream"):
            return 200, whole
        delta = whole["choices"][0]["delta"] = whole["choices"][0].pop("message")
        for index, call in enumerate(delta.get("tool_calls") or ()):
            call["index"] = index
        return 200, f"data: {json.dumps(whole)}\n\ndata: [DONE]\n\n".encode()

    return answer


def settings(project):
    return tomllib.loads(project.files["pyproject.toml"].decode())["project"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", BUNDLED, ids=lambda folder: folder.name)
def test_a_bundled_quest_runs_and_passes_its_tests_without_dojo(folder, tmp_path, monkeypatch):
    # The check of each quest has played its example already.
    monkeypatch.setattr(exporting, "sample_trace", lambda quest, files: ("A trace.\n", ""))
    quest = load_quest(folder)
    script = script_of(quest)

    project = make_project(quest, quest.answers("solutions")["reference"])
    write_files(tmp_path, project.files)
    with serving(playing(script)) as server:
        run = python(
            tmp_path, "-c", EXAMPLE_THEN_TESTS, project.name.replace("-", "_"), url=server.url
        )

    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(r"\b([2-9]|\d\d+) passed in", run.stdout), run.stdout
    assert project.notes == []
    needs = {Requirement(line).name for line in settings(project)["dependencies"]}
    assert bool(server.requests) == bool(script) <= ("openai" in needs)
    assert "dojo-quests" not in needs
    assert not any(b"SCRIPT" in text for name, text in project.files.items() if "example" in name)


def test_the_example_keeps_all_that_main_needs_and_nothing_of_the_script(tmp_path):
    source = '''\
        """Heading."""

        from dojo.grader.standins.model import (
            Reply,
            Tool as Wrapped,
        )

        SHARED = "ไทย"  # stays
        ONLY_THERE = "x"


        # About the script.
        def reply(request):
            return Reply(SHARED + ONLY_THERE)


        SCRIPT = [reply]


        def main(client, model):
            from dojo.grader.standins import token

            return Wrapped(token)(SHARED)
    '''

    example = ported_example(make_quest(tmp_path, "", files={"example.py": source}))

    assert example.uses_model
    assert example.source == (
        '"""Heading."""\n\nfrom .standins import Tool as Wrapped\n\nSHARED = "ไทย"  # stays\n\n\n'
        "def main(client, model):\n    from .standins import token\n\n"
        "    return Wrapped(token)(SHARED)\n"
    )


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("from dojo.grader.standins import calls as used", "uses dojo's calls"),
        ("import dojo.grader.standins as used", "imports dojo.grader.standins"),
        ("from answers import CASES as used", "imports answers"),
    ],
)
def test_an_example_that_needs_dojo_or_the_checks_is_left_out(tmp_path, line, reason):
    example = f"{line}\ndef main(client, model):\n    return bool(used)\n"
    files = {"example.py": example, "hidden/answers.py": "CASES = 1"}

    assert reason in ported_example(make_quest(tmp_path, "", files=files)).obstacle


def test_a_script_runs_with_its_data_and_its_checks_find_it(tmp_path):
    visible = '''\
        """Checks."""
        from __future__ import annotations
        from pathlib import Path

        def test_data():
            assert "ไทย" and (Path(__file__).parent / "words/one.txt").read_text() == "Hello"
    '''
    files = {"data/words/one.txt": "Hello", "visible.py": visible}
    quest = make_quest(tmp_path / "greet", "", 'data = ["words/one.txt"]', files)
    work = problem("import sys\nprint(open('words/one.txt').read(), input(), sys.argv[1])\n")

    folder = write_files(tmp_path / "out", make_project(quest, work).files)

    assert python(folder, "-m", "greet", "!", typed="Bo\n").stdout == "Hello Bo !\n"
    assert "2 passed" in python(folder, "-m", "pytest").stdout


@pytest.mark.parametrize(
    ("quest_id", "name"),
    [
        ("Stock_Room.v2", "stock-room-v2"),
        ("json", "my-json"),
        ("problem", "my-problem"),
        ("2048", "my-2048"),
        ("class", "my-class"),
        ("บทเรียน", "quest"),
    ],
)
def test_any_id_and_title_give_a_valid_project(tmp_path, quest_id, name):
    quest = make_quest(tmp_path / quest_id, "", 'summary = """A "quoted"\nสรุป \\\\."""')

    found = settings(make_project(quest, problem("x = 1")))

    assert (found["name"], found["description"]) == (name, 'A "quoted" สรุป \\.')


def test_the_packages_that_the_work_imports_are_needed_too():
    source = """
        import json, helper
        from langgraph.graph import StateGraph
        from opentelemetry.sdk.trace import TracerProvider
        from pydantic_ai import Agent
        import openai, bs4
    """

    lines = requirements(["openai>=2"], problem(source), ["helper.py"])

    assert [line.partition(">=")[0] for line in lines] == [
        *("beautifulsoup4", "langgraph", "openai", "opentelemetry-sdk"),
        "pydantic-ai-slim[openai]",
    ]
    assert "openai>=2" in lines


@pytest.mark.parametrize(
    ("imports", "expected"),
    [
        ("openai", []),
        ("agents", ["openai-agents"]),
        ("pydantic_ai.exceptions", ["pydantic-ai-slim[openai]"]),
        ("langgraph.graph, langchain_openai", ["langchain-openai", "langgraph"]),
        ("deepagents", ["deepagents", "langchain-openai"]),
    ],
)
def test_a_project_depends_only_on_the_framework_that_was_chosen(monkeypatch, imports, expected):
    monkeypatch.setattr(exporting, "sample_trace", lambda quest, work: ("", ""))
    quest = load_quest(QUESTS / "quest-86-any-framework")

    project = make_project(quest, problem(f"import {imports}"))

    needs = [line.partition(">=")[0] for line in settings(project)["dependencies"]]
    assert needs == sorted([*expected, "openai"])
    assert not any(b"ONLY_IF_IMPORTED" in content for content in project.files.values())


@pytest.mark.parametrize("value", ['["rich"]', '{"rich": "rich"}', "dict(rich=[])", "{[]: []}"])
def test_choices_that_cannot_be_read_are_the_quests_fault(tmp_path, value):
    quest = make_quest(tmp_path, "", files={"example.py": f"ONLY_IF_IMPORTED = {value}"})

    with pytest.raises(DojoError, match=r"ONLY_IF_IMPORTED in the example\.py"):
        package_choices(quest)


def test_keys_are_told_from_placeholders_and_from_the_quests_own(tmp_path, monkeypatch):
    made_up, mine = "sk-" + "x9" * 12, "an-unusual-kind-of-secret"
    quest = make_quest(tmp_path, "", files={"starter.py": f"SAMPLE = '{made_up}'"})
    monkeypatch.setenv("GATEWAY_API_KEY", mine)

    for fine in (made_up, "sk-put-your-own-key-here", "task-1234567890-1234567890", "sk-[a-z0-9]+"):
        assert make_project(quest, problem(f"X = '{fine}'"))
    for key in (mine, "sk-ant-api03-" + "Zz" * 20, "AIza" + "b7" * 18, "hf_" + "aB" * 17):
        with pytest.raises(DojoError, match=r"line 2 of problem\.py"):
            make_project(quest, problem(f"\nX = '{key}'"))


def test_code_with_a_client_of_its_own_needs_only_that_library(tmp_path):
    example = "import problem\nSCRIPT = ['Hi']\ndef main(client, model):\n    return problem.NAME\n"
    quest = make_quest(tmp_path / "own", "", "endpoint = true", {"example.py": example})
    work = problem("NAME = 'Bo'\ndef later():\n    import anthropic, dojo.grader\n")

    project = make_project(quest, work)

    assert [Requirement(line).name for line in settings(project)["dependencies"]] == ["anthropic"]
    assert b"ANTHROPIC_API_KEY" in project.files["README.md"]
    assert "problem.py imports dojo" in project.notes[0]
    assert python(write_files(tmp_path / "out", project.files), "-m", "own").stdout == "Bo\n"


def test_a_frameworks_error_is_explained_and_its_traces_stay_at_home(tmp_path, monkeypatch):
    example = (
        "import problem\nSCRIPT = ['Hi']\ndef main(client, model):\n    return problem.ask()\n"
    )
    quest = make_quest(tmp_path / "own", "", "endpoint = true", {"example.py": example})
    source = """
        import os, openai
        def ask():
            print("off:", os.environ.get("OPENAI_AGENTS_DISABLE_TRACING"))
            try:
                openai.OpenAI().chat.completions.create(model="x", messages=[])
            except openai.OpenAIError as error:
                raise RuntimeError("No such model.") from error
    """
    monkeypatch.setattr(exporting, "sample_trace", lambda quest, work: ("", ""))
    folder = write_files(tmp_path / "out", make_project(quest, problem(source)).files)

    with serving(lambda body: (404, {"error": {"message": "No."}})) as server:
        run = python(folder, "-m", "own", url=server.url)

    assert (run.returncode, run.stdout) == (2, "off: 1\n")
    assert "could not be asked: No such model." in run.stderr and "Traceback" not in run.stderr
