"""What the benchmarks share: the installed programs, a place to work, and the sizes."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "tests" / "corpus" / "quest-63"
QUEST_63 = "quest-63-agent-loop"
PINNED = {
    "copydetect": "copydetect==0.5.0",
    "pytest": "pytest==9.2.0",
    "gradescope-utils": "gradescope-utils==0.5.0",
}

Argument = str | int | Path


class Invalid(Exception):
    """One side did not do the work, so its time means nothing."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Invalid(otherwise)


@dataclass
class Bench:
    scratch: Path
    peers: Path
    installed: bool  # measure the dojo beside this Python, instead of a new wheel
    scale: float
    rounds: int | None
    extra: str = ""  # of dojo's, to install with it
    packages: tuple[str, ...] = ()  # to install on both sides

    def size(self, full: int) -> int:
        return max(2, round(full * self.scale))

    def repeats(self, usual: int) -> int:
        return self.rounds or usual

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @cached_property
    def env(self) -> dict[str, str]:
        """Without settings that would slow either side, such as one that stops bytecode caches."""
        ignored = ("DOJO_", "PYTHON", "PYTEST_", "FORCE_COLOR")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
        return kept | {"DOJO_HOME": str(self.scratch / "home"), "LANG": "C.UTF-8"}

    def run(
        self,
        command: Sequence[Argument],
        cwd: Path | None = None,
        status: Sequence[int] = (0,),
        home: Path | None = None,
    ) -> str:
        """What a command prints, given that it ends with one of these statuses."""
        words = list(map(str, command))
        done = subprocess.run(
            words,
            cwd=cwd or self.scratch,
            env=self.env | ({"DOJO_HOME": str(home)} if home else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=3600,
        )
        require(
            done.returncode in status,
            f"{' '.join(words)} ended with {done.returncode}:\n"
            f"{done.stdout[-2000:]}{done.stderr[-2000:]}",
        )
        return done.stdout

    @cached_property
    def dojo(self) -> Path:
        if self.installed:
            return Path(sys.executable).parent / "dojo"
        # Building leaves files beside the source, so it is done in a copy.
        source, wheels = self.folder(), self.folder()
        for name in self.run(["git", "ls-files", "-coz", "--exclude-standard"], ROOT).split("\0"):
            if (ROOT / name).is_file():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, source / name)
        self.run(["uv", "build", "--wheel", "--out-dir", wheels, source])
        wanted = f"{next(wheels.glob('*.whl'))}[{self.extra}]"
        return self._install(f"dojo{self.extra}", wanted) / "dojo"

    def python_with(self, name: str) -> Path:
        """The Python of an environment that holds one pinned peer."""
        return self._install(name, PINNED[name]) / "python"

    def peer(self, name: str, problem: bytes = b"") -> tuple[list[Argument], Path]:
        """The command with which a peer grades problem.py, and a new folder to run it in."""
        programs = self.programs(name)
        folder = self.suite(name)
        (folder / "problem.py").write_bytes(problem)
        if name == "pytest":
            return [programs / "pytest", "-q"], folder
        return [programs / "python", "run_tests.py"], folder

    def programs(self, peer: str) -> Path:
        return self._install(peer, PINNED[peer])

    def suite(self, name: str) -> Path:
        folder = self.folder()
        for part in (name, "common"):
            for path in (self.peers / part).rglob("*.py"):
                copy = folder / path.relative_to(self.peers / part)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes())
        return folder

    def download(self, quest: Argument, files: dict[str, bytes], home: Path | None = None) -> Path:
        """A student's folder with this answer in it."""
        parent = self.folder()
        self.run([self.dojo, "download", quest], parent, home=home)
        [folder] = parent.iterdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return folder

    def _install(self, name: str, requirement: Argument) -> Path:
        """The programs of an environment that holds only this, with its bytecode compiled."""
        venv = self.scratch / "-".join(["venv", name, *self.packages])
        if not venv.exists():
            self.run(["uv", "venv", "--no-project", "--python", sys.executable, venv])
            install = ["uv", "pip", "install", "--compile-bytecode", "--python", venv]
            self.run([*install, requirement, *self.packages])
        return venv / "bin"
