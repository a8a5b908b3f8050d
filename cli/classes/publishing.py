"""Sending a quest to a class, and saying what that changed."""

from pathlib import Path
from urllib.parse import quote

import msgspec

from dojo.cli.classes.login import Server
from dojo.cli.classes.teacher import opened
from dojo.cli.layout import say
from dojo.grader.quest import Quest, read_folder

_MEANING = {
    "new": "is now open to the class.",
    "checks": "has new checks. Students update it with: dojo download {id}\n"
    "Old scores stand until you run: dojo class regrade {id}",
    "text": "is updated. Its checks are the same, so no score changes.",
    "none": "is in the class already, exactly so.",
}


class _Published(msgspec.Struct):
    change: str


def publish_here(quest: Quest, data: Path) -> str:
    with opened(data) as db:
        from dojo.server.publishing import publish

        return publish(db, quest).change


def publish_afar(quest: Quest, server: Server, token: str) -> str:
    from dojo.cli.classes.client import Client
    from dojo.grader.bundle import pack

    archive = pack(read_folder(quest.path))
    return (
        Client(server, token).call("PUT", f"/quests/{quote(quest.id)}", _Published, archive).change
    )


def show_published(quest_id: str, change: str) -> None:
    say(f"{quest_id} {_MEANING.get(change, 'is published.').format(id=quest_id)}")
