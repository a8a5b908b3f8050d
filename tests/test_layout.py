"""The layout that docs/architecture.md describes. `lint-imports` holds the layers."""

import ast
import graphlib
import re

from support import ROOT

from dojo import grader


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("dojo."):
            place = ROOT.joinpath(*node.module.split(".")[1:])
            for name in node.names:
                choices = (
                    place / f"{name.name}.py",
                    place.with_suffix(".py"),
                    place / "__init__.py",
                )
                yield next((file for file in choices if file.exists()), place)


def test_no_files_import_each_other():
    files = [path for top in ("cli", "server", "grader") for path in (ROOT / top).rglob("*.py")]

    order = graphlib.TopologicalSorter({path: set(imports_of(path)) for path in files})

    assert set(files) <= set(order.static_order())


def test_each_public_name_that_type_checkers_see_is_there():
    tree = ast.parse((ROOT / "grader/__init__.py").read_bytes())
    seen = {
        name.name: node.module.removeprefix("dojo.grader.")
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dojo.")
        for name in node.names
    }

    assert seen == grader._HOMES
    assert all(getattr(grader, name) is not None for name in seen)


def test_each_place_that_developers_are_sent_to_exists():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page.partition("## Where to change what")[2].partition("\n## ")[0]

    places = re.findall(r"`(\S+/\S*)`", table)

    assert places
    assert [place for place in places if not (ROOT / place).exists()] == []
