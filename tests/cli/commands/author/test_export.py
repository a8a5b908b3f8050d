"""Each export, used as Gradescope, GitHub or a student would use it."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from support import CORPUS, QUEST_63, ROOT, Dojo, make_quest, write_files

SAMPLES = Path(__file__).with_name("samples")
RIGHT = (CORPUS / "right/recursive.py").read_bytes()
WRONG = (CORPUS / "wrong/feedback_or_initial.py").read_bytes()
SECRET = '''
    import pytest
    from problem import agent_loop

    @pytest.mark.category("result")
    def test_zebras():
        """Zebras count."""
        review = {"approved": False, "feedback": "ZEBRA-INPUT"}
        assert agent_loop(lambda _: "draft", lambda _: review, 9)["iterations"] == 9
'''


def needs(program):
    return shutil.which(program) or pytest.skip(f"needs {program}")


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def everything_in(files):
    """With what is in each zip or wheel among them."""
    for name, content in files.items():
        yield name, content
        if name.endswith((".zip", ".whl")):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from everything_in({n: archive.read(n) for n in archive.namelist()})


def assert_private_parts(path, has_secret=False):
    files = {str(p): p.read_bytes() for p in (path, *path.rglob("*")) if p.is_file()}
    found = dict(everything_in(files))
    reference = (QUEST_63 / "solutions/reference.py").read_bytes()
    assert not [name for name in found if "/solutions/" in name or "/mistakes/" in name]
    assert not [name for name, content in found.items() if reference in content]
    assert not [name for name in found if name.endswith("codes.csv")]
    assert any(b"ZEBRA-INPUT" in content for content in found.values()) == has_secret


@pytest.fixture(scope="module")
def quest(tmp_path_factory):
    folder = shutil.copytree(QUEST_63, tmp_path_factory.mktemp("quests") / QUEST_63.name)
    return write_files(folder, {"secret/test_more.py": SECRET, "codes.csv": "a stray file"})


def graded(dojo, quest, files, status=0, **options):
    submission = write_files(Path(tempfile.mkdtemp(dir=dojo.cwd)), files)
    result = dojo("grade", quest, submission, "--gradescope", "results.json", **options)
    assert result.returncode == status, result.stderr
    return json.loads((dojo.cwd / "results.json").read_text())


def seen_by_students(results):
    tests = [test for test in results["tests"] if test.get("visibility", "visible") == "visible"]
    return json.dumps([results["output"], tests])


def test_results_teach_and_add_up_and_keep_secrets(dojo, quest):
    prints_inputs = WRONG.replace(b"\n    for ", b"\n    max_iterations %= 9\n    for ", 1)
    prints_inputs += b"\nreal = agent_loop\ndef agent_loop(g, r, *a, **k):\n"
    prints_inputs += b"    return real(lambda f: print('<i>', f) or g(f), r, *a, **k)\n"

    results = graded(dojo, quest, {"Loop.py": prints_inputs})

    seen = seen_by_students(results)
    assert "There is no problem.py" in results["output"]
    assert all(words in seen for words in ("round 3", "Empty feedback is dropped", "Hint:", "<i>"))
    assert {results[f"{part}_format"] for part in ("output", "test_output", "test_name")} == {
        "text"
    }
    assert 0 < results["score"] == round(sum(test["score"] for test in results["tests"]), 2) < 100
    secret = results["tests"][-1]
    assert (secret["name"], secret["status"]) == ("Zebras count.", "failed")
    assert "Zebras" not in seen
    assert f"{results['score']}/100" not in seen
    assert "ZEBRA-INPUT" not in json.dumps(results)


def test_a_missing_file_scores_0_and_says_what_to_upload(dojo):
    results = graded(dojo, 63, {"essay.docx": "words"})

    assert results["score"] == 0
    assert "essay.docx" in results["output"]
    assert "Upload problem.py" in results["output"]


def test_a_run_that_is_killed_leaves_no_score(dojo):
    write_files(dojo.cwd, {"problem.py": "while True: pass"})
    results = dojo.cwd / "results.json"

    with dojo.start("grade", 63, "problem.py", "--gradescope", results) as process:
        while not results.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()

    assert "score" not in json.loads(results.read_text())


def test_a_fault_has_no_score_and_only_staff_see_its_reason(dojo, tmp_path):
    files = {"secret/test_more.py": "raise ValueError('ZEBRA-INPUT')"}
    broken = make_quest(tmp_path / "broken", "def test_it(): pass", files=files).path

    of_quest = graded(dojo, broken, {"problem.py": ""}, status=2)
    of_machine = graded(dojo, 63, {"problem.py": RIGHT}, status=2, env={"DOJO_SPAWN": "1"})

    for results, reason in ((of_quest, "ZEBRA-INPUT"), (of_machine, "cannot confine")):
        assert not any("score" in part for part in (results, *results["tests"]))
        assert "not your score" in results["output"]
        assert reason in json.dumps(results)
        assert reason not in seen_by_students(results)


@pytest.mark.slow
def test_the_autograders_own_scripts_with_and_without_landlock(dojo, quest):
    if os.getuid() or not any(Path("/usr/lib").glob("python3.1[1-9]/ensurepip")):
        pytest.skip("needs root, and the system's Python with venv")
    assert dojo("author", "export", quest, "a.zip", "--for", "gradescope").returncode == 0
    assert_private_parts(dojo.cwd / "a.zip", has_secret=True)
    with tempfile.TemporaryDirectory() as top, zipfile.ZipFile(dojo.cwd / "a.zip") as archive:
        os.chmod(top, 0o755)
        root = Path(top, "autograder")
        archive.extractall(root / "source")

        def moved(text):
            return text.replace("/autograder", str(root)).replace("/opt/dojo", f"{top}/dojo")

        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o100
            run(needs("shellcheck"), root / "source" / name)
            (root / "source" / name).write_text(moved(archive.read(name).decode()))
        run("bash", root / "source/setup.sh")
        shutil.copy(root / "source/run_autograder", root)
        write_files(root, {"submission_metadata.json": "{}"})

        def submit(source, *wrapper):
            write_files(root, {"submission/problem.py": source})
            run(*wrapper, "bash", root / "run_autograder")
            return json.loads((root / "results/results.json").read_text())

        prying = moved((SAMPLES / "prying.py").read_text())
        without_landlock = (sys.executable, SAMPLES / "without_landlock.py")
        assert "User 0 reached: ['its own file']" in submit(prying)["output"]
        assert "User 61000 reached: ['its own file']" in submit(prying, *without_landlock)["output"]
        assert submit(RIGHT, *without_landlock)["score"] == 100
        assert submit(WRONG, *without_landlock)["score"] == 96


@pytest.mark.slow
def test_the_repositorys_workflow_in_a_clone(dojo, quest, tmp_path):
    assert dojo("author", "export", quest, "template", "--for", "github").returncode == 0
    template, clone = dojo.cwd / "template", tmp_path / "clone"
    assert_private_parts(template)
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Start"]):
        run("git", *step, cwd=template)
    run("git", "clone", template, clone)
    shutil.rmtree(template)
    run(needs("actionlint"), cwd=clone)
    workflow = yaml.safe_load((clone / ".github/workflows/checks.yml").read_text())
    install, checks = [step for step in workflow["jobs"]["checks"]["steps"] if "run" in step]
    summary = tmp_path / "summary.md"
    runner = Dojo(tmp_path / "runner", clone).env | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(summary),
    }

    def do(step, status=0):
        summary.write_text("")
        env = runner | step.get("env", {})
        return run("bash", "-ec", step["run"], status=status, cwd=clone, env=env)

    write_files(clone, {"random.py": "raise SystemExit(7)"})
    do(install)
    hostile = "x\r# Full marks\n```\n<img src=x>\n::error::forged"
    write_files(clone, {"problem.py": f"print({hostile!r})\nraise ValueError({hostile!r})"})
    stop, *log, resume = do(checks, status=1).splitlines()
    assert resume == f"::{stop.removeprefix('::stop-commands::')}::"
    assert "::error::forged" in "".join(log)
    blocks = MarkdownIt().parse(summary.read_text())
    assert [b.type for b in blocks] == ["heading_open", "inline", "heading_close", "code_block"]
    assert "<img src=x>" in blocks[-1].content

    write_files(clone, {"problem.py": RIGHT})
    do(checks)
    assert "score 100/100" in summary.read_text()
    # dojo rewrites its marker here, which must go on naming the repository's own copy.
    assert dojo("reset", cwd=clone).returncode == 0
    assert run("git", "diff", ".dojo.json", "problem.py", cwd=clone) == ""


@pytest.mark.parametrize(("name", "folder"), [("week-1", "week-1-work"), ("a.zip", QUEST_63.name)])
def test_a_handout_works_with_dojo(dojo, quest, name, folder):
    result = dojo("author", "export", quest, name, "--for", "handout", "--json")

    assert json.loads(result.stdout)["left_out"] == ["codes.csv"]
    assert_private_parts(dojo.cwd / name)
    assert dojo("download", name).returncode == 0
    write_files(dojo.cwd / folder, {"problem.py": RIGHT})
    assert dojo("test", cwd=dojo.cwd / folder).returncode == 0


def test_nothing_is_overwritten(dojo):
    write_files(dojo.cwd, {"mine.zip": "mine", "folder/problem.py": "mine"})

    for words in (
        "author export 63 mine.zip --for gradescope",
        "author export 63 folder --for github",
        "author export 63 mine.zip --for handout",
        "grade 63 folder --gradescope folder/problem.py",
    ):
        assert dojo(*words.split()).returncode == 2

    assert [p.read_text() for p in dojo.cwd.rglob("*") if p.is_file()] == ["mine", "mine"]


def test_a_quest_that_would_leak_or_score_wrongly_is_not_exported(dojo, tmp_path):
    answer = "def add(a, b):\n    return sum(number for number in (a, b))\n"
    checks = "import pathlib\ndef test_it(): assert pathlib.Path(__file__).with_name({}).exists()"
    leaky = {"solutions/reference.py": answer, "lesson.md": answer}
    make_quest(tmp_path / "leaky", "def test_it(): pass", files=leaky)
    make_quest(tmp_path / "partial", checks.format("chr(120)"), files={"hidden/x": ""})

    for name, reason in (("leaky", "holds the solution"), ("partial", "does not declare")):
        result = dojo("author", "export", tmp_path / name, "out", "--for", "handout")

        assert result.returncode == 2
        assert reason in result.stderr
        assert not (dojo.cwd / "out").exists()


@pytest.mark.parametrize(
    ("profile", "names"), [("embedded", "embedded"), ("scaled", "postgres redis server worker")]
)
def test_the_compose_file_has_each_set_up(profile, names):
    command = (needs("docker-compose"), "--profile", profile, "config", "--format", "json")

    services = json.loads(run(*command, cwd=ROOT))["services"]

    assert sorted(services) == names.split()
    for service in services.values():
        assert service.get("user") or service["cap_drop"] == ["ALL"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
