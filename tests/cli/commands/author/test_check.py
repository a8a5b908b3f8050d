import json

import pytest
from support import write_files

from dojo.grader.authoring.creating import new_quest

pytestmark = pytest.mark.slow

QUICK = ("--seeds", 2, "--no-mutants")


@pytest.fixture
def quest(dojo):
    new_quest(dojo.cwd / "mine", "function")
    return dojo.cwd / "mine"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def line_with(path, words):
    return next(n for n, line in enumerate(path.read_text().split("\n"), 1) if words in line)


def test_one_run_reports_every_problem_with_its_file_and_line(dojo, quest):
    reference = (quest / "solutions/reference.py").read_text()
    edit(quest / "quest.toml", "minutes", "minuts")
    edit(quest / "quest.toml", "prerequisites = []", 'prerequisites = ["nowhere"]')
    edit(
        quest / "quest.toml",
        "[categories]",
        '[points]\n"gone.py::test" = 2\n[categories]\nidle = 5',
    )
    edit(quest / "starter.py", "limit=20", "limit=30")
    edit(quest / "lesson.md", "The quick\n19", "The quick\n20")
    edit(quest / "visible.py", '"Hello..."', '"Hello,.."')
    write_files(
        quest,
        {
            "solutions/one_line.py": reference.replace("<=", "<"),
            "mistakes/too-long.harmless.py": reference,
            "mistakes/too-long.other.py": reference.replace("<=", "<"),
            "data/stray.csv": "",
            "lesson.th.md": "# x",
        },
    )

    result = dojo("author", "check", "mine", "--json", *QUICK)

    audit = json.loads(result.stdout)
    assert (result.returncode, audit["sound"]) == (1, False)
    expected = [
        ("quest.toml", "minuts", "Did you mean 'minutes'?"),
        ("quest.toml", "nowhere", "is not a quest"),
        ("quest.toml", "gone.py", "There is no check"),
        ("quest.toml", "idle", "No check counts toward"),
        ("quest.toml", "format", "data/stray.csv is not in data"),
        ("starter.py", "def", "the reference has `def shorten(text, limit=20)`"),
        ("lesson.md", "```output", "does not print this"),
        ("lesson.th.md", "#", "no hash. If it is a copy or your notes, move it out"),
        ("visible.py", "A long text", "solutions/reference.py fails the visible checks"),
        ("hidden/test_shorten.py", "def test_text_at", "is diagnosed with 'cuts-too-soon'"),
        ("mistakes/too-long.harmless.py", "def", "scores 100"),
        ("mistakes/too-long.other.py", "def", "it gets 'cuts-too-soon'"),
    ]
    for file, at, words in expected:
        found = [(p["file"], p["line"]) for p in audit["problems"] if words in p["message"]]
        assert found == [(file, line_with(quest / file, at))], words
    assert len(audit["problems"]) == len(expected)


def test_a_weak_suite_shows_its_survivors_and_a_mark_explains_one(dojo, quest):
    edit(quest / "hidden/test_shorten.py", "shorten(text) ==", "shorten(text, 20) ==")
    mark = "\n[[equivalent]]\noriginal = '{}'\nmutated = '{}'\nreason = 'Any default will do.'\n"
    with (quest / "quest.toml").open("a") as manifest:
        manifest.write(mark.format("def shorten(text, limit=20):", "def shorten(text,  limit=19):"))
        manifest.write(mark.format("return text", "pass"))
        manifest.write(mark.format("return draft", "pass"))

    result = dojo("author", "check", "mine", "--seeds", 1)

    assert result.returncode == 1
    assert "reference.py:1: A mutant survives" in result.stdout
    assert "- def shorten(text, limit=20):\n    + def shorten(text, limit=21):" in result.stdout
    assert "limit=19" not in result.stdout
    assert "stale: the checks kill that mutant" in result.stdout
    assert "stale: there is no such mutant" in result.stdout
    assert "14 of 16 mutants killed (87%), 1 marked equivalent, 1 unexplained" in result.stdout


def test_luck_a_passing_starter_and_a_check_that_needs_dojo_are_found(dojo, quest):
    (quest / "solutions/one_line.py").unlink()
    write_files(
        quest,
        {
            "starter.py": (quest / "solutions/reference.py").read_text(),
            "hidden/test_odd.py": """
                import os, pytest
                from dojo.grader.standins.stage import current
                pytestmark = pytest.mark.category("fits")

                def test_unlucky():
                    assert current().seed != 3

                def test_only_in_dojo():
                    assert "DOJO_SEED" not in os.environ
            """,
        },
    )

    result = dojo("author", "check", "mine", "--seeds", 3)

    assert "starter.py:1: The starter scores 100" in result.stdout
    assert "fails test_unlucky with 1 of 3 seeds (such as 3)" in result.stdout
    assert "fails test_only_in_dojo under plain pytest" in result.stdout
    assert "Not run until that is fixed: the mutants." in result.stdout


@pytest.mark.parametrize(
    ("example", "line", "words"),
    [
        ("from problem import shorten\nimport nowhere", 2, "No module named 'nowhere'"),
        ("SCRIPT = ['Hello']", 1, "needs a function main"),
        ("from problem import shorten\ndef main(client, model): shorten(None)", 1, "TypeError"),
    ],
)
def test_an_example_that_dojo_run_cannot_play_is_a_problem(dojo, quest, example, line, words):
    write_files(quest, {"example.py": example})

    [problem] = json.loads(dojo("author", "check", "mine", "--json", *QUICK).stdout)["problems"]

    assert (problem["file"], problem["line"]) == ("example.py", line)
    assert words in problem["detail"]


def test_a_secret_file_named_like_a_hidden_one_is_told_to_change(dojo, quest):
    write_files(quest, {"secret/test_shorten.py": "def test_more(): ..."})

    result = dojo("author", "check", "mine", *QUICK)

    assert "test_shorten.py:1: pytest cannot tell this from hidden/test_shorten.py" in result.stdout


def test_several_quests_are_checked_even_if_their_checks_cannot_load(dojo, quest):
    write_files(quest, {"hidden/test_bad.py": "x = 1\ndef broken(:\n"})
    write_files(dojo.cwd / "other", {"quest.toml": "format = 1\ntitle = ''\n", "lesson.md": "\n"})

    result = dojo("author", "check", ".", *QUICK)

    assert result.returncode == 1
    assert "test_bad.py:2: This is not valid Python" in result.stdout
    assert "The quest has no starter.py" in result.stdout
    assert "quest.toml:2: title is empty" in result.stdout
    assert "lesson.md:1: The lesson is empty" in result.stdout


@pytest.mark.parametrize("path", ["nowhere", "."])
def test_a_path_with_no_quest_says_how_to_make_one(dojo, path):
    result = dojo("author", "check", path)

    assert result.returncode == 2
    assert "dojo author new" in result.stderr
