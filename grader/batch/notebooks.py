"""Notebooks among a student's files, and which file holds the work when there are both kinds."""

from collections.abc import Iterator
from functools import cached_property
from typing import IO

from dojo.grader.batch.tree import Node, Unusable
from dojo.grader.errors import DojoError
from dojo.grader.quest.folder import MAX_SOURCE_BYTES
from dojo.grader.quest.notebook.marks import defined_in, is_export
from dojo.grader.quest.notebook.reading import MAX_NOTEBOOK_BYTES, Notebook, read_notebook

# Browsers add the last two to a download.
NOTEBOOK = (".ipynb", ".ipynb.txt", ".ipynb.json")
MAX_NOTEBOOKS = 20  # in one student's work


class NotebookNode(Node):
    """It is read at most once, and only its code is kept."""

    def __init__(self, node: Node, shown: str) -> None:
        self.name, self.is_folder = node.name, False
        self._node, self._shown = node, shown

    @property
    def is_special(self) -> bool:
        return self._node.is_special

    def notebook(self) -> Notebook:
        if isinstance(self._read, str):
            raise Unusable(self._read)
        return self._read

    @cached_property
    def _read(self) -> Notebook | str:
        try:
            return read_notebook(self._shown, self._node.read(MAX_NOTEBOOK_BYTES))
        except DojoError as error:
            return f"{error.message} {error.next_step}"
        except Unusable as reason:
            return str(reason)

    def _children(self) -> Iterator[Node]:
        return iter(())

    def _open(self) -> IO[bytes]:
        return self._node._open()


def code_of(node: Node, wanted: str) -> bytes:
    if isinstance(node, NotebookNode):
        return node.notebook().as_file(wanted)
    return node.read(MAX_SOURCE_BYTES)


def written_by(node: Node, name: str) -> bytes | None:
    """What a notebook saves under that name with %%writefile."""
    try:
        return node.notebook().file(name) if isinstance(node, NotebookNode) else None
    except Unusable:
        return None


def holds_work(node: Node, wanted: str, starter: bytes) -> bool:
    """Whether it defines something that the starter does, and is not just the starter."""
    try:
        code = code_of(node, wanted)
    except Unusable:
        return False
    if code.split() == starter.split():
        return False
    asked = defined_in(starter)
    return not asked or not asked.isdisjoint(defined_in(code))


def stands_in_for_a_notebook(node: Node, starter: bytes) -> bool:
    """Whether a .py file is empty, the untouched starter, or an export with the magics left in."""
    try:
        code = node.read(MAX_SOURCE_BYTES)
    except Unusable:
        return False
    return code.split() in ([], starter.split()) or is_export(code)
