"""Writing a new quest's folder, whole or not at all."""

import re
import tempfile
from pathlib import Path

import tomli_w

from dojo.grader.authoring.running import write_folder
from dojo.grader.errors import DojoError
from dojo.grader.installing import require_whole_dojo
from dojo.grader.quest.folder import Files, read_folder
from dojo.grader.quest.manifest import is_safe_path
from dojo.templates import FOLDER, render


def new_quest(folder: Path, kind: str) -> list[str]:
    """Write a small, sound quest from the templates of one kind. Returns the names of its files."""
    require_whole_dojo("templates for new quests")
    title = title_of(folder.resolve().name)
    values = {"title": title, "title_line": tomli_w.dumps({"title": title}).strip()}
    files = {
        name.removesuffix(".j2"): render(f"quest/{kind}/{name}", **values).encode()
        for name in read_folder(FOLDER / "quest" / kind)
    }
    create_quest(folder, files)
    return list(files)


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
    """Both word-count and quest-12-word-count are Word Count."""
    words = re.findall(r"[^-_ ]+", re.sub(r"^quest-\d+-(?=.)", "", name))
    return " ".join(word[:1].upper() + word[1:] for word in words) or name
