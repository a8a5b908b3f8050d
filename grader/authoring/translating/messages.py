"""Finds what a quest's checks say to a student, by reading their source.

It starts where text is shown, such as the arguments of `fail`, and follows each name back to the
strings that it may hold. That leaves out the strings that are only data for the student's code.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from dojo.grader.quest.folder import Quest
from dojo.grader.quest.translations import check_trees
from dojo.grader.report.phrasebook import PLACEHOLDER, is_kept

_SHOWN = ("note", "outcome", "label")  # as keyword arguments
_OF_A_CALL = ("text", "outcome", "label")  # as attributes
_GIVE_VALUES = ("show", "contrast", "token", "len", "repr")
_PASS_ON = ("get", "items", "values", "strip", "join", "enumerate", "zip", "next", "filter")
_WORD = re.compile(r"""(?<![^ (])[A-Za-z][a-z]+(?![^ ,.:?)'])""")
# A check may show what it sent, such as a query or some untidy text.
_DATA = re.compile(r"^([A-Z]{4,} [^a-z]*\w.*[^.]$|--|/\*)|\t|\n$")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def messages_of(quest: Quest) -> list[str]:
    """In written order, with a {placeholder} for each part that is filled in."""
    source = _Source(check_trees(quest, "hidden"))
    messages: dict[str, str] = {}
    for text in source.messages():
        # Of two with one shape, the one that looks up more of its parts serves for both.
        messages[shape(text)] = min(messages.get(shape(text), text), text, key=_count_kept)
    return list(messages.values())


def strings_of(quest: Quest) -> set[str]:
    """The shape of every string in the checks, whether it is found to be shown or not."""
    source = _Source([*check_trees(quest, "hidden"), *check_trees(quest, "secret")])
    texts = [found[0] for node in source.nodes if (found := _template(node))]
    return {shape(text) for text in (*texts, *source.messages())}


def shape(text: str) -> str:
    """A translator may rename placeholders."""
    return PLACEHOLDER.sub("{}", text)


class _Source:
    def __init__(self, trees: list[ast.Module]) -> None:
        self.nodes = [node for tree in trees for node in _in_order(tree)]
        self._parents = {kid: node for node in self.nodes for kid in ast.iter_child_nodes(node)}
        self._calls: dict[str, list[ast.Call]] = defaultdict(list)
        self._functions: dict[str, list[_Function]] = defaultdict(list)
        # By function and name. An attribute belongs to no function, and its name has a dot.
        self._bound: dict[tuple[ast.AST | None, str], list[ast.expr]] = defaultdict(list)
        self._seen: set[ast.AST] = set()
        self._found: dict[ast.AST, str] = {}
        for node in self.nodes:
            if isinstance(node, ast.Call):
                self._calls[_name(node.func)].append(node)
            elif isinstance(node, _Function):
                self._functions[node.name].append(node)
            elif isinstance(node, ast.Assign):
                for target in node.targets:
                    self._bind(target, node.value)
            elif isinstance(node, ast.AugAssign | ast.NamedExpr):
                self._bind(node.target, node.value)
            elif isinstance(node, ast.For | ast.comprehension):
                for item in getattr(node.iter, "elts", [node.iter]):
                    self._bind(node.target, item)
        for functions in self._functions.values():
            for function in functions:
                self._bind_parameters(function)

    def messages(self) -> list[str]:
        for node in self.nodes:
            if isinstance(node, ast.Assert) and node.msg:
                self._follow(node.msg)
            elif isinstance(node, ast.Call) and _name(node.func) == "fail":
                for argument in node.args[:1]:
                    self._follow(argument)
            elif isinstance(node, ast.keyword) and node.arg in _SHOWN:
                if node.arg != "label" or not isinstance(node.value, ast.Constant):
                    self._follow(node.value)
                elif node.value.value:
                    self._found[node] = f"{node.value.value!s} {{number}}"
            elif isinstance(node, ast.Dict):
                for key, value in zip(node.keys, node.values, strict=True):
                    if getattr(key, "value", None) == "outcome":
                        self._follow(value)
        for name in _OF_A_CALL:
            for value in self._bound[None, f".{name}"]:
                # Much else has a `text`, but a call's is a function.
                if name != "text" or isinstance(value, ast.Lambda):
                    self._follow(value)
        texts = (self._found[node] for node in self.nodes if node in self._found)
        return list(filter(_has_words, texts))

    def _scopes(self, node: ast.AST) -> Iterator[ast.AST | None]:
        while node in self._parents:
            node = self._parents[node]
            if isinstance(node, _Function):
                yield node
        yield None

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self._bound[next(self._scopes(target)), target.id].append(value)
        elif isinstance(target, ast.Attribute):
            self._bound[None, f".{target.attr}"].append(value)
        elif isinstance(target, ast.Starred | ast.Subscript):
            self._bind(target.value, value)
        elif isinstance(target, ast.Tuple):
            parts = getattr(value, "elts", [])
            for place, each in enumerate(target.elts):
                self._bind(each, parts[place] if len(parts) == len(target.elts) else value)

    def _bind_parameters(self, function: _Function) -> None:
        owner, spec = self._parents[function], function.args
        names = [each.arg for each in spec.args if each.arg != "self"]
        given = list(zip(reversed(names), reversed(spec.defaults), strict=False))
        called = getattr(owner, "name", "") if function.name == "__init__" else function.name
        for call in self._calls[called]:
            given += zip(names, call.args, strict=False)
            given += [(keyword.arg or "", keyword.value) for keyword in call.keywords]
        for name, value in given:
            self._bound[function, name].append(value)

    def _follow(self, start: ast.AST) -> None:
        waiting = [start]
        while waiting:
            node = waiting.pop()
            if node in self._seen:
                continue
            self._seen.add(node)
            if template := _template(node):
                self._found[node], parts = template
                waiting += parts
            else:
                waiting += self._sources(node)

    def _sources(self, node: ast.AST) -> list[ast.expr]:
        """The expressions whose text this one may give."""
        match node:
            case ast.Name(id=name):
                bound = (self._bound[scope, name] for scope in self._scopes(node))
                return next(filter(None, bound), None) or self._returned(name)
            case ast.Attribute(attr=name):
                return self._bound[None, f".{name}"]
            case ast.Call(func=ast.Attribute(value=owner, attr="format")):
                return [owner]
            case ast.Call(func=function, args=arguments) if _name(function) in _PASS_ON:
                return [function.value, *arguments] if hasattr(function, "value") else arguments
            case ast.Call(func=function) if _name(function) not in _GIVE_VALUES:
                return self._returned(_name(function))
            case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, right=other):
                return [one, other]
            case ast.BoolOp(values=parts) | ast.Dict(values=parts) | ast.Tuple(elts=parts):
                return parts
            case ast.List(elts=parts):
                return parts
            case ast.Lambda(body=one) | ast.Subscript(value=one) | ast.Starred(value=one):
                return [one]
            case ast.GeneratorExp(elt=one) | ast.ListComp(elt=one):
                return [one]
        return []

    def _returned(self, name: str) -> list[ast.expr]:
        return [
            node.value
            for function in self._functions.get(name, ())
            for node in ast.walk(function)
            if isinstance(node, ast.Return | ast.Yield) and node.value
        ]


def _count_kept(text: str) -> int:
    return sum(is_kept(found[1], text[: found.start()]) for found in PLACEHOLDER.finditer(text))


def _has_words(text: str) -> bool:
    is_frame = len(PLACEHOLDER.findall(text)) > 1 and " " in text and re.search(r"\w\[", text)
    return bool(is_frame or _WORD.search(PLACEHOLDER.sub("0", text))) and not _DATA.search(text)


def _in_order(tree: ast.Module) -> list[ast.AST]:
    return sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0))


def _template(node: ast.AST) -> tuple[str, list[ast.expr]] | None:
    """A string with placeholders, and the expressions that may fill those with more words."""
    names: list[str] = []

    def placeholder(name: str) -> str:
        names.append(name)
        return f"{{{name}{names.count(name) if names.count(name) > 1 else ''}}}"

    text, parts = "", []
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = re.sub(r"\{\}", lambda _: placeholder("value"), node.value)
    elif isinstance(node, ast.JoinedStr):
        for piece in node.values:
            if isinstance(piece, ast.Constant):
                text += str(piece.value)
            elif isinstance(piece, ast.FormattedValue):
                name = _placeholder_name(piece.value)
                parts += [] if is_kept(name, text) else [piece.value]
                text += placeholder(name)
    else:
        return None
    # Such a string is added to another.
    start = "{before}" if text.startswith((" ", ",")) else ""
    return f"{start}{text}{'{after}' if text.endswith(' ') else ''}", parts


def _placeholder_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        name = _name(node.func)
        if name in ("show", "repr", "token") or "text" in name:
            return "value"
        return "number" if name == "len" else name or "part"
    return _name(node) or "part"


def _name(node: ast.expr) -> str:
    name = node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
    return "name" if name == "__name__" else name
