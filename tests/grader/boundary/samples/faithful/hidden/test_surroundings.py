import contextlib
import io
import random
import sys
from collections.abc import Mapping
from unittest import mock

import problem
import pytest
from problem import key_of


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


def test_patching_through_the_students_import():
    with mock.patch("problem.random.randint", return_value=9):
        assert problem.run("result = random.randint(1, 6)") == 9


def test_patching_one_object():
    money = problem.Money(1)
    with mock.patch.object(money, "itself", return_value=3):
        assert problem.run("result = money.itself()", money=money) == 3
    assert money.itself() is money


def test_a_mock_with_the_spec_of_a_class():
    money = mock.Mock(spec=problem.Money)
    assert hasattr(money, "spend")
    assert not hasattr(money, "lend")


def test_assigning_the_command_line():
    before, sys.argv = sys.argv, ["prog", "--loud"]
    try:
        assert problem.run("result = sys.argv[1:]") == ["--loud"]
    finally:
        sys.argv = before


def test_a_path_of_the_older_kind(tmpdir):
    tmpdir.join("in.txt").write("text")
    assert problem.read(tmpdir.join("in.txt")) == "text"


def test_a_property_is_one():
    assert isinstance(problem.Money.doubled, property)
    assert not isinstance(problem.Money.spend, property)


def test_a_mapping_that_the_check_wrote():
    class Prices(Mapping):
        def __getitem__(self, name):
            return {"tea": 2}[name]

        def __iter__(self):
            return iter(["tea"])

        def __len__(self):
            return 1

    assert problem.run("result = dict(prices), prices.get('rum')", prices=Prices()) == (
        {"tea": 2},
        None,
    )


def test_a_function_whose_starter_takes_self():
    assert key_of("owner", 2) == 2


def test_an_iterator_comes_back_after_one_of_its_kind_went_over():
    for _ in range(2):
        doubled = problem.run("result = map(lambda n: 2 * n, numbers)", numbers=map(int, "12"))
        assert list(doubled) == [2, 4]
