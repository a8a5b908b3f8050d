"""Code that can be added to an answer without changing what it does."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from dojo.grader.similar.names import Definition, Names
from dojo.grader.similar.parsing import Source

# The part of a statement that can be given a name on the line before.
_NAMEABLE: dict[type, str] = {ast.Return: "value", ast.If: "test", ast.For: "iter"}
_SAY_NOTHING = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)


def says_nothing(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, _SAY_NOTHING)


def is_main_block(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
            return True
    return False


def idle_statements(sources: Sequence[Source], names: Names, wanted: Set[str]) -> set[ast.AST]:
    """Those with no part in the result. `wanted` are the names that the quest asks for."""
    idle: set[ast.AST] = set()
    printers = {"print", "logging"}

    def does_nothing(block: list[ast.stmt]) -> bool:
        return all(one in idle or says_nothing(one) for one in block)

    def is_idle(node: ast.AST) -> bool:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.AugAssign(target=ast.Name(id=name))
            ):
                return name not in names.read and name not in wanted
            case ast.Expr(value=ast.Call(func=called)):
                name = names.dotted(called) or getattr(called, "id", "")
                return name.partition(".")[0] in printers
            case ast.Assert():
                return True
            case ast.If(test=ast.Constant(value=value)):
                return not value
            case ast.If() | ast.For():
                return is_main_block(node) or does_nothing(node.body + node.orelse)
            case ast.FunctionDef():
                return node.name not in wanted and does_nothing(node.body)
        return False

    # Each comes after the statements that are in it.
    nodes = [one for source in sources for one in source.nodes if isinstance(one, ast.stmt)][::-1]
    idle.update(filter(is_idle, nodes))
    if own := {node.name for node in idle if isinstance(node, ast.FunctionDef)}:
        printers |= own
        idle.update(filter(is_idle, nodes))
    top = (node for source in sources if source.tree for node in source.tree.body)
    return idle | {node for node in top if _is_unused(node, names, wanted)}


def _is_unused(node: ast.AST, names: Names, wanted: Set[str]) -> bool:
    """Whether it is a function or class that neither the answer nor the quest has a use for."""
    if not isinstance(node, Definition) or node.decorator_list or wanted.isdisjoint(names.defined):
        return False
    return node.name not in names.read and node.name not in wanted


class Temporaries:
    """`x = f()` and then `return x`, with no other use of x, are read as `return f()`."""

    def __init__(self, source: Source) -> None:
        self.assignments: set[ast.AST] = set()
        self._of_user: dict[ast.AST, list[ast.Assign]] = {}
        for function in _functions(source):
            self._find(list(ast.walk(function)))

    def used_by(self, node: ast.AST) -> list[ast.Assign]:
        return self._of_user.get(node, [])

    def put_back(self, node: ast.AST) -> ast.AST:
        if not (used := self.used_by(node)):
            return node
        fields = {**dict(ast.iter_fields(node)), _NAMEABLE[type(node)]: used[-1].value}
        return ast.copy_location(type(node)(**fields), node)

    def _find(self, nodes: list[ast.AST]) -> None:
        uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
        uses.update(node.arg for node in nodes if isinstance(node, ast.arg))
        once = {}
        for node in nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)]) if uses[name] == 2:
                    once[name] = node
        for node in nodes:
            value = getattr(node, _NAMEABLE.get(type(node), ""), None)
            while isinstance(value, ast.Name) and (assignment := once.pop(value.id, None)):
                self.assignments.add(assignment)
                self._of_user.setdefault(node, []).append(assignment)
                value = assignment.value


def _functions(source: Source) -> Iterator[ast.AST]:
    """The outermost ones."""
    for node in source.tree.body if source.tree else ():
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        yield from (one for one in members if isinstance(one, Definition))
