import pytest
from support import QUEST_63

from dojo.grader.authoring.creating import new_quest
from dojo.grader.quest.folder import load_quest


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["function", "agent"])
def test_a_new_quest_is_sound_as_it_stands(dojo, kind):
    assert dojo("author", "new", "my-quest", "--kind", kind).returncode == 0

    result = dojo("author", "check", "my-quest", "--seeds", 3)

    assert result.returncode == 0, result.stdout
    assert "mutants killed (100%)" in result.stdout


@pytest.mark.parametrize(
    ("name", "title"),
    [("quest-12-word-count", "Word Count"), ("นับคำ", "นับคำ"), ("it's {{mine}}", "It's {{mine}}")],
)
def test_the_title_comes_from_the_id(tmp_path, name, title):
    new_quest(tmp_path / name, "function")

    assert load_quest(tmp_path / name).manifest.title == title


@pytest.mark.parametrize("name", ["mine", "mine/notes.txt", "what?"])
def test_new_writes_over_nothing_and_refuses_a_name_that_windows_would(dojo, name):
    (dojo.cwd / "mine").mkdir()
    (dojo.cwd / "mine" / "notes.txt").write_text("mine")

    result = dojo("author", "new", name)

    assert result.returncode == 2
    assert [path.name for path in dojo.cwd.rglob("*")] == ["mine", "notes.txt"]


def test_a_preview_shows_the_files_that_a_download_writes(dojo):
    new_quest(dojo.cwd / "mine", "function")
    dojo("download", "./mine")

    shown = dojo("author", "preview", "mine").stdout

    for name in ("README.md", "problem.py"):
        assert f"==> mine/{name}\n{(dojo.cwd / 'mine-work' / name).read_text()}" in shown
    assert "def test_long():" in shown
    assert "There are two cases" in shown
    assert "0 of 4 checks pass" in shown
    assert "reference" not in shown


def test_a_preview_shows_the_report_that_a_mistake_gets(dojo):
    new_quest(dojo.cwd / "mine", "function")

    result = dojo("author", "preview", "--answer", "mistakes/too-long.diff", cwd=dojo.cwd / "mine")

    assert result.returncode == 0
    assert "Mistake: The dots are not counted" in result.stdout


def test_a_preview_has_dojos_own_words_in_the_language_too(dojo):
    answer = QUEST_63 / "mistakes" / "no-guard.diff"

    shown = dojo("author", "preview", QUEST_63, "--lang", "th", "--answer", answer).stdout

    assert "คำใบ้: " in shown and "Hint" not in shown and "checks pass" not in shown
