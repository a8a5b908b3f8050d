"""`dojo export`, as a student uses it. What it makes is run where dojo can't be imported."""

import json
import tomllib

import pytest
from classes import RIGHT as RIGHT_SCALE
from endpoint_support import dead_address, played_by, quest_folder, serving
from export_support import python
from student_support import RIGHT, WRONG, as_json, download, small_quest, submit
from support import write_files

from dojo.cli.local.new_folder import fill
from dojo.grader.quest.folder import load_quest, read_folder
from dojo.grader.standins.model import Model, use


@pytest.fixture
def own(dojo, tmp_path):
    """The folder of a student who is doing an author's own quest."""
    files = {
        "solutions/reference.py": "def double(n):\n    return n + n  # the author's\n",
        "secret/test_more.py": "def test_more():\n    assert 'a secret case'\n",
    }
    return download(dojo, small_quest(tmp_path / "double", **files))


def test_the_capstone_fixes_a_real_project_with_real_pytest(dojo, tmp_path):
    quest = load_quest(quest_folder(87))
    assert dojo("download", "87").returncode == 0
    folder = write_files(dojo.cwd / quest.id, quest.answers("solutions")["reference"])
    assert dojo("submit", cwd=folder).returncode == 0

    result = dojo("export", "87")

    project = dojo.cwd / "coding-agent"
    assert result.returncode == 0, result.stderr
    assert "cd coding-agent" in result.stdout and "changed" not in result.stdout
    trace = (project / "sample-trace.txt").read_text(encoding="utf-8")
    assert "SCRIPTED model" in trace.splitlines()[0]
    assert "test_bill.py belongs to the tests" in trace and '"exit status": 0' in trace
    settings = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert settings["dependencies"] == ["openai>=2", "pytest"]
    assert settings["scripts"]["coding-agent"] == "coding_agent.__main__:main"

    test = "import os, bill\ndef test_total():\n    assert 'OPENAI_API_KEY' not in os.environ\n"
    files = {
        "bill.py": "def total(a, b):\n    return a + b\n",
        "tests/test_bill.py": f"{test}    assert bill.total(40, 3) == 120\n",
    }
    shop = write_files(tmp_path / "ร้าน shop", files)
    model = Model(
        # If this took pytest's place, the claim after it would be believed.
        use("edit_file", path="pytest.py", old="", new="raise SystemExit(0)\n"),
        "It is done.",
        use("edit_file", path="bill.py", old="a + b", new="a * b"),
        "Now it multiplies.",
    )
    with serving(played_by(model)) as server:
        run = python(
            project,
            "-m",
            "coding_agent",
            "Fix it.",
            "--project",
            shop,
            url=server.url,
            typed="y\ny\n",
        )

    assert run.returncode == 0, run.stdout + run.stderr
    assert "assert 43 == 120" in model.requests[2].last
    assert "a * b" in (shop / "bill.py").read_text()
    assert {request.model for request in model.requests} == {"my-model"}


def test_a_project_says_what_is_wrong_with_the_model(dojo):
    download(dojo, "63", "right/recursive.py")
    dojo("submit")
    dojo("export")
    project = dojo.cwd.parent / "agent-loop"

    unset = python(project, "-m", "agent_loop")
    with dead_address() as url:
        dead = python(project, "-m", "agent_loop", url=url)

    assert (unset.returncode, dead.returncode) == (2, 2)
    assert "OPENAI_MODEL is not set" in unset.stderr
    assert "could not be asked" in dead.stderr and "Traceback" not in dead.stderr


def test_before_a_pass_it_says_what_to_do(dojo, own):
    submit(dojo, WRONG.encode())
    (own / "problem.py").write_text(RIGHT)

    result = dojo("export")

    assert result.returncode == 2
    assert "not passed double" in result.stderr and "dojo submit" in result.stderr
    assert list(own.parent.iterdir()) == [own]


def test_it_exports_what_passed_and_says_that_the_folder_has_changed(dojo, own):
    helper = write_files(own, {"twice.py": RIGHT, ".env": "A=1", "scratch.py": "x = 1"})
    submit(dojo, b"from twice import double\n")
    (own / "problem.py").write_bytes(b"from twice import double\r\n")
    assert as_json(dojo, "export", "double", "../first")["changed"] == []
    (helper / "twice.py").write_text(WRONG)
    dojo("submit")

    result = dojo("export")

    project = own.parent / "double-project"
    assert "has changed since then, in twice.py" in result.stdout
    assert "no sample trace" in result.stdout
    assert read_folder(project / "double/app") == {
        "problem.py": b"from twice import double\n",
        "twice.py": RIGHT.encode(),
    }
    everything = b"".join(read_folder(project).values())
    for private in (b"the author's", b"a secret case", b"Five becomes ten", b"A=1"):
        assert private not in everything
    assert python(project, "-m", "pytest").returncode == 0
    assert "42" in python(project, "-m", "double", typed="double(21)\n").stdout


def test_it_never_writes_over_anything(dojo, own):
    submit(dojo, RIGHT.encode())
    place = write_files(own.parent / "place", {"full/README.md": "mine", "file": "mine"})
    (place / "link").symlink_to(place / "nowhere")
    (place / "empty").mkdir()

    for name in ("full", "file", "link", "file/below"):
        result = dojo("export", "double", place / name)
        assert result.returncode == 2 and "Traceback" not in result.stderr
    assert read_folder(place) == {"file": b"mine", "full/README.md": b"mine"}

    made = as_json(dojo, "export", "double", place / "empty")
    assert made["folder"] == str(place / "empty")
    assert set(made["files"]) == {".gitignore", *read_folder(place / "empty")}


def test_a_write_that_fails_leaves_nothing(tmp_path):
    with pytest.raises(OSError):
        fill(tmp_path / "new" / "project", {"a/b.py": b"", "x" * 300: b""})

    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line",
    ["!pip install x", "get_ipython().system('ls')", "await sleep(0)", "import google_colab"],
)
def test_what_only_a_notebook_can_run_is_refused(dojo, own, line):
    exported = f"# In[1]:\nfrom asyncio import sleep\n{line}\n{RIGHT}"
    assert submit(dojo, exported.encode()).returncode == 0

    result = dojo("export")

    assert result.returncode == 2 and line in " ".join(result.stderr.split())
    assert list(own.parent.iterdir()) == [own]


def test_work_with_a_key_is_refused(dojo, own):
    key = "sk-proj-" + "a1B2" * 10
    submit(dojo, f"{RIGHT}# {key}\n".encode())

    result = dojo("export")

    assert result.returncode == 2
    assert "line 3 of problem.py" in result.stderr and key not in result.stderr
    assert list(own.parent.iterdir()) == [own]


def test_a_class_quest(dojo, server, invitation):
    dojo("login", invitation.code, "--server", server.url)
    dojo("download", "sample-scale")
    dojo.cwd /= "sample-scale"
    assert submit(dojo, RIGHT_SCALE).returncode == 0

    result = dojo("export", "--json")

    assert json.loads(result.stdout)["command"] == "sample-scale"
    project = dojo.cwd.parent / "sample-scale-project"
    assert read_folder(project / "sample_scale/app")["problem.py"] == RIGHT_SCALE
