"""A report in the reader's language. It is stored in English, and translated when shown."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache

from msgspec.structs import replace

from dojo.grader.errors import DojoError
from dojo.grader.language import ENGLISH, catalog_entries, nearest_language
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.translations import CATEGORY, Phrases, language_tag, read_phrases
from dojo.grader.report.live import PRINTED
from dojo.grader.report.model import Check, Report, Step
from dojo.grader.report.phrasebook import Phrasebook, Reading

_FORMATTING = re.compile(r"\{\{|\}\}|\{(\w+)[!:][^{}]*\}")
_CUT_MARK = re.compile(r"^\[\.\.\. [a-z ]+ \.\.\.\]$", re.MULTILINE)
_CALL = re.compile(r"((?:the )?[\w.]+)(\(.*\))", re.DOTALL)

_Read = Callable[..., Reading]


class Translator:
    """Called with one of a quest's texts, it gives the translation, or else the English."""

    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def __call__(self, english: str) -> str:
        return self.phrases.get(english, english)

    def category(self, name: str) -> str:
        return self.phrases.get(CATEGORY + name, "")

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self.phrases)


def translator(quest: Quest, lang: str) -> Translator:
    return Translator(_dojos_phrases(lang) | read_phrases(quest, lang))


def translate_report(report: Report, translate: Translator) -> Report:
    """Code, values and Python's own words stay as they are, and so do all ids."""
    if not translate.phrases:
        return report
    read = cache(translate.phrasebook.read)
    return replace(
        report,
        title=translate(report.title),
        error=report.error and read(report.error).text,
        error_output=_output(report.error_output, translate),
        left_out=[replace(part, message=read(part.message).text) for part in report.left_out],
        error_hint=translate(report.error_hint),
        mistake_titles={id: translate(title) for id, title in report.mistake_titles.items()},
        categories=[
            replace(category, title=translate.category(category.name))
            for category in report.categories
        ],
        checks=[_check(check, translate, read) for check in report.checks],
    )


@contextmanager
def translating_errors(translate: Translator) -> Iterator[None]:
    """The judge has no language, so what it refuses comes back in English."""
    try:
        yield
    except DojoError as error:
        if type(error) is not DojoError:
            raise
        read = translate.phrasebook.read
        raise DojoError(read(error.message).text, read(error.next_step).text) from None


def step_translator(translate: Translator) -> Callable[[Step], Step]:
    """For the steps of a live run, in order. What the student's code prints is its own."""
    label = ""

    def translated(step: Step) -> Step:
        nonlocal label
        label = step.label or label
        if label == PRINTED and not step.outcome:
            return replace(step, label=translate(step.label))
        return _step(step, translate, translate.phrasebook.read) if translate.phrases else step

    return translated


def left_in_english(report: Report, translate: Translator) -> set[str]:
    """The words that have no translation. A call is left out, since it may be any kind of code."""
    steps = [step for check in report.checks for step in check.trace]
    texts = {report.error or "", *(check.message for check in report.checks)}
    texts |= {text for step in steps for text in (step.label, step.note)}
    read = translate.phrasebook.read
    readings = [*map(read, texts), *(read(s, has_data=True) for s in {s.outcome for s in steps})]
    return {words for reading in readings for words in reading.unknown}


@lru_cache(maxsize=32)
def _dojos_phrases(lang: str) -> Phrases:
    entries = catalog_entries(nearest_language(language_tag(lang)) or ENGLISH, "reports")
    return entries | {_as_phrase(english): _as_phrase(text) for english, text in entries.items()}


def _as_phrase(text: str) -> str:
    """A string for `format`, without what says how to write each value."""
    return _FORMATTING.sub(lambda found: f"{{{found[1]}}}" if found[1] else found[0][0], text)


def _check(check: Check, translate: Translator, read: _Read) -> Check:
    return replace(
        check,
        title=_title(check.title, translate),
        message=read(check.message).text,
        output=_output(check.output, translate),
        hint=translate(check.hint),
        mistake_title=translate(check.mistake_title),
        trace=[_step(step, translate, read) for step in check.trace],
    )


def _output(output: str, translate: Translator) -> str:
    return _CUT_MARK.sub(lambda mark: translate(mark[0]), output)


def _title(title: str, translate: Translator) -> str:
    """The title of a parametrized check ends with its case, which stays as it is."""
    case = re.search(r" \[.*\]$", title)
    if case and translate(title) == title:
        return translate(title[: case.start()]) + case[0]
    return translate(title)


def _step(step: Step, translate: Translator, read: _Read) -> Step:
    call, span = step.call, step.span
    if code := _CALL.fullmatch(call):
        # A stand-in may be named in words, as in: the model(messages=[])
        name = read(code[1]).text if " " in code[1] else code[1]
        call, shift = name + code[2], len(name) - len(code[1])
        if span:
            start, end = span[0] + shift, span[1] + shift
            marked = translate.phrasebook.value(call[start:end])
            call, span = call[:start] + marked + call[end:], (start, start + len(marked))
    elif not span and not call.isidentifier():
        call = read(call, has_data=True).text
    return replace(
        step,
        call=call,
        span=span,
        outcome=read(step.outcome, has_data=True).text,
        label=read(step.label).text,
        note=read(step.note).text,
    )
