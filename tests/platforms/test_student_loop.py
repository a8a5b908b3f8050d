"""What a student does, where there is no fork, and on Windows no rlimits or Unix signals."""

import json
import shutil
import threading
import time

import psutil
import pytest
from support import CORPUS, QUEST_63

THAI = "สวัสดี"


def download(system, answer=None):
    result = system("download", "63")
    assert result.returncode == 0, result.stderr
    folder = system.cwd / QUEST_63.name
    if answer:
        shutil.copy(CORPUS / answer, folder / "problem.py")
    return folder


def test_from_download_to_submit(system):
    folder = download(system)

    starter = system("test", cwd=folder)
    assert (starter.returncode, starter.stderr) == (1, "")
    assert "problem.py" in starter.stdout

    shutil.copy(CORPUS / "right/thai_debug_prints.py", folder / "problem.py")
    submitted = system("submit", "--json", cwd=folder)
    assert submitted.returncode == 0, submitted.stderr
    report = json.loads(submitted.stdout)
    assert (report["score"], report["confined"]) == (100, False)
    assert report["receipt"]

    best = {
        quest["id"]: quest["best_score"] for quest in json.loads(system("list", "--json").stdout)
    }
    assert best[QUEST_63.name] == 100


@pytest.mark.parametrize("command", ["lesson", "hint", "list"])
def test_thai_never_stops_a_command_on_cp1252(windows, command):
    result = windows(command, "--lang", "th", cwd=download(windows))

    assert result.returncode == 0
    assert result.stderr.startswith("dojo is in English") and "PYTHONUTF8=1" in result.stderr
    assert result.stdout


def test_thai_from_student_code_is_kept(system):
    folder = download(system)
    source = f"def agent_loop(*a, **k):\n    print('{THAI}')\n    raise ValueError('{THAI}')\n"
    (folder / "problem.py").write_text(source, encoding="utf-8")

    check = json.loads(system("test", "--json", cwd=folder).stdout)["checks"][0]
    shown = system("test", cwd=folder)

    assert check["output"] == f"{THAI}\n"
    assert THAI in check["message"]
    assert (shown.returncode, shown.stderr) == (1, "")
    assert THAI.encode(system.encoding, "backslashreplace").decode() in shown.stdout


def test_the_visible_checks_run_on_windows(windows):
    folder = download(windows, "right/thai_debug_prints.py")

    result = windows("test.py", command=windows.python, cwd=folder)

    assert result.returncode == 0, result.stdout + result.stderr


def test_watch_grades_each_save(system):
    folder = download(system, "wrong/always_initial.py")
    with system.start("watch", "--json", cwd=folder) as watch:
        deadline = threading.Timer(240, watch.kill)
        deadline.start()
        try:
            first = json.loads(watch.stdout.readline())
            shutil.copy(CORPUS / "right/recursive.py", folder / "problem.py")
            second = json.loads(watch.stdout.readline())
        finally:
            deadline.cancel()
            watch.kill()
        # The judge shares this pipe, so it closes only once the judge has ended too.
        watch.communicate(timeout=120)

    assert (first["passed"], second["passed"]) == (False, True)


def test_no_student_process_outlives_a_killed_dojo(system):
    folder = download(system)
    started = folder / "started"
    (folder / "problem.py").write_text(
        f"import threading\nwith open({str(started)!a}, 'w'):\n    threading.Event().wait(100)\n"
    )
    with system.start("test", cwd=folder) as dojo:
        while not (students := holders_of(started)):
            assert dojo.poll() is None
            time.sleep(0.1)
        dojo.kill()

    deadline = time.monotonic() + 60
    while holders_of(started) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert holders_of(started) == [], students


def holders_of(path):
    """The student processes that have a file open. Wine's process ids are not this system's."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if "dojo.grader.processes.student" in (process.info["cmdline"] or ())
        for file in open_files(process)
        if file.path == str(path)
    ]


def open_files(process):
    try:
        return process.open_files()
    except psutil.Error:
        return []


def test_doctor_finds_the_limits_working_on_windows(windows):
    result = windows("doctor", "--json")

    found = json.loads(result.stdout)
    assert [guard for guard in found["guards"] if guard["result"] == "unknown"] == []
    stopped = [guard["id"] for guard in found["guards"] if guard["result"] == "stopped"]
    assert stopped == ["cpu", "wait", "memory", "output", "threads", "disk"]
    assert found["machine"]["system"].startswith("Windows")
    assert found["machine"]["output_encoding"] == "cp1252"
    assert result.returncode == 0
