"""The sites' public keys, kept so that most launches need no request."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

import msgspec

from dojo.server.errors import Refused
from dojo.server.lti.network import TIMEOUT_SECONDS, SiteSession
from dojo.server.lti.platforms import Platform

MAX_BYTES = 200_000
KEPT_SECONDS = 3600
# Anyone can post a launch, so this is the most often that anyone can have dojo ask a site.
PAUSE_SECONDS = 5

Keys = list[dict[str, Any]]


class _KeySet(msgspec.Struct):
    keys: Keys


@dataclass
class _Known:
    lock: threading.Lock = field(default_factory=threading.Lock)
    keys: Keys = field(default_factory=list)
    good_until: float = 0
    paused_until: float = 0
    problem: str = ""


_known: dict[tuple[str, bool], _Known] = {}


def keys_of(platform: Platform, *, again: bool = False) -> Keys:
    """`again` is for when those that were kept did not fit, since sites change their keys."""
    known = _known.setdefault((platform.keys_url, platform.private), _Known())
    if not again and time.monotonic() < known.good_until:
        return known.keys
    if not known.lock.acquire(timeout=TIMEOUT_SECONDS):
        raise Refused("unavailable", f"{platform.keys_url} is slow to answer.")
    try:
        if time.monotonic() >= known.paused_until and (
            again or time.monotonic() >= known.good_until
        ):
            try:
                known.keys, known.good_until = _fetch(platform), time.monotonic() + KEPT_SECONDS
            except Refused as error:
                known.problem = f"{error.message} {error.next_step}".strip()
            if again or time.monotonic() >= known.good_until:
                known.paused_until = time.monotonic() + PAUSE_SECONDS
        if time.monotonic() >= known.good_until:
            raise Refused("unavailable", known.problem)
        return known.keys
    finally:
        known.lock.release()


def _fetch(platform: Platform) -> Keys:
    with SiteSession(platform, MAX_BYTES) as session:
        reply = session.get(platform.keys_url)
    try:
        return msgspec.json.decode(reply.content, type=_KeySet).keys
    except (ValueError, RecursionError):
        message = f"{platform.keys_url} answered {reply.status_code}, with no set of keys."
        raise Refused("unavailable", message) from None
