"""Running the student's file as a program."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from dojo.grader.language import N_
from dojo.grader.standins.failures import fail
from dojo.grader.standins.showing import contrast, show
from dojo.grader.standins.stage import CannotJudge, current

# In the environment of a program that plain pytest starts by a route that dojo has too.
KNOWN_ROUTE = "DOJO_KNOWN_ROUTE"
_ROWS = {
    "arguments": N_("  arguments: {value}"),
    "input": N_("  input:     {value}"),
    "file": N_("  file:      {text}"),
    "expected": N_("  expected:  {value}"),
    "printed": N_("  printed:   {value}"),
    "wrote": N_("  wrote:     {value}"),
}
_WIDTH = 150
_NOT_COPIED = (".*", "__pycache__", "venv")


class Script(NamedTuple):
    """What to run."""

    file: str | None  # or else the quest's first
    args: list[str]
    stdin: bytes
    files: dict[str, bytes]


class Ending(NamedTuple):
    """What a program left behind."""

    stdout: bytes
    stderr: bytes
    status: int
    files: dict[str, bytes]


class ScriptRun:
    """One run of the student's program. Its text has "\\n" for each line's end, on any system."""

    def __init__(self, script: Script, ending: Ending) -> None:
        self.stdout = as_text(ending.stdout)
        self.stderr = as_text(ending.stderr)
        self.status = self.returncode = ending.status
        self.file_bytes = ending.files
        self.files = {name: as_text(content) for name, content in ending.files.items()}
        self._script = script

    def expect(
        self,
        stdout: str | None = None,
        *,
        status: int = 0,
        files: Mapping[str, str] | None = None,
        mistake: str | None = None,
    ) -> None:
        """Fail the check unless the program ended with this status, output and files."""
        __tracebackhide__ = True
        if problem := next(iter(self._problems(stdout, status, files or {})), None):
            sentence, rows = problem
            lines = [
                _ROWS[label].format(text=text, value=text)
                for label, text in (*self._given(), *rows)
            ]
            fail("\n".join([sentence, *lines]), mistake=mistake)

    def _problems(
        self, stdout: str | None, status: int, files: Mapping[str, str]
    ) -> Iterable[tuple[str, list[tuple[str, str]]]]:
        printed = [] if stdout is None else _compared(stdout, self.stdout, "printed")
        if self.status != status:
            yield (
                N_("Your program ended with exit status {status}, not {expected}.").format(
                    status=self.status, expected=status
                ),
                printed,
            )
        if stdout is not None and stdout != self.stdout:
            yield N_("Your program did not print what was expected."), printed
        for name, text in files.items():
            if name not in self.files:
                yield (
                    N_("Your program did not write {name}.").format(name=name),
                    [("expected", show(text, _WIDTH))],
                )
            elif self.files[name] != text:
                rows = _compared(text, self.files[name], "wrote")
                yield (
                    N_("Your program did not write what was expected in {name}.").format(name=name),
                    rows,
                )

    def _given(self) -> list[tuple[str, str]]:
        script = self._script
        rows = [("arguments", show(script.args, _WIDTH))] if script.args else []
        if script.stdin:
            rows.append(("input", show(as_text(script.stdin), _WIDTH)))
        return rows + [
            ("file", N_("{name}, with {value}").format(name=name, value=show(as_text(content))))
            for name, content in list(script.files.items())[:3]
        ]

    def __repr__(self) -> str:
        return f"<a run that printed {show(self.stdout)}, with exit status {self.status}>"


def _compared(expected: str, actual: str, verb: str) -> list[tuple[str, str]]:
    return list(zip(("expected", verb), contrast(expected, actual, _WIDTH), strict=True))


def as_text(content: bytes) -> str:
    return content.decode(errors="replace").replace("\r\n", "\n")


def run_script(
    args: Iterable[object] = (),
    stdin: str | bytes = "",
    files: Mapping[str, str | bytes] | None = None,
    *,
    file: str | None = None,
) -> ScriptRun:
    """Run the student's file as a program, in a new folder that also holds `files`.

    `file` chooses among a quest's several files. A crash is a result, with exit status 1.
    """
    if isinstance(args, str | bytes):
        current().stop(CannotJudge('Give run_script a list of arguments, such as ["-n", "3"].'))
    for name in files or ():
        if leaves_its_folder(name):
            current().stop(CannotJudge(f"The file {name} must be inside the program's folder."))
    given = {str(PurePosixPath(name)): _as_bytes(text) for name, text in (files or {}).items()}
    script = Script(file, [str(each) for each in args], _as_bytes(stdin), given)
    return ScriptRun(script, _runner(script))


def leaves_its_folder(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor) or ".." in PureWindowsPath(name).parts


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def files_in(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def written_in(folder: Path, before: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that are new or changed."""
    return dict(item for item in files_in(folder).items() if before.get(item[0]) != item[1])


def run_plainly(script: Script, first_file: str = "") -> Ending:
    """Under plain pytest, in a copy of the answer's folder, so that nothing there is changed."""
    import shutil
    import subprocess
    import tempfile

    file = script.file or first_file or _first_file()
    found = (Path(place) for place in (os.getcwd(), *sys.path) if Path(place, file).is_file())
    if not (home := next(found, None)):
        raise FileNotFoundError(f"There is no {file} in {os.getcwd()}.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "script")
        shutil.copytree(home, folder, ignore=shutil.ignore_patterns(*_NOT_COPIED))
        for name, content in script.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        before = files_in(folder)
        python, variables = plain_python()
        done = subprocess.run(
            [*python, file, *script.args],
            input=script.stdin,
            capture_output=True,
            cwd=folder,
            env={**os.environ, **variables},
        )
        return Ending(done.stdout, done.stderr, done.returncode, written_in(folder, before))


def plain_python() -> tuple[list[str], dict[str, str]]:
    """How a program's command begins under plain pytest, and what its environment needs."""
    wrapper, variables = _wrapper()
    return [sys.executable, "-B", "-X", "utf8", *wrapper], {**variables, KNOWN_ROUTE: "1"}


def _first_file() -> str:
    """As the quest.toml above the running check names it."""
    import tomllib
    import traceback

    for frame in reversed(traceback.extract_stack()):
        for folder in Path(frame.filename).parents:
            if (manifest := folder / "quest.toml").is_file():
                table = tomllib.loads(manifest.read_text(encoding="utf-8-sig"))
                return str(table.get("files", ["problem.py"])[0])
    return "problem.py"


_runner: Callable[[Script], Ending] = run_plainly
_wrapper: Callable[[], tuple[list[str], dict[str, str]]] = lambda: ([], {})  # noqa: E731


def set_wrapper(wrapper: Callable[[], tuple[list[str], dict[str, str]]]) -> None:
    global _wrapper
    _wrapper = wrapper


def set_runner(runner: Callable[[Script], Ending]) -> None:
    global _runner
    _runner = runner
