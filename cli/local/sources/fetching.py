"""From an address to quest folders on this machine."""

import io
import os
import stat
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dojo.cli.local.cache import make_equal
from dojo.cli.local.sources.address import Address
from dojo.cli.local.sources.copies import folder_for
from dojo.cli.local.sources.git import zip_of_repository
from dojo.cli.local.sources.web import zip_at
from dojo.grader import (
    MANIFEST,
    MAX_BUNDLE_BYTES,
    DojoError,
    Files,
    Quest,
    _,
    for_students,
    load_quest,
    match_id_in,
    unpack,
)


def fetch_all(address: Address) -> Path:
    """Return a folder that holds the students' part of each quest there, or of the one named."""
    return _fetch(address)[0]


def fetch_one(address: Address) -> Quest:
    folder, ids = _fetch(address)
    if len(ids) > 1:
        raise address.failure(
            _("it holds several: {quests}.").format(quests=", ".join(ids)),
            _(
                'Name one: dojo download "{shown}#{quest}"\nOr add them all to your list: dojo '
                'config quests "{shown}"'
            ).format(shown=address.shown, quest=ids[0]),
        )
    return load_quest(folder / ids[0])


def _fetch(address: Address) -> tuple[Path, list[str]]:
    quests = _quests_in(address, _zip(address))
    folder = folder_for(f"{address.without_login}#{address.quest}")
    # One by one, since a student may still work on a quest that the source no longer has.
    for id, files in quests.items():
        make_equal(folder / id, files)
    return folder, list(quests)


def _zip(address: Address) -> bytes:
    place = address.place
    parts = urlsplit(place)
    is_zip = (parts.path if "://" in place else place).lower().endswith(".zip")
    if parts.scheme in ("http", "https") and not parts.path.rstrip("/").endswith(".git"):
        # A course site's link to a file need not end in .zip.
        return zip_at(address, is_certain=is_zip) or zip_of_repository(address)
    if not is_zip:
        return zip_of_repository(address)
    path = url2pathname(parts.path) if parts.scheme == "file" else place
    if not os.path.isfile(path):
        raise address.failure(
            _("there is no such file."), _("Check the path. Nothing was changed.")
        )
    if os.path.getsize(path) > MAX_BUNDLE_BYTES:
        raise address.too_large()
    return Path(path).read_bytes()


def _quests_in(address: Address, archive: bytes) -> dict[str, Files]:
    files = {
        name: content
        for name, content in unpack(archive).items()
        if not any(p.startswith(".") or p in ("__MACOSX", "__pycache__") for p in name.split("/"))
    }
    places = {name.removesuffix(MANIFEST) for name in files if name.split("/")[-1] == MANIFEST}
    starts: dict[str, str] = {}
    for start in sorted(places):
        id = PurePosixPath(start).name or address.name
        if start.startswith(tuple(starts.values())):
            continue
        if starts.setdefault(id, start) != start:
            raise address.failure(
                _("it holds two quests named {quest}.").format(quest=id), _("Tell their author.")
            )
    if not starts:
        raise address.failure(
            _("it holds no {file}.").format(file=MANIFEST),
            _("Check that this is the right address."),
        )
    wanted = [match_id_in(address.shown, address.quest, starts)] if address.quest else list(starts)
    links = _links(archive) & files.keys()
    quests = {}
    for id in wanted:
        inside = {n.removeprefix(starts[id]): n for n in files if n.startswith(starts[id])}
        _require_manifest(address, id, files[inside[MANIFEST]])
        quests[id] = for_students({name: files[whole] for name, whole in inside.items()})
        # A link to a folder has no name that the quest declares, and may hold checks.
        needed = [n for n in inside if n in quests[id] or n.split("/")[0] in ("hidden", "data")]
        if link := next((name for name in needed if inside[name] in links), None):
            raise address.failure(
                _("{link} in {id} is a link.").format(link=link, id=id),
                _("Ask its author to put the file itself there."),
            )
    return quests


def _links(archive: bytes) -> set[str]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {e.filename for e in opened.infolist() if stat.S_ISLNK(e.external_attr >> 16)}


def _require_manifest(address: Address, id: str, manifest: bytes) -> None:
    with tempfile.TemporaryDirectory(prefix="dojo-quest-") as name:
        folder = Path(name).resolve()
        (folder / MANIFEST).write_bytes(manifest)
        try:
            load_quest(folder)
        except DojoError as fault:
            reason = fault.message.replace(str(folder), id)
            raise address.failure(reason, _("Show this message to the quest's author.")) from None
