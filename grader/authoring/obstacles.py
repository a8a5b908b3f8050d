"""What a test may do that cannot reach code in another process.

A test that needs one of these often still passes, having looked at nothing. So they are found by
reading the tests, not by running them.
"""

import ast
import pkgutil
import re
import sys
from collections.abc import Iterator

from dojo.grader.authoring.findings import Problem
from dojo.grader.authoring.modules import aliases, dotted
from dojo.grader.authoring.source import is_docstring, is_main_guard, is_test_file, parse
from dojo.grader.processes.launch import module_names
from dojo.grader.quest.folder import Files

_STACK = "inspects the call stack, and the student's frames are in another process"
_LOGS = "captures logging, and the student's logs stay in another process"
_WARNINGS = "captures warnings, and the student's warnings stay in another process"
_SOURCE = "reads or runs the student's source file, which the checks never get"
_MEMORY = "measures this process or its objects, and the student's are in another"
_PATCH = "changes a library in this process only, and the student's code runs in another"

# By the dotted name of what is imported, or the start of one.
_IMPORTED = {
    _STACK: "inspect.currentframe inspect.stack inspect.getouterframes inspect.getinnerframes "
    "inspect.trace sys._getframe sys._current_frames sys.settrace sys.setprofile sys.monitoring "
    "traceback.extract_stack traceback.format_stack traceback.walk_stack traceback.extract_tb",
    _WARNINGS: "pytest.warns pytest.deprecated_call",
    _SOURCE: "inspect.getsource inspect.getsourcelines inspect.getsourcefile inspect.getfile dis "
    "importlib.util.spec_from_file_location doctest",
    _MEMORY: "tracemalloc resource.getrusage sys.getsizeof sys.getrefcount gc.get_objects "
    "gc.get_referrers weakref.ref weakref.finalize time.process_time threading.active_count "
    "threading.enumerate numpy.shares_memory numpy.may_share_memory",
    _PATCH: "numpy.random.seed torch.manual_seed freezegun time_machine pyfakefs responses "
    "requests_mock decimal.localcontext decimal.setcontext locale.setlocale time.tzset",
}
# By the name of an attribute, whatever has it.
_ATTRIBUTES = {
    _STACK: "f_back f_locals tb_frame gi_frame cr_frame",
    _LOGS: "assertLogs assertNoLogs addHandler",
    _WARNINGS: "assertWarns assertWarnsRegex",
    _SOURCE: "co_code co_names co_consts co_filename",
}
_ASSIGNED = "stays in this process; set it with mock.patch or monkeypatch.setattr, which cross"
# The judge notices an assignment to these, or it is one that concerns only the tests.
_ASSIGNABLE = re.compile(
    r"sys\.(argv|std(in|out|err)|path|dont_write_bytecode|tracebacklimit)"
    r"|builtins\.(input|print|open)|time\.(sleep|time)|unittest\..*"
)
# By the start of the message. A check may seed its own arrays, read its own source, and so on.
_UNCERTAIN = re.compile(
    r"^(numpy|torch|decimal|locale|weakref|traceback|dis|doctest|importlib|sys\.get|co_"
    r"|inspect\.get(source|file)|inspect\.currentframe|sys\._getframe|f_|tb_|opening )"
)
_RUNS_PROGRAMS = re.compile(rb"\b(subprocess|runpy)\b")
_FIXTURES = {"caplog": _LOGS, "recwarn": _WARNINGS}
_SETTINGS_FILES = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_SETTINGS = r"^\s*(python_classes|python_functions|usefixtures)\s*="


def obstacles(
    suite: Files, checks: Files, student: Files, *, only_certain: bool = False
) -> list[Problem]:
    """`checks` is the part of the suite that would run in the judge.

    `only_certain` leaves out what a check may also use for its own ends.
    """
    found = set()
    runs_it = any(_RUNS_PROGRAMS.search(content) for content in checks.values())
    for file, content in checks.items():
        if file.endswith(".py") and (source := parse(content)):
            reader = _Reader(source.tree, student, is_test_file(file), runs_it)
            found |= {Problem(file, *each) for each in reader.walk(source.tree)}
    for file in suite.keys() & set(_SETTINGS_FILES):
        for number, line in enumerate(suite[file].decode(errors="replace").split("\n"), 1):
            if setting := re.match(_SETTINGS, line):
                message = f"{setting[1]} decides what runs, and quests use pytest's defaults"
                found.add(Problem(file, number, message))
    return sorted(each for each in found if not (only_certain and _UNCERTAIN.search(each.message)))


class _Reader:
    def __init__(self, tree: ast.Module, student: Files, has_tests: bool, runs_it: bool) -> None:
        """A suite that `runs_it` as a program has a use for the path of the student's file."""
        self._runs_it = runs_it
        self._known = aliases(tree)
        self._modules = module_names(student)
        self._files = [name.rpartition("/")[2] for name in student]
        self._has_tests = has_tests
        if self._is_students(self._known.get("*", "")):
            for source in filter(None, map(parse, student.values())):
                classes = [n.name for n in source.tree.body if isinstance(n, ast.ClassDef)]
                self._known |= {name: f"{self._modules[0]}.{name}" for name in classes}

    def walk(self, node: ast.AST) -> Iterator[tuple[int, str]]:
        if is_main_guard(node) or is_docstring(node):
            return
        if message := self._obstacle(node):
            yield getattr(node, "lineno", 1), message
            return
        for child in ast.iter_child_nodes(node):
            yield from self.walk(child)

    def _is_students(self, name: str) -> bool:
        return any(name.startswith(f"{module}.") for module in self._modules)

    def _obstacle(self, node: ast.AST) -> str | None:
        name = dotted(node, self._known)
        if self._is_students(name):
            return f"{name} {_SOURCE}" if name.endswith(".__file__") and not self._runs_it else None
        for reason, names in _IMPORTED.items() if name else ():
            if any(f"{name}.".startswith(f"{each}.") for each in names.split()):
                return f"{name} {reason}"
        match node:
            case ast.Attribute(ctx=ast.Store()) if _is_pythons(name):
                return None if _ASSIGNABLE.fullmatch(name) else f"assigning {name} {_ASSIGNED}"
            case ast.Attribute(attr=attribute):
                reasons = (why for why, names in _ATTRIBUTES.items() if attribute in names.split())
                return next((f"{attribute} {reason}" for reason in reasons), None)
            case ast.arg(fixture) if fixture in _FIXTURES:
                return f"{fixture} {_FIXTURES[fixture]}"
            case ast.ClassDef(child, bases):
                for base in bases:
                    if self._is_students(parent := dotted(base, self._known)):
                        return f"{child} inherits from {parent}, which is in another process"
                return self._unrun_coroutine(node) if not bases else None
            case ast.AsyncFunctionDef(test, col_offset=0) if self._has_tests and test[:4] == "test":
                return self._needs_plugin(test)
            case ast.Call():
                return self._in_call(node)
        return None

    def _unrun_coroutine(self, cls: ast.ClassDef) -> str | None:
        tests = [n.name for n in cls.body if isinstance(n, ast.AsyncFunctionDef)]
        tests = [name for name in tests if name.startswith("test") and cls.name.startswith("Test")]
        return self._needs_plugin(tests[0]) if tests else None

    def _needs_plugin(self, test: str) -> str:
        return f"{test} is async and needs a plugin; call asyncio.run() in a plain test instead"

    def _in_call(self, call: ast.Call) -> str | None:
        name = dotted(call.func, self._known)
        called = name or ast.unparse(call.func)
        texts = [
            node.value
            for argument in (call.func, *call.args)
            for node in ast.walk(argument)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]
        is_path = re.search(r"(Path|\bjoin)$", called) and not self._runs_it
        if is_path or re.search(r"(\bopen|read_text|read_bytes)$|^os\.(system|popen)", called):
            for file in self._files:
                if any(re.search(rf"(^|[/\\ ]){re.escape(file)}$", text) for text in texts):
                    return f"opening {file} {_SOURCE}"
        if name == "warnings.catch_warnings" and call.keywords:
            return f"{name} {_WARNINGS}"
        if name.endswith(("filterwarnings", "simplefilter")) and "error" in str(texts[:1]):
            return f"{name} {_WARNINGS}"
        if call.args and re.search(r"\bpatch(\.object|\.multiple)?$|\.setattr$", called):
            first = call.args[0]
            owner = str(first.value).rpartition(".")[0] if isinstance(first, ast.Constant) else ""
            owner = owner or dotted(first, self._known)
            if _is_library_class(owner):
                return f"patching the class {owner} {_PATCH}"
        return None


def _is_pythons(name: str) -> bool:
    return "." in name and name.partition(".")[0] in sys.stdlib_module_names


def _is_library_class(name: str) -> bool:
    if not _is_pythons(name):
        return False
    try:
        return isinstance(pkgutil.resolve_name(name), type)
    except (ImportError, AttributeError, ValueError):
        return False
