"""Finding a quest by its id, a part of its id, or its path."""

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

import dojo.quests
from dojo.grader.errors import DojoError
from dojo.grader.language import N_, _
from dojo.grader.quest.folder import MANIFEST, Quest, load_quest

BUNDLED = Path(dojo.quests.__file__).parent
# The numbers of each track's quests.
TRACKS = {N_("first"): range(60, 73), N_("second"): range(73, 88)}


@cache
def track_quests(track: str) -> tuple[str, ...]:
    """The ids of a track's quests. A class's copy of dojo has none of the second."""
    return in_track(track, quest_folders())


def in_track(track: str, ids: Iterable[str]) -> tuple[str, ...]:
    starts = tuple(f"quest-{number}-" for number in TRACKS[track])
    return tuple(id for id in ids if id.startswith(starts))


def quest_folders(quest_places: Iterable[Path] = ()) -> dict[str, Path]:
    """The bundled quests and those in the given folders, by id. A later folder wins."""
    return _on_shelves(BUNDLED, *quest_places)


def _on_shelves(*shelves: Path) -> dict[str, Path]:
    found = {
        manifest.parent.name: manifest.parent
        for shelf in shelves
        for manifest in shelf.glob(f"*/{MANIFEST}")
    }
    return dict(sorted(found.items()))


def find_quest(name: str, quest_places: Iterable[Path] = ()) -> Quest:
    if (Path(name) / MANIFEST).is_file():
        return load_quest(Path(name))
    folders = quest_folders(quest_places)
    shelf, _mark, wanted = name.partition("#")
    if shelf and name not in folders and (held := _on_shelves(Path(shelf))):
        if not wanted and len(held) > 1:
            raise _ambiguous(name, [f'"{shelf}#{id}"' for id in held])
        return load_quest(held[match_id_in(shelf, wanted or min(held), held)])
    return load_quest(folders[match_id(name, folders)])


def match_id_in(place: str, name: str, ids: Collection[str]) -> str:
    """The id that `place#name` means. Neither a bare id nor `dojo list` finds a place's quests."""
    try:
        return match_id(name, ids)
    except DojoError as error:
        names = ", ".join(f'"{place}#{id}"' for id in ids)
        step = _("Choose one of these: {names}").format(names=names)
        raise DojoError(error.message, next_step=step) from None


def match_id(name: str, ids: Collection[str]) -> str:
    """The one id that a user means by `name`."""
    if name in ids:
        return name
    wanted = name.strip().rstrip("/\\").lower().replace("_", "-").replace(" ", "-")
    matches = (
        [known for known in ids if wanted == known.lower()]
        or [known for known in ids if f"-{wanted}-" in f"-{known.lower()}-"]
        or [known for known in ids if wanted and wanted in known.lower()]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise _ambiguous(name, matches)
    import difflib

    near = difflib.get_close_matches(wanted, ids, n=1, cutoff=0.45)
    raise DojoError(
        _("There is no quest {name!r}.").format(name=name)
        + (" " + _("Did you mean {near}?").format(near=near[0]) if near else ""),
        next_step=_("See every quest with: dojo list"),
    )


def _ambiguous(name: str, matches: list[str]) -> DojoError:
    return DojoError(
        _("{name!r} could mean any of these quests: {matches}.").format(
            name=name, matches=", ".join(matches)
        ),
        next_step=_("Give more of the id, such as: {matches}").format(matches=matches[0]),
    )
