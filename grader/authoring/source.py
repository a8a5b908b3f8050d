"""Reading Python source, and editing it in place so that the rest keeps its layout."""

import ast
import io
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    """A file that parses. Offsets count UTF-8 bytes, as those of `ast` do."""

    def __init__(self, content: bytes) -> None:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        self._encoding = encoding.removesuffix("-sig")
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self.bytes = text.encode()
        self._starts = [0, *accumulate(map(len, self.bytes.splitlines(keepends=True)))]

    def span(self, node: Located) -> tuple[int, int]:
        return (
            self._starts[node.lineno - 1] + node.col_offset,
            self._starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0),
        )

    def text(self, node: Located) -> str:
        return self.bytes[slice(*self.span(node))].decode()

    def edited(self, edits: Iterable[Edit]) -> bytes:
        content = self.bytes
        for start, end, text in sorted(edits, reverse=True):
            content = content[:start] + text.encode() + content[end:]
        return content.decode().encode(self._encoding)


def parse(content: bytes) -> Source | None:
    """None for a file that Python cannot read. Running it is what reports why."""
    try:
        return Source(content)
    except (SyntaxError, ValueError, RecursionError):
        return None


def functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """The functions and methods that a caller can reach, with names such as Stack.push."""
    for node in scope.body:
        if isinstance(node, Function):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")


def is_docstring(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def is_test_file(name: str) -> bool:
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    return extension == "py" and (stem.startswith("test_") or stem.endswith("_test"))
