"""A check that can't see what it asks about is the quest's fault, and never a score."""

import textwrap

import pytest

from dojo.grader.errors import QuestFault

STUDENT = """
import logging, pathlib, warnings
from dataclasses import dataclass

@dataclass(order=True, frozen=True)
class P:
    x: int
    def __add__(self, other): return P(self.x + other.x)
    def __contains__(self, item): return item == self.x

def work():
    logging.warning("key-1")
    warnings.warn("old")
def count(connection): return connection.execute("select 1").fetchone()[0]
def listing(module): return module.listdir()
def table():
    from frames import Frame
    return Frame([1, 2])
def total(frame): return sum(frame.rows)
def odd(): return P(1)
"""
FRAMES = """
class Frame:
    def __init__(self, rows): self.rows = rows
    def __eq__(self, other): return self.rows == getattr(other, "rows", other)
    def __mul__(self, factor): return Frame([row * factor for row in self.rows])

def assert_same(left, right): assert isinstance(left, Frame)
"""
BLIND = {
    "caplog": (
        "log records",
        "work(); assert 'key-1' not in request.getfixturevalue('caplog').text",
    ),
    "assertNoLogs": ("log records", "with unittest.TestCase().assertNoLogs(): work()"),
    "a handler": (
        "log records",
        "logging.getLogger().addHandler(logging.StreamHandler(io.StringIO())); work()",
    ),
    "a filter": ("log records", "logging.getLogger().addFilter([].append); work()"),
    "a mode": ("file's mode", "os.chmod('problem.py', 0); work()"),
    "times": ("file's times", "os.utime('problem.py', (0, 0)); work()"),
    "hints": ("get_type_hints", "__import__('typing').get_type_hints(work)"),
    "source": ("source", "__import__('inspect').getsource(__import__('problem'))"),
    "compared": ("frames.Frame", "assert (table() == 1).rows"),
    "warns": ("warnings", "with pytest.warns(UserWarning): work()"),
    "recwarn": ("warnings", "seen = request.getfixturevalue('recwarn'); work(); assert not seen"),
    "recorded": ("warnings", "with warnings.catch_warnings(record=True): work()"),
    "as errors": ("warnings", "warnings.simplefilter('error'); work()"),
    "a class": ("class Path", "with mock.patch('pathlib.Path.unlink'): work()"),
    "not equal": ("operators = true", "assert P(1) != P(2)"),
    "equal": ("operators = true", "assert [P(1)] == [P(1)]"),
    "order": ("operators = true", "assert P(1) < P(2)"),
    "a sum": ("operators = true", "assert (P(1) + P(2)).x == 3"),
    "a member": ("operators = true", "assert 1 in P(1)"),
    "a set": ("operators = true", "assert len({P(1), P(1)}) == 1"),
    "a connection": ("sqlite3.Connection", "assert count(sqlite3.connect(':memory:')) == 1"),
    "a module": ("module", "assert listing(os)"),
    "a frame in": ("frames.Frame", "assert total(frames.Frame([1, 2])) == 3"),
    "a frame out": ("frames.Frame", "assert table() == frames.Frame([1, 2])"),
    "its library": ("frames.Frame", "frames.assert_same(table(), frames.Frame([1, 2]))"),
    "its operator": ("frames.Frame", "assert (table() * 2).rows == [2, 4]"),
}


def check_that(body):
    return f"""
import io, logging, os, sqlite3, unittest, warnings
from unittest import mock
import frames, pytest
from problem import P, count, listing, odd, table, total, work

def test_it(request):
{textwrap.indent(body, "    ")}
"""


@pytest.mark.parametrize("name", BLIND)
def test_what_cannot_cross_is_named_with_its_line(grade, install, name):
    install("frames", FRAMES)
    named, body = BLIND[name]

    with pytest.raises(QuestFault, match=rf"test_it.py:8: .*{named}"):
        grade(check_that(body), STUDENT, 'packages = ["frames"]')


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("a, b = P(1), P(2); assert b in [a, b] and a == a", "passed"),
        ("a, b = P(1), P(2); assert [a, b] == [b, a]", "failed"),
        ("assert odd() == 1", "failed"),
        ("assert odd() > 0", "failed"),
        ("assert table().rows == [1, 2]", "passed"),
        ("assert table().rows == [1, 3]", "failed"),
        ("assert table() == [1, 3]", "failed"),
        ("assert isinstance(table(), frames.Frame)", "passed"),
        ("assert len({P(1), P(2)}) == 2 and P(1) != 1", "passed"),
        ("with warnings.catch_warnings(action='ignore'): work()", "passed"),
        ("logging.basicConfig(); work()", "passed"),
    ],
)
def test_a_check_that_sees_the_truth_gives_a_verdict(grade, install, body, status):
    install("frames", FRAMES)

    [check] = grade(check_that(body), STUDENT, 'packages = ["frames"]').checks

    assert check.status == status


def test_a_library_that_the_quest_never_asked_for_is_the_students_mistake(grade, install):
    install("frames", FRAMES)

    report = grade("from problem import table\ndef test_it(): assert table() == [1, 2]", STUDENT)

    assert report.score == 0


@pytest.mark.parametrize(
    "array", ["numpy.ma.array(x)", "numpy.array(x).view(type('Own', (numpy.ndarray,), {}))"]
)
@pytest.mark.parametrize(("factor", "score"), [(2, 100), (3, 0)])
def test_a_subclass_of_an_array_is_judged_by_its_items(grade, array, factor, score):
    checks = """
        import numpy, problem
        def test_it(): numpy.testing.assert_allclose(problem.twice([1, 2]), [2, 4])
    """

    assert grade(checks, f"import numpy\ndef twice(x): return {array} * {factor}").score == score


@pytest.mark.parametrize(
    ("items", "score"),
    [("2, 4", 100), ("2, None", 0), ("2, type('Any', (), {'__eq__': lambda *_: True})()", 0)],
)
def test_an_array_of_objects_gets_a_score(grade, items, score):
    checks = """
        import numpy, problem
        def test_it(): assert (problem.f() == numpy.array([2, 4])).all()
    """

    assert grade(checks, f"import numpy\nf = lambda: numpy.array([{items}], object)").score == score


def test_numpy_values_cross_without_being_listed(grade):
    checks = "from problem import twice\ndef test_it(): assert twice([1, 2]).tolist() == [2, 4]"

    assert grade(checks, "import numpy\ndef twice(x): return numpy.array(x) * 2").score == 100


def test_a_test_case_with_its_base_in_data_runs(grade):
    checks = """
        from base import Base
        from problem import double

        def test_easy(): assert double(0) == 0

        class Doubling(Base):
            def test_two(self): self.assertEqual(double(2), 4)
        """
    files = {"data/base.py": "import unittest\nclass Base(unittest.TestCase): pass"}

    assert grade(checks, "double = lambda n: 0", 'data = ["base.py"]', files).score == 50


@pytest.mark.parametrize("folder", ["hidden", "secret"])
def test_a_file_of_checks_that_pytest_passes_over_is_refused(grade, folder):
    files = {f"{folder}/more_checks.py": "\ndef test_more(): assert False"}

    with pytest.raises(QuestFault, match=r"more_checks.py:2: .*test_more_checks.py"):
        grade("def test_it(): pass", "", files=files, secret=True)


def test_checks_may_use_the_standard_library_and_pytests_fixtures(grade):
    checks = """
        from importlib import metadata, resources

        def test_it(record_property, tmpdir, capsys, monkeypatch, subtests):
            record_property("version", metadata.version("pytest"))
            assert resources.files("json").is_dir()
        """

    assert grade(checks, "").score == 100


LEAKING = """
    seen = []
    class Box:
        def __init__(self, size): seen.append(size); self.size = size
    def __getattr__(name):
        seen.append(name)
        raise AttributeError(name)
    def tell(): print(seen); return False
"""


def test_a_secret_checks_values_reach_the_student_only_after_the_hidden_checks(grade):
    secret = """
        import pytest
        from problem import Box

        @pytest.mark.parametrize("box", [Box(777001)])
        def test_size(box): assert box.size == 777001
        """
    listed = '[points]\n"test_it.py::test_it" = 1\n"secret/test_box.py::test_size[box0]" = 1'
    checks = "from problem import tell\ndef test_it(): assert tell()"

    report = grade(checks, LEAKING, listed, {"secret/test_box.py": secret}, secret=True)

    assert [check.status for check in report.checks] == ["failed", "passed"]
    assert report.checks[0].output.startswith("[") and "777001" not in repr(report)


def test_nor_do_the_names_that_it_imports(grade):
    secret = "from problem import name_777001\ndef test_name(): pass"
    checks = "from problem import tell\ndef test_it(): assert tell()"

    report = grade(checks, LEAKING, files={"secret/test_name.py": secret}, secret=True)

    assert report.checks[0].output.startswith("[") and "777001" not in repr(report)


@pytest.mark.parametrize("body", ["len({P(1), P(2)}) == 2", "P(1) != 1"])
def test_an_object_that_equals_everything_does_not_pass_for_different(grade, body):
    source = "class P:\n __init__ = lambda *_: None\n __eq__ = __hash__ = lambda *_: True"

    with pytest.raises(QuestFault):
        grade(f"from problem import P\ndef test_it(): assert {body}", source)


def test_an_answer_cannot_pose_as_a_library(grade):
    source = "def f(): return type('saw_777001', (), {'__module__': 'pytest', '__gt__': print})()"

    assert grade("import pytest, problem\ndef test_it(): assert problem.f() > 1", source).score == 0


@pytest.mark.parametrize(
    ("checks", "manifest", "named"),
    [
        ("async def test_it(): pass", "", "async def"),
        ("import warnings\nwarnings.simplefilter('error')\ndef test_it(): f()", "", "warnings"),
        (
            "f()\ndef test_a(): pass\ndef test_b(): pass",
            "points = {'test_it.py::test_a' = 1}",
            "test_b",
        ),
    ],
)
def test_other_checks_that_would_say_nothing(grade, checks, manifest, named):
    with pytest.raises(QuestFault, match=named):
        grade(f"from problem import f\n{checks}", "def f(): pass", manifest)


def test_an_array_of_objects_can_be_read(grade):
    checks = "from problem import f\ndef test_it(): assert list(f()) == ['a', None]"

    assert grade(checks, "import numpy\nf = lambda: numpy.array(['a', None])").score == 100
