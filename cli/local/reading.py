"""Reading a student's work from their folder."""

import os
from functools import cache
from pathlib import Path

from dojo.grader import MAX_SOURCE_BYTES, Files, Quest, gather


def read_work(root: Path, quest: Quest, notebook: Path | None = None) -> Files:
    """The quest's files that are there, and their helpers. Of a huge one, enough to be refused."""
    in_notebook = _files_in(notebook, quest) if notebook else {}

    @cache
    def listing(folder: str) -> set[str]:
        """Python minds the case of a module's name even where the disk does not."""
        try:
            return set(os.listdir(root / folder)) if not folder or is_listed(folder) else set()
        except OSError:
            return set()

    def is_listed(name: str) -> bool:
        folder, _, last = name.rpartition("/")
        return last in listing(folder)

    def read(name: str) -> bytes | None:
        if name in in_notebook:
            return in_notebook[name]
        # A link can share a helper between quests, but it cannot make one of another kind of file.
        is_wanted = name in quest.manifest.files or (
            is_listed(name) and os.path.realpath(root / name).endswith(".py")
        )
        if not (is_wanted and (root / name).is_file()):
            return None
        with (root / name).open("rb") as file:
            return file.read(MAX_SOURCE_BYTES + 1)

    return gather(quest, read)


def _files_in(notebook: Path, quest: Quest) -> Files:
    from dojo.grader import MAX_NOTEBOOK_BYTES, read_notebook

    with notebook.open("rb") as file:
        content = file.read(MAX_NOTEBOOK_BYTES + 1)
    return read_notebook(notebook.name, content).files_for(quest, notebook.name)
