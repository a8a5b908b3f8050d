"""dojo's own words in the reader's language, through gettext."""

from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import NullTranslations

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "th": "ไทย", "zh-Hans": "简体中文", "zh-Hant": "繁體中文"}
CATALOGS = Path(__file__).with_name("catalogs")

# Each of a server's threads has a reader of its own.
spoken: ContextVar[str] = ContextVar("spoken", default=ENGLISH)


def _(english: str) -> str:
    lang = spoken.get()
    return english if lang == ENGLISH else _catalog(lang).gettext(english)


def ngettext(one: str, several: str, count: int) -> str:
    return _catalog(spoken.get()).ngettext(one, several, count)


@cache
def _catalog(lang: str) -> "NullTranslations":
    import gettext

    path = CATALOGS / f"{lang}.mo"
    if lang not in LANGUAGES or not path.is_file():
        return gettext.NullTranslations()
    with path.open("rb") as file:
        return gettext.GNUTranslations(file)
