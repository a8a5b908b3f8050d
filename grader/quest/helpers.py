"""Helpers: the student's other Python files, which the quest's files import.

The command, the server, `dojo grade` and the judge all choose them here, so they agree.
"""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice

from dojo.grader.language import N_
from dojo.grader.quest.folder import MAX_SOURCE_BYTES, Files, Quest
from dojo.grader.quest.imported import imported_modules
from dojo.grader.quest.reserved import reserved_modules

MAX_HELPERS = 50
MAX_WORK_BYTES = 4_000_000
MAX_HELPER_PATH_BYTES = 150
_MOST_IMPORTS = 2000  # that are followed in one file
# Windows takes these for devices, with any ending. pytest would load the last in any folder.
NEVER_A_HELPER = r"con|prn|aux|nul|com\d|lpt\d|conftest|__pycache__"
_NEVER = re.compile(NEVER_A_HELPER, re.IGNORECASE)

# Gives the content of a file in the student's folder, or None if it is not there.
Read = Callable[[str], bytes | None]


def gather(quest: Quest, read: Read) -> dict[str, bytes]:
    """The quest's files that are there, then their helpers. It stops just past a limit."""
    files = {name: found for name in quest.manifest.files if (found := read(name)) is not None}
    waiting, refused = list(files), set(quest.manifest.files)
    for importer in waiting:
        for name in _possible_files(importer, files[importer]):
            if name in files or name in refused:
                continue
            if (content := read(name)) is None:
                continue
            if not may_be_helper(quest, name):
                refused.add(name)
                continue
            files[name] = content
            waiting.append(name)
            if over_limit(quest, files):
                return files
    return files


def over_limit(quest: Quest, files: Files) -> str:
    """Which limit the files pass, as a sentence, or "" if none."""
    for name, content in files.items():
        if len(content) > MAX_SOURCE_BYTES:
            return N_("{name} is larger than {limit} MB.").format(
                name=name, limit=MAX_SOURCE_BYTES // 10**6
            )
    helpers = files.keys() - quest.manifest.files
    if len(helpers) > MAX_HELPERS:
        return N_("Your code imports more than {limit} files of your own.").format(
            limit=MAX_HELPERS
        )
    if helpers and sum(map(len, files.values())) > MAX_WORK_BYTES:
        return N_("Your files together are larger than {limit} MB.").format(
            limit=MAX_WORK_BYTES // 10**6
        )
    return ""


def is_helper_name(name: str) -> bool:
    """Whether an import could reach a file of this name, and any system could store it."""
    parts = name.removesuffix(".py").split("/")
    return (
        name.endswith(".py")
        and all(part and f"_{part}".isidentifier() and not _NEVER.fullmatch(part) for part in parts)
        and len(name.removesuffix(".py").removesuffix("/__init__").encode())
        <= MAX_HELPER_PATH_BYTES
    )


def _possible_files(importer: str, content: bytes) -> Iterator[str]:
    if not importer.endswith(".py") or len(content) > MAX_SOURCE_BYTES:
        return
    package = tuple(importer.split("/")[:-1])
    imported = islice(imported_modules(importer, content), _MOST_IMPORTS)
    for parts in dict.fromkeys([package, *imported]):
        if parts and parts[0] in sys.stdlib_module_names:
            continue
        for depth, part in enumerate(parts, 1):
            path = "/".join(parts[:depth])
            # `import_module` takes a name that starts with a digit.
            is_name = part and f"_{part}".isidentifier()
            if not is_name or len(path.encode()) > MAX_HELPER_PATH_BYTES:
                break
            yield from (f"{path}/__init__.py", f"{path}.py")


def may_be_helper(quest: Quest, name: str) -> bool:
    parts = name.removesuffix(".py").split("/")
    if parts[0] in reserved_modules(quest) or not is_helper_name(name):
        return False
    # Windows and macOS ignore the case of a file's name.
    module, manifest = _module(name), quest.manifest
    is_package = parts[-1] == "__init__"
    for given in (*manifest.files, *manifest.data):
        other = _module(given)
        is_module = given.endswith(".py")
        holds_it = other.startswith(f"{module}/") and is_module
        is_inside = module.startswith(f"{other}/") and not given.endswith("/__init__.py")
        if (
            module == other
            or is_inside
            or (holds_it and not (is_package and given in manifest.files))
        ):
            return False
    return True


def _module(name: str) -> str:
    return name.casefold().removesuffix(".py").removesuffix("/__init__")
