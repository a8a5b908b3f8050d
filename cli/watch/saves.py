"""Noticing saves by looking, since WSL and network drives send no events."""

import os
import time

from dojo.cli.local.workspace import Workspace
from dojo.grader import Files

POLL_SECONDS = 0.004
# Saving empties a file or takes it away for a moment.
GAP_SECONDS = 0.3
# A coarse clock can give two saves one time. Reading is rarer than looking because, on Windows,
# an editor can't replace a file while it is open.
REREAD_SECONDS = 0.5

Stamp = tuple[int, int, int] | None


class Saves:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._follow({})
        self._stamps: list[Stamp] = []
        self._files: Files | None = None
        self._read_at = 0.0
        self._gap_since: float | None = None

    def poll(self) -> Files | None:
        """The student's files: at first, and then once after each save."""
        now, stamps = time.monotonic(), self._look()
        saved = stamps != self._stamps
        if not saved and now - self._read_at < REREAD_SECONDS:
            return None
        if self._in_gap(stamps, now):
            return None
        try:
            files = self.workspace.read()
        except (FileNotFoundError, PermissionError):
            if self._files is None:
                raise
            return None
        if self._look() != stamps:
            return None
        changed = saved or files != self._files
        if changed and files.keys() != (self._files or {}).keys():
            self._follow(files)
            stamps = self._look()
        self._stamps, self._files, self._read_at = stamps, files, now
        return files if changed else None

    def _follow(self, files: Files) -> None:
        """A helper that is not there yet is found by the next reading."""
        declared = self.workspace.quest.manifest.files
        notebook = f"{os.path.splitext(declared[0])[0]}.ipynb"
        names = dict.fromkeys([*declared, notebook, *files])
        self._paths = [str(self.workspace.root / name) for name in names]

    def _in_gap(self, stamps: list[Stamp], now: float) -> bool:
        emptied = any(
            new != old and not (new and new[0])
            for new, old in zip(stamps, self._stamps, strict=False)
        )
        self._gap_since = (self._gap_since or now) if emptied else None
        return self._gap_since is not None and now - self._gap_since < GAP_SECONDS

    def _look(self) -> list[Stamp]:
        return [_stamp(path) for path in self._paths]


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ino
