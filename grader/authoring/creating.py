"""Writing a new quest's folder, whole or not at all."""

import tempfile
from pathlib import Path

from dojo.grader.authoring.running import write_folder
from dojo.grader.errors import DojoError
from dojo.grader.manifest import is_safe_path
from dojo.grader.quest import Files


def require_free(folder: Path) -> None:
    if not is_safe_path(folder.resolve().name):
        raise DojoError(
            f"{folder.name!r} cannot name a folder on every system.",
            next_step="Use letters, digits and hyphens, such as: my-quest",
        )
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise DojoError(
            f"{folder} already exists, and dojo will not write over it.",
            next_step="Choose another name, or move it away first.",
        )


def create_quest(folder: Path, files: Files) -> None:
    require_free(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as draft:
        for part in list(write_folder(Path(draft), files).iterdir()):
            part.rename(folder / part.name)


def title_of(name: str) -> str:
    """word-count is Word Count."""
    return " ".join(word[:1].upper() + word[1:] for word in name.replace("_", "-").split("-"))
