"""What is compared: each statement's shape, its block, and where its values come from.

No feature depends on the order of statements, so moving one changes nothing.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from dojo.grader.similar.names import Definition, Names
from dojo.grader.similar.padding import Temporaries, idle_statements, says_nothing
from dojo.grader.similar.parsing import Source
from dojo.grader.similar.shapes import Shape, wording

MAX_WRITERS = 6  # of one variable, that each reader is tied to

_INSIDE, _READS, _HOLDS = 1, 2, 3
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@dataclass(eq=False, slots=True)
class Statement:
    file: str
    lines: range
    is_idle: bool  # it has no part in the result, so it may be padding
    features: set[int]
    moved: Sequence[int] = ()  # lines above it, where a part of it was given a name


@dataclass(eq=False, slots=True)
class _Scope:
    """A function or a class, or else the module."""

    outer: "_Scope | None" = None
    writers: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))


@dataclass(eq=False, slots=True)
class _Placed:
    statement: Statement
    shape: Shape
    scope: _Scope  # of what is inside it
    parent: "_Placed | None"


def statements(
    sources: Sequence[Source], names: Names, given: Set[int], wanted: Set[str]
) -> list[Statement]:
    """Each statement, less the `given` features. `wanted` are the names that the quest asks for."""
    top, idle = _Scope(), idle_statements(sources, names, wanted)
    placed = [one for source in sources for one in _place(source, top, names, idle)]
    for one in placed:
        if one.parent:
            _tie(one, _INSIDE, one.parent.shape.whole, given)
    _tie_to_writers(placed, given)
    found = [*(one.statement for one in placed), *_whole_blocks(placed, given)]
    found += [line for source in sources if source.tree is None for line in _as_words(source)]
    for statement in found:
        statement.features = statement.features - given
    return found


def _place(source: Source, top: _Scope, names: Names, idle: Set[ast.AST]) -> Iterator[_Placed]:
    """Each block comes before what is in it. A chain of `elif` can be too long to recurse on."""
    waiting: list[tuple[ast.AST, _Placed | None]] = []
    waiting += [(node, None) for node in source.tree.body] if source.tree else []
    temporaries = Temporaries(source)
    while waiting:
        node, parent = waiting.pop()
        if not (says_nothing(node) or _is_always_true(node) or node in temporaries.assignments):
            shape, scope = Shape(temporaries.put_back(node), names), parent.scope if parent else top
            inner = _Scope(scope) if isinstance(node, Definition) else scope
            for name in shape.writes:
                own = scope if name == getattr(node, "name", None) else inner
                (top if name[0] == "." else own).writers[name].add(shape.whole)
            statement = Statement(
                source.file,
                range(getattr(node, "lineno", shape.last_line), shape.last_line + 1),
                node in idle or bool(parent and parent.statement.is_idle),
                {shape.whole, *shape.parts, *shape.wording},
                [
                    line
                    for one in temporaries.used_by(node)
                    for line in range(one.lineno, (one.end_lineno or 0) + 1)
                ],
            )
            yield (parent := _Placed(statement, shape, inner, parent))
        waiting += [(child, parent) for block in _BLOCKS for child in getattr(node, block, ())]


def _whole_blocks(placed: list[_Placed], given: Set[int]) -> Iterator[Statement]:
    """Plain lines may still make a rare whole. It has no line of its own to mark."""
    contents: dict[_Placed, list[int]] = defaultdict(list)
    for one in reversed(placed):
        whole, is_idle = one.shape.whole, one.statement.is_idle
        if inside := contents.pop(one, None):
            whole = hash((_HOLDS, whole, *sorted(inside)))
            yield Statement(one.statement.file, range(0), is_idle, {whole})
        if one.parent and whole not in given and is_idle == one.parent.statement.is_idle:
            contents[one.parent].append(whole)


def _tie_to_writers(placed: list[_Placed], given: Set[int]) -> None:
    few: dict[tuple[_Scope, str], list[int]] = {}
    for one in placed:
        for name in set(one.shape.reads):
            scope = one.scope
            while scope.outer and name not in scope.writers:
                scope = scope.outer
            if (scope, name) not in few:
                few[scope, name] = sorted(scope.writers.get(name, ()))[:MAX_WRITERS]
            for writer in few[scope, name]:
                _tie(one, _READS, writer, given)


def _tie(one: _Placed, how: int, other: int, given: Set[int]) -> None:
    # Given lines that are put together are still given.
    if not (other in given and one.shape.whole in given):
        one.statement.features.add(hash((how, other, one.shape.whole)))


def _as_words(source: Source) -> Iterator[Statement]:
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.strip():
            yield Statement(source.file, range(number, number + 1), False, set(wording(line)))


def _is_always_true(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.If) and isinstance(node.test, ast.Constant) and bool(node.test.value)
    )
