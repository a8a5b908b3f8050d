"""Filling a new folder, without touching anything that is there."""

import contextlib
import os
from pathlib import Path

from dojo.grader import DojoError, Files, _


def require_free(folder: Path, next_step: str) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise DojoError(
            _("{folder} is there already, so nothing was written.").format(folder=folder),
            next_step=next_step,
        )


def fill(folder: Path, files: Files) -> None:
    """If it fails part of the way, what it made is taken away again."""
    with contextlib.ExitStack() as undo:
        for name, content in files.items():
            path = folder / name
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()
