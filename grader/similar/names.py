"""Which names an answer chose for itself, and so could change, and which it only uses."""

import ast
import builtins
import sys
from collections.abc import Iterable

from dojo.grader.similar.parsing import Source

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_ALWAYS_KNOWN = frozenset(vars(builtins)) | sys.stdlib_module_names


class Names:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.bound: set[str] = set()
        self.read: set[str] = set()
        self.defined: set[str] = set()  # functions and classes
        self.attributes: set[str] = set()
        self.imported: dict[str, str] = {}  # the full name of each
        modules = set()
        for source in sources:
            modules |= set(source.file.removesuffix(".py").split("/"))
            for node in source.nodes:
                self._note(node)
        self.bound |= self.defined
        self.attributes = {name for name in self.attributes if not name.startswith("__")}
        # What comes from another file of the answer is its own, too.
        own = {name for name, full in self.imported.items() if full.split(".")[0] in {*modules, ""}}
        self.imported = {name: full for name, full in self.imported.items() if name not in own}
        self.bound |= own
        self.own_modules = own - self.defined

    def outside(self, name: str) -> str | None:
        """What a name means if the answer did not choose it, such as `len` or `json.loads`."""
        if name in self.imported:
            return self.imported[name]
        return name if name in _ALWAYS_KNOWN and name not in self.bound else None

    def dotted(self, node: ast.AST) -> str | None:
        """The same for `a.b.c`."""
        parts: list[str] = []
        while isinstance(node, ast.Attribute) and len(parts) < 8:
            parts.append(node.attr)
            node = node.value
        root = self.outside(node.id) if isinstance(node, ast.Name) else None
        return root and ".".join([root, *reversed(parts)])

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Name():
                (self.read if isinstance(node.ctx, ast.Load) else self.bound).add(node.id)
            case ast.Attribute():
                (self.read if isinstance(node.ctx, ast.Load) else self.attributes).add(node.attr)
            case ast.arg():
                self.bound.add(node.arg)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.defined.add(node.name)
            case ast.ClassDef():
                self.defined.add(node.name)
                for member in node.body:
                    match member:
                        case (
                            ast.FunctionDef(name=name)
                            | ast.AsyncFunctionDef(name=name)
                            | ast.AnnAssign(target=ast.Name(id=name))
                            | ast.Assign(targets=[ast.Name(id=name)])
                        ):
                            self.attributes.add(name)
            case ast.Import():
                for alias in node.names:
                    first = alias.name.partition(".")[0]
                    self.imported[alias.asname or first] = alias.name if alias.asname else first
            case ast.ImportFrom():
                module = "" if node.level else node.module
                for alias in node.names:
                    self.imported[alias.asname or alias.name] = f"{module}.{alias.name}"
