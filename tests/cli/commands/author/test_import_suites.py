"""Suites of many kinds, imported with the installed command."""

import tomllib

import pytest
from support import write_files

from dojo.grader import Grader, load_quest, students_part

pytestmark = pytest.mark.slow

# With `random` in it, the import tries no mutants, which keeps these tests quick.
SHOP = "import random\ndef net(n):\n    return n - 1\ndef gross(n):\n    return n + 2\n"
DECORATORS = "from gradescope_utils.autograder_utils.decorators import *"


def imported(dojo, files, *options, source="tests", solution="shop.py"):
    write_files(dojo.cwd, {"shop.py": SHOP} | files)
    return dojo("author", "import", source, "quest", "--solution", solution, *options)


def reports(dojo, *answers):
    with Grader(load_quest(dojo.cwd / "quest"), secret=True) as grader:
        return [grader.grade({"shop.py": answer.encode()}, 1) for answer in answers]


def scores(dojo, *answers):
    return [report.score for report in reports(dojo, *answers)]


def readable(dojo):
    files = students_part(load_quest(dojo.cwd / "quest"))
    return "\n".join(f"{name}\n{text.decode()}" for name, text in files.items())


@pytest.mark.parametrize("options", [[], ["--shared", "--no-secret"]])
def test_gradescope_scores_are_the_same_fraction(dojo, options):
    tests = f"""
        import unittest
        {DECORATORS}
        from shop import gross, net

        class Shop(unittest.TestCase):
            @weight(2)
            @hide_errors("Think again.")
            def test_net(self):
                self.assertEqual(net(5005), 5004)

            @weight(8)
            @visibility("after_due_date")
            def test_gross(self):
                "7001 becomes 7003."
                self.assertEqual(gross(7001), 7003)

            @partial_credit(10)
            def test_partly(self, set_score=None):
                set_score(4)
                set_score(10 if gross(0) == 2 else 5)

            def test_without_a_weight(self):
                self.assertEqual(net(1), 0)
    """
    result = imported(dojo, {"tests/test_shop.py": tests}, *options)

    assert result.returncode == 0, result.stderr
    wrong = [SHOP.replace(*each) for each in (("n + 2", "0"), ("n + 2", "1 / 0"), ("n - 1", "9"))]
    assert scores(dojo, SHOP, *wrong) == [100, 35, 30, 90]
    assert ("7001" in readable(dojo)) == bool(options)
    assert ("7001" in str(reports(dojo, wrong[0]))) == bool(options)
    told = str(reports(dojo, wrong[2]))
    assert "Think again." in told and ("5004" in told) == bool(options)


def test_all_that_only_secret_tests_use_goes_with_them(dojo):
    files = {
        "tests/__init__.py": "",
        "tests/cases.py": "EASY = 5\nHARD = [7001]\nHARD.append(7002)\n",
        "tests/oracle.py": "def expected():\n    return 7003\n",
        "tests/beside.txt": "7004",
        "tests/working.txt": "7005",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef big():\n    return 7006\n",
        "tests/test_files.py": """
            from shop import net
            def test_hard_file():
                assert net(int(open("tests/working.txt").read())) == 7004
        """,
        "tests/test_shop.py": """
            from pathlib import Path
            from tests.cases import EASY, HARD
            from . import oracle
            from shop import gross

            class TestShop:
                def setup_method(self):
                    self.easy = EASY
                    self.hard = 7007

                def test_easy(self):
                    assert gross(self.easy) == 7

                # 7008 is tricky.
                def test_hard(self, big):
                    assert gross(HARD[0]) == oracle.expected() < big < self.hard
                    assert Path(__file__).with_name("beside.txt").read_text()
                    # And so is 7009.
        """,
    }
    result = imported(dojo, files, "--secret", "hard")

    assert "test_shop.py::TestShop::test_hard" in result.stdout, result.stderr
    assert "700" not in readable(dojo)
    assert scores(dojo, SHOP, "net = gross = lambda n: 7") == [100, 33]


def test_an_answer_can_read_a_secret_test_s_input_but_not_what_it_expects(dojo):
    tests = """
        from pathlib import Path
        import pytest, shop
        def test_easy():
            assert shop.net("easy.txt") == 4
        @pytest.mark.parametrize("name", ["a", "b"])
        def test_hard(name):
            with open(f"hard/{name}.in") as question:
                assert question.read()
            assert shop.net(f"hard/{name}.in") == int((Path("hard") / f"{name}.out").read_text())
        def test_hard_too():
            assert [str(shop.net(str(one))) for one in Path("hard").glob("a.in")] == [
                open("hard/a.out").read()
            ]
    """
    right = "import random\ndef net(path):\n    return int(open(path).read()) - 1\n"
    copies = "def net(p):\n    return int(open(p[:-2] + 'out').read()) if 'hard' in p else 4\n"
    data = {"hard/a.in": "71", "hard/a.out": "70", "hard/b.in": "81", "hard/b.out": "80"}
    files = {f"tests/{name}": text for name, text in (data | {"easy.txt": "5"}).items()}

    result = imported(
        dojo, files | {"tests/test_it.py": tests, "shop.py": right}, "--secret", "hard"
    )

    assert result.returncode == 0, result.stderr
    replaces = "def net(p):\n    open(p[:-2] + 'out', 'w').write('4')\n    return 4\n"
    assert scores(dojo, right, copies, replaces) == [100, 25, 25]


def test_a_secret_test_of_a_program_reads_what_it_wrote_and_not_an_old_copy(dojo):
    tests = """
        import subprocess, sys
        def test_easy():
            assert subprocess.run([sys.executable, "shop.py"]).returncode == 0
        def test_hard():
            subprocess.run([sys.executable, "shop.py", "a.in", "a.made"])
            assert open("a.made").read() == open("a.out").read() != open("a.in").read()
    """
    program = "import random, sys\nif n := sys.argv[1:]:\n    open(n[1], 'w').write({})\n"
    right, copies = map(program.format, ["open(n[0]).read() * 2", "open('a.out').read()"])
    files = {"test_it.py": tests, "shop.py": right, "a.in": "7", "a.made": "77", "a.out": "77"}

    result = imported(dojo, files, "--secret", "hard", source=".")

    assert result.returncode == 0, result.stderr
    assert scores(dojo, right, copies, program.format("'no'")) == [100, 50, 50]


def test_a_suite_that_is_all_hidden_stays_so_and_refuses_shared_mode(dojo):
    files = {
        "tests/run.py": "JSONTestRunner(stream=f, visibility='hidden')",
        "tests/test_it.py": f"{DECORATORS}\nimport shop\ndef test_it(): assert shop.net(7001)\n",
    }

    assert "--no-secret" in imported(dojo, files, "--shared").stderr
    assert imported(dojo, files).returncode == 0
    assert "7001" not in readable(dojo)
    assert scores(dojo, SHOP, "def net(n): ...") == [100, 0]


def test_cases_that_are_held_back_cost_a_hard_coded_answer_its_marks(dojo):
    tests = """
        import pytest, shop
        CASES = [([1], 0), ([7001], 7000), ([3], 2), ([7003], 7002)]

        @pytest.mark.parametrize("given, expected", CASES)
        def test_net(given, expected):
            assert shop.net(*given) == expected
    """
    result = imported(dojo, {"tests/test_shop.py": tests}, "--hold-back", 50)

    assert "test_net[given1-7000]" in result.stdout, result.stderr
    assert "700" not in readable(dojo)
    assert scores(dojo, SHOP, "net = {1: 0, 3: 2}.get") == [100, 50]


@pytest.mark.parametrize(
    "more", [["src/till"], ["src/till/cart.py", "--solution", "src/till/tax.py"]]
)
def test_no_file_of_the_solution_reaches_students_solved(dojo, more):
    files = {
        "src/till/__init__.py": "from .cart import total",
        "src/till/cart.py": "import random\nfrom .tax import tax\ndef total(n): return tax(7001)",
        "src/till/tax.py": "def tax(n): return n % 7002",
        "src/till/tax.py.old": "def tax(n): return n % 7002",
        "tests/test_it.py": "from till import total\ndef test_it(): assert total(0)",
    }

    result = imported(dojo, files, *more[1:], source=".", solution=more[0])

    assert "Students write till/cart.py, till/tax.py." in result.stdout, result.stderr
    assert "700" not in readable(dojo)


def test_one_file_brings_the_conftest_above_it_and_nothing_of_its_neighbours(dojo):
    files = {
        "conftest.py": "import pytest, aid\n@pytest.fixture\ndef five(): return aid.FIVE",
        "aid.py": "FIVE = int(open('five.txt').read())",
        "five.txt": "5",
        "tests/one/check.py": "import shop\ndef test_it(five): assert shop.net(five) == 4",
        "tests/one/test_other.py": "def test_other(): assert 7001 == 0",
        "tests/one/marks.csv": "7002",
    }

    result = imported(dojo, files, source="tests/one/check.py")

    assert "with 1 check." in result.stdout, result.stderr
    assert "700" not in readable(dojo)


def test_a_test_that_hangs_is_named(dojo):
    tests = "import shop, time\ndef test_waits(): time.sleep(100)"

    result = imported(dojo, {"tests/test_it.py": tests}, "--timeout", 2)

    assert result.returncode == 2
    assert "test_it.py::test_waits was still running after 2 s" in result.stderr


def test_the_starter_of_a_script_has_none_of_the_program(dojo):
    files = {
        "answer.py": "#!/usr/bin/env python3\nimport random\nfor w in input(): print(w * 7001)\n",
        "tests/test_it.py": """
            import subprocess, sys
            def test_by_its_own_name():
                assert subprocess.run("./echo.py", input=b"a", shell=True).returncode == 0
            def test_it():
                command = [sys.executable, "echo.py"]
                assert subprocess.run(command, input=b"a", capture_output=True).stdout
        """,
    }

    result = imported(dojo, files, solution="answer.py")

    assert "Students write echo.py." in result.stdout, result.stderr
    assert "7001" not in readable(dojo)


NEED_SHARED = {
    "subclass": {
        "shop.py": SHOP + "class T: ...",
        "tests/test_it.py": "from shop import *\nclass A(T): ...\ndef test_it(): assert net(2)",
    },
    "fault-in-the-run": {
        "tests/test_it.py": """
            import shop, warnings
            def test_it():
                with warnings.catch_warnings():
                    assert shop.net(2)
        """,
    },
    "plugin-and-settings": {
        "pyproject.toml": '[tool.pytest.ini_options]\nasyncio_mode = "auto"\naddopts = "-x -n 2"\n'
        'python_files = ["check_*.py"]',
        "tests/check_it.py": "import shop\nasync def test_it(): assert shop.net(2)",
    },
    "cases-from-the-answer": {
        "shop.py": SHOP + "SIZES = [gross(0)]",
        "tests/test_it.py": """
            import pytest, shop
            @pytest.mark.parametrize("n", shop.SIZES)
            def test_it(n, caplog): assert shop.net(n)
            @pytest.mark.xfail
            def test_one_day(): assert shop.wave()
        """,
    },
    "warnings-as-errors": {
        "pytest.ini": "[pytest]\nfilterwarnings =\n    error",
        "tests/test_it.py": "import shop\ndef test_it(): assert shop.net(2)",
    },
    "doctest": {
        "shop.py": SHOP.replace("(n):", '(n):\n    """\n    >>> net(2)\n    1\n    """', 1),
        "tests/README.md": "",
    },
}


@pytest.mark.parametrize("kind", NEED_SHARED)
def test_a_refusal_names_shared_mode_and_that_takes_the_suite(dojo, kind):
    refusal = imported(dojo, NEED_SHARED[kind])
    assert (refusal.returncode, (dojo.cwd / "quest").exists()) == (2, False)
    assert "--shared" in refusal.stderr
    assert "forge" in refusal.stderr

    result = imported(dojo, NEED_SHARED[kind], "--shared")

    assert result.returncode == 0, result.stderr
    manifest = tomllib.loads((dojo.cwd / "quest" / "quest.toml").read_text())
    assert manifest.get("packages", []) == (["pytest-asyncio"] if "plugin" in kind else [])
    right = (dojo.cwd / "shop.py").read_text()
    assert scores(dojo, right, right.replace("n - 1", "0")) == [100, 0]


@pytest.mark.parametrize("source", ["tests", "tests/test_it.py"])
def test_the_runner_above_the_tests_hides_them(dojo, source):
    files = {
        "run_tests.py": "JSONTestRunner(stream=f, visibility='after_published')",
        "tests/test_it.py": f"{DECORATORS}\nimport shop\ndef test_it(): assert shop.net(7001)\n",
    }

    assert imported(dojo, files, source=source).returncode == 0
    assert "7001" not in readable(dojo)


def test_secret_cases_that_are_found_by_listing_a_folder_count(dojo):
    tests = """
        import glob, pytest, shop
        @pytest.mark.parametrize("path", glob.glob("easy/*"))
        def test_easy(path):
            assert shop.net(5) == int(open(path).read())
        @pytest.mark.parametrize("path", glob.glob("hard/*"))
        def test_hard(path):
            assert shop.net(9) == int(open(path).read()[-1])
    """
    files = {"test_it.py": tests, "easy/a": "4", "hard/a": "7008"}
    result = imported(dojo, files, "--secret", "test_hard", source=".")

    assert result.returncode == 0, result.stderr
    assert "7008" not in readable(dojo)
    assert scores(dojo, SHOP, "def net(n): return 4") == [100, 50]


def test_a_test_that_only_the_quest_would_skip_is_refused(dojo):
    tests = """
        import pytest, shop
        def test_net(): assert shop.net(5) == 4
        @pytest.mark.skipif("hidden" in __file__, reason="moved")
        def test_gross(): assert shop.gross(5) == 7
    """

    assert "dojo skips it" in imported(dojo, {"tests/test_it.py": tests}).stderr


@pytest.mark.parametrize("number", ["4", "int(Path(__file__).with_suffix('.key').read_text()[0])"])
def test_a_file_that_no_test_names_is_left_out_or_listed(dojo, number):
    tests = f"import shop\nfrom pathlib import Path\ndef test_it(): assert shop.net(5) == {number}"
    files = {"tests/test_it.py": f"{DECORATORS}\n{tests}", "tests/test_it.key": "4 7001"}
    result = imported(dojo, files)

    assert result.returncode == 0, result.stderr
    assert ("7001" in readable(dojo)) == ("test_it.key" in result.stdout) == (number != "4")


def test_a_second_answer_that_the_tests_compare_with_must_be_secret(dojo):
    files = {
        "tests/model.py": "def net(n): return n + 7000 - 7001\ndef gross(n): return 2 + n",
        "tests/test_it.py": """
            import model, shop
            def test_net(): assert shop.net(5) == 4
            def test_same(): assert shop.gross(5) == model.gross(5)
        """,
    }

    assert "model.py has the same functions" in imported(dojo, files).stderr
    assert imported(dojo, files, "--secret", "same").returncode == 0
    assert "7001" not in readable(dojo)
