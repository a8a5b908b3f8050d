"""Whose work a workbench holds. Students share computers, and leave tabs open."""

import base64
import hmac

from flask import current_app, request

from dojo.grader import _
from dojo.server.courses.quests import ClassQuest
from dojo.server.errors import Refused
from dojo.server.site import me
from dojo.server.web.access import course


def owner_tag(quest: ClassQuest) -> str:
    """Names the browser's copy of unsaved work, and says nothing of whose it is."""
    return _derive("owner", quest).hex()[:32]


def copy_key(quest: ClassQuest) -> str:
    """What the browser encrypts that copy with."""
    return base64.b64encode(_derive("copy", quest)).decode()


def require_owner(quest: ClassQuest) -> None:
    """Keep a tab that one student left open from acting as the next one who signs in."""
    if request.headers.get("Dojo-Owner") not in (None, owner_tag(quest)):
        raise Refused("signed-out", _("Someone else has signed in to this browser."))


def _derive(purpose: str, quest: ClassQuest) -> bytes:
    about = f"workbench {purpose} {course().public_id} {me().id} {quest.id}"
    return hmac.digest(current_app.config["SECRET_KEY"].encode(), about.encode(), "sha256")
