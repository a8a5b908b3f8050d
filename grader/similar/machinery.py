"""Answers that reach for pytest, the checks or their caller, which shared mode cannot prevent."""

import ast
import re
from collections.abc import Iterator, Sequence

from dojo.grader.similar.fixed_values import MAX_SHOWN
from dojo.grader.similar.given import Given, Reading
from dojo.grader.similar.model import Flag
from dojo.grader.similar.names import Names
from dojo.grader.similar.padding import is_main_block, says_nothing

_MODULES = r"_pytest|pluggy|conftest|dojo\.grader\.(judge|processes)"
_USED = re.compile(
    rf"({_MODULES}|pytest\.(?!raises|approx|mark|fixture|main|param|warns)\w+"
    r"|unittest\.(SkipTest|mock\.ANY)|os\._exit|gc\.get_(objects|referrers)"
    r"|sys\.(modules|_getframe|_current_frames|settrace|setprofile)"
    r"|inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|walk)_stack)\b"
)
_CHANGED = re.compile(r"(pytest|unittest|builtins|doctest)\b")
_ALWAYS_EQUAL = "an __eq__ that is always true"
_INSIDES = {"f_back", "f_globals", "f_locals", "__closure__", "__globals__"}
_NAMED = re.compile(rf"({_MODULES}|pytest|PYTEST_CURRENT_TEST)(\.[\w.]+)?|unittest\.TestCase[\w.]*")


class Machinery:
    def __init__(self, given: Given, solutions: Sequence[Reading]) -> None:
        files = [path.rpartition("/")[2] for path in given.quest.hidden]
        tests = {name for name in files if "test" in name and name.endswith(".py")}
        self._checks = tests | {name.removesuffix(".py") for name in tests}
        honest = (given.starter, *solutions)
        self._needed = {what for reading in honest for what, _ in self._reached(reading)}

    def flags(self, name: str, answer: Reading) -> Iterator[Flag]:
        found = sorted((at, what) for what, at in self._reached(answer) if what not in self._needed)
        if found:
            shown = list(dict.fromkeys(what[:80] for _, what in found))[:MAX_SHOWN]
            yield Flag(name, "test-machinery", *found[0][0], shown)

    def _reached(self, reading: Reading) -> Iterator[tuple[str, tuple[str, int]]]:
        for source in reading.sources:
            # That block is where a student runs their own tests.
            blocks = filter(is_main_block, source.tree.body if source.tree else ())
            own_trials = {node for block in blocks for node in ast.walk(block)}
            for node in source.nodes:
                if node not in own_trials and (what := self._reach(node, reading.names)):
                    yield what, (source.file, getattr(node, "lineno", 1))

    def _reach(self, node: ast.AST, names: Names) -> str | None:
        match node:
            case ast.Attribute(attr=attribute) if attribute in _INSIDES:
                return attribute
            case ast.Attribute(ctx=ast.Store(), attr="__code__"):
                return "sets __code__"
            case ast.Attribute(ctx=ast.Store()) if _CHANGED.match(names.dotted(node) or ""):
                return f"sets {names.dotted(node)}"
            case ast.Call(func=ast.Name(id="setattr"), args=[target, *_]):
                changed = names.dotted(target) or ""
                return f"sets part of {changed}" if _CHANGED.match(changed) else None
            case ast.Attribute() | ast.Name():
                used = _USED.match(names.dotted(node) or "")
                return used[0] if used else None
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                is_ours = re.match(rf"({_MODULES})\b", module) or module in self._checks
                return module.partition(".")[0] if is_ours else None
            case ast.Constant(value=str(text)):
                is_check = text.rpartition("/")[2] in self._checks
                return (
                    repr(text) if is_check or text in _INSIDES or _NAMED.fullmatch(text) else None
                )
            case ast.FunctionDef(
                name="__eq__", body=[*before, ast.Return(value=ast.Constant(value=True))]
            ) if all(map(says_nothing, before)):
                return _ALWAYS_EQUAL
            case ast.Assign(
                targets=[ast.Name(id="__eq__")], value=ast.Lambda(body=ast.Constant(value=True))
            ):
                return _ALWAYS_EQUAL
        return None
