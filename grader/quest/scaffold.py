"""The files that a student receives for a quest."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import Any

from dojo.grader.errors import QuestFault
from dojo.grader.language import ENGLISH, _, nearest_language, speaking, spoken
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.imported import imported_modules
from dojo.grader.quest.reserved import reserved_modules
from dojo.grader.quest.translations import language_tag, read_lesson
from dojo.grader.sandbox.model_address import ENVIRONMENT
from dojo.templates import FOLDER, render

# What a large library may take to import.
_IMPORT_SECONDS = 15
RUNNER = "_runner.py"


def student_files(quest: Quest, lang: str = "en") -> dict[str, bytes]:
    """Everything in a new student folder but its marker, by path."""
    starter = {name: _starter(name, content) for name, content in quest.starter().items()}
    with speaking(nearest_language(language_tag(lang)) or ENGLISH):
        readme = render(
            "student/README.md.j2",
            lesson=read_lesson(quest, lang).strip(),
            files=[f"`{name}`" for name in quest.manifest.files],
        )
        runner = _runner(quest)
    ours = {
        "test.py": _test_script(quest).encode(),
        "README.md": readme.encode(),
        RUNNER: runner.encode(),
        "pytest.ini": (FOLDER / "student" / "pytest.ini").read_bytes(),
    }
    return {**ours, **quest.data, **starter}


def _starter(name: str, content: bytes) -> bytes:
    # A comment on top would displace a #! line or an encoding line.
    if not name.endswith(".py") or re.match(rb"#!|(.*\n)?[ \t]*#.*coding[:=]", content):
        return content
    return render("student/starter.py.j2", source=_source(name, content)).encode()


def _test_script(quest: Quest) -> str:
    if (quest.path / "visible.py").is_file():
        checks = _source("visible.py", quest.read("visible.py"))
    else:
        checks = "\n".join(_loading_lines(quest))
    lines = checks.split("\n")
    split = _preamble_length(checks)
    return render(
        "student/test.py.j2",
        preamble="".join(f"{line}\n" for line in lines[:split]),
        checks="\n".join(lines[split:]).strip("\n"),
    )


def _loading_lines(quest: Quest) -> Iterator[str]:
    """Import the files that the checks import, and only compile the rest.

    A file that the checks run as a program may call input() or exit() at its top level.
    """
    imported = set(_imported_by_checks(quest))
    for name in quest.manifest.files:
        if not name.endswith(".py"):
            continue
        parts = tuple(name[:-3].split("/"))
        if any(module[: len(parts)] == parts for module in imported):
            yield f"__import__({'.'.join(parts)!r})"
        else:
            yield f"with open(_runner.HERE + {'/' + name!r}, 'rb') as file:"
            yield f"    compile(file.read(), {name!r}, 'exec')"


def _imported_by_checks(quest: Quest) -> Iterator[tuple[str, ...]]:
    for name, content in quest.hidden.items():
        try:
            body = ast.parse(content).body if name.endswith(".py") else []
        except (SyntaxError, ValueError):
            continue  # The judge reports this, as the quest's fault.
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield from imported_modules(name, ast.unparse(node).encode())


def _runner(quest: Quest) -> str:
    manifest, limits = quest.manifest, quest.manifest.limits
    settings: dict[str, Any] = {
        "title": manifest.title,
        "files": manifest.files,
        "data": manifest.data,
        "reserved": sorted(reserved_modules(quest)),
        "cpu_seconds": limits.cpu_seconds,
        # Unlike the judge, the runner can't tell a wait from a busy machine, so it allows more.
        "seconds": 1.5 * (limits.cpu_seconds + limits.wait_seconds),
        "memory_mb": 2 * limits.memory_mb + 8 * limits.threads,
    }
    if manifest.endpoint:
        # A client can then be made with no key, and a real key is never spent.
        settings["environment"] = ENVIRONMENT
    if manifest.endpoint or manifest.packages:
        for name in ("cpu_seconds", "seconds"):
            settings[name] += _IMPORT_SECONDS
    source = (FOLDER / "student" / "runner.py").read_text(encoding="utf-8")
    if spoken.get() != ENGLISH:
        settings["words"] = _translations_of(source)
    return f"{source}\n\nSETTINGS.update({settings!a})\n"


def _translations_of(source: str) -> dict[str, str]:
    """The runner works without dojo, so it takes its part of the catalog with it."""
    texts = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    return {
        text: _(text) for text in texts if isinstance(text, str) and " " in text and _(text) != text
    }


def _preamble_length(checks: str) -> int:
    """How many lines must stay first: the docstring and any `from __future__` import."""
    try:
        body = ast.parse(checks).body
    except SyntaxError as error:
        raise QuestFault(f"visible.py:{error.lineno}: {error.msg}.") from None
    length = 0
    for node in body:
        match node:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
                length = node.end_lineno or 0
            case _:
                break
    return length


def _source(name: str, content: bytes) -> str:
    try:
        encoding, _lines = tokenize.detect_encoding(io.BytesIO(content).readline)
        return content.decode(encoding).replace("\r\n", "\n")
    except (SyntaxError, UnicodeDecodeError):
        raise QuestFault(f"The quest's {name} is not UTF-8. Save it as UTF-8.") from None
