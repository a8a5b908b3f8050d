"""The command that adds packages to the Python that dojo runs in."""

import os
import re
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from dojo.grader.errors import DojoError

DISTRIBUTION = "dojo-quests"
CLASS_COPY = "class"  # after the + in the version of the wheel that a class server hands out


def is_class_copy() -> bool:
    """Such a dojo has no solutions, no sample class and no templates of quests."""
    return f"+{CLASS_COPY}." in metadata.version(DISTRIBUTION)


def require_whole_dojo(lacking: str) -> None:
    if is_class_copy():
        raise DojoError(
            f"This copy of dojo came from a class, so it has no {lacking}.",
            next_step="Install dojo from its repository, as the README there says.",
        )


def install_command(packages: Iterable[str]) -> str:
    """It never names dojo, since a package index may hold something else by that name."""
    wanted = " ".join(map(_quoted, packages))
    python = _quoted(sys.executable)
    prefix = Path(sys.prefix)
    if (prefix / "pipx_metadata.json").exists():
        return f"pipx inject {_quoted(prefix.name)} {wanted}"
    settings = prefix / "pyvenv.cfg"
    if not find_spec("pip"):
        if settings.exists() and re.search(rb"^uv\s*=", settings.read_bytes(), re.M):
            return f"uv pip install --python {python} {wanted}"
        return f"{_program(python)} -m ensurepip; {_program(python)} -m pip install {wanted}"
    return f"{_program(python)} -m pip install {wanted}"


def packages_of_extra(extra: str) -> list[str]:
    """What one of dojo's extras holds, such as "server"."""
    packages = []
    for needed in map(Requirement, metadata.requires(DISTRIBUTION) or ()):
        if needed.marker and needed.marker.evaluate({"extra": extra}):
            needed.marker = None
            if needed.name != DISTRIBUTION:
                packages.append(str(needed))
            else:
                packages += [each for inner in needed.extras for each in packages_of_extra(inner)]
    return list(dict.fromkeys(packages))


def _quoted(text: str) -> str:
    """Double quotes mean the same to cmd, PowerShell and the shells of Linux and macOS."""
    return text if re.fullmatch(r"[\w./\\:-]+", text) else f'"{text}"'


def _program(path: str) -> str:
    """PowerShell takes a quoted path for a text. cmd, which sets PROMPT, refuses the `&`."""
    in_powershell = sys.platform == "win32" and "PROMPT" not in os.environ
    return f"& {path}" if in_powershell and path.startswith('"') else path
