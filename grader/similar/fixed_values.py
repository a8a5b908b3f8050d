"""Answers that hold the checks' fixed values, where they should have worked them out."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from http import HTTPStatus
from itertools import islice, product

from dojo.grader.quest.folder import read_folder
from dojo.grader.similar.given import VISIBLE, Given, Reading
from dojo.grader.similar.model import Flag
from dojo.grader.similar.padding import is_main_block

MAX_SHOWN = 5
_MAX_IN_A_CASE = 8
_MAX_NESTING = 2
_PLAIN = {"0", "1", "-1", "''", "None", "True", "False"}
_WELL_KNOWN = {128, 255, 256, 365, 512, 1024, 2048, 4096, 86400, *HTTPStatus}
_WORDS = re.compile(r"\[?('[A-Za-z_]+'(, )?)+\]?")
_BASE_CASE = re.compile(r"\d gives \d|.* gives (True|False|None|0|'')")

Case = tuple[str, str]  # something that a check gives, and something that it then expects
_SEQUENCES = ast.List | ast.Tuple | ast.Set


class FixedValues:
    def __init__(self, given: Given, solutions: Sequence[Reading]) -> None:
        quest = given.quest
        checks = [*quest.hidden.items(), *read_folder(quest.path / "secret").items()]
        if (quest.path / VISIBLE).is_file():
            checks.append((VISIBLE, quest.read(VISIBLE)))
        readings = [Reading({name: code}) for name, code in checks if name.endswith(".py")]
        nodes = [node for reading in readings for _, node in _nodes(reading, of_checks=True)]
        # An honest answer needs what the solutions hold, and what the lesson or the starter names.
        honest = [node for one in (given.starter, *solutions) for _, node in _nodes(one)]
        told = "\n".join([*given.lessons, *(source.text for source in given.starter.sources)])
        needed = set(map(_value, honest)) | _PLAIN
        self._values = {
            value
            for node in nodes
            if (value := _value(node)) and _is_telling(node, value) and value.strip("'") not in told
        } - needed
        self._cases = {
            (asked, result)
            for node in nodes
            for asked, result in _checked_cases(node)
            if not (result in needed and (asked in needed or _is_a_key(asked, told)))
        }

    def flags(self, name: str, answer: Reading) -> Iterator[Flag]:
        values: dict[str, tuple[str, int]] = {}
        cases: dict[str, tuple[str, int]] = {}
        is_looked_for = False
        for file, node in _nodes(answer):
            if (value := _value(node)) in self._values:
                values.setdefault(value, (file, getattr(node, "lineno", 1)))
            for case in _without_parts(self._cases.intersection(_answered_cases(node))):
                cases.setdefault(" gives ".join(case), (file, getattr(node, "lineno", 1)))
            if isinstance(node, ast.Compare):
                is_looked_for |= any(
                    value in self._values and not _WORDS.fullmatch(value)
                    for value in _values_in([node.left, *node.comparators])
                )
        # One value may be chance, and one case may be where a recursion ends.
        if len(cases) > 1 or any(not _BASE_CASE.fullmatch(case) for case in cases):
            found = cases
        elif is_looked_for or sum(map(_weight, values)) >= 1:
            found = values
        else:
            return
        shown = sorted(found, key=lambda one: (found[one], one))[:MAX_SHOWN]
        yield Flag(name, "fixed-values", *found[shown[0]], [one[:80] for one in shown])


def _without_parts(cases: set[Case]) -> list[Case]:
    """A list that is asked about says more than each of its items."""
    lists = [(asked, result) for asked, result in cases if asked.startswith("[")]
    return [
        (asked, result)
        for asked, result in cases
        if not any(asked in whole[1:] and result == same for whole, same in lists)
    ]


def _nodes(reading: Reading, *, of_checks: bool = False) -> Iterator[tuple[str, ast.AST]]:
    """Without messages and docstrings, and in an answer without the student's own trials."""
    for source in reading.sources:
        waiting: list[ast.AST] = [source.tree] if source.tree else []
        while waiting:
            match node := waiting.pop():
                case ast.Expr(value=ast.Constant()) | ast.Raise() | ast.JoinedStr():
                    continue
                case ast.Call(func=ast.Name(id="fail") | ast.Attribute(attr="fail" | "hint")):
                    continue
                case ast.Assert():
                    waiting += [node.test] if of_checks else []
                    continue
                case ast.FunctionDef() if not of_checks and node.name.startswith("test"):
                    continue
                case ast.Module() if not of_checks:
                    waiting += [one for one in node.body if not isinstance(one, ast.Expr)]
                    continue
            if not is_main_block(node):
                yield source.file, node
                waiting += ast.iter_child_nodes(node)


def _value(node: ast.AST, depth: int = 0) -> str:
    """A literal as text, the same for a list and a tuple. Or else nothing."""
    if isinstance(node, _SEQUENCES) and depth < _MAX_NESTING:
        items = [_value(item, depth + 1) for item in node.elts]
        return f"[{', '.join(items)}]" if items and all(items) else ""
    return _scalar(node)


def _scalar(node: ast.AST) -> str:
    match node:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return f"-{_scalar(node.operand)}"
        case ast.Constant(value=int(number)) if number.bit_length() > 2000:
            return hex(number)  # Python refuses to write so many digits
        case ast.Constant():
            return repr(node.value)
    return ""


def _is_telling(node: ast.AST, value: str) -> bool:
    """Whether an answer is unlikely to hold it for a reason of its own."""
    match node:
        case ast.Constant(value=str(text)):
            return sum(map(str.isalnum, text)) >= 4 and not text.startswith(("_", "utf"))
        case ast.Constant(value=int() | float()):
            digits = "".join(filter(str.isdigit, value)).strip("0")
            return len(digits) >= 3 and node.value not in _WELL_KNOWN
    # A list of pairs, such as the four directions, may well be a table that the task needs.
    return isinstance(node, _SEQUENCES) and len(node.elts) >= 3 and all(map(_scalar, node.elts))


def _weight(value: str) -> float:
    """1 for a value that nobody hits upon by chance. Keys of a format are often hit upon."""
    if _WORDS.fullmatch(value):
        return 0.2
    is_long = len(value) >= 12 if value[0] in "'\"[" else sum(map(str.isdigit, value)) >= 5
    return 1 if is_long else 0.5


def _is_a_key(value: str, told: str) -> bool:
    word = value.strip("'")
    return word.isidentifier() and f'"{word}"' in told


def _values_in(nodes: Iterable[ast.AST]) -> list[str]:
    """The first few literals in some expressions."""
    inside = (inner for node in nodes for inner in islice(ast.walk(node), 50))
    return list(islice(filter(None, map(_value, inside)), _MAX_IN_A_CASE))


def _checked_cases(node: ast.AST) -> Iterable[Case]:
    match node:
        case (
            ast.Compare(left=one, comparators=[other])
            | ast.Call(
                func=ast.Attribute(attr="assertEqual" | "assertAlmostEqual"), args=[one, other, *_]
            )
        ):
            call, expected = (other, one) if _value(one) else (one, other)
            return _cases([call], expected) if isinstance(call, ast.Call) else ()
        case ast.Tuple(elts=[*given, expected]):  # a row of parametrize, or of a table
            return _cases(given, expected)
    return ()


def _answered_cases(node: ast.AST) -> Iterable[Case]:
    match node:
        case (
            ast.If(test=test, body=[ast.Return(value=ast.expr() as result)])
            | ast.If(test=test, body=[ast.Assign(value=result)])
            | ast.IfExp(test=test, body=result)
        ):
            return _cases([test], result)
        case ast.Match():
            return [
                case
                for arm in node.cases
                if isinstance(first := arm.body[0], ast.Return) and first.value
                for case in _cases([arm.pattern], first.value)
            ]
        case ast.Dict():
            items = zip(node.keys, node.values, strict=True)
            return [case for key, value in items if key for case in _cases([key], value)]
    return ()


def _cases(given: Iterable[ast.AST], expected: ast.AST) -> Iterable[Case]:
    """Not those that any answer has, such as 0 for 0, or None for nothing."""
    if not (result := _value(expected)):
        return ()
    return [case for case in product(_values_in(given), [result]) if case[0] not in _PLAIN]
