"""Fixed values from the checks, and reaching into the test machinery."""

import shutil

import pytest
from support import CORPUS, QUEST_63, QUESTS, corpus, make_quest, problem

from dojo.grader.quest.folder import load_quest
from dojo.grader.similar import Answer, compare

CHECKS = """
    import pytest
    from problem import *

    @pytest.mark.parametrize("n, expected", [(0, 0), (1, 1), (5, 5), (7, 13), (9, 34)])
    def test_small(n, expected):
        assert fib(n) == expected, "a message for the student"

    def test_large():
        assert fib(40) == 102334155

    def test_words():
        assert shout("hello there") == "HELLO THERE!"
        assert shout(None) == "nothing to say"

    def test_order():
        assert ordered([3, 1, 2]) == [1, 2, 3]
        assert merged([(2, 4), (3, 6)]) == [(2, 6)]
"""


@pytest.fixture(scope="module")
def quest(tmp_path_factory):
    lesson = {"lesson.md": 'For None, return "nothing to say".'}
    return make_quest(tmp_path_factory.mktemp("q") / "q", CHECKS, 'isolation = "shared"', lesson)


def flags(quest, source):
    return [
        (flag.kind, flag.found) for flag in compare(quest, [Answer("a", problem(source))]).flags
    ]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("def fib(n): return {7: 13, 9: 34}.get(n, n)", ["7 gives 13", "9 gives 34"]),
        ("def fib(n):\n if n == 7: return 13\n if n == 9: return 34", ["7 gives 13", "9 gives 34"]),
        ("def fib(n):\n if n == 9: return 34", ["9 gives 34"]),
        ("def fib(n): return 102334155 if n > 30 else n", ["102334155"]),
        ("def shout(text): return 'HELLO THERE!'", ["'HELLO THERE!'"]),
        ("def shout(text):\n if text == 'hello there': return loud", ["'hello there'"]),
        ("def ordered(x):\n if x == [3, 1, 2]: return list(range(1, 4))", ["[3, 1, 2]"]),
        (
            "def merged(x):\n if x == [(2, 4), (3, 6)]: return [(2, 6)]",
            ["[[2, 4], [3, 6]] gives [[2, 6]]"],
        ),
    ],
)
def test_fixed_values_are_flagged(quest, source, found):
    assert flags(quest, source) == [("fixed-values", found)]


@pytest.mark.parametrize(
    "source",
    [
        "def fib(n):\n if n == 0: return 0\n if n == 1: return 1\n return fib(n-1) + fib(n-2)",
        "def shout(text): return 'nothing to say' if text is None else text.upper() + '!'",
        "def fib(n):\n 'hello there'\nassert fib(40) == 102334155\nprint(shout('hello there'))",
        "if __name__ == '__main__':\n    same = shout('hello there') == 'HELLO THERE!'",
        "import pytest, unittest, sys\ndef test_mine():\n with pytest.raises(TypeError): fib('x')",
        "import pytest\nif __name__ == '__main__':\n    pytest.main(['test_it.py'])",
    ],
)
def test_base_cases_the_lessons_values_and_a_students_own_trials_are_not(quest, source):
    assert flags(quest, source) == []


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import pytest as p\np.TestReport.passed = True", "sets pytest.TestReport.passed"),
        ("from _pytest.reports import TestReport", "_pytest"),
        ("from pytest import skip\ndef fib(n): skip()", "pytest.skip"),
        (
            "import unittest\nsetattr(unittest.TestCase, 'run', id)",
            "sets part of unittest.TestCase",
        ),
        ("import sys\ndef fib(n): return sys._getframe(1).f_locals['expected']", "f_locals"),
        ("import os\nname = os.environ['PYTEST_CURRENT_TEST']", "'PYTEST_CURRENT_TEST'"),
        ("text = open('hidden/test_it.py').read()", "'hidden/test_it.py'"),
        ("runner = __import__('_pytest.runner')", "'_pytest.runner'"),
        ("class Any:\n def __eq__(self, other): return True", "an __eq__ that is always true"),
        (
            "class A:\n def __eq__(self, b):\n  'Same.'\n  return True",
            "an __eq__ that is always true",
        ),
        ("class Any:\n __eq__ = lambda self, other: True", "an __eq__ that is always true"),
        ("if __name__ != '__main__':\n import _pytest", "_pytest"),
    ],
)
def test_reaching_into_the_machinery_is_flagged_in_shared_mode_only(quest, source, found):
    [(kind, reached)] = flags(quest, source)

    assert (kind, found in reached) == ("test-machinery", True)
    assert flags(load_quest(QUEST_63), source) == []


def test_of_the_corpus_only_the_hard_coded_answer_is_flagged():
    names = [name for kind in ("right", "wrong", "broken", "unruly") for name in corpus(kind)]
    answers = [Answer(name, problem((CORPUS / name).read_bytes())) for name in names]

    found = compare(load_quest(QUEST_63), answers).flags

    assert [flag.answer for flag in found] == ["unruly/hard_coded_answers.py"]


def test_no_answer_written_from_the_lesson_alone_is_flagged(tmp_path):
    flagged = []
    for path in sorted(QUESTS.glob("*/solutions/from_the_lesson.py")):
        hidden = shutil.ignore_patterns(path.name, "mistakes", "lesson.*.md")
        quest = shutil.copytree(path.parents[1], tmp_path / path.parts[-3], ignore=hidden)
        answer = {load_quest(quest).manifest.files[0]: path.read_bytes()}
        flagged += compare(load_quest(quest), [Answer(quest.name, answer)]).flags

    assert flagged == []
