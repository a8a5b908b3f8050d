"""The statements at the left edge of a cell, and the names that tie them together."""

import ast
import builtins
import warnings
from collections.abc import Iterator
from typing import NamedTuple

# A server parses cells in its own process. Past this much code they run as a plain file does.
MOST_PARSED_BYTES = 200_000
ALWAYS_DEFINED = frozenset({"display", "__file__", *dir(builtins)})
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_CELL = "<cell>"

# Such as for an invalid escape. `catch_warnings` is not safe with threads.
warnings.filterwarnings("ignore", module=_CELL)


class Statement(NamedTuple):
    """Those that share a line, as in `a = 1; b = 2`, count as one."""

    first: int
    last: int
    nodes: list[ast.stmt]
    binds: set[str]
    needs: set[str]  # the names without which it is sure to crash

    @property
    def is_simple(self) -> bool:
        """Whether it has no block."""
        return not any(hasattr(self.nodes[0], block) for block in ("body", "cases"))

    @property
    def parts(self) -> list[ast.AST]:
        return [node for top in self.nodes for node in ast.walk(top)]

    @property
    def calls(self) -> set[ast.expr]:
        """What it calls as it runs. A definition is taken to call nothing."""
        if isinstance(self.nodes[0], Definition):
            return set()
        return {node.func for node in self.parts if isinstance(node, ast.Call)}

    @property
    def awaits(self) -> bool:
        try:
            compile(ast.Module(self.nodes, []), _CELL, "exec", dont_inherit=True)
        except UNREADABLE:
            return True
        return False


def statements_in(source: str, lines_above: int = 0) -> list[Statement]:
    """Raises one of `UNREADABLE` if a notebook could not run the cell."""
    compile(source, _CELL, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    found: list[Statement] = []
    for node in ast.parse(source, _CELL).body:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        first, last = lines_above + first, lines_above + (node.end_lineno or first)
        if not found or found[-1].last < first:
            found.append(Statement(first, last, [], set(), set()))
        statement = found[-1] = found[-1]._replace(last=last)
        statement.nodes.append(node)
        statement.needs.update(_needs(node) - statement.binds)
        statement.binds.update(_binds(node))
    return found


def from_the_fault(source: str, error: Exception) -> str:
    """Without the statements above a misplaced one, or Python would blame their `await`."""
    line = getattr(error, "lineno", None) or 0
    try:
        first = min(n.lineno for n in ast.parse(source, _CELL).body if (n.end_lineno or 0) >= line)
    except UNREADABLE:
        return source
    return "\n" * (first - 1) + source.split("\n", first - 1)[-1]


def _binds(statement: ast.stmt) -> Iterator[str]:
    waiting: list[ast.AST] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
                for inner in ast.walk(node):
                    yield from inner.names if isinstance(inner, ast.Global) else ()
                continue
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.MatchAs(name=str() as name) | ast.MatchStar(name=str() as name):
                yield name
        waiting += ast.iter_child_nodes(node)


def _needs(statement: ast.stmt) -> set[str]:
    read, own = set(), set()
    waiting: list[ast.AST | None] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.Name(ctx=ast.Load()):
                read.add(node.id)
            case ast.Name():
                own.add(node.id)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                waiting += [*node.decorator_list, node.args, node.returns]
            case ast.ClassDef():
                waiting += [*node.decorator_list, *node.bases, *node.keywords, *node.body]
                own.update(name for member in node.body for name in _binds(member))
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                waiting.append(node.test)
            case ast.For():
                waiting.append(node.iter)
            case ast.BoolOp():
                waiting.append(node.values[0])
            case None | ast.Lambda() | ast.GeneratorExp():
                pass
            case _ if not isinstance(node, ast.stmt) or not hasattr(node, "body"):
                waiting += ast.iter_child_nodes(node)
    # `x = f(x)` does need x, but a loop inside an expression has its own.
    targets = getattr(statement, "targets", [])
    return read - (own - {target.id for target in targets if isinstance(target, ast.Name)})
