"""The shape of code: a number that stays the same under other names, layout and wording."""

import ast
import re
import zlib
from functools import lru_cache

from dojo.grader.similar.names import Names

MAX_DEPTH = 40  # below this, all expressions look alike

_MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_OPPOSITE: dict[type, ast.cmpop] = {ast.NotEq: ast.Eq(), ast.NotIn: ast.In(), ast.IsNot: ast.Is()}
_EMPTY: dict[str, ast.expr] = {"dict": ast.Dict([], []), "list": ast.List([], ast.Load())}
_IN_ANY_ORDER = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.Add, ast.Mult, ast.BitOr, ast.BitAnd)
# Blocks are statements of their own, and annotations change nothing that the code does.
_NOT_SHAPE = {"body", "orelse", "finalbody", "handlers", "cases"}
_NEVER_SHAPE = {"ctx", "annotation", "returns", "type_params"}
_PARTS = (ast.Call, ast.Compare, ast.BinOp, ast.BoolOp, ast.IfExp, ast.comprehension, ast.Dict)
_WORD = re.compile(r"[A-Za-z0-9_]+|\S")
_RUN_OF_WORDS = 4


def _number(text: str) -> int:
    """Python's own hash of text differs from run to run. That of a tuple of numbers does not."""
    return zlib.crc32(text.encode(errors="replace"))


label = lru_cache(maxsize=4096)(_number)
_OWN, _TEXT = label("<own name>"), label("<text>")


def wording(text: str) -> list[int]:
    """A feature for every few words, whatever their case and the space between them."""
    words = [_number(word) for word in _WORD.findall(text.lower())]
    runs = [
        hash(tuple(words[start : start + _RUN_OF_WORDS]))
        for start in range(max(1, len(words) - _RUN_OF_WORDS + 1))
    ]
    # Chosen by value and not by place, so that one more word moves none of the others.
    return [run for run in runs if run % 3 == 0] or runs[:1]


class Shape:
    """Of one statement, without the blocks under it."""

    def __init__(self, node: ast.AST, names: Names) -> None:
        self._names = names
        self.parts: list[int] = []  # the shapes of the larger expressions in it
        self.wording: list[int] = []
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.last_line: int = getattr(node, "lineno", 0)
        self.whole = self._of(_plain(node), 0)

    def _of(self, node: ast.AST, depth: int) -> int:
        if depth > MAX_DEPTH:
            return 0
        if isinstance(node, ast.expr | ast.arg):
            self.last_line = max(self.last_line, getattr(node, "end_lineno", 0) or 0)
        if isinstance(node, ast.Call) and not (node.args or node.keywords):
            node = _EMPTY.get(getattr(node.func, "id", ""), node)
        shape = self._built(node, depth + 1)
        if isinstance(node, _PARTS):
            self.parts.append(shape)
        return shape

    def _built(self, node: ast.AST, depth: int) -> int:
        names = self._names
        match node:
            case ast.Name():
                outside = names.outside(node.id)
                return label(outside) if outside else self._own(node.id, node.ctx)
            case ast.Constant(value=str(text)) if not text.isidentifier() and len(text) > 3:
                self.wording += wording(text)
                return _TEXT
            case ast.Constant(value=int(number)):
                return hash((label(type(number).__name__), number))
            case ast.Constant():
                return _number(repr(node.value))
            case ast.Attribute():
                if outside := names.dotted(node):
                    return label(outside)
                if isinstance(node.value, ast.Name) and node.value.id in names.own_modules:
                    return self._own(node.attr, node.ctx)
                is_own = node.attr in names.attributes
                name = self._own(f".{node.attr}", node.ctx) if is_own else label(node.attr)
                return hash((self._of(node.value, depth), name))
            case ast.Call():
                return self._call(node, depth)
            case ast.Dict():
                items = [
                    hash((self._of(key, depth) if key else 0, self._of(value, depth)))
                    for key, value in zip(node.keys, node.values, strict=True)
                ]
                return hash((label("Dict"), *sorted(items)))
            case ast.Compare(ops=[op], comparators=[right]) | ast.BinOp(op=op, right=right):
                sides = [self._of(node.left, depth), self._of(right, depth)]
                if type(op) in _MIRRORED:
                    sides.reverse()
                elif isinstance(op, _IN_ANY_ORDER):
                    sides.sort()
                return hash((label(_MIRRORED.get(type(op), type(op)).__name__), *sides))
            case ast.BoolOp():
                values = sorted(self._of(value, depth) for value in node.values)
                return hash((label(type(node.op).__name__), *values))
            case ast.arg():
                self.writes.append(node.arg)
                return _OWN
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.writes += [node.name, f".{node.name}"]
        shapes = [label(type(node).__name__)]
        for field in node._fields:
            if field in _NEVER_SHAPE or (field in _NOT_SHAPE and not isinstance(node, ast.expr)):
                continue
            value = getattr(node, field, None)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    shapes.append(self._of(child, depth))
        return hash(tuple(shapes))

    def _call(self, node: ast.Call, depth: int) -> int:
        called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        is_own = called in self._names.defined
        named = [
            hash((_OWN if is_own else label(one.arg or "**"), self._of(one.value, depth)))
            for one in node.keywords
        ]
        given = [self._of(child, depth) for child in (node.func, *node.args)]
        return hash((label("Call"), *given, *sorted(named)))

    def _own(self, name: str, context: ast.expr_context) -> int:
        (self.reads if isinstance(context, ast.Load) else self.writes).append(name)
        return _OWN


def _plain(node: ast.AST) -> ast.AST:
    """One spelling for statements that have two."""
    match node:
        case ast.AnnAssign(value=ast.expr() as value):
            return ast.Assign([node.target], value)
        case ast.Assign(
            targets=[ast.Name() | ast.Attribute() | ast.Subscript() as target],
            value=ast.BinOp(left=left, op=op, right=right),
        ) if (place := _place(target)) and place == _place(left):
            return ast.AugAssign(target, op, right)
        case ast.If(test=ast.UnaryOp(op=ast.Not(), operand=test), orelse=[_, *_]):
            return ast.If(test, [], [])
        case ast.If(test=ast.Compare(ops=[way]) as test, orelse=[_, *_]) if type(way) in _OPPOSITE:
            opposite = ast.Compare(test.left, [_OPPOSITE[type(way)]], test.comparators)
            return ast.If(opposite, [], [])
    return node


def _place(node: ast.AST) -> tuple[object, ...]:
    """The same for two that both say `x`, `x.y` or `x[y]`. Or else nothing."""
    match node:
        case ast.Name():
            return (node.id,)
        case (
            ast.Attribute(value=ast.Name(id=name), attr=part)
            | ast.Subscript(value=ast.Name(id=name), slice=ast.Name(id=part))
        ):
            return name, part
    return ()
