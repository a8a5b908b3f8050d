import contextlib
import io
import random
import sys
from unittest import mock

import problem
import pytest


def test_patching_the_module():
    with mock.patch("problem.helper", return_value=10) as helper:
        assert problem.uses_helper() == 11
    helper.assert_called_once_with()
    assert problem.uses_helper() == 2


def test_patching_a_constant(monkeypatch):
    monkeypatch.setattr(problem, "LIMIT", 1)
    assert problem.limit() == 1


def test_the_patch_is_undone():
    assert problem.limit() == problem.LIMIT == 7


def test_patching_a_method():
    with mock.patch.object(problem.Money, "itself", lambda self: self.amount):
        assert problem.run("result = Money(3).itself()") == 3
    assert isinstance(problem.Money(3).itself(), problem.Money)


def test_patching_a_class_and_undoing_it():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(problem.Money, "nothing", lambda: 1)
        patch.setattr(problem.Money, "__init__", lambda self, amount: None)
        assert problem.run("result = Money.nothing(), vars(Money(1))") == (1, {})
    assert type(problem.Coin.nothing()) is problem.Coin
    assert problem.Money(2).amount == 2


def test_patching_a_builtin_in_the_module():
    with mock.patch("problem.open", mock.mock_open(read_data="text"), create=True):
        assert problem.read("anything") == "text"


def test_input_and_output(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda prompt: "ณิชา")
    problem.greet()
    assert tuple(capsys.readouterr()) == ("hello ณิชา\n", "careful\n")


def test_redirected_streams(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Ann\n"))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        problem.greet()
    assert printed.getvalue() == "name? hello Ann\n"


@pytest.mark.parametrize("target", ["time.sleep", "problem.time.sleep"])
def test_patching_the_standard_library(target, monkeypatch):
    monkeypatch.setenv("COLOUR", "red")
    with mock.patch(target) as sleep:
        assert problem.nap() == "red"
    sleep.assert_called_once_with(60)


def test_files(tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("text")
    assert problem.read(tmp_path / "in.txt") == "text"
    monkeypatch.chdir(tmp_path)
    problem.run("with open('out.txt', 'w') as f: f.write(read('in.txt'))")
    assert (tmp_path / "out.txt").read_text() == "text"


def test_the_recursion_limit():
    assert problem.depth(800) == 800
    with pytest.raises(RecursionError):
        problem.depth(1100)
    sys.setrecursionlimit(3000)
    try:
        assert problem.depth(2000) == 2000
    finally:
        sys.setrecursionlimit(1000)


def test_seeding():
    expected = random.Random(5)
    random.seed(5)
    drawn = [problem.draw(), random.random(), problem.draw()]
    assert drawn == [expected.random() for _ in range(3)]
