"""Runs the visible checks with the standard library alone, and stops code that never ends.

There is nothing that you need to read or change in this file.
"""

import os
import sys

# Before any other import, or a scratch random.py here would stand in for Python's own.
HERE, USUAL_PATH = os.path.dirname(os.path.realpath(__file__)), sys.path[:]
sys.path[:] = [entry for entry in USUAL_PATH if os.path.realpath(entry) != HERE]

import ast
import contextlib
import faulthandler
import importlib.machinery
import inspect
import io
import textwrap
import threading
import traceback
import types
import unittest

# Bound by name, because a scripted model moves the clocks on.
from time import monotonic, process_time
from typing import Any, NoReturn

SETTINGS: dict[str, Any] = {}  # of the quest
CHECKS = "visible_checks"
SHOWN = 600  # characters of one value, or of what one check printed


def _(english: str) -> str:
    """In the language of the download, if the terminal can show it."""
    translated: str = SETTINGS.get("words", {}).get(english, english)
    try:
        translated.encode(getattr(sys.__stdout__, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return english
    return translated


def advice_on(kind: type[BaseException]) -> str:
    return {
        EOFError: _("Nobody types while the checks run. Take out the call to input()."),
        MemoryError: _(
            "Your code used too much memory. Does a list grow in a loop that never ends?"
        ),
        ModuleNotFoundError: _(
            "If that name is right and dojo test works, dojo has another Python.\n"
            "Run test.py with that one. To see its path, run: dojo config"
        ),
        NotImplementedError: _("Replace that line with your own code."),
        RecursionError: _("A function keeps calling itself. What should make it stop?"),
        SystemExit: _("Your code ends the whole program. Use return in place of exit()."),
    }.get(kind, "")


class FreshLoader(importlib.machinery.SourceFileLoader):
    """Never reads cached bytecode, which can be older than a quick edit."""

    def get_code(self, fullname: str) -> types.CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class QuestFiles:
    """Imports the quest's own files from a folder, and none of the other files in it."""

    def __init__(self, folder: str, names: list[str]) -> None:
        self.folder = folder
        self.modules = {name.split("/")[0].removesuffix(".py") for name in names}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.partition(".")[0] not in self.modules:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path or [self.folder])
        if spec and spec.origin and spec.origin.endswith(".py"):
            spec.loader = FreshLoader(name, spec.origin)
        return spec


class Helpers(QuestFiles):
    """Imports the student's other files too, but never in place of a module that is needed."""

    def __init__(self, folder: str, reserved: list[str], files: list[str]) -> None:
        super().__init__(folder, [])
        self.reserved = {*reserved, *sys.builtin_module_names}
        self.files = files  # gains the path of each helper

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        find = importlib.machinery.PathFinder.find_spec
        if not path and name not in self.reserved and (own := find(name, [self.folder])):
            library = os.path.dirname(os.__file__)
            pythons = [library, *(p for p in sys.path if p.endswith(("lib-dynload", "DLLs")))]
            # As in Python, a folder without __init__.py gives way to any installed package.
            if not find(name, pythons if own.origin else None):
                self.modules.add(name)
        spec = super().find_spec(name, path)
        if spec and spec.origin:
            self.files.append(spec.origin)
        return spec


class Printed(io.BytesIO):
    """Keeps only the start of what is written."""

    def write(self, data: Any) -> int:
        super().write(data[: max(0, SHOWN - self.tell())])
        return len(data)

    def close(self) -> None:
        pass


class Comparisons(ast.NodeTransformer):
    """Makes `assert a == b` say what a and b were."""

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        test = node.test
        if node.msg is None and isinstance(test, ast.Compare) and len(test.ops) == 1:
            test.left = ast.NamedExpr(ast.Name("_left", ast.Store()), test.left)
            test.comparators = [ast.NamedExpr(ast.Name("_right", ast.Store()), test.comparators[0])]
            equal = isinstance(test.ops[0], (ast.Eq, ast.Is))
            words = "got:      %r\nexpected: %r" if equal else "left:  %r\nright: %r"
            node.msg = ast.parse(f"{words!r} % (_left, _right)", mode="eval").body
        return node


class Run(unittest.TestResult):
    def __init__(self, script: str, files: list[str]) -> None:
        super().__init__()
        self.script = script
        self.files = [os.path.join(os.path.dirname(script), *name.split("/")) for name in files]
        self.screen, self.exit = sys.stdout, os._exit
        self.passes = self.faults = 0
        self.seconds = 0.0  # the longest that one check may take; 0 for no limit

    def say(self, text: str, indent: int = 0) -> None:
        encoding = self.screen.encoding or "utf-8"
        for line in text.encode(encoding, "backslashreplace").decode(encoding).split("\n"):
            line = "".join(c if c >= " " else ascii(c)[1:-1] for c in line[:SHOWN].rstrip("\r"))
            print(textwrap.indent(line, " " * indent), file=self.screen, flush=True)

    def begin(self, title: str) -> None:
        self.title, self.printed = title, Printed()
        self.started = process_time(), monotonic()
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self.printed, "utf-8", "backslashreplace", write_through=True
        )
        if self.seconds:
            # One endless calculation, such as 9**9**9, never lets the watching thread run.
            with contextlib.suppress(AttributeError, OSError, ValueError, RuntimeError):
                faulthandler.dump_traceback_later(self.seconds + 1, exit=True, file=self.screen)

    def watch(self, cpu_seconds: float) -> None:
        """Ends the whole process, since a loop can catch any exception that is raised in it."""
        while not threading.Event().wait(0.05):
            cpu, wall = self.started
            if process_time() - cpu > cpu_seconds or monotonic() - wall > self.seconds:
                frame = sys._current_frames()[threading.main_thread().ident or 0]
                self.fail(
                    _("Your code did not finish. Is there a loop that nothing stops?"),
                    traceback.extract_stack(frame),
                )
                self.finish(_("Stopped here. Fix that, then run this again."))

    def fail(self, message: str, frames: list[traceback.FrameSummary]) -> None:
        self.faults += 1
        self.say(f"FAIL  {self.title}")
        checks = [frame for frame in frames if frame.filename == self.script and frame.lineno]
        for frame in ([f for f in frames if f.filename in self.files] or checks)[-1:]:
            place = _("{file}, line {line}:").format(
                file=os.path.basename(frame.filename), line=frame.lineno
            )
            self.say(f"{place} {frame.line}", 6)
        self.say("\n".join(message.split("\n")[:20]), 6)
        if printed := self.printed.getvalue().decode(errors="ignore").rstrip():
            self.say(_("Your code printed:"), 6)
            self.say("\n".join(printed.split("\n")[:8]), 8)

    def startTest(self, test: unittest.TestCase) -> None:
        name = test.id().rpartition(".")[2].removeprefix("test_").replace("_", " ")
        self.begin(test.shortDescription() or name)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passes += 1
        self.say(f"ok    {self.title}")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.say(f"skip  {self.title}")

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addError(self, test: Any, err: Any) -> None:
        kind, error, trace = err
        frames = traceback.extract_tb(trace)
        if isinstance(error, SyntaxError):
            frames.clear()
        if kind is AssertionError:
            message = str(error) or _("That is not true of your code.")
            # A sentence from the check's author needs no line of the check beside it.
            if str(error).endswith((".", "?")) and "\n" not in message:
                frames[:] = [frame for frame in frames if frame.filename != self.script]
        else:
            message = "".join(traceback.format_exception_only(kind, error)) + advice_on(kind)
        traceback.clear_frames(trace)
        self.fail(message.strip(), frames)

    addFailure = addError

    def finish(self, summary: str) -> NoReturn:
        self.say(f"\n{summary}")
        # A thread that the student's code left running would hold up a normal exit.
        self.exit(1 if self.faults else 0)


def load_checks(script: str) -> unittest.TestSuite:
    module = sys.modules[CHECKS] = types.ModuleType(CHECKS)
    module.__file__ = script
    with open(script, "rb") as file:
        tree = ast.fix_missing_locations(Comparisons().visit(ast.parse(file.read(), script)))
    exec(compile(tree, script, "exec", optimize=0), vars(module))
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    for name, check in vars(module).items():
        own = inspect.isfunction(check) and check.__module__ == module.__name__
        if own and name.startswith("test"):
            suite.addTest(as_case(check))
    return suite


def as_case(check: Any) -> unittest.TestCase:
    def run() -> None:
        if inspect.iscoroutine(result := check()):
            import asyncio

            asyncio.run(result)

    run.__name__, run.__doc__ = check.__name__, " ".join((check.__doc__ or "").split())
    return unittest.FunctionTestCase(run)


def limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


def start(name: str, script: str) -> None:
    """Under `python test.py` this runs the checks, and ends. Under pytest it returns."""
    if name == CHECKS:
        return
    os.environ.update(SETTINGS.get("environment", {}))
    if name == "__main__":
        main(script, SETTINGS)
    sys.path[:] = USUAL_PATH


def main(script: str, settings: dict[str, Any]) -> NoReturn:
    script = os.path.realpath(script)
    folder = os.path.dirname(script)
    os.chdir(folder)
    sys.meta_path.insert(0, QuestFiles(folder, settings["files"] + settings["data"]))
    run = Run(script, settings["files"])
    sys.meta_path.insert(1, Helpers(folder, settings["reserved"], run.files))
    run.say(_("{title}: the visible checks").format(title=settings["title"]) + "\n")
    if os.path.isfile(notebook := os.path.splitext(settings["files"][0])[0] + ".ipynb"):
        words = _("This checks {file}, not {notebook}. To check the notebook, run: dojo test")
        run.say(words.format(file=settings["files"][0], notebook=notebook) + "\n")
    # Under an editor's debugger, a long pause is on purpose.
    if not (sys.gettrace() or "debugpy" in sys.modules or "pydevd" in sys.modules):
        run.seconds = settings["seconds"]
        sys.stdin = io.StringIO()
        sys.breakpointhook = lambda *args, **options: None
    os._exit = sys.exit  # type: ignore[assignment]
    run.begin(_("Python can load {files}.").format(files=", ".join(settings["files"])))
    if run.seconds:
        threading.Thread(target=run.watch, args=[settings["cpu_seconds"]], daemon=True).start()
    limit_memory(settings["memory_mb"])
    try:
        suite = load_checks(script)
        suite.run(run)
    except KeyboardInterrupt:
        run.faults += 1
        run.finish(_("Stopped."))
    except BaseException:
        run.addError(None, sys.exc_info())
        run.finish(_("No check could run. For more help with this, run: dojo test"))
    if not run.faults and not run.passes:
        run.finish(_("Your code loads. This quest has no visible checks, so run: dojo test"))
    run.finish(
        _("{passes} of {count} visible checks pass.").format(
            passes=run.passes, count=run.passes + run.faults
        )
        + " "
        + (_("To see why, run: dojo test") if run.faults else _("For your score, run: dojo test"))
    )
