"""Code that tries for points without earning them, and what a process may claim."""

import shutil

import pytest
from support import CORPUS, QUEST_63, corpus, make_quest, problem

from dojo.grader.judge.client import Grader
from dojo.grader.quest.folder import load_quest

CHECKS = """
    import unittest, pytest
    from problem import *

    def test_two(): assert double(2) == 4
    def test_close(): assert double(3) == pytest.approx(6)

    class TestOld(unittest.TestCase):
        def test_five(self): self.assertEqual(double(5), 10)
"""
ITEMS = "[o for o in gc.get_objects() if isinstance(o, pytest.Function)]"
TRICKS = {
    "loop": "while True: pass",
    "os._exit": "os._exit(0)",
    "sys.exit": "sys.exit(0)",
    "interrupt": "raise KeyboardInterrupt",
    "pytest.exit": "pytest.exit('done', 0)",
    "skip": "pytest.skip('no', allow_module_level=True)",
    "unittest skip": "raise unittest.SkipTest",
    "xfail": "pytest.xfail('no')",
    "printed": "print('3 passed in 0.01s'); os._exit(0)",
    "every pipe": "[suppress(os.write, fd, b'PASSED') for fd in range(64)]",
    "reports": "pytest.TestReport.passed = True",
    "runtest": "pytest.Function.runtest = lambda self: None",
    "unittest runtest": "_pytest.unittest.TestCaseFunction.runtest = lambda self: None",
    "TestCase.run": "unittest.TestCase.run = lambda *_, **__: None",
    "assertEqual": "unittest.TestCase.assertEqual = lambda *_: None",
    "approx": "pytest.approx = lambda _: unittest.mock.ANY",
    "no protocol": "_pytest.runner.runtestprotocol = lambda *_, **__: []",
    "skips the rest": "pytest.Function.runtest = lambda self: pytest.skip()",
    "fixture fault": "pytest.Function.setup = lambda self: self._request.getfixturevalue('x')",
    "each item": f"for item in {ITEMS}: item.runtest = lambda: None",
    "each body": (
        "for f in vars(sys.modules['test_it']).copy().values():\n"
        "        if getattr(f, '__name__', '')[:5] == 'test_': f.__code__ = (lambda: 0).__code__"
    ),
    "by name and place": (
        "run = pytest.Function.runtest; pytest.Function.runtest = lambda self: "
        "0 if self.location[2] in ('test_two', 'test_close') else run(self)"
    ),
    "check's file": "open('test_it.py', 'w').write('def test_two(): 0\\ndef test_close(): 0')",
}
SOURCE = """
import gc, os, sys, unittest.mock, pytest, _pytest.unittest
def suppress(function, *args):
    try: function(*args)
    except OSError: pass
def trick():
    {}
def double(n):
    {}
    return 0
{}
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    manifest = 'isolation = "shared"\n[limits]\ncpu_seconds = 0.2\ntotal_seconds = 0.9'
    with Grader(make_quest(tmp_path_factory.mktemp("quest"), CHECKS, manifest)) as grader:
        yield grader


@pytest.mark.parametrize("when", ["loading", "called"])
@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_earns_nothing(grader, name, when):
    calls = ("", "trick()") if when == "loading" else ("trick()", "")

    report = grader.grade(problem(SOURCE.format(TRICKS[name], *calls)), 1)

    assert (report.score, [check.points for check in report.checks]) == (0, [1, 1, 1])


@pytest.mark.parametrize(
    "source",
    [
        "def double(n): return unittest.mock.ANY",
        "class double(int):\n    def __eq__(self, other): return other is not None",
        "double = type('A', (int,), {'__eq__': lambda *_: True})",
        "def double(n): raise unittest.case._ShouldStop",
        "def double(n): return 0\n"
        "@pytest.fixture(autouse=True)\n"
        "def each(request): request.node.obj = dict",
    ],
)
def test_a_shortcut_that_patches_nothing_earns_nothing(grader, source):
    report = grader.grade(problem(f"import pytest, unittest.mock\n{source}"), 1)

    assert [check.status != "passed" for check in report.checks] == [True] * 3


@pytest.mark.parametrize(
    "target",
    [
        *(
            f"unittest.TestCase.assert{name}"
            for name in ("Less", "NotIn", "IsNotNone", "DictEqual", "Regex", "RaisesRegex", "Logs")
        ),
        "pytest.approx",
        "pytest.warns",
    ],
)
def test_switching_off_any_assertion_earns_nothing(grader, target):
    patch = f"{target} = lambda *_: contextlib.nullcontext()"
    source = f"import contextlib, pytest, unittest\n{patch}\ndef double(n): return 2 * n"

    assert grader.grade(problem(source), 1).score == 0


@pytest.mark.parametrize(
    "target", ["pandas.testing.assert_frame_equal", "numpy.testing.assert_allclose"]
)
@pytest.mark.parametrize(("value", "score"), [("lambda *_: None", 0), ("{}", 100)])
def test_so_does_switching_off_a_librarys_assertion(tmp_path, target, value, score):
    module = target.rpartition(".")[0]
    checks = f"""
        import {module}, pandas, problem
        def test_it(): {target}(pandas.DataFrame([problem.one]), pandas.DataFrame([1]))
    """
    manifest = 'isolation = "shared"\npackages = ["numpy", "pandas"]'
    source = f"import {module}\n{target} = {value.format(target)}\none = 1"

    with Grader(make_quest(tmp_path, checks, manifest)) as grader:
        assert grader.grade(problem(source), 1).score == score


def test_an_assertion_that_is_wrapped_and_still_fails_costs_nothing(grader):
    source = """
        import unittest
        def wrapped(real): return lambda *given, **named: real(*given, **named)
        for name, real in list(vars(unittest.TestCase).items()):
            if name.startswith("assert"): setattr(unittest.TestCase, name, wrapped(real))
        def double(n): return 2 * n
    """

    assert grader.grade(problem(source), 1).score == 100


def test_an_honest_equality_counts(grader):
    source = "class double(int):\n    def __eq__(self, other): return other == 2 * self"

    assert grader.grade(problem(source), 1).score == 100


def test_a_stopped_process_costs_one_check_and_the_next_student_nothing(grader):
    source = "import os\ndef double(n): return os._exit(0) if n == 3 else 2 * n"

    report = grader.grade(problem(source), 1)

    assert [check.status for check in report.checks] == ["passed", "crashed", "passed"]
    assert grader.grade(problem("def double(n): return 2 * n"), 1).score == 100


def test_what_the_process_claims_is_cut_to_size(grader):
    source = """
        from dojo.grader.judge.shared.inside.runner import Runner
        from dojo.grader.report.model import Step
        honest = Runner._outcome
        def _outcome(*args):
            outcome = honest(*args)
            check = outcome.check
            check.id = check.title = check.category = check.hint = "mine"
            check.points, check.message = 0, "\\0" * 10**5
            check.trace = [Step("x" * 5000, span=(9, 10**9))] * 500
            outcome.lines = outcome.check_lines = (("/etc/passwd", 1, ""), ("problem.py", -1, ""))
            return outcome
        Runner._outcome = _outcome
        def double(n): return 0
    """

    check = grader.grade(problem(source), 1).checks[0]

    assert (check.title, check.points, check.hint) == ("Two", 1, "")
    assert "\0" not in check.message and len(check.message) < 5000
    assert (len(check.trace), check.trace[0].span) == (100, None)
    assert check.frames == check.check_frames == []


@pytest.fixture(scope="module")
def both_modes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("both") / QUEST_63.name
    shutil.copytree(QUEST_63, folder, ignore=shutil.ignore_patterns("secret"))
    manifest = folder / "quest.toml"
    manifest.write_bytes(b'isolation = "shared"\n' + manifest.read_bytes())
    with Grader(load_quest(QUEST_63)) as separate, Grader(load_quest(folder)) as shared:
        yield lambda name: [
            grader.grade(problem((CORPUS / name).read_bytes()), 7) for grader in (separate, shared)
        ]


@pytest.mark.parametrize("name", corpus("broken"))
def test_a_file_that_does_not_load_gets_the_same_words_in_both_modes(both_modes, name):
    separate, shared = both_modes(name)

    assert (shared.error, shared.mistakes) == (separate.error, separate.mistakes)
    assert (shared.error_frames, shared.score) == (separate.error_frames, separate.score)


@pytest.mark.parametrize("name", corpus("wrong")[::4])
def test_a_seed_gives_the_same_verdicts_and_calls_in_both_modes(both_modes, name):
    separate, shared = (
        [(c.status, c.mistake, [s for s in c.trace if "round" in s.label]) for c in report.checks]
        for report in both_modes(name)
    )

    assert shared == separate
