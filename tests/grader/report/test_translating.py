"""That no English is left for a quest's mistakes is proved by `dojo author check`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUEST_63, QUESTS

from dojo.grader import COMMON_MISTAKES, Step, grade, load_quest, translate_report, translator
from dojo.grader.report.phrasebook import Phrasebook
from dojo.grader.report.translating import left_in_english
from dojo.grader.standins import show

QUEST = load_quest(QUEST_63)
CHINESE = translator(QUEST, "zh-Hans")


def said(english):
    return CHINESE.phrasebook.read(english).text


@pytest.fixture(scope="module")
def report():
    return grade(QUEST, QUEST.answers("mistakes")["empty-feedback-dropped"], 1)


def test_a_failure_is_translated_whole_and_keeps_its_ids_and_its_mark(report):
    translated = translate_report(report, CHINESE)

    check = translated.failures[0]
    wrong = next(step for step in check.trace if step.wrong)
    assert check.message == "在第 3 轮，generator 没有收到上一轮的反馈。"
    assert (wrong.label, wrong.note) == ("第 3 轮", '应为 ""')
    assert wrong.call[slice(*wrong.span)].startswith('"')
    assert (check.id, check.category) == (report.failures[0].id, "feedback")
    assert [(each.name, each.title) for each in translated.categories][1] == ("feedback", "反馈")
    assert left_in_english(report, CHINESE) == set()


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_without_a_translation_a_report_is_as_it_was(report, lang):
    assert translate_report(report, translator(QUEST, lang)) == report


def test_printed_text_stays_except_for_the_mark_of_a_cut(report):
    report = translate_report(report, CHINESE)
    report.checks[0].output = "1 round\n[... output cut ...]\n"

    output = translate_report(report, CHINESE).checks[0].output

    assert output == "1 round\n[... 部分输出已省略 ...]\n"


def test_a_span_moves_with_a_translated_name(report):
    report = translate_report(report, CHINESE)
    report.checks[0].trace = [Step('the model("hi")', span=(10, 14))]

    step = translate_report(report, CHINESE).checks[0].trace[0]

    assert (step.call, step.call[slice(*step.span)]) == ('模型("hi")', '"hi"')


def test_a_span_covers_a_translated_mark(report):
    report = translate_report(report, CHINESE)
    report.checks[0].trace = [Step("f([<nothing>], 1)", span=(2, 13))]

    step = translate_report(report, CHINESE).checks[0].trace[0]

    assert (step.call, step.call[slice(*step.span)]) == ("f([<无>], 1)", "[<无>]")


@pytest.mark.parametrize("name", ["News", " Music ", "News and Politics", ""])
def test_a_name_before_more_words_may_have_spaces(name):
    book = translator(load_quest(QUESTS / "quest-69-trending-trap"), "zh-Hant").phrasebook

    reading = book.read(f'Your "videos" for {name} is the mean.')

    assert reading.text == f'你為 {name} 算出的 "videos" 是平均數。'


def test_a_check_that_fails_inside_the_students_call_is_not_shown_as_their_exception():
    quest = load_quest(QUESTS / "quest-66-context-window")
    source = b"def fit(messages, budget, count, summarise):\n    return count('text')\n"

    lead = grade(quest, {"problem.py": source}, 1).failures[0]

    assert (lead.mistake, lead.trace[-1].outcome) == ("count-misused", "was stopped")


@pytest.mark.parametrize("lang", ["th", "th_TH.UTF-8", "zh-Hans", "zh_TW"])
def test_the_common_mistakes_are_translated(lang):
    translate = translator(QUEST, lang)

    assert not any(translate(hint).isascii() for _, hint in COMMON_MISTAKES.values())


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("The limit was 3, but your loop made another call.", "上限是 3，但你的循环又调用了一次。"),
        ('"result" is "ab..., but it should be "ac....', '"result" 是 "ab...，但应该是 "ac...。'),
        ('expected the key "approved"', '应有键 "approved"'),
        ("Your code raised Oops: returned too soon", "你的代码抛出了 Oops: returned too soon"),
        (
            "Your code raised Oops: a\nreturned too soon",
            "你的代码抛出了 Oops: a\nreturned too soon",
        ),
        (
            "Your code raised NameError: name 'x' is not defined. Did you mean xs?",
            "你的代码抛出了 NameError: name 'x' is not defined。你是想写 xs 吗？",
        ),
        (
            "Line 4 raised KeyError: 'a'\nYour code caught that on line 5, and went on.\n1 round",
            "第 4 行抛出了 KeyError: 'a'\n你的代码在第 5 行捕获了它，然后继续运行。\n1 轮",
        ),
        (
            'and says "x and asks for y" and asks for f({}), cut off by its length limit',
            '然后回复 "x and asks for y"，并请求调用 f({})，因达到长度上限而被截断',
        ),
        (
            "problem.py, line 2: the indentation mixes tabs and spaces.",
            "problem.py 第 2 行：缩进混用了 Tab 和空格。",
        ),
        ('returned {"a": 1, "b": 2}', '返回 {"a": 1, "b": 2}'),
        ("m also gets 9 earlier messages", "m 还收到 之前的 9 条消息"),
        ("keep the 9 earlier messages", "keep the 9 earlier messages"),
        (
            '"result" is ["<nothing>", "ab..., but it should be [..., <nothing>].',
            '"result" 是 ["<nothing>", "ab...，但应该是 [..., <无>]。',
        ),
        ("turn 2", "第 2 回合"),
        ("expected something that has no entry", "expected something that has no entry"),
        ("It was close, but no entry has this.", "It was close, but no entry has this."),
    ],
)
def test_words_are_translated_and_values_are_not(english, chinese):
    assert said(english) == chinese


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("returned no such table: and so on", "返回 no such table: and so on"),
        ("SELECT 1 or 2", "SELECT 1 or 2"),
        ("select name from items where a or b", "select name from items where a or b"),
    ],
)
def test_data_in_a_step_stays_as_it_is(english, chinese):
    assert CHINESE.phrasebook.read(english, has_data=True).text == chinese


PIECES = [", but it should be ", "1 round", "{due}", "approved", '"', "'", "\\", "\n", ". ", "%s"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@given(TEXTS, TEXTS)
def test_a_students_text_is_never_read_as_words(first, second):
    actual, due = show(first, 500), show(second, 500)

    translated = said(f'"result" is {actual}, but it should be {due}.')

    assert translated == f'"result" 是 {actual}，但应该是 {due}。'


def test_a_sentence_at_either_end_may_be_left_out():
    book = Phrasebook({'{why} "{key}" is wrong.': "{why}{key} 错", 'It was "cut".': "断。"})

    assert book.read('"a" is wrong.').text == "a 错"
    assert book.read('It was "cut". "a" is wrong.').text == "断。a 错"


@pytest.mark.parametrize("piece", ["a, but ", "m gets ", '" or ', ". ", "\n", "x: "])
def test_text_that_fits_in_endless_ways_still_ends(piece):
    assert said(piece * 5000).endswith(piece)
