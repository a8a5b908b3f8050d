import json
import tomllib

import pytest
from support import write_files

from dojo.grader.judge.client import Grader
from dojo.grader.quest.folder import load_quest

pytestmark = pytest.mark.slow

EXERCISE = {
    ".meta/config.json": json.dumps(
        {
            "blurb": "Add coins.",
            "files": {
                "solution": ["coin_jar.py"],
                "test": ["coin_jar_test.py"],
                "example": [".meta/example.py"],
                "editor": ["coins.py"],
            },
        }
    ),
    ".meta/example.py": """
        from coins import WORTH

        def total(names):
            return sum(WORTH[name] for name in names)
    """,
    ".docs/instructions.md": "# Instructions\n\n```python\n>>> total(['dime'])\n10\n```\n",
    ".docs/hints.md": "# Hints\n\n## General\n\n- Try [sum][docs].\n\n[docs]: https://example.org\n",
    "coin_jar.py": "def total(jar):\n    pass\n",
    "coins.py": "WORTH = {'dime': 10, 'nickel': 5}\n",
    "coin_jar_test.py": """
        import unittest
        import pytest
        from coin_jar import total

        class CoinJarTest(unittest.TestCase):
            @pytest.mark.task(taskno=1)
            def test_each_jar(self):
                for jar, worth in (([], 0), (["dime", "nickel"], 15)):
                    with self.subTest(jar):
                        self.assertEqual(total(jar), worth)

            @unittest.skip("extra credit")
            def test_foreign_coins(self):
                self.assertEqual(total(["baht"]), 3)
    """,
}
POINT = """
    from dataclasses import dataclass

    @dataclass
    class Point:
        x: int

    def sign(x):
        return x > 0 if Point(x) == Point(x) else None
"""


def manifest(dojo):
    return tomllib.loads((dojo.cwd / "quest" / "quest.toml").read_text())


def import_folder(dojo, solution, files):
    write_files(dojo.cwd, {"answer.py": solution})
    write_files(dojo.cwd / "suite", files)
    return dojo("author", "import", "suite", "quest", "--solution", "answer.py")


def score(dojo, file, answer):
    with Grader(load_quest(dojo.cwd / "quest")) as grader:
        return grader.grade({file: answer}, 1).score


def test_an_exercism_exercise_works_at_once(dojo):
    source = write_files(dojo.cwd / "coin-jar", EXERCISE)

    result = dojo("author", "import", source, "quest")

    assert "2 checks, of which 1 skipped" in result.stdout
    for here, there in (("hidden/", "coin_jar_test.py"), ("data/", "coins.py")):
        assert (dojo.cwd / "quest" / here / there).read_bytes() == (source / there).read_bytes()
    assert manifest(dojo)["hints"] == ["General\n- Try sum."]
    assert dojo("author", "check", "quest", "--seeds", 1).returncode == 0

    dojo("download", "./quest")
    folder = dojo.cwd / "quest-work"
    assert "def total(jar):" in (folder / "coin_jar.py").read_text()
    # Only the first subtest passes.
    write_files(folder, {"coin_jar.py": "def total(jar):\n    return 0\n"})
    assert json.loads(dojo("test", "--json", cwd=folder).stdout)["score"] == 0
    write_files(folder, {"coin_jar.py": EXERCISE[".meta/example.py"]})
    assert dojo("test", cwd=folder).returncode == 0


def test_a_folder_with_a_conftest_subfolders_marks_and_patches(dojo):
    solution = """
        import os, random

        def greet():
            print(os.environ["GREETING"], input(), random.random())
    """
    files = {
        "conftest.py": """
            import pytest

            @pytest.fixture
            def typed(monkeypatch):
                monkeypatch.setenv("GREETING", "Hi")
                monkeypatch.setattr("builtins.input", lambda: "Ann")
        """,
        "unit/test_greet.py": """
            import random, pytest, hello

            @pytest.mark.slow
            @pytest.mark.parametrize("seed", [1, 2])
            def test_greet(typed, capsys, seed):
                random.seed(seed)
                hello.greet()
                assert capsys.readouterr().out == f"Hi Ann {random.Random(seed).random()}\\n"

            @pytest.mark.xfail
            def test_one_day():
                assert hello.wave()
        """,
    }

    result = import_folder(dojo, solution, files)

    assert result.returncode == 0, result.stderr
    assert manifest(dojo)["files"] == ["hello.py"]
    assert score(dojo, "hello.py", (dojo.cwd / "answer.py").read_bytes()) == 100


@pytest.mark.parametrize(
    "imports",
    [
        "from . import TWO\nfrom answer import add",
        "from suite import TWO\nfrom answer import add",
        "from . import TWO\nfrom .sums import add",
        "from . import TWO, sums\nadd = lambda a, b: sums.add(a, b)",
        "from . import TWO\nfrom suite.sums import add",
    ],
)
def test_tests_that_are_a_package_keep_their_imports(dojo, imports):
    solution = "def add(a, b):\n    return a + b\n"
    test = f"{imports}\ndef test_it():\n    assert add(1, 1) == TWO\n"
    files = {"__init__.py": "TWO = 2", "test_it.py": test, "sums.py": solution}
    write_files(dojo.cwd, {"answer.py": solution} | {f"suite/{n}": t for n, t in files.items()})
    answer = "answer.py" if "answer" in imports else "suite/sums.py"

    result = dojo("author", "import", "suite", "quest", "--solution", answer)

    assert result.returncode == 0, result.stderr
    file = answer.removeprefix("suite/")
    assert score(dojo, file, solution.encode()) == 100
    assert score(dojo, file, solution.replace("+", "-").encode()) == 0


def test_a_missing_helper_is_named_and_one_nearby_is_copied(dojo):
    test = "from aid import ONE\nfrom mine import VALUE\ndef test_it():\n    assert VALUE == ONE\n"

    assert "the module aid" in import_folder(dojo, "VALUE = 1", {"test_it.py": test}).stderr

    write_files(dojo.cwd, {"common/aid.py": "ONE = 1"})
    assert "aid.py" in import_folder(dojo, "VALUE = 1", {}).stdout
    assert score(dojo, "mine.py", b"VALUE = 1") == 100


@pytest.mark.parametrize(
    ("rule", "operators"),
    [("Point(1) != Point(2)", True), ("sign(1) and Point(1).x == 1", False)],
)
def test_operators_are_on_only_if_the_tests_use_them(dojo, rule, operators):
    test = f"from shapes import Point, sign\ndef test_it():\n    assert {rule}\n"

    assert import_folder(dojo, POINT, {"test_shapes.py": test}).returncode == 0

    assert manifest(dojo).get("operators", False) is operators


def test_a_suite_that_uses_the_answer_as_it_loads_has_its_checks_listed(dojo):
    test = """
        import pytest
        from sizes import SIZES

        @pytest.mark.parametrize("size", SIZES)
        def test_size(size):
            assert size.isupper()
    """

    assert import_folder(dojo, "SIZES = 'S', 'M'\n", {"test_sizes.py": test}).returncode == 0

    assert manifest(dojo)["points"] == {f"test_sizes.py::test_size[{size}]": 1 for size in "SM"}
    assert score(dojo, "sizes.py", b"SIZES = ['S']") == 50


def test_limits_leave_room_above_the_references_cost(dojo):
    solution = "def chatter():\n    print('x' * 500_000)\n"
    test = "from talk import chatter\ndef test_it():\n    chatter()\n"

    assert import_folder(dojo, solution, {"test_talk.py": test}).returncode == 0

    assert manifest(dojo)["limits"]["output_kb"] >= 4000


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("assert pid() == 0", "the solution fails test_it.py::test_it under plain pytest"),
        ("assert pid() == os.getpid()", "under plain pytest, but not in dojo"),
        ("pid(); assert not hasattr(os, 'mark2')", "the check is weaker"),
        ("assert sys._getframe()", "test_it.py:4: sys._getframe inspects the call stack"),
    ],
)
def test_a_refusal_gives_the_reason_and_leaves_nothing(dojo, body, reason):
    solution = (
        "import os\ndef pid():\n    setattr(os, 'mark' + str(1), None)\n    return os.getpid()\n"
    )
    test = f"import os, sys\nfrom mine import pid\ndef test_it():\n    {body}\n"

    result = import_folder(dojo, solution, {"test_it.py": test})

    assert result.returncode == 2
    assert reason in result.stderr
    assert sorted(path.name for path in dojo.cwd.iterdir()) == ["answer.py", "suite"]


def test_import_needs_a_solution_and_a_free_destination(dojo):
    write_files(dojo.cwd, {"suite/test_it.py": "", "taken/notes.txt": "mine"})

    assert "--solution FILE" in dojo("author", "import", "suite", "quest").stderr
    assert "already exists" in dojo("author", "import", "suite", "taken").stderr
