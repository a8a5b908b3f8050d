"""Which of the files that a student handed in are the ones to grade."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dojo.grader.batch.names import Names
from dojo.grader.batch.notebooks import (
    MAX_NOTEBOOKS,
    NOTEBOOK,
    NotebookNode,
    holds_work,
    stands_in_for_a_notebook,
    written_by,
)
from dojo.grader.batch.owners import Entry, Owner
from dojo.grader.batch.tree import MAX_DEPTH, Node, Unusable, open_zip
from dojo.grader.quest.folder import Quest

MAX_FILES = 10_000  # and folders, in one student's work
MAX_ZIP_BYTES = 50_000_000  # of a zip that one student handed in
MAX_ZIP_DEPTH = 3  # a student's zip, a zip in that, and one more
MAX_ZIPS = 20  # in one student's work
MAX_ZIPPED_BYTES = 100_000_000  # of those together, which are all held in memory

_PYTHON = (".py", ".py.txt", *NOTEBOOK)
# What Canvas, browsers and file managers add to a name that is already taken.
COPY_MARKS = r"(?:-\d+|-[0-9a-f-]{36}| ?\(\d+\)| \d+| -? ?copy){0,3}"
_NOT_AN_ANSWER = re.compile(rf"(test|tests|test_.*|.*_test|conftest|__init__){COPY_MARKS}\.py")


class Found(NamedTuple):
    node: Node
    path: tuple[str, ...]  # from the top of PATH
    name: str  # in lower case, without what a course site put before it
    owner: Owner  # of the entry that it is, or is in

    @property
    def shown(self) -> str:
        link = " (a link, which dojo does not follow)" if self.node.is_special else ""
        return "/".join(self.path)[:200] + link


def files_in(entries: list[Entry], names: Names) -> tuple[list[Found], list[str]]:
    """Every file in one student's entries, and why any zip or folder among them is left out."""
    problems: list[str] = []

    zips = zipped_bytes = 0

    def unzip(node: Node, depth: int) -> Node:
        nonlocal zips, zipped_bytes
        zips += 1
        if depth >= MAX_ZIP_DEPTH:
            raise Unusable(
                f"{node.name} is over the limit of {MAX_ZIP_DEPTH} zips inside each other."
            )
        if zips > MAX_ZIPS:
            raise Unusable(f"{node.name} is over the limit of {MAX_ZIPS} zips for one student.")
        if zipped_bytes < MAX_ZIPPED_BYTES:
            # One that turns out too large, or damaged, has cost this much to read.
            zipped_bytes += MAX_ZIP_BYTES
            content = node.read(MAX_ZIP_BYTES)
            zipped_bytes += len(content) - MAX_ZIP_BYTES
            if zipped_bytes <= MAX_ZIPPED_BYTES:
                return open_zip(io.BytesIO(content), node.name, names)
        raise Unusable(
            f"{node.name} is over the limit of {MAX_ZIPPED_BYTES // 10**6} MB of zips "
            "for one student."
        )

    def walk(node: Node, owner: Owner, above: tuple[str, ...], depth: int) -> Iterator[Found]:
        path = (*above, node.name)
        handed_in_as = node.name if above else owner.file
        name = handed_in_as.lower()
        if not node.is_folder and name.endswith(NOTEBOOK):
            node = NotebookNode(node, handed_in_as)
        yield Found(node, path, name, owner)
        try:
            if not node.is_folder and name.endswith(".zip"):
                node, depth = unzip(node, depth), depth + 1
            if node.is_folder and len(path) < MAX_DEPTH:
                for child in node.children():
                    yield from walk(child, owner, path, depth)
        except Unusable as problem:
            problems.append(str(problem))

    everything = (found for entry in entries for found in walk(*entry, (), 0))
    files = list(islice(everything, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise Unusable(f"It holds more than the limit of {MAX_FILES:,} files.")
    return [found for found in files if not found.node.is_folder], problems


def candidates(wanted: str, files: list[Found], quest: Quest) -> list[Found]:
    """The files that have the best claim to be `wanted`. More than one is a tie."""
    notebooks = [found for found in files if isinstance(found.node, NotebookNode)]
    if not notebooks or not wanted.endswith(".py"):
        return _by_name(wanted, files, quest)
    starter = quest.starter().get(wanted, b"")
    others = [found for found in files if not isinstance(found.node, NotebookNode)]
    named = _best_named(wanted, others, quest)
    if any(not stands_in_for_a_notebook(found.node, starter) for found in named):
        return named
    if len(notebooks) > MAX_NOTEBOOKS:
        raise Unusable(f"It holds more than the limit of {MAX_NOTEBOOKS} notebooks.")
    as_notebook = wanted.removesuffix(".py") + ".ipynb"
    if len(quest.manifest.files) > 1:
        writers = [found for found in notebooks if written_by(found.node, wanted)]
        return _best_named(as_notebook, notebooks, quest) or writers or named
    plain = [f for f in own_code(others, quest) if not stands_in_for_a_notebook(f.node, starter)]
    work = [found for found in notebooks + plain if holds_work(found.node, wanted, starter)]
    work = work or [found for found in named if holds_work(found.node, wanted, starter)]
    work = work or notebooks + plain
    latest = max(found.owner.upload for found in work)
    if all(isinstance(found.node, NotebookNode) for found in work):
        work = [found for found in work if found.owner.upload == latest]
    return _best_named(as_notebook, work, quest) or work


def _best_named(wanted: str, files: list[Found], quest: Quest) -> list[Found]:
    *folders, name = wanted.lower().split("/")
    stem, dot, suffix = name.partition(".")
    renamed = re.compile(rf"{re.escape(stem)}{COPY_MARKS}({re.escape(dot + suffix)})+(\.txt)?")

    def rank(found: Found) -> tuple[int, ...]:
        return (
            quest.id not in found.path[:-1],
            [part.lower() for part in found.path[-len(folders) - 1 : -1]] != folders,
            len(found.path),
            -found.owner.upload,
            found.name != name,
        )

    matches = [found for found in files if renamed.fullmatch(found.name)]
    best = min(map(rank, matches), default=None)
    return [found for found in matches if rank(found) == best]


def _by_name(wanted: str, files: list[Found], quest: Quest) -> list[Found]:
    if matches := _best_named(wanted, files, quest):
        return matches
    if len(quest.manifest.files) > 1:
        return []
    # A student's only file is their answer even if it is called test_loop.py.
    if len(files) == 1 == len(files[0].path) and files[0].name.endswith(_PYTHON):
        return files
    return own_code(files, quest)


def own_code(files: list[Found], quest: Quest) -> list[Found]:
    """The Python files that are neither tests nor given with the quest."""
    given = {path.rpartition("/")[2].lower() for path in quest.manifest.data}
    return [
        found
        for found in files
        if found.name.endswith(_PYTHON)
        and found.name not in given
        and not _NOT_AN_ANSWER.fullmatch(found.name)
    ]


def listed(files: list[Found]) -> str:
    more = f" and {len(files) - 5:,} more" if len(files) > 5 else ""
    return ", ".join(found.shown for found in files[:5]) + more
