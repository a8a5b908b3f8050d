"""Work that has no receipt yet. It is written here before it is sent, under the key it goes by."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from dojo.cli.client.login import Login
from dojo.cli.local.files import DamagedFile, read_stored, write_stored, write_whole
from dojo.cli.local.settings import class_folder
from dojo.grader import Files, _

OUTBOX_FORMAT = 1


class Parcel(msgspec.Struct, kw_only=True):
    format: int = OUTBOX_FORMAT
    key: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]+-\w+\Z")]
    quest: str
    version: str
    local_score: int
    files: dict[str, bytes]

    @property
    def made_ns(self) -> int:
        """When the student first tried to submit it, by this computer's clock."""
        return int(self.key.partition("-")[0], 16)


class Outbox:
    """One student's, so that the next at a shared computer never sends it under their name."""

    def __init__(self, login: Login) -> None:
        owner = f"{login.course.id.encode().hex()[:64]}-{login.student.id}"
        self._folder = class_folder() / "outbox" / owner

    def parcels(self) -> list[Parcel]:
        """Oldest first."""
        found = []
        for path in self._folder.glob("*.json"):
            # One that a power cut left empty must not stop the student from submitting.
            with suppress(DamagedFile):
                found.append(read_stored(path, Parcel, OUTBOX_FORMAT, ""))
        return sorted(filter(None, found), key=lambda parcel: parcel.made_ns)

    def reminder(self) -> str:
        quests = ", ".join(sorted({parcel.quest for parcel in self.parcels()}))
        return quests and _(
            "Work on {quests} is NOT submitted yet. Send it with: dojo submit"
        ).format(quests=quests)

    def wrap(self, quest: str, version: str, files: Files, local_score: int) -> Parcel:
        """A parcel that comes after the quest's kept drafts, even if the clock was set back."""
        drafts = [parcel for parcel in self.parcels() if parcel.quest == quest]
        made_ns = max([time.time_ns(), *(draft.made_ns + 1 for draft in drafts)])
        key = f"{made_ns:x}-{os.urandom(8).hex()}"
        # The last draft keeps its key, since the server may have it already. An earlier one that
        # the student has gone back to gets a new key, and so a new place in their history.
        if drafts and drafts[-1].files == files:
            key = drafts[-1].key
        return Parcel(
            key=key,
            quest=quest,
            version=version,
            local_score=local_score,
            files=dict(files),
        )

    def keep(self, parcel: Parcel) -> None:
        write_stored(self._path(parcel), parcel)

    def remove(self, parcel: Parcel) -> None:
        self._path(parcel).unlink(missing_ok=True)

    def give_back(self, parcel: Parcel) -> Path:
        """Turn work that the server will never take into plain files, and say where."""
        folder = self._folder / "refused" / parcel.key
        for name, content in parcel.files.items():
            write_whole(folder / name, content)
        self.remove(parcel)
        return folder

    def _path(self, parcel: Parcel) -> Path:
        return self._folder / f"{parcel.key}.json"
