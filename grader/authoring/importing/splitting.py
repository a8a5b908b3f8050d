"""Dividing a suite between hidden/ and secret/.

secret/ gets a copy of the whole suite, without the other tests. Both folders are imported into one
process, so the copy's modules get other names.
"""

import ast
import re
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import PurePosixPath

from dojo.grader.authoring.importing.exercise import Refusal
from dojo.grader.authoring.importing.gradescope import PACKAGE, is_stand_in, only_lost_points
from dojo.grader.authoring.importing.holding_back import Held, Test, case_lists
from dojo.grader.authoring.importing.layout import Layout, is_named, lists_files
from dojo.grader.authoring.importing.original import Original
from dojo.grader.authoring.importing.pruning import pruned, removal
from dojo.grader.authoring.importing.secret_data import with_secret_data
from dojo.grader.authoring.modules import imports_of, reached
from dojo.grader.authoring.source import Edit, Source, functions, is_docstring, is_test_file, parse
from dojo.grader.processes.launch import module_names
from dojo.grader.quest.folder import Files
from dojo.templates import render

LOADS = "test_loads.py::test_loads"


def split(plain: Original, layout: Layout, held: Held) -> tuple[Layout, dict[str, str]]:
    """Also returns the suite's id for each id in the quest."""
    layout, names = _divided(plain, layout, held)
    # A case's id may count its place in the list, so only the order tells which is which.
    waiting: dict[str, deque[str]] = {}
    secret = set(held.ids)
    for id in plain.expected.outcomes:
        file, _, test = id.partition("[")[0].partition("::")
        place = f"secret/{names[file]}" if id in secret else file
        waiting.setdefault(f"{place}::{test}", deque()).append(id)
    run, ids = plain.run_quest(layout), {}
    for id, outcome in run.outcomes.items():
        if originals := waiting.get(id.partition("[")[0]):
            ids[id] = originals.popleft()
        if id not in ids or not (
            outcome == plain.expected.outcomes[ids[id]] or only_lost_points(run, id)
        ):
            run.errors.append(f"{id} then ends otherwise. {run.reasons.get(id, '')}")
    run.errors += [f"{left[0]} then does not run." for left in waiting.values() if left]
    if run.errors:
        raise Refusal(
            plain.exercise.folder,
            f"its secret tests cannot be taken apart from the others.\n{run.errors[0]}",
            "Make each test stand alone, or choose others with --secret.",
        )
    if len(secret) == len(ids):
        loads = render("importing/test_loads.py.j2").encode()
        layout = layout._replace(hidden={**layout.hidden, LOADS.partition("::")[0]: loads})
    return layout, ids


def _divided(plain: Original, layout: Layout, held: Held) -> tuple[Layout, dict[str, str]]:
    """Also returns the name in secret/ of each file."""
    exercise = plain.exercise
    ours = {name: text for name, text in layout.hidden.items() if not is_stand_in(name)}
    code = {name: text for name, text in ours.items() if name.endswith(".py") and parse(text)}
    students = {
        name.partition(".")[0] for name in module_names([*exercise.reference, *layout.data])
    }
    public = {name: _half(name, text, held, secret=False) for name, text in code.items()}
    public = _in_use(pruned(code, public, {*students, *sys.stdlib_module_names, "pytest", PACKAGE}))

    given = [
        *exercise.reference.values(),
        *(t for n, t in layout.data.items() if n.endswith(".py")),
    ]
    before, after = (b"\n".join([*given, *files.values()]) for files in (code, public))
    others = [name for name in (*ours, *layout.data) if not name.endswith(".py")]
    gone = {name for name in others if _lost_its_use(name, before, after)} | (
        code.keys() - public.keys()
    )

    copy = ours | {name: _half(name, text, held, secret=True) for name, text in code.items()}
    names, modules = _other_names(copy, code, students)
    secret = {
        names[name]: _with_imports_of(text, modules) if name in code else text
        for name, text in copy.items()
    }
    divided = layout._replace(
        hidden={n: public.get(n, text) for n, text in layout.hidden.items() if n not in gone},
        data={name: text for name, text in layout.data.items() if name not in gone},
        secret=secret,
    )
    if moved := sorted(gone & layout.data.keys()):
        divided = with_secret_data(plain, divided, layout.data, moved, lists_files(before))
    return divided, names


def _half(file: str, content: bytes, held: Held, secret: bool) -> bytes:
    source = Source(content)
    gone, edits = [], []
    for name, node in functions(source.tree):
        test = Test(file, name)
        if test in held.rows:
            for cases in case_lists(source, node):
                rows = [r for n, r in enumerate(cases.elts) if (n in held.rows[test]) == secret]
                text = "".join(f"    {source.text(row)},\n" for row in rows)
                edits.append(Edit(*source.span(cases), f"[\n{text}]"))
        elif test in held.every and (test in held.whole) != secret:
            gone.append(node)
        elif secret and test in held.whole and is_docstring(first := node.body[0]):
            # Students see the docstring as the check's title, and it often has the values.
            start = source.span(first)[0]
            edits.append(Edit(start, start, f'"""The secret {node.name}."""; '))
    return source.edited([*edits, *removal(source, gone)]) if gone or edits else content


def _in_use(code: Files) -> dict[str, bytes]:
    """Without the files that have no test left, and the helpers of those."""
    starts = {
        name
        for name, text in code.items()
        if name.endswith(("conftest.py", "__init__.py"))
        or (
            is_test_file(name) and re.search(rb"(?m)^\s*((async )?def test|class |test\w* =)", text)
        )
    }
    used = starts | reached((code[name] for name in starts), code)
    return {name: text for name, text in code.items() if name in used}


def _lost_its_use(name: str, before: bytes, after: bytes) -> bool:
    path = PurePosixPath(name)
    exact = re.compile(rf"""["'/]({re.escape(path.name)}|{re.escape(path.stem)})["']""".encode())
    if exact.search(before):
        return not exact.search(after)
    return is_named(name, before) and not is_named(name, after)


def _other_names(files: Files, code: Files, students: set[str]) -> tuple[dict[str, str], set[str]]:
    """A new path for each file, and the top-level modules that are renamed with them."""
    imported = {name.partition(".")[0] for text in code.values() for name in imports_of(text)}
    packages = {str(PurePosixPath(name).parent) for name in code if name.endswith("/__init__.py")}
    packages |= {name.split("/")[0] for name in code if "/" in name} & (imported - students)
    names, modules = {}, set()
    for name in files:
        parts = name.split("/")
        tops = (at for at in range(len(parts) - 1) if "/".join(parts[: at + 1]) in packages)
        at = next(tops, len(parts) - 1 if name in code else None)
        if at is not None and parts[at] not in ("conftest.py", "__init__.py"):
            module, dot, suffix = parts[at].partition(".")
            modules.add(module)
            parts[at] = _renamed(module) + dot + suffix
        names[name] = "/".join(parts)
    return names, modules - students


def _renamed(module: str) -> str:
    return f"{module}_secret" if module.startswith("test_") else f"secret_{module}"


def _with_imports_of(content: bytes, modules: set[str]) -> bytes:
    source = Source(content)
    edits = list(_import_edits(source, modules))
    return source.edited(edits) if edits else content


def _import_edits(source: Source, modules: set[str]) -> Iterator[Edit]:
    def moved(name: str) -> str:
        top, dot, rest = name.partition(".")
        return _renamed(top) + dot + rest if top in modules else name

    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            if moved(node.module) != node.module:
                node.module = moved(node.module)
                yield Edit(*source.span(node), ast.unparse(node))
        elif isinstance(node, ast.Import) and any(moved(a.name) != a.name for a in node.names):
            parts = []
            for alias in node.names:
                top = alias.name.partition(".")[0]
                if alias.asname:
                    parts.append(f"{moved(alias.name)} as {alias.asname}")
                else:
                    parts += [moved(alias.name), f"{moved(top)} as {top}"]
            yield Edit(*source.span(node), f"import {', '.join(parts)}")
