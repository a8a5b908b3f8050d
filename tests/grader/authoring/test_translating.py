import json
import re
import shutil

import pytest
from student_support import small_quest
from support import QUEST_63, QUESTS

from dojo.grader import grade, load_quest
from dojo.grader.authoring.translating.messages import messages_of
from dojo.grader.authoring.translating.problems import lacking, left_over_problems, table_problems
from dojo.grader.quest.translations import read_checks_table, translation_problems


def edited_63(folder, file, pattern, new):
    shutil.copytree(QUEST_63, folder, ignore=shutil.ignore_patterns("*.zh-*"), dirs_exist_ok=True)
    text, count = re.subn(pattern, new, (folder / file).read_text(encoding="utf-8"))
    assert count
    (folder / file).write_text(text, encoding="utf-8")
    return load_quest(folder)


def test_messages_are_followed_through_helpers_and_data_is_left_out():
    messages = messages_of(load_quest(QUEST_63))

    assert {"The limit was {limit}", "the history is wrong", "round {number}"} <= set(messages)
    assert "Not approved: fix the errors." not in messages


@pytest.mark.parametrize(
    ("file", "pattern", "new", "problems"),
    [
        ("hidden/play.py", "too soon", "early", ["No check says", "no translation of 'returned e"]),
        ("hidden/test_4_result.py", "as an int", "now", ["No check says", "no translation of"]),
        ("example.py", "improves a", "mends a", ["No check says", "of 'Your loop mends"]),
        ("quest.th.toml", '"returned too soon" = .*', "", ["no translation of 'returned too"]),
        ("quest.th.toml", '("returned too soon" =) .*', r'\1 ""', ["is empty"]),
        ("quest.th.toml", "{rounds} รอบ", "{n} รอบ", ["the same placeholders"]),
        ("quest.th.toml", '(?s)"category: .*', "", []),
    ],
)
def test_the_table_is_kept_in_step_with_the_checks(tmp_path, file, pattern, new, problems):
    found = list(table_problems(edited_63(tmp_path, file, pattern, new)))

    assert len(found) == len(problems)
    assert all(words in each.message for words, each in zip(problems, found, strict=True))


def test_words_that_only_a_real_report_shows_are_reported(tmp_path):
    quest = edited_63(tmp_path, "hidden/test_2_feedback.py", "call.label}", "str('some round')}")
    report = grade(quest, quest.answers("mistakes")["empty-feedback-dropped"], 1)

    assert list(table_problems(quest)) == []
    [problem] = left_over_problems(quest, [report])
    assert "still says 'some round'" in problem.message


def test_a_skeleton_has_every_blank_and_never_replaces_a_file(dojo, tmp_path):
    folder = small_quest(tmp_path / "q", top='hints = ["One.", "Two."]')
    path = folder / "quest.zh-Hant.toml"

    first = dojo("author", "translate", str(folder), "zh_TW")

    assert "<!-- english: " in first.stdout
    assert translation_problems(load_quest(folder)) == []
    assert "'Two.' is empty" in str(list(table_problems(load_quest(folder))))

    mine = path.read_bytes().replace(b'"Two becomes four." = ""', b"# mine")
    path.write_bytes(mine)
    again = dojo("author", "translate", str(folder), "zh-Hant", "--json")

    assert json.loads(again.stdout)["lacking"] == ["Two becomes four."]
    assert path.read_bytes() == mine


def test_no_bundled_translation_has_titles_alone():
    """`dojo author check` would accept one, and would then not look for English in its reports."""
    paths = sorted(QUESTS.glob("*/quest.*.toml"))

    assert paths
    for path in paths:
        quest = load_quest(path.parent)
        assert lacking(quest, read_checks_table(quest, path.name)) == [], path
