"""Copies of an answer as a student might disguise them, for the tests and the benchmarks."""

import ast
import builtins
import re

WORDS = ["acc", "box", "cur", "data", "elem", "flag", "got", "held", "item", "job", "memo", "tmp"]
PADDING = [
    "{name} = {number}",
    "{name} = []",
    "print('reached {name}', {number})",
    "{name} = str({number}) + 'x'",
    "if False:\n    {name} = {number}",
    "pass",
]
HELPERS = [
    "def {name}(a, b):\n    total = a * {number}\n    return total + b",
    "def {name}(text):\n    return text.strip().title()[:{number}]",
    "def {name}(items):\n    for one in items:\n        if one > {number}:\n            return one",
]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def disguised(source, kinds, rng, starter=""):
    """Each disguise of `kinds` in turn. The names that the starter has are kept."""
    tree, kept = ast.parse(source), _names(ast.parse(starter))
    for kind, change in CHANGES.items():
        if kind in kinds:
            change(tree, rng, kept)
    text = ast.unparse(ast.fix_missing_locations(tree)) + "\n"
    return _commented(text, rng) if "comments" in kinds else text


def _new_name(rng):
    return f"{rng.choice(WORDS)}_{rng.choice(WORDS)}{rng.randrange(1000)}"


def _names(tree):
    """Those that the code binds."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            found.add(node.name)
        elif isinstance(node, ast.arg):
            found.add(node.arg)
    return found


def _rename(tree, rng, kept):
    nodes = list(ast.walk(tree))
    members = {
        name for node in nodes if isinstance(node, ast.ClassDef) for one in node.body
        for name in [getattr(one, "name", None) or getattr(getattr(one, "target", 0), "id", None)]
    }  # fmt: skip
    named = {node.arg for node in nodes if isinstance(node, ast.keyword)}
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    own = _names(tree) - kept - members - named - imported - set(vars(builtins))
    new = {name: _new_name(rng) for name in sorted(own)}
    for node in nodes:
        for field in ("id", "arg", "name"):
            if getattr(node, field, None) in new:
                setattr(node, field, new[getattr(node, field)])
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [new.get(name, name) for name in node.names]


def _blocks(tree):
    return [node.body for node in ast.walk(tree) if isinstance(getattr(node, "body", 0), list)]


def _are_independent(one, other):
    if isinstance(one, FUNCTIONS) and isinstance(other, FUNCTIONS):
        return True
    if not (isinstance(one, ast.Assign) and isinstance(other, ast.Assign)):
        return False
    used = [{n.id for n in ast.walk(each) if isinstance(n, ast.Name)} for each in (one, other)]
    calls = [any(isinstance(n, ast.Call) for n in ast.walk(each)) for each in (one, other)]
    return not all(calls) and not (_names(one) & used[1] or _names(other) & used[0])


def _reorder(tree, rng, kept):
    for block in _blocks(tree):
        for at in [*range(len(block) - 1)] * 3:
            if _are_independent(block[at], block[at + 1]) and rng.random() < 0.7:
                block[at], block[at + 1] = block[at + 1], block[at]


def _pad(tree, rng, kept):
    """One line in five, and a function that nothing calls."""

    def made(choices):
        return ast.parse(rng.choice(choices).format(name=_new_name(rng), number=rng.randrange(99)))

    blocks = _blocks(tree)
    for _ in range(max(2, sum(map(len, blocks)) // 5)):
        block = rng.choice(blocks)
        block.insert(rng.randrange(len(block)), made(PADDING).body[0])
    tree.body += made(HELPERS).body


def _restyle(tree, rng, kept):
    """Other messages, type hints, the other side of a comparison first, and a dict's order."""
    mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if re.fullmatch(r"[A-Z][a-z]* [\w ,.:']+", text):
                node.value = " ".join(rng.choices(WORDS, k=3))
            case ast.arg():
                node.annotation = None if node.annotation else ast.Name("object")
            case ast.Lambda():
                node.args = ast.Name(ast.unparse(node.args))  # which can have no hints
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in mirrored:
                node.left, node.ops, node.comparators = right, [mirrored[type(op)]()], [node.left]
            case ast.Dict() if all(node.keys):
                node.keys.reverse()
                node.values.reverse()


def _rewrite(tree, rng, kept):
    """A variable for what is returned or tested, in half of the places."""
    for block in _blocks(tree):
        for at, node in reversed(list(enumerate(block))):
            field = {ast.Return: "value", ast.If: "test"}.get(type(node))
            if field and getattr(node, field) and rng.random() < 0.5:
                name = _new_name(rng)
                block.insert(at, ast.Assign([ast.Name(name, ast.Store())], getattr(node, field)))
                setattr(node, field, ast.Name(name, ast.Load()))


def _docstrings(tree, rng, kept):
    for node in ast.walk(tree):
        if isinstance(node, FUNCTIONS):
            new = ast.Expr(ast.Constant(" ".join(rng.choices(WORDS, k=9))))
            node.body[: ast.get_docstring(node) is not None] = [new]


def _commented(text, rng):
    lines = []
    for line in text.splitlines():
        if re.match(r"\s*(if|for|while|return|def) ", line) and rng.random() < 0.5:
            lines += ["", f"# {' '.join(rng.choices(WORDS, k=5))}"]
        lines.append(line)
    return "\n".join(lines) + "\n"


CHANGES = {
    "rename": _rename,
    "reorder": _reorder,
    "rewrite": _rewrite,
    "restyle": _restyle,
    "pad": _pad,
    "comments": _docstrings,
}
# Every copy is also laid out anew, and loses the comments that it had.
LEVELS = {
    "renamed": ["rename", "comments"],
    "reordered": ["rename", "comments", "reorder"],
    "padded": ["rename", "comments", "reorder", "pad"],
    "restyled": ["rename", "comments", "reorder", "pad", "restyle"],
    "rewritten": ["rename", "comments", "reorder", "pad", "restyle", "rewrite"],
}
