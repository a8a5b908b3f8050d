import json
import os
import queue
import subprocess
import threading
import time

import psutil
import pytest
from student_support import RIGHT, WRONG, as_json, download, small_quest, wait_for, write_answer
from support import DOJO

from dojo.cli.watch.keys import key_names


@pytest.fixture
def watch(dojo, tmp_path):
    """A running `dojo watch --json`. `watch()` waits for its next report."""
    download(dojo, small_quest(tmp_path / "double"), WRONG)
    process = dojo.start("watch", "--json", stdout=subprocess.PIPE, stdin=subprocess.DEVNULL)
    lines = queue.Queue()
    threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()
    yield lambda: json.loads(lines.get(timeout=120))
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.wait()
    wait_for(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))


def test_grades_at_start_and_after_each_way_of_saving(dojo, watch):
    problem = dojo.cwd / "problem.py"
    assert watch()["score"] == 50

    problem.write_text(RIGHT)
    assert watch()["score"] == 100

    (dojo.cwd / "new").write_text(WRONG)
    problem.rename(dojo.cwd / "problem.py~")
    (dojo.cwd / "new").rename(problem)
    assert watch()["score"] == 50

    # A file system whose clock is too coarse to tell two saves apart.
    before = problem.stat()
    with problem.open("r+") as file:
        file.write(RIGHT)
    os.utime(problem, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert watch()["score"] == 100


def test_survives_a_save_during_a_run_a_deleted_file_and_a_moved_folder(dojo, watch):
    watch()
    write_answer(dojo.cwd, "import time\ntime.sleep(0.6)\ndef double(n): return 0\n")
    time.sleep(0.3)
    write_answer(dojo.cwd, RIGHT)
    wait_for(lambda: watch()["score"] == 100)

    (dojo.cwd / "problem.py").unlink()
    assert "problem.py" in watch()["error"]

    write_answer(dojo.cwd.rename(dojo.cwd.with_name("moved")), WRONG)
    wait_for(lambda: watch()["score"] == 50)


def test_a_save_ends_a_run_that_hangs(dojo, tmp_path):
    limits = "[limits]\nwait_seconds = 600\ntotal_seconds = 600"
    download(dojo, small_quest(tmp_path / "double", tables=limits), RIGHT)
    with dojo.start("watch", "--json", stdout=subprocess.PIPE, stdin=subprocess.DEVNULL) as process:
        try:
            assert json.loads(process.stdout.readline())["score"] == 100
            (dojo.cwd / "new").write_text("import time\ndef double(n): time.sleep(500)\n")
            (dojo.cwd / "new").replace(dojo.cwd / "problem.py")
            time.sleep(1)
            write_answer(dojo.cwd, WRONG)

            assert json.loads(process.stdout.readline())["score"] == 50
        finally:
            process.terminate()


def test_keys_work_while_a_run_hangs(dojo, terminal, tmp_path):
    limits = "[limits]\nwait_seconds = 600\ntotal_seconds = 600"
    quest = small_quest(tmp_path / "double", top='hints = ["Try times two."]', tables=limits)
    folder = download(dojo, quest, "import time\ndef double(n): time.sleep(500)\n")
    terminal.press(f"cd '{folder}'; '{DOJO}' watch; echo status $?", "Enter")
    terminal.shows("Running the checks")

    terminal.press("r", "h")
    terminal.shows("Try times two.")
    terminal.press("l")
    terminal.shows("Some background.")
    terminal.press("q")
    terminal.shows("status 0")


def test_a_notebook_is_watched_and_a_damaged_one_is_named(dojo, terminal, tmp_path):
    dojo("download", small_quest(tmp_path / "double"))
    folder = dojo.cwd / "double"

    def save(source):
        cells = [{"cell_type": "code", "source": source}]
        (folder / "problem.ipynb").write_text(json.dumps({"cells": cells}))

    save(WRONG)
    terminal.press(f"cd '{folder}'; '{DOJO}' watch", "Enter")
    terminal.shows("Edit problem.ipynb")
    (folder / "problem.ipynb").write_text("{")
    terminal.shows("problem.ipynb is damaged")
    save(RIGHT)
    terminal.shows("Press s to submit")


def test_a_long_lesson_comes_a_page_at_a_time(terminal):
    terminal.press(f"PAGER= '{DOJO}' lesson 63; echo status $?", "Enter")
    assert "Objectives" in terminal.shows("q quit")
    terminal.press(*["Space"] * 30)
    wait_for(lambda: "more lines" not in terminal.shows("q quit"))
    terminal.press("q")
    terminal.shows("status 0")

    terminal.press(f"PAGER='sed -n s/Objectives/Aims/p' '{DOJO}' lesson 63", "Enter")
    wait_for(lambda: terminal.shows("Aims").count("Aims") == 2)


def test_the_pager_shows_all_of_a_long_line_of_a_solution(dojo, terminal, tmp_path):
    reference = RIGHT + "\n" * 200 + f"# {'x' * 150} TAIL\n"
    quest = small_quest(tmp_path / "double", **{"solutions/reference.py": reference})
    folder = download(dojo, quest, RIGHT)
    dojo("submit")

    terminal.press(f"cd '{folder}'; PAGER= '{DOJO}' solution", "Enter")
    terminal.shows("more lines")
    terminal.press("End")
    terminal.shows("TAIL")
    terminal.press("Home")
    terminal.shows("def double")


def test_keys_are_named_alike_on_each_system_and_keyboard():
    assert key_names("H\x1b[B\xe0Pｑๆ\x1b[1;5S") == ["h", "down", "down", "q", "q", "\x1b[1;5s"]


def test_start_ends_in_watch_with_its_keys(dojo, terminal, tmp_path):
    lesson = "# Second\n\n## Task\n\nDo it again.\n\n## More\n\n" + "filler\n\n" * 12 + "The end."
    small_quest(tmp_path / "quests" / "zz-1", top='hints = ["Try times two."]')
    small_quest(tmp_path / "quests" / "zz-2", **{"lesson.md": lesson})
    dojo("config", "quests", tmp_path / "quests")

    terminal.press(f"'{DOJO}' start zz-1; echo status $?", "Enter")
    assert "/100" not in terminal.shows("Some background.")
    terminal.press("r")
    terminal.shows("score 0/100")
    write_answer(dojo.cwd / "zz-1", WRONG)
    terminal.shows("Five becomes ten.")
    terminal.press("h")
    terminal.shows("Try times two.")
    write_answer(dojo.cwd / "zz-1", RIGHT)
    terminal.shows("Press s to submit")
    terminal.press("s")
    screen = terminal.shows("Receipt")
    assert as_json(dojo, "history")[0]["receipt"] in screen
    terminal.press("n")
    terminal.shows("Do it again.")
    terminal.press("l")
    assert "The end." not in terminal.shows("more lines")
    terminal.press("Space")
    terminal.shows("The end.")
    terminal.press("q")
    assert "cd zz-2" in terminal.shows("status 0")


def test_quiz_asks_on_a_terminal_until_it_gets_a_choice(terminal):
    terminal.press(f"'{DOJO}' quiz 63", "Enter")
    terminal.shows("Your answer")
    terminal.press("what", "Enter")
    terminal.shows("Type a letter from a to c.")
    terminal.press("a", "Enter", "a", "Enter", "a", "Enter")
    terminal.shows("of 3 right")


def test_a_helper_is_graded_when_it_appears_and_when_it_is_saved(dojo, watch):
    watch()
    write_answer(dojo.cwd, "from helpers import double\n")
    assert "helpers" in watch()["error"]

    for source, score in ((RIGHT, 100), (WRONG, 50)):
        (dojo.cwd / "new").write_text(source)
        (dojo.cwd / "new").replace(dojo.cwd / "helpers.py")
        assert watch()["score"] == score
