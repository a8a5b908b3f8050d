"""A quest's checks: which exist, and what they ask of the student's modules."""

import os
import re
import sys
import traceback
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from types import FunctionType, ModuleType

from dojo.grader.errors import QuestFault
from dojo.grader.judge import overlap, process_state, unseen
from dojo.grader.judge.imports import Binding, Imports
from dojo.grader.judge.outline import outline_of_id, outline_of_item
from dojo.grader.judge.routes import Routes
from dojo.grader.judge.session import Session
from dojo.grader.processes.launch import module_names
from dojo.grader.processes.student.setup import WORK
from dojo.grader.quest.folder import Quest, read_folder
from dojo.grader.report.outline import Outline
from dojo.grader.standins.stage import CannotJudge

_COLLECTED = ("test_*.py", "*_test.py", "conftest.py")
# No student's code could put these right.
_OWN_ERRORS = (SyntaxError, ImportError, PermissionError, CannotJudge)


class Suite:
    """A process can open only one."""

    most_seconds: float | None = None  # for a check, by the wall clock
    may_repeat = True  # whether a check may be run a second time
    keeps_first_output = False  # what the code prints as it loads

    def __init__(self, quest: Quest, folder: Path, secret: bool) -> None:
        """`folder` is where each run has its files."""
        self.quest = quest
        files, work = quest.manifest.files, folder / WORK
        paths = {module: str(work / file) for file in files for module in module_names([file])}
        self.imports = Imports(module_names(files), os.path.join(quest.path, ""), paths)
        self.routes = Routes(files, work, quest.path, self.imports.refuse)
        self.outlines: list[Outline] = []
        self.bindings: list[Binding] = []
        # For `tmp_path`. What a check makes for the student's code must be where that can read it.
        self.temporary = folder / WORK / "pytest"
        self.paths = [quest.path / "hidden"]
        if secret and (quest.path / "secret").is_dir():
            self.paths.append(quest.path / "secret")
        self.plugins: list[object] = []

    @property
    def needs_student(self) -> bool:
        """Whether it can be collected only with a student's process to ask."""
        return self.imports.used_early

    def open(self, work: Callable[[], None]) -> None:
        """Find out which checks exist, and then call `work`. No student code has any part."""
        if not (self.quest.path / "hidden").is_dir():
            raise QuestFault(f"{self.quest.id} has no hidden/ folder of checks.")
        sys.path[:0] = [str(self.quest.path / "hidden"), str(self.quest.path / "data")]
        if self.quest.manifest.endpoint:
            from dojo.grader.standins.wire.switchboard import serve_elsewhere

            serve_elsewhere()
        process_state.install(self.imports.quest)
        self.routes.install()
        overlap.install()
        unseen.install(self.imports.quest)
        self.imports.install()

        def outline(session: Session) -> None:
            self.session = session
            process_state.hold_back_secret_environment()
            self.bindings = self.imports.take_bindings(self._modules())
            self.outlines = self.find_outlines(session)
            for item in session.items.values():
                # pytest reads the source to find it. Here that happens once, not in each fork.
                assert item.location
            work()

        Session(self.quest.path, outline).start(self.paths, self.temporary, self.plugins)

    def collect_again(self, secret: bool, work: Callable[[Session], None]) -> None:
        """With a student's process to ask: the hidden checks, or the secret ones."""
        for module in self._modules():
            sys.modules.pop(module.__name__, None)
        Session(self.quest.path, work).start([self.paths[secret]], self.temporary, self.plugins)

    def find_outlines(self, session: Session) -> list[Outline]:
        errors = session.errors
        is_used = self.imports.imported or self.needs_student
        own = [e for e in errors if isinstance(e, _OWN_ERRORS) or not is_used]
        if own:
            raise QuestFault(f"The checks of {self.quest.id} cannot be loaded: {self.tell(own[0])}")
        self._require_all_collected()
        self.imports.used_early |= bool(errors)
        if self.needs_student:
            outlines = self._listed(errors)
        else:
            outlines = [outline_of_item(self.quest, id, item) for id, item in session.items.items()]
        if not any(outline.points for outline in outlines):
            raise QuestFault(f"{self.quest.id} has no checks that count.")
        # Secret checks come last, so that no later check can show what they were given.
        return sorted(outlines, key=lambda outline: outline.secret)

    def require_listed(self, session: Session) -> None:
        """Where the manifest lists the checks, one that it leaves out would never count."""
        listed = {id.partition("[")[0] for id in self.quest.manifest.points}
        for id in (id.partition("[")[0] for id in session.items):
            if id not in listed:
                raise QuestFault(
                    f"The check {id} never runs. List it under [points] in quest.toml."
                )

    def libraries(self) -> set[str]:
        """The installed packages that the checks import."""
        values = [value for module in self._modules() for value in vars(module).values()]
        names = {
            str(vars(value).get("__name__" if type(value) is ModuleType else "__module__"))
            for value in values
            if type(value) is ModuleType or issubclass(type(value), type)
        } | {value.__module__ for value in values if type(value) is FunctionType}
        own = {module.__name__ for module in self._modules()} | {"dojo", "pytest", "_pytest"}
        return {str(name).partition(".")[0] for name in names} - own - sys.stdlib_module_names

    def tell(self, error: BaseException) -> str:
        """An error of the quest's, with its file and line."""
        frames = [*traceback.extract_tb(error.__traceback__), *getattr(error, "stack", ())]
        ours = [frame for frame in frames if frame.filename.startswith(self.imports.quest)]
        where = f"{ours[-1].filename}:{ours[-1].lineno}: " if ours else ""
        kind = "" if isinstance(error, CannotJudge) else f"{type(error).__name__}: "
        return f"{where}{kind}{error}"

    def _listed(self, errors: list[BaseException]) -> list[Outline]:
        if not (listed := self.quest.manifest.points):
            detail = f" ({self.tell(errors[0])})" if errors else ""
            raise QuestFault(
                f"The checks of {self.quest.id} cannot be loaded without a student's code{detail}. "
                "If they use that code as they are imported, list each check's id under [points] "
                "in quest.toml."
            )
        outlines = [outline_of_id(self.quest, id) for id in listed]
        return [outline for outline in outlines if len(self.paths) > 1 or not outline.secret]

    def _require_all_collected(self) -> None:
        """A file of tests that pytest passes over would leave its rules unchecked."""
        files = {
            folder / name: content
            for folder in self.paths
            for name, content in read_folder(folder).items()
            if name.endswith(".py")
        }
        for path, content in files.items():
            if any(fnmatch(path.name, pattern) for pattern in _COLLECTED):
                continue
            test = re.search(rb"(?m)^[ \t]*(async )?def test", content)
            name = (path.parent.name if path.stem == "__init__" else path.stem).encode()
            imports = re.compile(
                rb"(?m)^\s*(import|from|pytest_plugins)\b[^#\n]*\b%s\b" % re.escape(name)
            )
            if test and not any(imports.search(text) for text in files.values()):
                line = content.count(b"\n", 0, test.start()) + 1
                raise QuestFault(
                    f"{path}:{line}: This check never runs, because pytest passes over a file of "
                    f"this name. Rename it to test_{path.name}."
                )

    def _modules(self) -> list[ModuleType]:
        return [
            module
            for module in list(sys.modules.values())
            if type(module) is ModuleType
            and str(vars(module).get("__file__")).startswith(self.imports.quest)
        ]
