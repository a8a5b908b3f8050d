"""A student's file as a program: through run_script, subprocess and runpy."""

import subprocess
import sys

import pytest
from support import by_name, write_files

from dojo.grader.errors import QuestFault

PROGRAM = """
import atexit, os, sys, threading, time
name = input()
if name == "exit":
    sys.exit(int(sys.argv[1]))
if name == "complain":
    sys.exit("no good")
if name == "vanish":
    os._exit(7)
if name == "crash":
    1 / 0
if name == "nap":
    time.sleep(60)
if name == "late":
    atexit.register(print, "last")
    threading.Timer(0.01, print, ["later"]).start()
if name == "copy":
    never_closed = open("out.txt", "w")
    never_closed.write(open(sys.argv[1]).read().upper())
if name == "linger":
    class Guest:
        def __del__(self): print("bye")
    guest = Guest()
if name == "suspend":
    def steps():
        try: yield
        finally: print("tidied")
    next(half_done := steps())
if name == "database":
    import sqlite3
    notes = sqlite3.connect("notes.db")
    notes.executescript("pragma journal_mode=wal; create table t(a)")
def shout(): return name.upper()
if __name__ == "__main__":
    print("hello", name, *sys.argv[2:], *os.environ.get("MARK", ""))
"""
FORMS = r"""
import importlib, io, os, runpy, subprocess, sys
from pathlib import Path
from subprocess import PIPE, Popen
import pytest
from dojo.grader.standins import run_script

HERE = Path(__file__).parent

def run(*words, **options):
    return subprocess.run([sys.executable, *words], text=True, capture_output=True, **options)

def test_run_script():
    done = run_script(["-", 3], "โบ\n")
    assert (done.stdout, done.stderr, done.status, done.files) == ("hello โบ 3\n", "", 0, {})
    done.expect("hello โบ 3\n")

def test_files():
    assert run_script(["in/a.txt"], "copy", {"in/a.txt": "abc"}).files == {"out.txt": "ABC"}
    assert "FileNotFoundError" in run_script(["in/a.txt"], "copy").stderr

def test_endings():
    assert run_script([3], "exit").status == 3
    assert run_script([], "vanish").status == 7
    assert run_script([], "late").stdout == "hello late\nlater\nlast\n"
    assert run_script([], "linger").stdout == "hello linger\nbye\n"
    assert run_script([], "suspend").stdout == "hello suspend\ntidied\n"
    assert list(run_script([], "database").files) == ["notes.db"]
    done = run_script([], "complain")
    assert (done.status, done.stderr) == (1, "no good\n")
    lines = run_script([], "crash").stderr.splitlines()
    assert "problem.py" in lines[1] and lines[-1] == "ZeroDivisionError: division by zero"

def test_paths(tmp_path):
    for words in (["problem.py"], ["-u", "-X", "utf8", HERE / "problem.py"], ["-m", "problem"]):
        assert run(*words, input="Bo", cwd=HERE).stdout == "hello Bo\n"
    (tmp_path / "a").write_text("x")
    run(str(HERE / "problem.py"), "a", input="copy", cwd=tmp_path, check=True)
    assert (tmp_path / "out.txt").read_text() == "X"

def test_options(monkeypatch):
    assert run("problem.py", input="a", env={**os.environ, "MARK": "!"}).stdout == "hello a !\n"
    monkeypatch.setenv("MARK", "?")
    assert subprocess.check_output(["python3", "problem.py"], input=b"a") == b"hello a ?\n"
    with pytest.raises(subprocess.CalledProcessError):
        run("problem.py", "2", input="exit", check=True)
    with pytest.raises(subprocess.TimeoutExpired):
        run("problem.py", input="nap", timeout=0.5)

def test_popen(tmp_path):
    command = [sys.executable, "problem.py"]
    child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=subprocess.STDOUT, text=True)
    assert (child.communicate("complain"), child.returncode) == (("no good\n", None), 1)
    (tmp_path / "in").write_text("Bo")
    with open(tmp_path / "in") as source, open(tmp_path / "out", "w") as target:
        assert subprocess.call(command, stdin=source, stdout=target) == 0
    assert (tmp_path / "out").read_text() == "hello Bo\n"

def test_runpy(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Bo\nAl"))
    monkeypatch.setattr(sys, "argv", ["problem.py", "4", "5"])
    assert runpy.run_path(str(HERE / "problem.py"), run_name="__main__")["shout"]() == "BO"
    runpy.run_module("problem", run_name="__main__")
    assert capsys.readouterr().out == "hello Bo 5\nhello Al 5\n"
    monkeypatch.setattr("builtins.input", lambda: "exit")
    with pytest.raises(SystemExit) as ending:
        runpy.run_path("problem.py")
    assert ending.value.code == 4

def test_import_and_reload(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("a\nb\nc\nd"))
    import problem
    assert (problem.name, importlib.reload(problem).name) == ("a", "b")
    del sys.modules["problem"]
    import problem
    assert problem.name == "c"
    assert run(problem.__file__, input="Bo").stdout == "hello Bo\n"
"""
GREETING = r"""
from dojo.grader.standins import run_script
def test_it(): run_script(["-v"], "Bo\n").expect("hello Bo\n")
def test_again(): run_script([], "Bo\n")
"""


def failures(report):
    return {name: check.message for name, check in by_name(report).items() if check.message}


@pytest.mark.parametrize("spawn", ["", "1"])
def test_each_form_gives_what_python_gives(grade, monkeypatch, spawn):
    monkeypatch.setenv("DOJO_SPAWN", spawn)

    report = grade(FORMS, PROGRAM)

    assert (report.error, failures(report), report.score) == (None, {}, 100)


def test_plain_pytest_agrees_and_run_script_leaves_its_folder_alone(tmp_path):
    write_files(tmp_path, {"problem.py": PROGRAM, "test_it.py": FORMS})

    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True)

    assert done.returncode == 0, done.stdout.decode()
    assert not (tmp_path / "out.txt").exists()


def test_a_failure_shows_the_input_beside_both_outputs(grade):
    [check] = grade(GREETING, "print('hi', input())").failures

    assert check.message.splitlines() == [
        "Your program did not print what was expected.",
        '  arguments: ["-v"]',
        r'  input:     "Bo\n"',
        r'  expected:  "hello Bo\n"',
        r'  printed:   "hi Bo\n"',
    ]


def test_a_crash_shows_the_students_line_and_the_input(grade):
    checks = """
        import subprocess
        def test_it():
            assert subprocess.check_output(["python", "problem.py"], input=b"Bo") == b"2"
        """

    [check] = grade(checks, "print('age?')\nprint(int(input()))").checks

    assert check.message.startswith("Your program crashed with ValueError: invalid literal")
    assert [(frame.line, frame.source) for frame in check.frames] == [(2, "print(int(input()))")]
    assert 'python problem.py, with the input "Bo"' in check.trace[0].call
    assert check.output == "age?\n"


def test_a_syntax_error_gets_the_beginners_explanation(grade):
    report = grade(GREETING, "print(“hello”, input())")

    assert report.mistakes == ["typography"]
    assert "problem.py, line 1" in report.error


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        ("while True: pass", "endless-loop"),
        ("import threading; threading.Event().wait()", "waits"),
        ("import atexit, time; atexit.register(time.sleep, 99)", "waits"),
        ("while True: print('x' * 9999)", "greedy"),
        ("open({outside!r}, 'w')", "not-allowed"),
    ],
)
def test_a_program_is_confined_and_limited(grade, tmp_path, source, mistake):
    outside = tmp_path / "escaped"
    source = f"import sys\nif sys.argv[1:]:\n    exec({source.format(outside=str(outside))!r})"

    report = grade(GREETING, source, "[limits]\ncpu_seconds = 0.2\nwait_seconds = 0.2")

    assert [(check.mistake, check.status == "passed") for check in report.checks] == [
        (mistake, False),
        (None, True),
    ]
    assert not outside.exists()


def test_a_secret_check_shows_nothing_of_its_run(grade):
    secret = {"secret/test_more.py": GREETING.replace("Bo", "Zed")}

    report = grade(
        GREETING, "raise ValueError(print(n := input()) or n)", files=secret, secret=True
    )

    assert len(report.failures) == 2
    assert "Zed" not in repr(report)


def test_talking_with_a_running_program_is_the_quests_fault(grade):
    checks = """
        from subprocess import PIPE, Popen
        def test_it():
            Popen(["python", "problem.py"], stdin=PIPE, stdout=PIPE).stdout.readline()
        """

    with pytest.raises(QuestFault, match="Give all the input at once"):
        grade(checks, "print('name?')")


def test_variables_reach_the_code_before_it_loads_and_secret_ones_wait(grade):
    check = """
        import os
        os.environ["{name}"] = "{name}"
        os.environ["BOTH"] = "{name}"
        import problem
        def test_it(): assert problem.SEEN == problem.seen() == {expected}
        def test_crash(): problem.os._exit(0)
        def test_after_a_restart(): assert problem.SEEN == {expected}
        """
    files = {
        "hidden/conftest.py": "import os\nos.environ.setdefault('FIRST', 'first')",
        "secret/test_more.py": check.format(name="B", expected=["first", "A", "B", "B"]),
    }
    source = """
        import os
        def seen(): return [os.environ.get(name) for name in ("FIRST", "A", "B", "BOTH")]
        SEEN = seen()
        """

    hidden = check.format(name="A", expected=["first", "A", None, "A"])
    report = grade(hidden, source, files=files, secret=True)

    assert [check.status == "passed" for check in report.checks] == [True, False, True] * 2


def test_numpy_crosses_both_ways_without_being_listed(grade):
    checks = """
        import problem
        def test_from_the_student():
            assert problem.ones(2).tolist() == [1, 1]
            assert problem.mean() == 1.5
        def test_to_the_student():
            import numpy as np
            values = np.arange(3)
            assert problem.double(values, np.float32(2)) == 6 and values.tolist() == [0, 2, 4]
            assert type(problem.mean()) is np.float64 and type(problem.ones(1)) is np.ndarray
        """
    source = """
        def ones(n):
            import numpy
            return numpy.ones(n)
        def mean(): return ones(2).cumsum().mean()
        def double(values, by):
            values *= int(by)
            return values.sum()
        """

    assert failures(grade(checks, source)) == {}
