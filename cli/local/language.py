"""Which language a student reads, and a quest's text in it."""

import locale
import os
import re
import sys

from dojo import grader
from dojo.cli.local.encoding import can_show
from dojo.cli.local.settings import load_settings
from dojo.grader import ENGLISH, DojoError, Quest, Translator, check_titles, language_tag

_NAMES = {"english": "en", "thai": "th", "chinese": "zh"}


def preferred_language(asked: str | None) -> str:
    """The one asked for, the setting or the system's, in that order."""
    chosen = asked or load_settings().lang
    return checked_language(chosen) if chosen else language_tag(_system_language())


def checked_language(name: str) -> str:
    tag = language_tag(_NAMES.get(name.strip().lower(), name))
    if not (name.strip()[:1].isalpha() and re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", tag)):
        raise DojoError(
            f"{name!r} is not the code of a language.",
            next_step="Give one such as en, th, zh-Hans or zh-Hant: dojo config lang th",
        )
    return tag


def translator(quest: Quest, lang: str) -> Translator:
    """The grader's translator, if this terminal can show the language."""
    translate = grader.translator(quest, lang)
    # English is more use than a row of escapes.
    shows = can_show("".join(translate.phrases.values()))
    return translate if shows else grader.translator(quest, ENGLISH)


def in_english(words: str, quest: Quest, lang: str) -> str:
    """The judge knows checks by their English titles, and a student by the ones that they see."""
    if words.isascii():
        return words
    titles = {en: title for en, title in check_titles(quest, lang).items() if words in title}
    if len(titles) > 1:
        raise DojoError(
            "\n  ".join([f"{words!r} is in more than one title:", *titles.values()]),
            next_step="Give more of the title, or a category.",
        )
    return next(iter(titles), words)


def _system_language() -> str:
    names = [os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, names), "")
    if not name and sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return os.environ.get("LANGUAGE", "").split(":")[0] or name
