"""A run's folder: the copy of the student's files that is graded, and what they print."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

# Bound by name, because the watchdog measures while a check may have patched the os module.
from os import fstat, lstat, scandir
from pathlib import Path
from typing import BinaryIO

from dojo.grader.errors import GraderFault
from dojo.grader.language import N_
from dojo.grader.processes.student.setup import CAUGHT, LIBRARIES, OUTPUT, WORK

MOST_ENTRIES = 2000
# Looking into a folder takes longer with each level.
_MOST_LEVELS = 50
_CUT = N_("[... output cut ...]")
_SHOWN_BYTES = 1000
# Where a flood ends depends on when it was stopped, and a seed must repeat a report exactly.
_FLOOD_BYTES = 100_000
_LIBRARIES_BYTES = 1_000_000
_CAUGHT_BYTES = 100_000


def remove_folder(folder: Path) -> None:
    """Remove whatever was left there. Litter that stays must not cost a report."""
    if sys.platform == "win32":
        shutil.rmtree(folder, ignore_errors=True)
        return
    with suppress(OSError):
        _empty(folder)
        os.rmdir(folder)


def _empty(folder: Path) -> None:
    """shutil.rmtree would recurse, and trust the modes. This holds one folder open at a time."""
    current = os.open(folder, os.O_RDONLY)
    # For each level, the folder that was entered and those that are still to do.
    way: list[tuple[str, list[str]]] = []

    def enter(name: str) -> None:
        nonlocal current
        left, current = current, os.open(name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=current)
        os.close(left)

    try:
        folders = _remove_files(current)
        while folders or way:
            if folders:
                name = folders.pop()
                with suppress(OSError):
                    os.chmod(name, 0o700, dir_fd=current)
                if len(way) == _MOST_LEVELS and (lifted := _lift(name, current, folder)):
                    way[0][1].append(lifted)
                    continue
                way.append((name, folders))
                enter(name)
                folders = _remove_files(current)
            else:
                name, folders = way.pop()
                enter("..")
                os.rmdir(name, dir_fd=current)
    finally:
        os.close(current)


def _lift(name: str, parent: int, top: Path) -> str | None:
    """Move a folder to the top. Landlock checks each step all the way up, so depth is slow."""
    lifted = os.urandom(16).hex()
    try:
        os.rename(name, top / lifted, src_dir_fd=parent)
    except OSError:  # the first Landlock refuses every move
        return None
    return lifted


def _remove_files(folder: int) -> list[str]:
    """Returns the names of the folders that are left."""
    folders = []
    for entry in list(scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            folders.append(entry.name)
        else:
            os.unlink(entry.name, dir_fd=folder)
    return folders


def require_room(folder: Path, disk_bytes: int) -> None:
    """Without room, a right answer that prints or writes a file would fail."""
    room = shutil.disk_usage(folder).free
    if sys.platform != "win32":
        import resource

        facts, largest = os.statvfs(folder), resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        if facts.f_files and facts.f_favail < MOST_ENTRIES:
            room = 0
        if 0 <= largest < disk_bytes:
            room = largest
    if room < disk_bytes:
        raise no_room(folder.parent.parent, f"it has less than {disk_bytes // 2**20} MB of room")


def no_room(folder: Path, why: str) -> GraderFault:
    return GraderFault(
        f"The temporary folder is full, so nothing was scored: {why} ({folder}).",
        next_step="This is not a fault in your code. Free some space there, or set TMPDIR "
        "(on Windows, TEMP) to a folder with more room. Then try again.",
    )


class Scratch:
    """What one student process has. A process that replaces it gets a new one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / WORK
        os.makedirs(self.work, exist_ok=True)
        self._output = open(folder / OUTPUT, "w+b", buffering=0)  # noqa: SIM115
        (folder / LIBRARIES).write_bytes(b"")
        self._caught = open(folder / CAUGHT, "w+b", buffering=0)  # noqa: SIM115
        self._seen = 0
        self._given_bytes = 0
        self.given: dict[str, bytes] = {}
        self.streams: list[BinaryIO] = []  # where a program prints, while one runs

    def add(self, files: Mapping[str, bytes]) -> None:
        self.given.update(files)
        self._write(self.work, files)

    @contextmanager
    def lending(self, folder: Path, files: Mapping[str, bytes]) -> Iterator[None]:
        """Make a folder whose files do not count as the student's, for the block."""
        before = self._given_bytes
        try:
            folder.mkdir()
            self._write(folder, files)
            yield
        finally:
            self._given_bytes = before

    def _write(self, folder: Path, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            path = folder / name
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            self._given_bytes += len(content)

    def new_output_bytes(self) -> int:
        return sum(map(size_of, (self._output, *self.streams))) - self._seen

    def take_output(self) -> str:
        """What was printed since the last time."""
        start, self._seen = self._seen, size_of(self._output)
        return excerpt(self._output, start, self._seen)

    def take_caught(self) -> bytes:
        """The process's notes, since the last time, of the exceptions that its code caught."""
        notes = self._caught.read(_CAUGHT_BYTES) or b""
        self._caught.seek(0, os.SEEK_END)
        return notes

    def libraries(self) -> list[str]:
        """The modules of installed packages that the process says it began to import."""
        with open(self.folder / LIBRARIES, "rb") as file:
            return file.read(_LIBRARIES_BYTES).decode(errors="replace").split("\n")[:-1]

    def is_over(self, disk_bytes: int) -> bool:
        used, entries, pending = -self._given_bytes, 0, [(str(self.work), 0)]
        while pending and entries <= MOST_ENTRIES:
            folder, level = pending.pop()
            if level > _MOST_LEVELS:
                return True
            try:
                with scandir(folder) as listing:
                    for entry in listing:
                        entries += 1
                        if entry.is_dir(follow_symlinks=False):
                            pending.append((entry.path, level + 1))
                        else:
                            # On Windows, the size in a listing is stale while a file is open.
                            used += lstat(entry.path).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # A folder that cannot be measured could hold anything. But Windows refuses
                # access to whatever is being removed.
                if sys.platform != "win32":
                    return True
        return entries > MOST_ENTRIES or used > disk_bytes

    def close(self) -> None:
        self._output.close()
        self._caught.close()


def size_of(file: BinaryIO) -> int:
    return fstat(file.fileno()).st_size


def excerpt(file: BinaryIO, start: int, end: int) -> str:
    """A part of a file as text, with the middle cut from a long one."""
    size = end - start
    if size <= 0:
        return ""
    if size <= 2 * _SHOWN_BYTES:
        return _read(file, start, size)
    head = _read(file, start, _SHOWN_BYTES).rsplit("\n", 1)[0]
    if size > _FLOOD_BYTES:
        return f"{head}\n{_CUT}\n"
    tail = _read(file, end - _SHOWN_BYTES, _SHOWN_BYTES).split("\n", 1)[-1]
    return f"{head}\n{_CUT}\n{tail}"


def _read(file: BinaryIO, start: int, size: int) -> str:
    file.seek(start)
    return (file.read(size) or b"").decode(errors="replace").replace("\r\n", "\n")
