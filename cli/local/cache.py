"""The copies of a class's quests on this machine.

A power cut or a cleaning tool can damage one, and checks that are missing give a wrong score.
So the zip that the class sent is kept beside each copy, and the copy is compared with it on use.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from dojo.cli.local.files import write_whole
from dojo.cli.local.settings import class_folder
from dojo.grader import MANIFEST, DojoError, Files, Quest, _, load_quest

BUNDLE_FILE = ".bundle.zip"
# What the class calls the quest's version, which outlasts an upgrade of dojo.
VERSION_FILE = ".version"


def folder_of(quest_id: str, digest: str) -> Path:
    return class_folder() / "quests" / digest / quest_id


def is_copy(folder: Path) -> bool:
    """Whether a quest's folder came from a class, into this home or one used earlier."""
    folder = folder.resolve()
    if folder.parent.parent == (class_folder() / "quests").resolve():
        return True
    return folder.match("class/quests/*/*") and folder.with_name(VERSION_FILE).is_file()


def holds(folder: Path, version: str) -> bool:
    """Whether the copy can be made whole, at this version, without asking the class."""
    return _stated_version(folder) == version and _sent_files(folder) is not None


def store(folder: Path, bundle: bytes, version: str) -> None:
    write_whole(folder.with_name(BUNDLE_FILE), bundle)
    write_whole(folder.with_name(VERSION_FILE), version.encode())


def open_quest(folder: Path) -> Quest:
    """The quest in any folder. A class's copy is first put back as the class sent it."""
    if not is_copy(folder):
        return load_quest(folder)
    folder = folder.resolve()
    if files := _sent_files(folder):
        make_equal(folder, files)
        return load_quest(folder)
    # Without the zip, the version still proves all that decides a score.
    with suppress(DojoError, OSError):
        quest = load_quest(folder)
        if quest.version == _stated_version(folder) and not quest.secret_version:
            return quest
    raise DojoError(
        _("This computer's copy of {folder} is damaged, so its scores could be wrong.").format(
            folder=folder.name
        ),
        next_step=_(
            "While logged in to your class, get it again. Your work stays: dojo download {folder}"
        ).format(folder=folder.name),
    )


def class_version(quest: Quest) -> str:
    return _stated_version(quest.path) or quest.version


def _stated_version(folder: Path) -> str:
    try:
        return folder.with_name(VERSION_FILE).read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError):
        return ""


def _sent_files(folder: Path) -> Files | None:
    """None if the zip is missing, or fails its own checksums."""
    from dojo.grader import unpack

    try:
        files = unpack(folder.with_name(BUNDLE_FILE).read_bytes())
    except (DojoError, OSError):
        return None
    return files if MANIFEST in files else None


def make_equal(folder: Path, files: Files) -> None:
    """Touches only what differs, since another dojo may be grading from the same copy."""
    wanted = {folder / name: content for name, content in files.items()}
    parents = {parent for path in wanted for parent in path.parents}
    for path in [folder, *folder.rglob("*")]:
        # That is another dojo's repair, half written.
        if path.match(".*.tmp"):
            continue
        if path.is_dir() and not path.is_symlink():
            if path not in parents:
                shutil.rmtree(path)
        elif path not in wanted or path.is_symlink():
            # Its folder may have gone first.
            with suppress(FileNotFoundError):
                path.unlink()
    for path, content in wanted.items():
        if not (path.is_file() and path.read_bytes() == content):
            write_whole(path, content)
