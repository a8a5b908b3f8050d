"""The folder where a server or a worker unpacks quests, and clearing erased ones out of it."""

import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from dojo.server.courses.installation import get_installation
from dojo.server.store.database import Database
from dojo.server.store.schema import releases

SWEEP_SECONDS = 60
_NAMED_BY_A_DIGEST = "[0-9a-f]" * 16


def cache_in(folder: Path, db: Database) -> Path:
    """Classes in PostgreSQL can share a folder, and none may sweep away another's quests."""
    return folder / ("cache" if db.is_sqlite else f"cache-{get_installation(db).public_id}")


def sweep(db: Database, cache: Path) -> None:
    """Remove each quest that no course has any more."""
    # Listed first, so that a quest that is published meanwhile is kept.
    unpacked = list(cache.glob(_NAMED_BY_A_DIGEST))
    kept = {row.digest for row in db.rows(select(releases.c.digest).distinct())}
    for folder in unpacked:
        if folder.name not in kept:
            with suppress(FileNotFoundError):  # another process is sweeping too
                shutil.rmtree(folder)


def keep_swept(db: Database, cache: Path) -> None:
    """A course can be erased from another machine, or while this process is stopped."""

    def sweep_for_ever() -> None:
        while True:
            with suppress(SQLAlchemyError, OSError):  # the next sweep tries again
                sweep(db, cache)
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=sweep_for_ever, daemon=True).start()
