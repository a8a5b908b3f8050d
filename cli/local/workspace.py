"""A student's folder for one quest, known by its marker file wherever it is moved."""

import contextlib
import hashlib
import os
import shlex
from pathlib import Path

import msgspec

from dojo.cli import MARKER
from dojo.cli.local.cache import open_quest
from dojo.cli.local.files import (
    DamagedFile,
    back_up,
    read_stored,
    stored_bytes,
    write_stored,
    write_whole,
)
from dojo.cli.local.reading import read_work
from dojo.cli.local.settings import quest_places
from dojo.cli.local.sources.copies import keep_spare, quest_or_spare
from dojo.grader import (
    BUNDLED,
    MANIFEST,
    DojoError,
    Files,
    Quest,
    _,
    load_quest,
    quest_folders,
)

MARKER_FORMAT = 1


class Marker(msgspec.Struct, kw_only=True):
    format: int = MARKER_FORMAT
    quest: str
    path: str | None = None  # of a quest that is not bundled; relative if it is in this folder
    written: dict[str, str] = {}  # the hash of each file as dojo wrote it
    draft: str = ""  # the revision of the class's draft that was last fetched or sent


class Changes(msgspec.Struct):
    written: list[str] = []
    kept: list[str] = []  # edited, so left alone


class Workspace:
    def __init__(self, root: Path, quest: Quest) -> None:
        self.root = root
        self.quest = quest

    def read(self) -> Files:
        """The student's files that are there, with the helpers that they import."""
        try:
            return self._read()
        except DojoError:
            # Such as a notebook that is half saved. `files` says what is wrong with it.
            return read_work(self.root, self.quest)

    def notebook(self) -> Path | None:
        """problem.ipynb holds the work for as long as problem.py is untouched, or is not there."""
        name = self.quest.manifest.files[0]
        plain = self.root / name
        notebook = plain.with_suffix(".ipynb")
        if not notebook.is_file():
            return None
        is_edited = plain.is_file() and _hash(plain.read_bytes()) != self._written().get(name)
        return None if is_edited else notebook

    def to_edit(self) -> list[str]:
        """The quest's files, with the notebook in place of the one that it stands for."""
        first, *rest = self.quest.manifest.files
        notebook = self.notebook()
        return [notebook.relative_to(self.root).as_posix() if notebook else first, *rest]

    def advice_on_a_notebook(self) -> str:
        """For one that was saved under another name, as Colab's downloads are."""
        found = sorted(path.name for path in self.root.glob("*.ipynb"))
        if not found or self.notebook() or not self.is_untouched():
            return ""
        return _rename(found[0], Path(self.quest.manifest.files[0]).with_suffix(".ipynb").name)

    def _read(self) -> Files:
        return read_work(self.root, self.quest, self.notebook())

    def files(self) -> Files:
        """All of the student's files."""
        files = self._read()
        for name in self.quest.manifest.files:
            if name not in files:
                raise self._missing(name)
        return files

    def is_untouched(self) -> bool:
        """Whether the student has yet to change any of their files."""
        written = self._written()
        return all(_hash(content) == written.get(name) for name, content in self.read().items())

    def refresh(self, files: Files) -> Changes:
        """Write the files that are missing, and renew those that the student has not edited."""
        before = self._written()
        changes = Changes()
        for name, content in files.items():
            path = self.root / name
            found = _hash(path.read_bytes()) if path.is_file() else None
            if found == _hash(content):
                continue
            if os.path.lexists(path) and (found is None or found != before.get(name)):
                changes.kept.append(name)
            else:
                write_whole(path, content)
                changes.written.append(name)
        self._mark({name: files[name] for name in files if name not in changes.kept})
        return changes

    def replace(self, files: Files) -> dict[str, Path | None]:
        """Overwrite files. Returns those that changed, each with the backup of any work in it."""
        before = self._written()
        backups: dict[str, Path | None] = {}
        for name, content in files.items():
            path = self.root / name
            found = path.read_bytes() if path.is_file() else None
            if found != content:
                untouched = found is None or _hash(found) == before.get(name)
                backups[name] = None if untouched else back_up(path, found or b"")
                write_whole(path, content)
        return backups

    def reset(self, files: Files) -> dict[str, Path | None]:
        backups = self.replace(files)
        self._mark(files)
        return backups

    def back_up(self, files: Files) -> list[Path]:
        """Keep another version of the files beside the student's own, where it differs."""
        own = self.read()
        for name in files:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return [back_up(self.root / n, files[n]) for n in files if files[n] != own.get(n)]

    def draft_revision(self) -> str:
        marker = _sound_marker(self.root)
        return marker.draft if marker else ""

    def note_draft(self, revision: str) -> None:
        self._mark({}, draft=revision)

    def _written(self) -> dict[str, str]:
        marker = _sound_marker(self.root)
        return marker.written if marker else {}

    def _mark(self, files: Files, draft: str | None = None) -> None:
        path, root = self.quest.path, self.root.resolve()
        place = path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
        marker = Marker(
            quest=self.quest.id,
            path=None if _is_bundled(self.quest) else place,
            written=self._written() | {name: _hash(content) for name, content in files.items()},
            draft=self.draft_revision() if draft is None else draft,
        )
        write_stored(self.root / MARKER, marker)
        keep_spare(self.quest)

    def _missing(self, name: str) -> DojoError:
        stem = Path(name).stem.lower()
        renamed = sorted(
            path.name
            for path in self.root.iterdir()
            if path.name.lower().startswith(stem) and path.is_file() and path.suffix != ".bak"
        )
        step = _("Get the starter file with: dojo download {quest}").format(quest=self.quest.id)
        if renamed:
            step = f"{_rename(renamed[0], name)}\n{step}"
        return DojoError(
            _("There is no {name} in {folder}.").format(name=name, folder=self.root), next_step=step
        )


def _rename(renamed: str, name: str) -> str:
    advice = _("If your work is in {renamed}, rename that file to {name}.")
    return advice.format(renamed=renamed, name=name)


def find_workspace() -> Workspace:
    """The quest folder that dojo is run in or under."""
    if workspace := enclosing_workspace():
        return workspace
    here = current_folder()
    step = _("Get one with: dojo download QUEST") + "   " + _("(dojo list shows them)")
    if below := _marked_below(here):
        step = _("Go into one first: {command}\nOr get one with: dojo download QUEST").format(
            command=cd_command(below[0])
        )
    raise DojoError(_("{here} is not a quest folder.").format(here=here), next_step=step)


def enclosing_workspace() -> Workspace | None:
    here = current_folder()
    if found := _enclosing_marker():
        return Workspace(found[0], _marked_quest(found[1]))
    # Copying a folder's visible files leaves its marker behind.
    known = quest_folders(quest_places())
    for folder in (here, *here.parents):
        if folder.name in known and not (folder / MANIFEST).exists():
            return Workspace(folder, load_quest(known[folder.name]))
    return None


def workspace_at(folder: Path) -> Workspace | None:
    marker = read_marker(folder)
    return Workspace(folder, _marked_quest(marker)) if marker else None


def holds(folder: Path, quest: str) -> bool:
    marker = _sound_marker(folder) if os.path.isfile(folder / MARKER) else None
    return marker is not None and marker.quest == quest


def nearby_folders() -> dict[Path, str]:
    """The quest of each of the student's folders that is in this one, or beside it."""
    found = _enclosing_marker()
    folders = _marked_below(found[0].parent if found else current_folder())
    return {folder: marker.quest for folder in folders if (marker := _sound_marker(folder))}


def quest_in_hand() -> dict[str, Path]:
    """The quest of the folder that dojo is run in, by its id, if it was downloaded by path."""
    with contextlib.suppress(DamagedFile):
        if (found := _enclosing_marker()) and found[1].path:
            path = quest_or_spare(Path(found[1].path))
            return {found[1].quest: path} if path else {}
    return {}


def place_for(quest: Quest, parent: Path) -> Workspace:
    """Where a download goes: the quest's folder if dojo is run in it, or else parent/<id>."""
    here = current_folder()
    for folder in (here, *here.parents):
        marker = _sound_marker(folder)
        named = folder.name == quest.id and not (folder / MANIFEST).exists()
        damaged = folder == here and (folder / MARKER).exists()
        if marker.quest == quest.id if marker else named or damaged:
            return Workspace(folder, quest)
    root = parent / quest.id
    if (root / MANIFEST).exists():
        # That is the author's own folder.
        root = parent / f"{quest.id}-work"
    marker = _sound_marker(root) if root.is_dir() else None
    if root.is_file() or (marker and marker.quest != quest.id):
        in_the_way = _("{folder} is a file, so {quest} can't go there.")
        if marker:
            in_the_way = _("{folder} holds your work on {other}, so {quest} can't go there.")
        raise DojoError(
            in_the_way.format(folder=root, quest=quest.id, other=marker and marker.quest),
            next_step=_("Rename it, or download the quest in another folder."),
        )
    return Workspace(root, quest)


def place_beside(quest: Quest) -> Workspace:
    """The quest's folder among the student's others, under whatever name they have given it."""
    found = _enclosing_marker()
    if found and found[1].quest == quest.id:
        return Workspace(found[0], quest)
    parent = found[0].parent if found else current_folder()
    if not (parent / quest.id / MARKER).exists():
        for folder, held in nearby_folders().items():
            if held == quest.id:
                return Workspace(folder, quest)
    return place_for(quest, parent)


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise DojoError(
            _("The folder that this terminal is in has been deleted."),
            next_step=_("Go to another folder with cd, then try again."),
        ) from None


def relative_path(path: Path) -> str:
    """A path as the student would type it from where they are."""
    here = current_folder()
    # No relative path leads to another drive of Windows.
    return os.path.relpath(path, here) if path.absolute().drive == here.drive else str(path)


def cd_command(folder: Path) -> str:
    path = relative_path(folder)
    if os.name == "nt":
        return f'cd "{path}"' if set(path) & set(" &()^;,'") else f"cd {path}"
    return f"cd {shlex.quote(path)}"


def read_marker(folder: Path) -> Marker | None:
    next_step = _("In that folder, run dojo download with the quest's id. Your work stays.")
    marker = read_stored(folder / MARKER, Marker, MARKER_FORMAT, next_step)
    if marker and marker.path:
        marker.path = str(folder.resolve() / marker.path)
    return marker


def new_marker(quest: Quest, path: str, files: Files) -> bytes:
    """For a folder that holds `files`, and its own copy of the quest at `path`."""
    written = {name: _hash(content) for name, content in files.items()}
    return stored_bytes(Marker(quest=quest.id, path=path, written=written))


def _sound_marker(folder: Path) -> Marker | None:
    """A damaged marker counts as none, so that a download can write it again."""
    try:
        return read_marker(folder)
    except DamagedFile:
        return None


def _enclosing_marker() -> tuple[Path, Marker] | None:
    here = current_folder()
    for folder in (here, *here.parents):
        if marker := read_marker(folder):
            return folder, marker
    return None


def _marked_below(parent: Path) -> list[Path]:
    """The quest folders in a folder, the most recently changed first."""
    folders = [path for path in parent.iterdir() if os.path.isfile(path / MARKER)]
    return sorted(folders, key=lambda folder: -folder.stat().st_mtime)


def _marked_quest(marker: Marker) -> Quest:
    path = Path(marker.path) if marker.path else BUNDLED / marker.quest
    found = quest_or_spare(path)
    if found != path:
        found = quest_folders(quest_places()).get(marker.quest, found)
    if found:
        quest = open_quest(found)
        keep_spare(quest)
        return quest
    raise DojoError(
        _("This folder is for {quest}, but that quest is no longer at {path}.").format(
            quest=marker.quest, path=path
        ),
        next_step=_(
            "In this folder, run dojo download with the quest's id or its new path. Your "
            "work stays."
        ),
    )


def _is_bundled(quest: Quest) -> bool:
    return quest.path == (BUNDLED / quest.id).resolve()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
