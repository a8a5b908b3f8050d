import os
import py_compile
import subprocess
import sys

import pytest
from endpoint_support import TRACK
from student_support import RIGHT, WRONG, small_quest, write_answer
from support import QUEST_63, make_quest, write_files

from dojo.grader.errors import QuestFault
from dojo.grader.quest.folder import load_quest
from dojo.grader.quest.scaffold import student_files

VISIBLE = '''
    """Checks."""
    from __future__ import annotations

    import random
    from problem import double

    def test_five():
        """Five becomes สิบ."""
        assert double(random.choice([5])) == 10
'''
QUICK = "[limits]\ncpu_seconds = 0.3\nwait_seconds = 5\nmemory_mb = 64"


def scaffold(tmp_path, answer, visible=VISIBLE, **options):
    files = {"visible.py": visible} if visible else {}
    quest = load_quest(small_quest(tmp_path / "double", **options, **files))
    folder = write_files(tmp_path / "งาน 作业", student_files(quest))
    write_answer(folder, answer)
    return folder


def run_script(folder, cwd=None, **env):
    """With -S nothing is installed. Standard input stays open, as a terminal's does."""
    reader, writer = os.pipe()
    try:
        return subprocess.run(
            [sys.executable, "-S", folder / "test.py"],
            cwd=cwd or folder,
            env=os.environ | {"PYTHONIOENCODING": "utf-8", "PYTHONDONTWRITEBYTECODE": ""} | env,
            stdin=reader,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    finally:
        os.close(reader)
        os.close(writer)


@pytest.mark.parametrize("folder", TRACK, ids=lambda folder: folder.name)
def test_the_first_tracks_starters_fail_and_references_pass_with_no_package(tmp_path, folder):
    quest = load_quest(folder)
    write_files(tmp_path, student_files(quest))
    starter = run_script(tmp_path)
    write_files(tmp_path, quest.answers("solutions")["reference"])
    reference = run_script(tmp_path)

    assert (starter.returncode, starter.stderr) == (1, "")
    assert (reference.returncode, reference.stderr) == (0, ""), reference.stdout


def test_a_failure_shows_the_rule_and_both_values(tmp_path):
    result = run_script(scaffold(tmp_path, WRONG))

    assert result.returncode == 1
    assert "FAIL  Five becomes สิบ." in result.stdout
    assert "got:      7\n      expected: 10" in result.stdout


def test_works_from_anywhere_beside_scratch_modules_on_a_windows_code_page(tmp_path):
    folder = scaffold(tmp_path, "print('ไทย ✓')\n" + RIGHT)
    write_files(folder, {f"{name}.py": "1 / 0" for name in ("random", "unittest", "ast", "time")})

    result = run_script(folder, cwd=tmp_path, PYTHONIOENCODING="cp1252")

    assert (result.returncode, result.stderr) == (0, "")
    assert "1 of 1 visible checks pass" in result.stdout
    assert not list(folder.glob("__pycache__/problem*"))


def test_stale_bytecode_and_optimize_cannot_pass_a_wrong_answer(tmp_path):
    folder = scaffold(tmp_path, RIGHT)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(folder / "problem.py", invalidation_mode=unchecked, optimize=1)
    write_answer(folder, WRONG)

    assert run_script(folder, PYTHONOPTIMIZE="1").returncode == 1


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: pass", "problem.py, line 2"),
        ("while True: print('x' * 999)", "did not finish"),
        ("while True:\n  try: sum(range(9999))\n  except BaseException: pass", "did not finish"),
        ("return input()", "Take out the call to input()"),
        ("import os; os._exit(0)", "Use return"),
        ("return double(n)", "keeps calling itself"),
        ("breakpoint()", "got:      None"),
        ("import threading; threading.Timer(999, print).start()", "got:      None"),
        ("return (", "SyntaxError"),
    ],
)
def test_unruly_code_gets_a_short_failure(tmp_path, body, said):
    result = run_script(scaffold(tmp_path, f"def double(n):\n {body}\n", tables=QUICK))

    assert result.returncode == 1
    assert said in result.stdout
    assert len(result.stdout) < 2000


@pytest.mark.parametrize("line", ["import time; time.sleep(999)", "sum(range(10**15))"])
def test_a_hang_while_the_file_loads_is_stopped(tmp_path, line):
    limits = "[limits]\ncpu_seconds = 0.1\nwait_seconds = 0.1"

    assert run_script(scaffold(tmp_path, f"{line}\n{RIGHT}", tables=limits)).returncode == 1


def test_runs_unittest_classes_coroutines_and_checks_that_the_student_appends(tmp_path):
    visible = """
        import unittest
        from problem import double

        class DoubleTest(unittest.TestCase):
            def test_each(self):
                for n in (2, 3):
                    with self.subTest(n):
                        self.assertEqual(double(n), 2 * n)

        async def test_later():
            assert double(4) == 8

        if __name__ == "__main__":
            unittest.main()
    """
    folder = scaffold(tmp_path, WRONG, visible)
    with (folder / "test.py").open("a") as file:
        file.write("\ndef test_mine():\n    assert double(2) == 4\n")

    result = run_script(folder)

    assert [line for line in result.stdout.splitlines() if line[:4] in ("ok  ", "FAIL")] == [
        "FAIL  each",
        "FAIL  later",
        "ok    mine",
    ]


def test_without_visible_checks_it_only_loads_the_code(tmp_path):
    folder = scaffold(tmp_path, WRONG, visible=None)
    loads = run_script(folder)
    write_answer(folder, "def double(")

    assert "no visible checks" in loads.stdout
    assert (loads.returncode, run_script(folder).returncode) == (0, 1)


@pytest.mark.parametrize(
    ("checks", "status"),
    [
        ("from dojo.grader.standins import run_script\ndef test_it(): run_script()", 0),
        ("def test_it():\n    import problem", 0),
        ("from problem import name\ndef test_it(): assert name", 1),
    ],
)
def test_without_visible_checks_only_an_imported_file_is_run(tmp_path, checks, status):
    quest = make_quest(tmp_path / "quest", checks)
    folder = write_files(tmp_path / "work", student_files(quest))

    write_answer(folder, "name = input()")
    assert run_script(folder, cwd=tmp_path).returncode == status

    write_answer(folder, "name = input(")
    assert "never closed" in run_script(folder).stdout


def test_the_quests_text_is_never_read_as_a_template(tmp_path):
    text = "# {{ 7 * 7 }} {% raw %} {# coding\n"
    texts = dict.fromkeys(("lesson.md", "starter.py", "visible.py", "data/table.csv"), text)
    quest = load_quest(small_quest(tmp_path / "q", top='data = ["table.csv"]', **texts))

    files = student_files(quest)

    own = ["README.md", "problem.py", "table.csv", "test.py"]
    assert all(text.encode() in content for content in map(files.get, own))


def test_a_starters_encoding_line_stays_on_top(tmp_path):
    starter = "# coding: cp874\n# ไทย\n".encode("cp874")
    quest = load_quest(small_quest(tmp_path / "q", **{"starter.py": starter}))

    assert student_files(quest)["problem.py"] == starter


def test_visible_checks_that_cannot_be_read_are_the_quests_fault(tmp_path):
    with pytest.raises(QuestFault, match=r"visible\.py:1"):
        student_files(load_quest(small_quest(tmp_path / "q", **{"visible.py": "def ("})))


def test_a_student_gets_no_hidden_check_and_no_solution():
    quest = load_quest(QUEST_63)
    received = b"".join(student_files(quest).values())

    assert quest.answers("solutions")["reference"]["problem.py"] not in received
    assert b"import pytest" not in received
    assert b"@pytest" not in received
