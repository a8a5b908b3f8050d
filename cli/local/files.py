"""Writing files so that a crash or a second dojo never leaves half of one."""

import itertools
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from dojo.grader import DojoError, _

Stored = TypeVar("Stored", bound=msgspec.Struct)


class DamagedFile(DojoError):
    """One of dojo's own files holds something else."""


class _Versioned(msgspec.Struct):
    format: int = 1


def write_whole(path: Path, content: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """Replace a file in one step, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def back_up(path: Path, content: bytes) -> Path:
    """Keep the content beside the file, under a new name such as problem.py.1.bak."""
    # It is as private as the file.
    mode = stat.S_IMODE(path.stat().st_mode) | 0o600 if path.exists() else 0o666
    for number in itertools.count(1):
        backup = path.with_name(f"{path.name}.{number}.bak")
        try:
            with open(backup, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
        except FileExistsError:
            continue
        break
    return backup


def write_stored(path: Path, value: msgspec.Struct, mode: int = 0o666) -> None:
    write_whole(path, stored_bytes(value), mode)


def stored_bytes(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def read_stored(path: Path, shape: type[Stored], newest: int, next_step: str) -> Stored | None:
    """One of dojo's own JSON files, or None if it is missing. `next_step` is for a damaged one."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        check_format(path, msgspec.json.decode(text, type=_Versioned).format, newest)
        return msgspec.json.decode(text, type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (UnicodeDecodeError, msgspec.DecodeError, RecursionError) as error:
        raise DamagedFile(
            _("Cannot read {path}: {error}.").format(path=path, error=error), next_step=next_step
        ) from None


def check_format(path: Path, found: int, newest: int) -> None:
    if found > newest:
        raise DojoError(
            _(
                "{path} was written by a newer dojo: it has format {found}, and this dojo "
                "reads format {newest}."
            ).format(path=path, found=found, newest=newest),
            next_step=_("Upgrade dojo. Nothing was changed."),
        )
