"""Saving to a file that the user names, which replaces only an earlier output of the same kind."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from dojo.cli.local.files import write_whole
from dojo.grader import DojoError, _

# SQLite keeps these beside an open database. They can be empty, or absent, and still be in use.
_PART_OF_A_DATABASE = re.compile(r"(.+)-(wal|shm|journal)")


def refuse_part_of_a_database(path: Path) -> None:
    """SQLite deletes a new file of such a name, and is damaged if its own is replaced."""
    part = _PART_OF_A_DATABASE.fullmatch(os.path.realpath(path))
    if part and os.path.isfile(part[1]):
        raise DojoError(
            _("The name {path} belongs to the database beside it, so it was left alone.").format(
                path=path
            ),
            next_step=_("Give another name."),
        )


@dataclass(frozen=True)
class Output:
    """Making one checks its place, so that a bad name is refused before any work is done."""

    path: Path
    kind: str  # such as "a gradebook"
    is_earlier: Callable[[TextIO], bool]  # whether dojo wrote this text as the same kind of output

    def __post_init__(self) -> None:
        self._check()

    def save(self, parts: Iterable[bytes]) -> None:
        if self.is_stream():
            with self.path.open("ab") as stream:
                stream.writelines(parts)
            return
        self._check()
        target = Path(os.path.realpath(self.path))
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
        write_whole(target, parts, mode)

    def is_stream(self) -> bool:
        """A pipe, a terminal or /dev/stdout, none of which can be replaced."""
        named = re.fullmatch(r"/dev/(stdout|stderr|fd/\d+)", self.path.as_posix())
        return bool(named) or self.path.is_fifo() or self.path.is_char_device()

    def _check(self) -> None:
        refuse_part_of_a_database(self.path)
        if not (self.is_stream() or self._is_replaceable()):
            raise DojoError(
                _("{path} is not {kind} that dojo wrote, so it was left alone.").format(
                    path=self.path, kind=self.kind
                ),
                next_step=_("Give a new name, or move that file away first."),
            )

    def _is_replaceable(self) -> bool:
        if not self.path.exists():
            return True
        if not self.path.is_file():
            return False
        try:
            # Opened for writing too, so that a read-only file is refused.
            with self.path.open("r+", encoding="utf-8-sig", newline="") as file:
                return not self.path.stat().st_size or self.is_earlier(file)
        except UnicodeDecodeError:
            return False


def page_output(path: Path, kind: str, is_earlier: Callable[[TextIO], bool]) -> Output:
    if path.suffix.lower() not in (".html", ".htm"):
        raise DojoError(_("Give --html a name that ends in .html, so that no work is lost."))
    return Output(path, kind, is_earlier)
