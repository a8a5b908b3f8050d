"""What `quest.toml` may say, and what is wrong with one that says something else."""

import re
import tomllib
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

QUEST_FORMAT = 1

Positive = Annotated[float, Meta(gt=0, le=100_000)]
Count = Annotated[int, Meta(gt=0, le=100_000_000)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What student code may use. All but `total_seconds` apply to one check."""

    cpu_seconds: Positive = 2
    wait_seconds: Positive = 2  # asleep or blocked; time lost to a busy machine is not counted
    total_seconds: Positive = 30  # both kinds, over the whole run
    memory_mb: Count = 512
    disk_mb: Count = 32
    output_kb: Count = 1024
    threads: Count = 64
    message_mb: Count = 16
    messages: Count = 1_000_000


class Mistake(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    hint: str


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    explanation: str
    correct: bool = False


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    question: str
    choices: Annotated[list[Choice], Meta(min_length=2)]


class Equivalent(Struct, frozen=True, forbid_unknown_fields=True):
    """A mutant of the reference that no check can tell from it."""

    original: str
    mutated: str
    reason: Annotated[str, Meta(min_length=1)]


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Annotated[int, Meta(ge=1)]
    title: str
    summary: str = ""
    difficulty: Literal["easy", "medium", "hard"] = "medium"
    minutes: Count = 30
    prerequisites: list[str] = []
    files: Annotated[list[str], Meta(min_length=1)] = msgspec.field(
        default_factory=lambda: ["problem.py"]
    )
    data: list[str] = []
    packages: list[str] = []
    operators: bool = False
    categories: dict[str, Positive] = {}
    points: dict[str, Annotated[float, Meta(ge=0, le=100_000)]] = {}
    limits: Limits = Limits()
    hints: list[str] = []
    quiz: list[Question] = []
    mistakes: dict[str, Mistake] = {}
    equivalent: list[Equivalent] = []
    loose_signatures: list[str] = []


class Problem(NamedTuple):
    line: int
    message: str


class InvalidManifest(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems


def parse_manifest(content: bytes) -> Manifest:
    """Read a manifest, or raise InvalidManifest with everything that is wrong in it."""
    try:
        text = content.decode("utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise InvalidManifest([Problem(1, "The file is not UTF-8. Save it as UTF-8.")]) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise InvalidManifest(
            [Problem(int(line[1]) if line else 1, f"This is not valid TOML: {error}.")]
        ) from None
    if type(version := table.get("format")) is int and version > QUEST_FORMAT:
        message = f"This quest has format {version}, which is newer than this dojo. Upgrade dojo."
        raise InvalidManifest([Problem(line_of(text, "format"), message)])
    try:
        manifest = msgspec.convert(table, Manifest)
        found = list(_broken_rules(manifest))
    except msgspec.ValidationError:
        found = list(_misfits(table, Manifest, "quest.toml"))
    if found:
        raise InvalidManifest([Problem(line_of(text, key), message) for key, message in found])
    return manifest


def line_of(text: str, key: str) -> int:
    """The line of a TOML text on which a key is first set, or 1."""
    match = re.search(
        rf"""^[ \t]*(\[+([\w-]+\.)*)?["']?{re.escape(key)}["']?\s*[=\].]""", text, re.M
    )
    return text.count("\n", 0, match.start()) + 1 if match else 1


def is_safe_path(name: str) -> bool:
    """Whether a relative path stays inside its folder on every system."""
    return all(
        part.rstrip(". ") == part != "" and not re.search(r'[\\:*?"<>|\x00-\x1f]', part)
        for part in name.split("/")
    )


def _broken_rules(manifest: Manifest) -> Iterator[tuple[str, str]]:
    for key, names in (("files", manifest.files), ("data", manifest.data)):
        for name in names:
            if not is_safe_path(name):
                yield key, f"{name!r} must be a path inside the quest, with / between its parts."
    for name in set(manifest.files) & set(manifest.data):
        yield "data", f"{name!r} is in both files and data. Keep it in one."
    for question in manifest.quiz:
        if sum(choice.correct for choice in question.choices) != 1:
            yield "quiz", f"{question.question!r} needs exactly one choice with correct = true."


def _misfits(table: dict[str, Any], shape: type[Struct], where: str) -> Iterator[tuple[str, str]]:
    """Check each key apart, because msgspec stops at the first fault."""
    import difflib

    fields = {field.name: field for field in msgspec.structs.fields(shape)}
    for name, field in fields.items():
        if field.required and name not in table:
            yield where, f"{where} needs the key {name!r}."
    for key, value in table.items():
        if key not in fields:
            near = difflib.get_close_matches(key.lower(), fields, n=1)
            advice = f"Did you mean {near[0]!r}?" if near else f"Its keys are {', '.join(fields)}."
            yield key, f"{where} has no key {key!r}. {advice}"
            continue
        try:
            msgspec.convert(value, fields[key].type)
        except msgspec.ValidationError as error:
            inner = [found for part in _tables(key, value) for found in _misfits(*part)]
            yield from inner or [(key, f"{key}: {error}.")]


def _tables(key: str, value: Any) -> list[tuple[dict[str, Any], type[Struct], str]]:
    """The tables under a key, each with its shape and its name."""
    shapes: dict[str, type[Struct]] = {
        "quiz": Question,
        "choices": Choice,
        "equivalent": Equivalent,
    }
    parts: list[tuple[Any, type[Struct], str]] = []
    if key == "limits":
        parts = [(value, Limits, key)]
    elif key == "mistakes" and isinstance(value, dict):
        parts = [(table, Mistake, name) for name, table in value.items()]
    elif key in shapes and isinstance(value, list):
        parts = [(table, shapes[key], key) for table in value]
    return [part for part in parts if isinstance(part[0], dict)]
