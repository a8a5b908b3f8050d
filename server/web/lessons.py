"""A lesson as HTML. Markup in it stays text, and it can load nothing."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from dojo.grader import ENGLISH, LANGUAGES, QuestFault, _, read_lesson
from dojo.server.courses.quests import ClassQuest, open_release
from dojo.server.errors import Refused
from dojo.server.site import site
from dojo.server.store.database import Database
from dojo.server.web.language import wishes
from dojo.server.web.source import coloured


class Lesson(NamedTuple):
    html: Markup
    lang: str
    languages: dict[str, str]  # the name of each, by its tag


def lesson_of(quest: ClassQuest) -> Lesson:
    """In the first of the reader's languages that it has, or else in English."""
    try:
        versions = _versions(site().db, site().cache, quest.release_id)
    except QuestFault:
        raise Refused(
            "not-found", _("This lesson cannot be read."), _("Tell your teacher.")
        ) from None
    tags = (tag for wish in wishes() for tag in (wish, wish.partition("-")[0]))
    lang = next((tag for tag in tags if tag in versions), ENGLISH)
    return Lesson(versions[lang], lang, {tag: LANGUAGES.get(tag, tag) for tag in versions})


@lru_cache(maxsize=100)
def _versions(db: Database, cache: Path, release_id: int) -> dict[str, Markup]:
    quest = open_release(db, cache, release_id)
    english = read_lesson(quest)
    versions = {ENGLISH: to_html(english)}
    for path in sorted(quest.path.glob("lesson.*.md")):
        tag = path.stem.partition(".")[2]
        # A translation that is out of date reads as the English.
        if (translated := read_lesson(quest, tag)) != english:
            versions[tag] = to_html(translated)
    return versions


def to_html(markdown: str) -> Markup:
    return Markup(_MARKDOWN.render(markdown))


def _fence(code: str, language: str, attributes: str) -> str:
    return coloured(code.removesuffix("\n")) if language in ("python", "py") else ""


def _image_as_text(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    # A plain str: before 4.3 markdown-it-py joins with +, and Markup escapes what it is added to.
    return f"<em>[{escape(tokens[index].content or 'picture')}]</em>"


def _align_by_class(state: StateCore) -> None:
    """The content security policy allows no style attribute."""
    for token in state.tokens:
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")


_MARKDOWN = MarkdownIt("js-default", {"html": False, "highlight": _fence})
_MARKDOWN.add_render_rule("image", _image_as_text)
_MARKDOWN.core.ruler.push("align_by_class", _align_by_class)
