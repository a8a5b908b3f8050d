"""dojo's own words in the reader's language, through gettext. docs/languages.md has the rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import NullTranslations

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "th": "ไทย", "zh-Hans": "简体中文", "zh-Hant": "繁體中文"}
# `reports` has the text that a Report can hold, and `dojo` all the rest.
DOMAINS = ("dojo", "reports")

# Each of a server's threads has a reader of its own.
spoken: ContextVar[str] = ContextVar("spoken", default=ENGLISH)


def nearest_language(tag: str) -> str | None:
    """The one of dojo's languages that a tag asks for, as th-TH asks for th."""
    return next((lang for lang in (tag, tag.partition("-")[0]) if lang in LANGUAGES), None)


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Use another language for a while, such as English for what is stored."""
    token = spoken.set(lang)
    try:
        yield
    finally:
        spoken.reset(token)


def _(english: str) -> str:
    lang = spoken.get()
    # gettext answers an empty text with the catalog's header.
    return english if lang == ENGLISH or not english else _catalogs(lang).gettext(english)


def ngettext(one: str, several: str, count: int) -> str:
    lang = spoken.get()
    if lang == ENGLISH:
        return one if count == 1 else several
    return _catalogs(lang).ngettext(one, several, count)


def N_(english: str) -> str:
    """Put a text in the catalogs, to be translated later, where it is shown."""
    return english


def catalog_entries(lang: str, domain: str) -> dict[str, str]:
    """Every translation in a catalog, for text that already has its values filled in."""
    if lang == ENGLISH or lang not in LANGUAGES:
        return {}
    # gettext has no public way to list a catalog.
    entries = vars(_catalog(lang, domain))["_catalog"]
    return {english: text for english, text in entries.items() if english and type(english) is str}


@cache
def _catalogs(lang: str) -> "NullTranslations":
    import gettext

    catalogs = gettext.NullTranslations()
    for domain in DOMAINS if lang in LANGUAGES else ():
        catalogs.add_fallback(_catalog(lang, domain))
    return catalogs


def _catalog(lang: str, domain: str) -> "NullTranslations":
    import gettext
    from pathlib import Path

    with (Path(__file__).with_name("catalogs") / lang / f"{domain}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)
