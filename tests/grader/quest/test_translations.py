import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from student_support import small_quest
from support import QUEST_63

from dojo.grader.quest.folder import load_quest
from dojo.grader.quest.translations import (
    language_tag,
    read_lesson,
    read_phrases,
    translation_problems,
)

PHRASES = """format = 1
english = "HASH"
title = "สองเท่า"
hints = ["หนึ่ง", "สอง"]
[checks]
"Two becomes four." = "สองเป็นสี่"
"Five becomes ten." = "ห้าเป็นสิบ"
"""


def translated(folder):
    """Translate as an author does: write it, then paste the hashes that the check gives."""
    files = {"quest.th.toml": PHRASES, "lesson.th.md": "<!-- english: HASH -->\n# บทเรียน\n"}
    small_quest(folder, top='hints = ["One.", "Two."]', **files)
    for problem in translation_problems(load_quest(folder)):
        edit(folder / problem.file, "HASH", re.search("[0-9a-f]{12}", problem.message)[0])
    return folder


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_a_current_translation_is_used_and_changes_no_version(tmp_path):
    plain = load_quest(small_quest(tmp_path / "plain"))
    quest = load_quest(translated(tmp_path / "q"))

    assert translation_problems(quest) == []
    assert read_lesson(quest, "th_TH.UTF-8") == "# บทเรียน\n"
    assert read_phrases(quest, "th")["Two."] == "สอง"
    assert read_phrases(quest, "fr") == {}
    assert quest.version == plain.version


def test_saving_on_windows_does_not_outdate_a_translation(tmp_path):
    for path in translated(tmp_path).glob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))

    assert translation_problems(load_quest(tmp_path)) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("lesson.md", "a number", "an int", ("lesson.th.md", 1, "out of date")),
        ("quest.toml", "One.", "First.", ("quest.th.toml", 2, "out of date")),
        ("quest.th.toml", ', "สอง"]', "]", ("quest.th.toml", 4, "hints must have")),
        ("quest.th.toml", "title =", "titel =", ("quest.th.toml", 3, "titel")),
        ("quest.th.toml", "[checks]", "[checks", ("quest.th.toml", 5, "not valid TOML")),
        ("quest.th.toml", "format = 1", "format = 2", ("quest.th.toml", 1, "format")),
    ],
)
def test_each_fault_is_reported_with_its_place(tmp_path, file, old, new, problem):
    edit(translated(tmp_path) / file, old, new)

    found = translation_problems(load_quest(tmp_path))[0]

    assert found[:2] == problem[:2]
    assert problem[2] in found.message


def test_students_get_english_in_place_of_an_outdated_translation(tmp_path):
    edit(translated(tmp_path) / "lesson.md", "a number", "an int")
    edit(tmp_path / "quest.toml", "One.", "First.")
    quest = load_quest(tmp_path)

    assert "Double an int." in read_lesson(quest, "th")
    assert read_phrases(quest, "th") == {}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return translated(tmp_path_factory.mktemp("fuzzed"))


@given(st.integers(0, 200), st.integers(0, 30), st.binary(max_size=6))
def test_a_mangled_translation_never_raises(folder, start, length, junk):
    path = folder / "quest.th.toml"
    original = path.read_bytes()
    path.write_bytes(original[:start] + junk + original[start + length :])
    try:
        quest = load_quest(folder)
        assert read_phrases(quest, "th") or translation_problems(quest)
    finally:
        path.write_bytes(original)


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("th_TH.TIS-620", "th-TH"),
        ("zh", "zh-Hans"),
        ("zh_CN.GBK", "zh-Hans"),
        ("ZH-tw", "zh-Hant"),
        ("zh-Hans-HK", "zh-Hans"),
        ("C.UTF-8", "en"),
        ("", "en"),
    ],
)
def test_locale_names(name, tag):
    assert language_tag(name) == tag


@pytest.mark.parametrize(
    ("lang", "mark"), [("th", "แปลโดยโมเดล"), ("zh-Hans", "由模型翻译"), ("zh-Hant", "由模型翻譯")]
)
def test_quest_63_is_wholly_translated_with_the_same_code(lang, mark):
    quest = load_quest(QUEST_63)
    manifest, lesson = quest.manifest, read_lesson(quest, lang)

    def blocks(text):
        return re.findall(r"```.*?```", text, re.S)

    assert translation_problems(quest) == []
    assert mark in lesson
    assert blocks(lesson) == blocks(read_lesson(quest))
    assert read_phrases(quest, lang).keys() >= {
        manifest.title,
        *manifest.hints,
        *(question.question for question in manifest.quiz),
        *(mistake.hint for mistake in manifest.mistakes.values()),
    }
