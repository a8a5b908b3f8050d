"""A class's quest, with its title, summary and mistakes in the reader's language."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dojo.grader import ENGLISH, QuestFault, Translator, spoken, translator
from dojo.server.courses.quests import ClassQuest, open_release
from dojo.server.store.database import Database


def translated(db: Database, cache: Path, quest: ClassQuest) -> ClassQuest:
    if spoken.get() == ENGLISH:
        return quest
    translate = translator_of(db, cache, quest)
    return replace(
        quest,
        title=translate(quest.title),
        summary=translate(quest.summary),
        mistakes={name: translate(title) for name, title in quest.mistakes.items()},
    )


def translator_of(db: Database, cache: Path, quest: ClassQuest) -> Translator:
    return _translator(db, cache, quest.release_id, spoken.get())


@lru_cache(maxsize=512)
def _translator(db: Database, cache: Path, release_id: int, lang: str) -> Translator:
    try:
        return translator(open_release(db, cache, release_id), lang)
    except QuestFault:  # One broken quest must not take the whole list with it.
        return Translator({})
