"""A class of any size whose submissions all differ. By default, from the corpus of quest 63."""

import ast
import random
from itertools import cycle
from pathlib import Path

from bench import CORPUS


def make_class(folder: Path, size: int) -> dict[str, bool]:
    answers = {
        kind: [path.read_bytes() for path in sorted((CORPUS / kind).glob("*.py"))]
        for kind in ("right", "wrong")
    }
    return reworded_class(answers, folder, size)


def reworded_class(answers: dict[str, list[bytes]], folder: Path, size: int) -> dict[str, bool]:
    """Write the files, and say of each whether it is right. Every other one is."""
    rng = random.Random(63)
    for sources in answers.values():
        rng.shuffle(sources)
    supply = {kind: cycle(sources) for kind, sources in answers.items()}
    labels = {}
    for number in range(size):
        kind = ("right", "wrong")[number % 2]
        name = f"sample{number:05}.py"
        source = _reworded(next(supply[kind]), number, rng)
        (folder / name).write_text(source, encoding="utf-8")
        labels[name] = kind == "right"
    return labels


def _reworded(source: bytes, number: int, rng: random.Random) -> str:
    """The same behaviour from other code, so that no cache of text or bytecode can help."""
    module = ast.parse(source)
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            _rename_variables(function, f"_{rng.randrange(10**4)}")
    module.body += ast.parse(
        f"def describe_{number}(entry):\n"
        f"    return str(entry['draft'])[:{rng.randrange(10, 80)}] + ' ({number})'"
    ).body
    return ast.unparse(module) + "\n"


def _rename_variables(function: ast.FunctionDef, ending: str) -> None:
    variables = []
    spelled_elsewhere: set[object] = set()  # parameters, globals, match patterns and the like
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            variables.append(node)
        elif not isinstance(node, ast.Constant | ast.Attribute):
            for _, value in ast.iter_fields(node):
                spelled_elsewhere.update(value if isinstance(value, list) else [value])
    assigned = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    for node in variables:
        if node.id in assigned - spelled_elsewhere:
            node.id += ending
