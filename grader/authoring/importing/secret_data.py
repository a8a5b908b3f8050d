"""The data files that only secret tests use.

Tests look for them in the working folder, where the student's code could copy the expected output.
So the tests are run once to see who opens what, and a file that only they read is never put there.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from dojo.grader.authoring.importing.layout import Layout
from dojo.grader.authoring.importing.original import Original
from dojo.grader.authoring.source import Edit, Source, is_docstring, parse
from dojo.grader.quest.folder import Files
from dojo.templates import render

_MODULE = "secret_answers"


def with_secret_data(
    plain: Original, layout: Layout, data: Files, moved: list[str], lists: bool
) -> Layout:
    """`moved` names those of the suite's `data`. With `lists`, tests look through folders."""
    given = {f"given/{n}": data[n] for n in (data if lists else moved) if not n.endswith(".py")}
    redirected = {
        name: _redirected(source) if name.endswith(".py") and (source := parse(text)) else text
        for name, text in layout.secret.items()
    }

    def laid_out(answers: list[str], log: Path | None = None) -> Layout:
        secret = {**(redirected if answers else layout.secret), **given}
        if answers:
            options = {"names": ascii(answers), "log": log and ascii(str(log))}
            secret[f"{_MODULE}.py"] = render(f"importing/{_MODULE}.py.j2", **options).encode()
        fixture = render(
            "importing/given.py.j2",
            names=ascii(moved),
            lists=lists,
            has_answers=bool(answers) and not log,
            is_trial=bool(log),
        )
        secret["conftest.py"] = secret.get("conftest.py", b"") + fixture.encode()
        return layout._replace(secret=secret)

    with TemporaryDirectory() as folder:
        (log := Path(folder) / "opened").touch()
        plain.run_quest(laid_out(moved, log))
        opened = set(log.read_text(encoding="ascii").splitlines())
    answers = [
        name
        for name in moved
        if ascii(["check", name]) in opened and ascii(["other", name]) not in opened
    ]
    # What a program of the student's opens is not seen above. One of these may be its input.
    for kept in (answers, *_without_one_ending(answers)):
        if kept and _ends_as_before(plain, candidate := laid_out(kept)):
            return candidate
    return laid_out([])


def _without_one_ending(names: list[str]) -> Iterator[list[str]]:
    for ending in sorted({Path(name).suffix for name in names}):
        yield [name for name in names if Path(name).suffix != ending]


def _ends_as_before(plain: Original, layout: Layout) -> bool:
    run = plain.run_quest(layout)
    before, after = (sorted(one.outcomes.values()) for one in (plain.expected, run))
    return not run.errors and before == after


def _redirected(source: Source) -> bytes:
    """Each path that the file reads goes through the module's `real`."""
    edits = []
    for path in filter(None, map(_path_read_by, ast.walk(source.tree))):
        start, end = source.span(path)
        edits += [Edit(start, start, f"{_MODULE}.real("), Edit(end, end, ")")]
    if edits:
        heading = list(takewhile(_must_come_first, source.tree.body))
        at = source.span(heading[-1])[1] if heading else 0
        edits.append(Edit(at, at, f"\nimport {_MODULE}" if heading else f"import {_MODULE}\n"))
    return source.edited(edits)


def _must_come_first(node: ast.stmt) -> bool:
    return is_docstring(node) or (isinstance(node, ast.ImportFrom) and node.module == "__future__")


def _path_read_by(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(ast.Attribute(path, "read_text" | "read_bytes")):
            return path
        case ast.Call(ast.Name("open"), [path, *rest], options) | ast.Call(
            ast.Attribute(path, "open"), rest, options
        ):
            modes = [*rest[:1], *(option.value for option in options if option.arg == "mode")]
            reads = all(getattr(mode, "value", None) in ("r", "rb", "rt") for mode in modes)
            return path if reads and not isinstance(path, ast.Starred) else None
    return None
