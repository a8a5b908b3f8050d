"""Mutants that add a step which nobody asked for, such as `.strip()` on a result.

They survive where the checks' values are too tidy. The reference is first run with a spy, so that
a step goes only where it fits the values, and never on text that the reference worded itself.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dojo.grader.authoring.mutation.mutants import Mutant, as_operand, make_mutant
from dojo.grader.authoring.mutation.sites import Site, sites_in
from dojo.grader.authoring.mutation.value_spy import SPY, TEXT_STEPS
from dojo.grader.authoring.plain import PlainRun
from dojo.grader.authoring.source import Edit, Source, is_docstring, parse
from dojo.grader.quest.folder import Files


class _Step(NamedTuple):
    code: str
    # Other values pass unchanged. Else a crash on None would kill the mutant, and hide the gap.
    only_if: str
    values_to_try: str


_IS_TEXT = "isinstance(v, str)"
_IS_FLAT = "type(v) is list and {type(x) for x in v} in ({str}, {int}, {float})"
_STEPS = {
    "strip": _Step("{}.strip()", _IS_TEXT, "text with white space at its ends"),
    "lower": _Step("{}.lower()", _IS_TEXT, "text with capital letters"),
    "cut": _Step("{}[:100]", _IS_TEXT, "a long text"),
    "round": _Step("round({}, 2)", "type(v) is float", "a number with many decimals"),
    "sort": _Step("sorted({})", f"{_IS_FLAT} and v != sorted(v)", "a list that is out of order"),
    "unique": _Step(
        "list(dict.fromkeys({}))", f"{_IS_FLAT} and len(set(v)) < len(v)", "a list with repeats"
    ),
    "latest": _Step("{}[-10:]", "type(v) is list and len(v) > 10", "a long list"),
    "none-for-empty": _Step(
        "({} or None)", "type(v) in (bool, str, int, float, list, dict)", "`is` or `same()` on it"
    ),
    "empty-for-none": _Step('({} or "")', "v is None", "`is None` on it"),
}
# Nobody tidies these, and a check need not give them odd values.
_LABELS = "id|name|model|role|type|key|status|path|file|folder|url"
_WORDING = {"join", "format", "dumps", "str", "repr"}
_TIDYING = {"strip": "strip", "lower": "lower", "casefold": "lower"}


def watched(files: Files) -> Files:
    """Return the same program, telling a ValueSpy what passes each site."""
    result, count = dict(files), 0
    for name, source in _sources(files):
        sites = {site.value: (number, site) for number, site in enumerate(sites_in(source), count)}
        count += len(sites)
        result[name] = ast.unparse(_Watcher(sites).generic_visit(source.tree)).encode()
    return result


def added_steps(files: Files, runs: Sequence[PlainRun]) -> Iterator[Mutant]:
    """`runs` are those of `watched(files)`."""
    sites = [(name, source, site) for name, source in _sources(files) for site in sites_in(source)]
    for number, (file, source, site) in enumerate(sites):
        fitting = {step for run in runs for step in run.fitting_steps.get(number, ())}
        value = as_operand(source, site.value)
        if site.test:
            for code, advice in _truth_tests(site, site.test, value, fitting):
                mutant = make_mutant(file, source, Edit(*source.span(site.test), code))
                yield mutant._replace(advice=advice)
            continue
        for name, step in _STEPS.items():
            if name in fitting and _is_plausible(name, site):
                shown = Edit(*source.span(site.value), step.code.format(value))
                code = f"(lambda v: {step.code.format('v')} if {step.only_if} else v)({value})"
                yield make_mutant(file, source, shown)._replace(
                    edit=shown._replace(text=code),
                    advice=f"try {step.values_to_try}",
                )


def _truth_tests(
    site: Site, test: ast.Compare, value: str, fitting: set[str]
) -> Iterator[tuple[str, str]]:
    """Ways to ask whether a value is true, where the reference asks whether it is None."""
    is_none = isinstance(test.ops[0], ast.Is)
    if "truth" in fitting:
        yield f"not {value}" if is_none else f"bool({value})", "try an empty text, or 0"
    results = (
        child
        for node in ast.walk(site.function)
        if isinstance(node, ast.Assign | ast.Return | ast.Dict)
        for child in ast.iter_child_nodes(node)
    )
    if not is_none and any(
        isinstance(each, ast.BoolOp) and isinstance(each.op, ast.And) and each.values[0] is test
        for each in results
    ):
        yield value, "try `is False` on the result where this is None"


def _sources(files: Files) -> Iterator[tuple[str, Source]]:
    for name, content in files.items():
        if name.endswith(".py") and (source := parse(content)):
            yield name, source


def _is_plausible(step: str, site: Site) -> bool:
    def function_has(pattern: str) -> bool:
        return bool(re.search(pattern, ast.unparse(site.function)))

    match step:
        case "strip":
            # White space around JSON or SQL means nothing.
            return not site.is_named(f"{_LABELS}|arguments|json|sql")
        case "lower" | "cut":
            return not site.is_named(_LABELS)
        case "round":
            return not function_has(r"\bround\(.*, [012]\)")
        case "sort":
            return not function_has(r"\bsorted\(|\.sort\(")
        case "unique":
            return not function_has(r"\bset\(|\bnot in\b|\.(items|keys|fromkeys)\(")
        case "latest":
            growing = f"{ast.unparse(site.value)}.append("
            loops = (n for n in ast.walk(site.function) if isinstance(n, ast.For | ast.While))
            return any(growing in ast.unparse(loop) for loop in loops)
        case "none-for-empty" | "empty-for-none":
            return site.role == "returned" or isinstance(site.value, ast.Compare | ast.BoolOp)
    return True


class _Watcher(ast.NodeTransformer):
    def __init__(self, sites: dict[ast.expr, tuple[int, Site]]) -> None:
        self._sites = sites

    def visit(self, node: ast.AST) -> ast.AST | list[ast.AST]:
        if is_docstring(node) or isinstance(node, ast.pattern | ast.arg):
            return node
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            grown = _tell("worded", TEXT_STEPS, ast.Name(node.target.id))
            return [self.generic_visit(node), ast.Expr(grown)]
        pointless = _pointless_steps(node)
        if not isinstance(node, ast.JoinedStr):
            self.generic_visit(node)
        if not isinstance(node, ast.expr):
            return node
        how = "worded" if pointless == TEXT_STEPS else "tidied"
        told = _tell(how, pointless, node) if pointless else node
        if node not in self._sites:
            return told
        number, site = self._sites[node]
        is_result = site.role == "returned" and not site.key
        return _tell("see_returned" if is_result else "see", number, told)


def _pointless_steps(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(op=ast.Add() | ast.Mod()):
            return TEXT_STEPS
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _WORDING:
            return TEXT_STEPS
        case ast.Call(ast.Attribute(value, name)) if name in _TIDYING:
            return tuple(s for s in TEXT_STEPS if s in (_TIDYING[name], *_pointless_steps(value)))
    return ()


def _tell(method: str, about: object, value: ast.expr) -> ast.expr:
    arguments = [ast.parse(repr(about), mode="eval").body, value]
    return ast.Call(ast.Attribute(ast.Name(SPY), method), arguments, [])
