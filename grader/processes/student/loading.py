"""Loading the student's files, and saying in a beginner's words why one will not load.

An explanation is a mistake's id, a message, and the student's lines that it is about.
It is made here, not in the judge, because it has to parse the student's source.
"""

import os
import sys
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from dojo.grader.language import N_
from dojo.grader.processes.student import syntax

_MOST_FRAMES = 5

Frames = tuple[tuple[str, int, str], ...]
Explanation = tuple[str, str, Frames]


def own_files(work: str, declared: list[str], given_modules: list[str]) -> dict[str, str]:
    """The name of each of the quest's files and their helpers, by its path."""
    names = list(declared)
    for folder, _, found in os.walk(work):
        for file in sorted(found):
            name = os.path.relpath(os.path.join(folder, file), work).replace(os.sep, "/")
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if name.endswith(".py") and module not in given_modules:
                names.append(name)
    return {os.path.join(work, *name.split("/")): name for name in names}


def load(module: str, files: dict[str, str]) -> ModuleType:
    """Import a student's module. `files` gives each file's name by its path."""
    for path, name in files.items():
        if name.endswith(".py"):
            syntax.check_text(path, name)
    # The quest may have named the student's file like a module that is already loaded.
    loaded = sys.modules.get(module)
    is_ours = str(getattr(loaded, "__file__", "")).startswith(sys.path[0])
    if loaded and not is_ours and "." not in module:
        del sys.modules[module]
    if "random" in sys.modules:
        # Code that draws random numbers then gets the same verdict each time.
        sys.modules["random"].seed(0)
    return import_module(module)


def lines_behind(error: BaseException, files: dict[str, str]) -> Frames:
    """The lines of those files on the way to an exception."""
    frames: list[tuple[str, int, str]] = []
    traceback = error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        frame = (files.get(code.co_filename, ""), traceback.tb_lineno or 0, code.co_name)
        if frame[0] and frame not in frames[-1:]:
            frames.append(frame)
        traceback = traceback.tb_next
        while not traceback and isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
            traceback = error.__traceback__
    if isinstance(error, SyntaxError) and error.filename in files:
        frames.append((files[error.filename], error.lineno or 0, ""))
    shown = frames[-_MOST_FRAMES:]
    # However deep the crash, the line at the file's left edge that began it is kept.
    at_top = [frame for frame in frames if frame[2] == "<module>"][-1:]
    return tuple(at_top + shown[1:] if at_top and at_top[0] not in shown else shown)


def explain(error: BaseException, files: dict[str, str], frames: Frames) -> Explanation:
    if isinstance(error, syntax.Unreadable):
        return error.args[0], error.args[1], ()
    if isinstance(error, SyntaxError) and error.filename in files:
        name = files[error.filename]
        mistake, line, message = syntax.explain(error)
        return mistake, _placed(message, name, line), ((name, line, ""),)
    if isinstance(error, ModuleNotFoundError):
        mistake, message = (
            "missing-package",
            N_("there is no module named {name!r} to import.").format(name=error.name),
        )
    elif isinstance(error, ImportError) and error.name in sys.stdlib_module_names:
        mistake = "missing-package"
        message = N_("{error}, which is Python's own module.").format(
            error=str(error).partition(" (")[0]
        )
    elif isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
        mistake = "file-not-handed-in"
        message = N_("your code opens {file}, which is not handed in.").format(
            file=os.path.basename(error.filename)
        )
    elif isinstance(error, KeyError) and _comes_from_environ(error):
        mistake = "file-not-handed-in"
        message = N_(
            "the environment variable {error} is not set, and .env is not handed in."
        ).format(error=error)
    elif isinstance(error, SystemExit):
        mistake, message = "crash-on-load", N_("the program exits while it is being loaded.")
    elif isinstance(error, EOFError):
        mistake, message = (
            "crash-on-load",
            N_("input() waits for the keyboard while the file loads."),
        )
    else:
        mistake = "crash-on-load"
        summary = f"{type(error).__name__}: {error}"
        message = N_("the file crashed while it was loading, with {error}").format(error=summary)
    if frames:
        return mistake, _placed(message, *frames[-1][:2]), frames
    return (
        mistake,
        N_("{file}: {message}").format(file=next(iter(files.values())), message=message),
        frames,
    )


def _placed(message: str, file: str, line: int) -> str:
    return N_("{file}, line {line}: {message}").format(file=file, line=line, message=message)


def _comes_from_environ(error: KeyError) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and last.tb_frame.f_locals.get("self") is os.environ


def fetch(module: ModuleType, name: str, is_function: bool) -> tuple[Any, Explanation | None]:
    """A name of the module and None, or None and what is wrong with it."""
    path = getattr(module, "__file__", None) or ""
    file = os.path.relpath(path).replace(os.sep, "/") if path else module.__name__
    try:
        value = getattr(module, name)
    except AttributeError:
        return None, ("missing-name", _explain_missing(module, name, path, file), ())
    if is_function and not callable(value):
        message = N_("{name} in {file} is not a function: its type is {type_name}.").format(
            name=name, file=file, type_name=type(value).__name__
        )
        return None, ("wrong-kind", message, ())
    if is_function and type(value) is FunctionType:
        code = value.__code__
        if code.co_varnames[: code.co_argcount][:1] == ("self",):
            message = N_("{name} is not a method of a class, so it must not have `self`.").format(
                name=name
            )
            line = code.co_firstlineno
            return None, ("wrong-kind", _placed(message, file, line), ((file, line, ""),))
    return value, None


def _explain_missing(module: ModuleType, name: str, path: str, file: str) -> str:
    if not path or name.startswith("__"):
        return N_("{file} has no {name}.").format(file=file, name=name)
    import ast
    import difflib

    with open(path, "rb") as opened:
        source = opened.read()
    tree = ast.parse(source)
    if not source.strip(b" \t\r\n\xef\xbb\xbf"):
        return N_("{file} is empty, so it has no {name}. Did you save it?").format(
            file=file, name=name
        )
    for outer in tree.body:
        for node in ast.walk(outer):
            if node is not outer and getattr(node, "name", None) == name:
                kinds = {
                    ast.ClassDef: N_("the class {name}"),
                    ast.FunctionDef: N_("the function {name}"),
                }
                place = (
                    kinds[type(outer)].format(name=getattr(outer, "name", ""))
                    if type(outer) in kinds
                    else N_("the block that starts on line {lineno}").format(lineno=outer.lineno)
                )
                message = N_(
                    "{name} is inside {place}, where the checks cannot reach it. Move it out, "
                    "to the left edge of the file."
                ).format(name=name, place=place)
                return _placed(message, file, getattr(node, "lineno", 1))
    if f"def {name}(".encode() in source:
        return N_(
            "{file} has {name} only in a comment or a string, where Python does not run it."
        ).format(file=file, name=name)
    spellings = {known.lower().replace("_", ""): known for known in vars(module) if known[0] != "_"}
    near = difflib.get_close_matches(name.lower().replace("_", ""), spellings, n=1)
    if near:
        found = spellings[near[0]]
        return N_(
            "{file} has no {name}, but it has {near_name}. Should {near_name2} be named {name2}?"
        ).format(file=file, name=name, near_name=found, near_name2=found, name2=name)
    return N_("{file} has no {name}.").format(file=file, name=name)
