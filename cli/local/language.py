"""Which language a student reads, and a quest's text in it."""

import os
import re
import sys
from contextlib import suppress

from msgspec.structs import replace

from dojo import grader
from dojo.cli.local.encoding import can_show
from dojo.cli.local.settings import home, load_settings
from dojo.cli.local.system_language import system_language
from dojo.grader import (
    ENGLISH,
    LANGUAGES,
    DojoError,
    Quest,
    Report,
    Translator,
    _,
    check_titles,
    language_tag,
    nearest_language,
)

_NAMES = {"english": "en", "thai": "th", "chinese": "zh"}


def preferred_language(asked: str | None) -> str:
    """The one asked for, the setting or the system's, in that order."""
    chosen = asked or load_settings().lang
    return checked_language(chosen) if chosen else language_tag(system_language())


def checked_language(name: str) -> str:
    tag = language_tag(_NAMES.get(name.strip().lower(), name))
    if not (name.strip()[:1].isalpha() and re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", tag)):
        raise DojoError(
            _("{name!r} is not the code of a language.").format(name=name),
            next_step=_("Give one such as en, th, zh-Hans or zh-Hant: dojo config lang th"),
        )
    return tag


def spoken_for(lang: str) -> str:
    """The language of dojo's own words: the one wanted, if dojo has it and it can be shown."""
    nearest = nearest_language(lang)
    return nearest if nearest and can_show(LANGUAGES[nearest]) else ENGLISH


def lack_of(lang: str) -> str:
    """Why dojo answers in English, if that is not what the student wants."""
    if not (nearest := nearest_language(lang)):
        return (
            f"dojo is not translated into {lang!a}, so its own words are in English. "
            f"It has {', '.join(LANGUAGES)}. Choose one with: dojo config lang CODE"
        )
    if spoken_for(lang) != nearest:
        return (
            f"dojo is in English, since this terminal's encoding ({sys.stdout.encoding}) cannot "
            f"show {nearest}. Use one with UTF-8, or set PYTHONUTF8=1."
        )
    return ""


def is_news(lang: str) -> bool:
    """True only the first time, so that the lack of a language is said once."""
    told = home() / "told" / re.sub("[^A-Za-z0-9]", "-", lang)[:40]
    if os.path.exists(told):
        return False
    with suppress(OSError):
        told.parent.mkdir(parents=True, exist_ok=True)
        told.touch()
    return True


def translator(quest: Quest, lang: str) -> Translator:
    """The grader's translator, if this terminal can show the language."""
    translate = grader.translator(quest, lang)
    # English is more use than a row of escapes.
    shows = can_show("".join(translate.phrases.values()))
    return translate if shows else grader.translator(quest, ENGLISH)


def for_programs(english: Report, translated: Report) -> Report:
    """Only titles and hints are translated. A program may match the rest, so that stays English."""
    checks = [
        replace(check, message=original.message, trace=original.trace)
        for original, check in zip(english.checks, translated.checks, strict=True)
    ]
    return replace(translated, error=english.error, checks=checks)


def in_english(words: str, quest: Quest, lang: str) -> str:
    """The judge knows checks by their English titles, and a student by the ones that they see."""
    if words.isascii():
        return words
    translate = grader.translator(quest, lang)
    for category in quest.manifest.categories:
        if translate.category(category) == words:
            return category
    titles = {en: title for en, title in check_titles(quest, lang).items() if words in title}
    if len(titles) > 1:
        raise DojoError(
            "\n  ".join(
                [_("{words!r} is in more than one title:").format(words=words), *titles.values()]
            ),
            next_step=_("Give more of the title, or a category."),
        )
    return next(iter(titles), words)
