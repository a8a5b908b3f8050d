"""The dojo that a class or an export hands out: this one, as a wheel, without any answer."""

import base64
import csv
import hashlib
import io
import threading
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dojo.grader.installing import CLASS_COPY, DISTRIBUTION
from dojo.grader.quest.bundle import digest_of
from dojo.grader.quest.catalog import BUNDLED, track_quests
from dojo.grader.quest.declared import students_part
from dojo.grader.quest.folder import Files, load_quest

_PACKAGES = ("cli", "grader", "server", "templates")
# The sample class and a new quest's templates have right and wrong answers in them.
_LEFT_OUT = ("server/demo", "templates/quest")
_FIELDS = ("Summary", "Requires-Python", "License-Expression", "Provides-Extra", "Requires-Dist")

_building = threading.Lock()


class Wheel(NamedTuple):
    name: str
    content: bytes


def student_wheel() -> Wheel:
    """Built once in each process, even if a whole lab asks at one moment."""
    with _building:
        return _build()


@cache
def _build() -> Wheel:
    installed, files = metadata.distribution(DISTRIBUTION), dict(_code()) | dict(_quests())
    # pip replaces a copy only if the version differs, so the version follows the content.
    version = f"{installed.version.partition('+')[0]}+{CLASS_COPY}.{digest_of(files)[:8]}"
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    about = _about(installed, version)
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = _record(files, record)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return Wheel(f"{stem}-py3-none-any.whl", content.getvalue())


def _code() -> Iterator[tuple[str, bytes]]:
    """From wherever each package is imported, which in an editable install is a checkout."""
    top = {name: Path(str(import_module(f"dojo.{name}").__file__)).parent for name in _PACKAGES}
    for package, folder in top.items():
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            name = PurePosixPath(package, path.relative_to(folder).as_posix())
            is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if not (is_litter or any(map(name.is_relative_to, _LEFT_OUT))):
                yield f"dojo/{name}", path.read_bytes()


def _quests() -> Iterator[tuple[str, bytes]]:
    """Only the first track, since the second hands out working code that answers part of it.

    A class gives out the rest when it opens them, as it does a teacher's own quests.
    """
    yield "dojo/quests/__init__.py", (BUNDLED / "__init__.py").read_bytes()
    for quest_id in track_quests("first"):
        for name, data in students_part(load_quest(BUNDLED / quest_id)).items():
            yield f"dojo/quests/{quest_id}/{name}", data


def _about(installed: metadata.Distribution, version: str) -> dict[str, str]:
    lines = ["Metadata-Version: 2.4", f"Name: {DISTRIBUTION}", f"Version: {version}"]
    lines += [f"{name}: {one}" for name in _FIELDS for one in installed.metadata.get_all(name, [])]
    about = {
        "METADATA": "\n".join(lines) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: dojo\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    copied = ("entry_points.txt", "licenses/LICENSE")
    return about | {name: text for name in copied if (text := installed.read_text(name))}


def _record(files: Files, own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
