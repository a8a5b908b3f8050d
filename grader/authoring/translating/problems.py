"""Keeping the `[checks]` table of each translation in step with the checks."""

import ast
from collections.abc import Iterator

from dojo.grader.authoring.findings import Problem
from dojo.grader.authoring.translating.messages import messages_of, shape, strings_of
from dojo.grader.language import LANGUAGES
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.manifest import line_of
from dojo.grader.quest.translations import (
    CATEGORY,
    Phrases,
    TranslationFile,
    check_trees,
    english_titles,
    example_trees,
    translation_files,
)
from dojo.grader.report.model import Report
from dojo.grader.report.outline import DEFAULT_CATEGORY
from dojo.grader.report.phrasebook import PLACEHOLDER
from dojo.grader.report.translating import left_in_english, translator

# One message that is lacking shows up with many different values.
_MOST_LEFT_OVER = 10


def lacking(quest: Quest, checks: Phrases) -> list[str]:
    """The keys that a whole `[checks]` table has, and this one does not."""
    wanted = [*_categories(quest), *english_titles(quest), *_hints(quest), *messages_of(quest)]
    wanted += _example_words(quest)
    known = set(map(shape, checks))
    return [english for english in dict.fromkeys(wanted) if shape(english) not in known]


def table_problems(quest: Quest) -> Iterator[Problem]:
    for file in translation_files(quest):
        yield from _stale(quest, file)
        if _has_messages(file):
            missing = lacking(quest, file.checks)
            yield from _unfinished(file)
        else:
            titles = english_titles(quest) if file.checks else []
            missing = [title for title in titles if title not in file.checks]
        for english in missing:
            yield _problem(file, "checks", f"[checks] has no translation of {english!r}.")


def left_over_problems(quest: Quest, reports: list[Report]) -> Iterator[Problem]:
    """What reading the checks cannot show: the words that real reports still have in English."""
    for file in translation_files(quest):
        # In any other language, dojo's own words are English too.
        if _has_messages(file) and file.lang in LANGUAGES:
            translate = translator(quest, file.lang)
            left = {words for report in reports for words in left_in_english(report, translate)}
            for words in sorted(left, key=lambda words: (len(words), words))[:_MOST_LEFT_OVER]:
                message = (
                    f"A report still says {words!r} in English. Add it to [checks], with a "
                    "{placeholder} for each part that changes. If it is data, name the "
                    "placeholder that holds it {value}."
                )
                yield _problem(file, "checks", message)


def _has_messages(file: TranslationFile) -> bool:
    """A table may have titles alone. One with the categories is meant to have everything."""
    return any(english.startswith(CATEGORY) for english in file.checks)


def _categories(quest: Quest) -> list[str]:
    return [CATEGORY + name for name in quest.manifest.categories or [DEFAULT_CATEGORY]]


def _hints(quest: Quest) -> list[str]:
    return [
        text
        for tree in check_trees(quest, "hidden")
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("mark.hint")
        for argument in node.args
        if isinstance(text := getattr(argument, "value", None), str)
    ]


def _example_words(quest: Quest) -> list[str]:
    """Its docstring is the heading of `dojo run`. It may also fail, as a check does."""
    trees = example_trees(quest)
    failures = [
        text
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "fail" and node.args
        if isinstance(text := getattr(node.args[0], "value", None), str)
    ]
    return [*filter(None, map(ast.get_docstring, trees)), *failures]


def _stale(quest: Quest, file: TranslationFile) -> Iterator[Problem]:
    strings = strings_of(quest) | {*_categories(quest), *map(shape, _example_words(quest))}
    strings |= {" ".join(string.split()) for string in strings}
    for english in file.checks:
        # A title is only the start of a docstring, and a translator may split a message.
        if not any(shape(english) in string for string in strings):
            message = f"No check says {english!r} any more. Bring the entry up to date."
            yield _problem(file, english, message)


def _unfinished(file: TranslationFile) -> Iterator[Problem]:
    for english in file.blanks:
        yield _problem(file, english[:40], f"The translation of {english[:80]!r} is empty.")
    for english, text in file.checks.items():
        names = PLACEHOLDER.findall(english)
        if len(set(names)) < len(names):
            yield _problem(file, english, f"Give each placeholder of {english!r} its own name.")
        elif text and set(names) != set(PLACEHOLDER.findall(text)):
            message = f"The translation of {english!r} must have the same placeholders."
            yield _problem(file, english, message)


def _problem(file: TranslationFile, near: str, message: str) -> Problem:
    return Problem(file.name, line_of(file.text, near), message)
