"""A quest: a folder with a manifest, a lesson, starter files and checks."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from dojo.grader.errors import QuestFault
from dojo.grader.quest.edits import InvalidEdit, apply_edit
from dojo.grader.quest.manifest import InvalidManifest, Manifest, parse_manifest

MANIFEST = "quest.toml"
EXAMPLE = "example.py"
REFERENCE = "reference"
DIFF = ".diff"
# What never reaches a student's machine.
PRIVATE_FOLDERS = ("secret", "solutions", "mistakes")
MAX_SOURCE_BYTES = 1_000_000

# The bytes of each file, by its path in the student's folder with / between the parts.
Files = Mapping[str, bytes]


class Quest:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self.id = path.name

    @cached_property
    def version(self) -> str:
        """A hash of what decides a score, without the secret checks."""
        manifest = self.manifest
        rules = msgspec.json.encode(
            [
                manifest.files,
                manifest.packages,
                manifest.operators,
                manifest.categories,
                manifest.points,
                {
                    name: float(value)
                    for name, value in msgspec.structs.asdict(manifest.limits).items()
                },
                # Only where set, so that the versions of other quests stay as they were stored.
                *(["shared"] if manifest.isolation == "shared" else []),
                *(["endpoint"] if manifest.endpoint else []),
            ],
            order="sorted",
        )
        # In shared mode, the checks are listed with the starter in the student's place.
        starter = [self.starter()] if manifest.isolation == "shared" else []
        return _digest({"": rules}, self.hidden, self.data, *starter)

    @cached_property
    def secret_version(self) -> str:
        """A hash of the secret checks, or "" where there are none."""
        files = read_folder(self.path / "secret")
        return _digest(files) if files else ""

    @property
    def unsafe_secrets(self) -> str:
        """Why the quest may not have its secret checks, or "" if all is well."""
        if self.manifest.isolation == "separate" or not self.secret_version:
            return ""
        return (
            'With isolation = "shared", student code can read the checks that run beside it, so '
            "secret/ would not stay secret. Move its checks to hidden/, or use separate mode."
        )

    @cached_property
    def hidden(self) -> Files:
        return read_folder(self.path / "hidden")

    @cached_property
    def data(self) -> Files:
        """The files that a student is given and does not edit."""
        return {name: self.read(f"data/{name}") for name in self.manifest.data}

    def starter(self) -> Files:
        """The student's files before any work: `starter.py`, or `starter/` for several."""
        paths = _starter_paths(self.manifest.files, (self.path / "starter").is_dir())
        return {name: self.read(path) for name, path in paths.items()}

    def answer_paths(self, folder: str) -> list[Path]:
        """The answers in `solutions` or `mistakes`. Only a mistake may be a diff."""
        suffixes = (".py", DIFF) if folder == "mistakes" else (".py",)
        paths = sorted((self.path / folder).glob("[!._]*"))
        return [path for path in paths if path.is_dir() or path.suffix in suffixes]

    def answers(self, folder: str) -> dict[str, Files]:
        """The files of each answer in `solutions` or `mistakes`, by its name."""
        return {answer_name(path): self.answer(path) for path in self.answer_paths(folder)}

    def answer(self, path: Path) -> Files:
        """The student's files that a folder, a source file or a diff of the reference holds."""
        if path.is_dir():
            return read_folder(path)
        if path.suffix != DIFF:
            return {self.manifest.files[0]: path.read_bytes()}
        reference = self.answers("solutions").get(REFERENCE)
        if reference is None:
            raise InvalidEdit(path, 1, "This is a diff of the reference, and the quest has none.")
        return apply_edit(path, reference)

    def read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise QuestFault(f"Cannot read {name} of {self.id}: {error.strerror}.") from None


def starter_in(bundle: Files, names: Sequence[str]) -> Files:
    """`Quest.starter`, from an unpacked bundle."""
    paths = _starter_paths(names, any(path.startswith("starter/") for path in bundle))
    return {name: bundle[path] for name, path in paths.items()}


def _starter_paths(names: Sequence[str], is_folder: bool) -> dict[str, str]:
    return {name: f"starter/{name}" for name in names} if is_folder else {names[0]: "starter.py"}


def load_quest(path: Path) -> Quest:
    path = path.resolve()
    try:
        return Quest(path, parse_manifest((path / MANIFEST).read_bytes()))
    except OSError as error:
        raise QuestFault(f"Cannot read {path / MANIFEST}: {error.strerror}.") from None
    except InvalidManifest as error:
        raise QuestFault(
            "\n".join(f"{path / MANIFEST}:{line}: {message}" for line, message in error.problems)
        ) from None


def answer_name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def file_names(folder: Path) -> list[str]:
    """Every file under a folder, without caches and the dot files that editors leave."""
    return [
        name.as_posix()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        for name in [path.relative_to(folder)]
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    ]


def read_folder(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in file_names(folder)}


def _digest(*groups: Files) -> str:
    digest = hashlib.sha256()
    for number, files in enumerate(groups):
        for name in sorted(files):
            content = files[name].replace(b"\r\n", b"\n")
            digest.update(f"{number} {name} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:16]
