"""Finding the files that a student's answer imports, among all that they handed in."""

import re
import unicodedata
from contextlib import suppress

from dojo.grader.batch.choosing import COPY_MARKS, Found, candidates
from dojo.grader.batch.notebooks import code_of, written_by
from dojo.grader.batch.tree import Unusable
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.helpers import MAX_HELPERS, gather, over_limit

_LONGEST_NAME = 255
_RENAMED = re.compile(rf"{COPY_MARKS}(\.py){{1,3}}(\.txt)?\Z", re.IGNORECASE)
_ZIP_ENDING = re.compile(rf"{COPY_MARKS}\.zip\Z", re.IGNORECASE)


def with_helpers(
    chosen: dict[str, Found], files: list[Found], quest: Quest
) -> tuple[dict[str, Found], dict[str, bytes]]:
    """The quest's files and their helpers, each by its path in the student's folder."""
    wanted, first = next(iter(chosen.items()))
    places = _by_path(files, _as_uploaded(first)[: -1 - wanted.count("/")]) | chosen

    def read(name: str) -> bytes | None:
        if name not in chosen and written_by(first.node, name):
            places[name] = first
        return code_of(places[name].node, name) if name in places else None

    contents = gather(quest, read)
    if reason := over_limit(quest, contents):
        raise Unusable(reason)
    return {name: places[name] for name in contents}, contents


def answers_for(wanted: str, files: list[Found], quest: Quest) -> list[Found]:
    """The files that could be `wanted`, less those that another of them imports."""
    tied = candidates(wanted, files, quest)
    if not 1 < len(tied) <= MAX_HELPERS:
        return tied
    imported: set[Found] = set()
    for found in tied:
        with suppress(Unusable):
            imported |= set(with_helpers({wanted: found}, files, quest)[0].values()) - {found}
    return [found for found in tied if found not in imported] or tied


def _as_uploaded(found: Found) -> tuple[str, ...]:
    """Its path, without what a course site put before the name."""
    return (found.owner.file, *found.path[1:])


def _by_path(files: list[Found], root: tuple[str, ...]) -> dict[str, Found]:
    """The files under the root. Of several for one path, the latest upload."""
    ranked = []
    for found in files:
        path = _as_uploaded(found)
        if path[:-1][: len(root)] != root or len(path[-1]) > _LONGEST_NAME:
            continue
        path = path[len(root) :]
        # Canvas takes no folders, so a package comes as a zip beside the answer.
        is_zipped = path[0].lower().endswith(".zip")
        if is_zipped and len(path) == 1:
            continue
        *folders, name = (unicodedata.normalize("NFC", part) for part in path[is_zipped:])
        rank = (not is_zipped, found.owner.upload)
        if is_zipped:
            # A zip that was made inside the package has no folder of that name.
            package = _ZIP_ENDING.sub("", unicodedata.normalize("NFC", path[0]))
            ranked.append(
                ((False, found.owner.upload, False), "/".join([package, *folders, name]), found)
            )
        ranked.append(((*rank, True), "/".join([*folders, name]), found))
        ranked.append(((*rank, False), "/".join([*folders, _RENAMED.sub(".py", name)]), found))
    return {name: found for _, name, found in sorted(ranked, key=lambda each: each[0])}
