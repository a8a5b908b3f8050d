"""Replacing an output that its user may have edited, such as a gradebook in a spreadsheet."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dojo.cli.local.files import back_up, write_whole
from dojo.cli.local.outputs import Output
from dojo.cli.local.settings import home


def save_keeping_edits(output: Output, parts: Iterable[bytes]) -> Path | None:
    """Returns a copy of the earlier file, unless that is known to be just as dojo wrote it."""
    path, copy = output.path, None
    if output.is_stream():
        output.save(parts)
        return None
    note = home() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    if path.is_file() and path.stat().st_size and not _is_noted(path, note):
        copy = back_up(path, path.read_bytes())
    output.save(parts)
    with suppress(OSError):  # without the note, the next export only keeps a needless copy
        write_whole(note, _digest(path))
    return copy


def _is_noted(path: Path, note: Path) -> bool:
    with suppress(OSError):
        return note.read_bytes() == _digest(path)
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
