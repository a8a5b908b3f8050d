"""Which of a check's commands and paths mean "run the student's file"."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dojo.grader.processes.launch import module_names

_PYTHON = re.compile(r"(python(3(\.\d+)?)?|py)(\.exe)?", re.I)
# These change nothing that a check could see. -c, -i, -O and `-W error` would.
_FLAGS = re.compile(r"-[3BEIPbqsu]+|-X\S+|-W(?!e)\S+")
_SHELL_SIGNS = re.compile(r"[|&;<>()$`*?~\n]")


class Command(NamedTuple):
    file: str  # one of the quest's
    module: str  # if it is run with -m
    argv: list[str]  # as the program sees it
    cwd: Path


class Places:
    """A suite may look for the student's file beside itself, where it was before the import."""

    def __init__(self, files: Sequence[str], answer: Path, quest: Path) -> None:
        self.answer = answer
        self._files = [name for name in files if name.endswith(".py")]
        self._quest = quest = _real(quest)
        self._homes = (_real(answer), quest / "hidden", quest / "secret", quest / "data", quest)

    def is_in_quest(self, path: str) -> bool:
        return os.path.isabs(path) and _real(path).is_relative_to(self._quest)

    def moved(self, path: str | Path) -> Path:
        """The same place in the answer's folder, for one in the quest's."""
        real = _real(path)
        home = next((home for home in self._homes if real.is_relative_to(home)), None)
        return self.answer / real.relative_to(home) if home else real

    def file_at(self, path: str | Path) -> str | None:
        moved = self.moved(path)
        found = (
            name for name in self._files if self.answer / name in (moved, moved / "__main__.py")
        )
        return next(found, None)

    def file_of(self, module: str) -> str | None:
        files = dict(zip(module_names(self._files), self._files, strict=True))
        return files.get(f"{module}.__main__") or files.get(module)

    def command(self, args: Any, cwd: Any, shell: bool) -> Command | None:
        """What subprocess was asked for, if that is Python on a student's file."""
        words = _words(args, shell)
        folder = os.fsdecode(cwd or os.getcwd())
        is_a_path = words and words[0] != sys.executable and os.path.dirname(words[0])
        if is_a_path and self.file_at(Path(folder, words[0])):
            # Such as ./problem.py, which has a #! line.
            words.insert(0, sys.executable)
        if not words or not (
            words[0] == sys.executable or _PYTHON.fullmatch(os.path.basename(words[0]))
        ):
            return None
        words = words[1:]
        while words:
            if words[0] in ("-W", "-X", "-m"):
                words[:2] = ["".join(words[:2])]
            if not _FLAGS.fullmatch(words[0]):
                break
            del words[0]
        if not words:
            return None
        module = words[0][2:] if words[0].startswith("-m") else ""
        if not (file := self.file_of(module) if module else self.file_at(Path(folder, words[0]))):
            return None
        if module:
            module, words[0] = module_names([file])[0], str(self.answer / file)
        argv = [self._moved_argument(word) for word in words]
        return Command(file, module, argv, self.moved(folder))

    def _moved_argument(self, word: str) -> str:
        is_given = self.is_in_quest(word) and self.moved(word).exists()
        return str(self.moved(word)) if is_given else word


def _words(args: Any, shell: bool) -> list[str]:
    if not isinstance(args, str | bytes | os.PathLike):
        return [] if shell else [os.fsdecode(word) for word in args]
    line = os.fsdecode(args).strip()
    if not shell or _SHELL_SIGNS.search(line):
        return []
    return shlex.split(line.replace("\\", "/") if sys.platform == "win32" else line)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
