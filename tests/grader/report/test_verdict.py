"""Whatever student code raises or returns, the judge words a verdict."""

import builtins

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_quest, problem

from dojo.grader.judge.client import Grader

CHECKS = """
    import unittest
    from problem import answer
    from dojo.grader.standins import Recorder, fail, returned, show

    def test_equal(): assert answer(print) == {"a": [object()]}
    def test_false(): assert answer(print) is test_false
    def test_worded(): fail(f"Got {show(returned(answer(print), dict))}")
    def test_traced(): answer(Recorder(lambda *_: None, name="tool")); fail("No")

    class TestIt(unittest.TestCase):
        def test_equal(self): self.assertEqual(answer(print), [object()])
"""
ERRORS = sorted(
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
)
ATOMS = [
    *("-10**5000", "10**5000", "2**9999", "float('nan')", "None", "''", r"'\ud800\0%s{}\x1b'"),
    *("'x' * 10**6", r"b'\xff'", "object()", "int", "range(10**30)", "1j", "loop", "Rude()"),
    *("Fraction(10**5000, 3)", "Decimal('sNaN')", "slice(10**5000)", "Text('a')", "Own(Rude())"),
]
PRELUDE = """
from collections import deque
from decimal import Decimal
from fractions import Fraction
loop = []
loop.append(loop)
class Rude:
    def __repr__(self): raise SystemExit
    __str__ = __repr__
class Text(Rude, str): pass
class Own(Rude, OSError): pass
"""
SHAPES = ["[{}]", "({},)", "{{'a': {}}}", "deque([{}])", "KeyError({})"]
values = st.recursive(
    st.sampled_from(ATOMS), lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner)
)
arguments = st.lists(values, max_size=5).map(", ".join)
endings = (
    st.builds("raise {}({})".format, st.sampled_from([*ERRORS, "Own"]), arguments)
    | st.builds("return {}".format, values)
    | st.builds("tool({})".format, arguments)
    | st.builds("e = OSError(); e.__notes__ = e.args = [{}]; raise e".format, arguments)
)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader(make_quest(tmp_path_factory.mktemp("quest"), CHECKS)) as grader:
        yield grader


def graded(grader, ending, only=None):
    return grader.grade(problem(f"{PRELUDE}def answer(tool):\n    {ending}"), 1, only)


def test_a_number_too_long_to_print(grader):
    check = graded(grader, "raise ValueError(-10**5000)").checks[0]

    assert check.message == "Your code raised ValueError: <a number of 16610 bits>"


def test_a_group_shows_the_exception_inside_it_and_its_line(grader):
    ending = (
        "try: {}['city']\n"
        "    except KeyError as error: inner = ExceptionGroup('tasks', [error])\n"
        "    raise ExceptionGroup('tasks', [inner])"
    )
    check = graded(grader, ending).checks[0]

    assert check.message == "Your code raised an ExceptionGroup, with KeyError: 'city'"
    assert check.frames[-1].line == PRELUDE.count("\n") + 2


def test_a_value_that_never_ends_its_own_text_holds_nothing_up(grader):
    ending = "Rude.__repr__ = lambda _: any(iter(int, 1)); tool(deque([Rude()]))"

    assert graded(grader, ending, "test_traced").checks[0].status == "failed"


@pytest.mark.slow
@settings(max_examples=200)
@given(endings)
def test_any_ending_gets_a_short_verdict(grader, ending):
    report = graded(grader, ending)

    assert (report.error, report.score) == (None, 0)
    assert len(msgspec.json.encode(report)) < 40_000


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_plain_assertion_shows_its_statement_and_its_case(tmp_path, isolation):
    checks = """
        import unittest
        from problem import same

        class TestIt(unittest.TestCase):
            def test_it(self):
                for n in (1, 2):
                    with self.subTest(n=n):
                        self.assertEqual(
                            same(n), 1)
    """
    with Grader(make_quest(tmp_path, checks, f'isolation = "{isolation}"')) as grader:
        [check] = grader.grade(problem("def same(n): return n"), 1).checks

    assert check.message == "2 != 1\nIn the case n=2"
    assert [(frame.file, frame.line, frame.source) for frame in check.check_frames] == [
        ("test_it.py", 9, "self.assertEqual(same(n), 1)")
    ]
