"""The files of a project that runs a student's work without dojo."""

import ast
import keyword
import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import tomli_w
from packaging.requirements import Requirement

from dojo.grader.errors import DojoError
from dojo.grader.example.exporting.notebooks import require_plain_python
from dojo.grader.example.exporting.porting import package_choices, ported_example
from dojo.grader.example.exporting.requirements import in_use, requirements
from dojo.grader.example.exporting.sample import sample_trace
from dojo.grader.example.exporting.visible import project_tests
from dojo.grader.language import _
from dojo.grader.quest.folder import EXAMPLE, Files, Quest
from dojo.grader.quest.imported import imported_modules
from dojo.grader.quest.keys import find_key
from dojo.grader.quest.source import source_text
from dojo.grader.sandbox.model_address import ANTHROPIC_KEY, ENVIRONMENT, OPENAI_KEY
from dojo.templates import FOLDER, render

TRACE = "sample-trace.txt"
_TRACE_LINES_IN_README = 40
# Statements that only define things. A file with any other does something when it is run.
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Project(NamedTuple):
    name: str  # also of its command
    files: dict[str, bytes]
    notes: list[str]  # what it lacks, and why


def make_project(quest: Quest, work: Files) -> Project:
    """Only the work, the data, the visible checks and the example go in."""
    _refuse_keys(quest, work)
    require_plain_python(quest, work)
    manifest, app = quest.manifest, {**quest.data, **work}
    trace, problem = sample_trace(quest, work) if (quest.path / EXAMPLE).is_file() else ("", "")
    example = ported_example(quest)
    reads_model = any(b"OPENAI_MODEL" in content for content in work.values())

    code = app | {EXAMPLE: example.source.encode()}
    packages = in_use(manifest.packages, package_choices(quest), code)
    needs = requirements([*["openai>=2"] * example.takes_client, *packages], code, app)
    uses_openai = any("openai" in line for line in needs)
    name = _name(quest.id, [*app, *(Requirement(line).name for line in needs)])
    package = name.replace("-", "_")
    tests = project_tests(quest, package)
    checks = {path: source.encode() for path, source in tests.items()}
    test_needs = requirements([*needs, "pytest"], checks, app)

    first = next((path for path in manifest.files if path.endswith(".py")), "")
    file = example.program or ("" if example.source else first)
    kind = "example" if not file else "program" if _is_program(work[file]) else "shell"
    values: dict[str, Any] = {
        "name": name,
        "package": package,
        "title": " ".join(manifest.title.split()),
        "summary": " ".join(manifest.summary.split()),
        "kind": kind,
        "file": file,
        "arguments": example.arguments,
        "has_example": bool(example.source),
        "example_command": name if kind == "example" else f"{name}-example",
        "takes_client": example.takes_client,
        "example_needs_model": example.takes_name
        or reads_model
        or (example.uses_model and uses_openai),
        "asks_model": example.takes_client or manifest.endpoint,
        "uses_anthropic": any("anthropic" in line for line in needs),
        "reads_model": reads_model,
        # Code that only a quest has run may open its data by a relative path.
        "in_app": not example.program and any(not path.endswith(".py") for path in quest.data),
        "work": list(work),
        "data": list(quest.data),
        "trace": trace.splitlines()[:_TRACE_LINES_IN_README],
        "trace_is_cut": trace.count("\n") > _TRACE_LINES_IN_README,
        "is_scripted": example.uses_model,
        "environment": {
            variable: "no-key" if value in (OPENAI_KEY, ANTHROPIC_KEY) else value
            for variable, value in ENVIRONMENT.items()
            if manifest.endpoint
        },
    }
    texts = {
        "README.md": render("export/README.md.j2", **values),
        "pyproject.toml": _pyproject(values, needs, [n for n in test_needs if n not in needs]),
        ".gitignore": render("export/gitignore.j2"),
        f"{package}/__init__.py": "",
        f"{package}/__main__.py": render("export/main.py.j2", **values),
        f"{package}/launcher.py": _given("launcher.py"),
        "tests/conftest.py": render("export/conftest.py.j2", **values),
        **{f"tests/{path}": source for path, source in tests.items()},
    }
    if example.source:
        texts[f"{package}/{EXAMPLE}"] = example.source
        if "from .standins import" in example.source:
            texts[f"{package}/standins.py"] = _given("standins.py")
    if trace:
        texts[TRACE] = render("export/trace.txt.j2", is_scripted=example.uses_model, trace=trace)
    files = {path: text.encode() for path, text in texts.items()}
    files |= {f"{package}/app/{path}": content for path, content in app.items()}

    notes = [] if trace else [_("This quest has no example, so the project has no sample trace.")]
    if problem:
        notes.append(
            _("The run in {file} did not finish. See why with: dojo run").format(file=TRACE)
        )
    if example.obstacle:
        notes.append(
            _("The quest's example is left out, because {reason}.").format(reason=example.obstacle)
        )
    notes += [
        _("{file} imports dojo, which the project does not have. Take that import out.").format(
            file=path
        )
        for path, content in app.items()
        if path.endswith(".py") and ("dojo",) in (m[:1] for m in imported_modules(path, content))
    ]
    return Project(name, files, notes)


def _name(quest_id: str, taken: Iterable[str]) -> str:
    """A name that pip takes, and that hides no module when it is the package's."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"^quest-\d+-", "", quest_id.lower()))
    name = "_".join(words) or "quest"
    modules = {path.split("/")[0].removesuffix(".py").replace("-", "_").lower() for path in taken}
    modules |= {*sys.stdlib_module_names, *keyword.kwlist, "test", "tests", "pytest", "pip", "dojo"}
    while name in modules or name[0].isdigit():
        name = f"my_{name}"
    return name.replace("_", "-")


def _is_program(content: bytes) -> bool:
    for node in ast.parse(source_text(content)).body:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not isinstance(node, (*_DEFINITIONS, ast.Assign, ast.AnnAssign)):
            return True
    return False


def _given(name: str) -> str:
    return (FOLDER / "export" / name).read_text(encoding="utf-8")


def _pyproject(values: dict[str, Any], needs: list[str], test_needs: list[str]) -> str:
    name, package = values["name"], values["package"]
    scripts = {name: f"{package}.__main__:main"}
    if values["has_example"] and values["kind"] != "example":
        scripts[values["example_command"]] = f"{package}.__main__:example"
    project = {
        "name": name,
        "version": "0.1.0",
        "description": values["summary"] or values["title"],
        "readme": "README.md",
        "requires-python": ">=3.11",
        "dependencies": needs,
        "optional-dependencies": {"test": test_needs},
        "scripts": scripts,
    }
    setuptools = {
        "packages": [package],
        "include-package-data": False,
        "package-data": {package: ["app/**/*"]},
        "exclude-package-data": {package: ["*.pyc"]},
    }
    pytest = {"ini_options": {"testpaths": ["tests"], "pythonpath": [f"{package}/app"]}}
    return tomli_w.dumps(
        {
            "build-system": {
                "requires": ["setuptools>=77"],
                "build-backend": "setuptools.build_meta",
            },
            "project": project,
            "tool": {"setuptools": setuptools, "pytest": pytest},
        }
    )


def _refuse_keys(quest: Quest, work: Files) -> None:
    """A project is made to be published."""
    if place := find_key(quest, work):
        raise DojoError(
            _(
                "Nothing was exported: in the work that passed, line {line} of {name} "
                "seems to hold a key."
            ).format(line=place.line, name=place.name),
            next_step=_(
                "Take it out, and read it from os.environ if you need it. Then run dojo "
                "submit, and export again."
            ),
        )
