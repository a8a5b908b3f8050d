"""A report in the reader's language. It is stored in English, and translated when shown."""

import re

from msgspec.structs import replace

from dojo.grader.quest.folder import Quest
from dojo.grader.quest.translations import Phrases, read_phrases
from dojo.grader.report.common_mistakes import common_mistake_phrases
from dojo.grader.report.model import Report


class Translator:
    """Called with one of a quest's texts, it gives the translation, or else the English."""

    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def __call__(self, english: str) -> str:
        return self.phrases.get(english, english)


def translator(quest: Quest, lang: str) -> Translator:
    return Translator(common_mistake_phrases(lang) | read_phrases(quest, lang))


def translate_report(report: Report, translate: Translator) -> Report:
    checks = [
        replace(
            check,
            title=_title(check.title, translate),
            hint=translate(check.hint),
            mistake_title=translate(check.mistake_title),
        )
        for check in report.checks
    ]
    titles = {name: translate(title) for name, title in report.mistake_titles.items()}
    return replace(
        report,
        title=translate(report.title),
        error_hint=translate(report.error_hint),
        checks=checks,
        mistake_titles=titles,
    )


def _title(title: str, translate: Translator) -> str:
    """The title of a parametrized check ends with its case, which stays as it is."""
    case = re.search(r" \[.*\]$", title)
    if case and translate(title) == title:
        return translate(title[: case.start()]) + case[0]
    return translate(title)
