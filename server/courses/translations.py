"""A class's quest, with its title, summary and mistakes in the reader's language."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dojo.grader import ENGLISH, QuestFault, read_phrases, spoken
from dojo.server.courses.quests import ClassQuest, open_release
from dojo.server.store.database import Database


def translated(db: Database, cache: Path, quest: ClassQuest) -> ClassQuest:
    if spoken.get() == ENGLISH:
        return quest
    phrases = _phrases(db, cache, quest.release_id, spoken.get())
    return replace(
        quest,
        title=phrases.get(quest.title, quest.title),
        summary=phrases.get(quest.summary, quest.summary),
        mistakes={name: phrases.get(title, title) for name, title in quest.mistakes.items()},
    )


@lru_cache(maxsize=512)
def _phrases(db: Database, cache: Path, release_id: int, lang: str) -> dict[str, str]:
    try:
        return read_phrases(open_release(db, cache, release_id), lang)
    except QuestFault:  # One broken quest must not take the whole list with it.
        return {}
