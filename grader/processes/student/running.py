"""Running a student's file: as the program of this process, or as a check's `runpy` would."""

import os
import sys
from importlib import import_module, reload
from types import CodeType, ModuleType
from typing import Any

from dojo.grader.language import N_
from dojo.grader.processes.student import loading, syntax
from dojo.grader.processes.student.setup import STREAMS

_MISTAKES = {
    NotImplementedError: "not-started",
    RecursionError: "endless-recursion",
    PermissionError: "not-allowed",
}


def compile_only(files: dict[str, str]) -> loading.Explanation | None:
    """Why the quest's first file is not Python, if it is not. Nothing of it runs."""
    sources = {path: name for path, name in files.items() if name.endswith(".py")}
    try:
        for path, name in sources.items():
            syntax.check_text(path, name)
        for path in list(sources)[:1]:
            _compiled(path)
    except Exception as error:
        return loading.explain(error, files, ())
    return None


def _compiled(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


def take_streams(folder: str, errors_in_output: bool) -> None:
    """Standard input, output and error become the files that the judge made for them."""
    binary = getattr(os, "O_BINARY", 0)
    for standard, name in enumerate(STREAMS):
        mode = os.O_WRONLY | os.O_APPEND if standard else os.O_RDONLY
        opened = os.open(os.path.join(folder, name), mode | binary)
        os.dup2(opened, standard)
        os.close(opened)
    if errors_in_output:
        os.dup2(1, 2)


def run_as_main(path: str, module: str, argv: tuple[str, ...]) -> BaseException | None:
    """As `python path` does, or `python -m module`. Returns what ended it."""
    # Not through runpy: only a module that stays in sys.modules has its open files flushed at exit.
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = path
    sys.argv[:] = argv
    if "random" in sys.modules:
        # A program that draws random numbers then gets the same verdict each time.
        sys.modules["random"].seed(0)
    try:
        if not module:
            sys.path[0] = os.path.dirname(path)
        elif package := module.rpartition(".")[0]:
            main.__package__ = import_module(package).__name__
        exec(_compiled(path), vars(main))
    except BaseException as error:
        return error
    return None


def explain_crash(
    ending: BaseException | None, files: dict[str, str], frames: loading.Frames
) -> loading.Explanation | None:
    if ending is None or isinstance(ending, SystemExit):
        return None
    if isinstance(ending, SyntaxError | ModuleNotFoundError):
        return loading.explain(ending, files, frames)
    if isinstance(ending, EOFError):
        return "", N_("Your program asked for more input than there is (EOFError)."), frames
    mistake = next((id for cls, id in _MISTAKES.items() if isinstance(ending, cls)), "")
    text = f"{type(ending).__name__}: {ending}".removesuffix(": ")
    return mistake, N_("Your program crashed with {error}").format(error=text), frames


def exit_status(ending: BaseException | None) -> int:
    """Print what Python prints for a program that ends so."""
    if isinstance(ending, SystemExit):
        if ending.code is None or isinstance(ending.code, int):
            return int(ending.code or 0)
        print(ending.code, file=sys.stderr)
    elif ending:
        traceback = ending.__traceback__
        while traceback and traceback.tb_frame.f_globals is globals():
            traceback = traceback.tb_next
        sys.excepthook(type(ending), ending.with_traceback(traceback), traceback)
    return int(ending is not None)


def run_for_check(files: dict[str, str], how: str, target: str, *options: tuple[str, Any]) -> Any:
    """What a check asked of `import`, `importlib.reload` or `runpy`. It raises what they raise."""
    if how == "reload" and target in sys.modules:
        return reload(sys.modules[target])
    if how == "import anew":
        sys.modules.pop(target, None)
    if how in ("import", "import anew", "reload"):
        return loading.load(target, files)
    import runpy

    names = getattr(runpy, how)(target, **dict(options))
    kept = ("__name__", "__file__", "__doc__", "__version__", "__all__")
    return {name: value for name, value in names.items() if name[:2] != "__" or name in kept}
