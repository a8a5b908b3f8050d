"""The newest commit of a git repository, as a zip. Nothing is checked out, so none of it runs."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from dojo.cli.local.sources.address import MOST_SECONDS, MOST_SILENT_SECONDS, Address
from dojo.grader import MAX_BUNDLE_BYTES, _, end_with_children

# The repository and its zip.
_MOST_BYTES = 3 * MAX_BUNDLE_BYTES
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",
}
# Set inside a git hook, these would turn each command on the user's own repository.
_OF_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


def zip_of_repository(address: Address) -> bytes:
    with tempfile.TemporaryDirectory(prefix="dojo-git-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        clone = ("clone", "--progress", "--bare", "--single-branch", "--no-local", "--template=")
        places = ("--", address.place, "repository")
        error = _git(address, folder, *clone, "--depth=1", *places)
        if "dumb http" in error:
            # A plain file server can only send the whole history.
            error = _git(address, folder, *clone, *places)
        error = error or _git(
            address, folder, "--git-dir=repository", "archive", "--output=quests.zip", "HEAD"
        )
        if error:
            raise address.failure(
                _("git says: {error}").format(error=error.replace(address.place, address.shown)),
                _(
                    "Check the address. If the repository needs a login, clone it with git "
                    "yourself, and give dojo that folder."
                ),
            )
        return (folder / "quests.zip").read_bytes()


def _git(address: Address, folder: Path, *arguments: str) -> str:
    """Run git within the limits. Returns its complaint, or "" if it did its work."""
    if not (program := shutil.which("git")):
        raise address.failure(
            _("git is not installed."), _("Install git, or ask for the quests as a zip file.")
        )
    scheme = address.place.partition("://")[0].lower()
    environment = {k: v for k, v in os.environ.items() if k not in _OF_A_REPOSITORY} | _NO_PROMPTS
    # So that no redirect leads from https to http.
    environment["GIT_ALLOW_PROTOCOL"] = "https:ssh:file" + {"http": ":http", "git": ":git"}.get(
        scheme, ""
    )
    with (folder / "said").open("w+b") as said:
        process = subprocess.Popen(
            [program, "-c", "core.autocrlf=false", *arguments],
            cwd=folder,
            env=environment | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=said,
            stderr=said,
            # Without a terminal, ssh cannot ask for a password.
            start_new_session=True,
        )
        try:
            _wait(address, process, folder)
        finally:
            end_with_children(process)
        said.seek(max(0, said.tell() - 2000))
        lines = said.read().decode(errors="replace").splitlines()
    fatal = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
    return "" if process.returncode == 0 else (fatal or lines[-1:] or [_("it failed.")])[0]


def _wait(address: Address, process: subprocess.Popen[bytes], folder: Path) -> None:
    began = changed = time.monotonic()
    size = 0
    while process.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
        before, size, now = size, _size(folder), time.monotonic()
        changed = changed if size == before else now
        if size > _MOST_BYTES:
            raise address.too_large()
        if now - began > MOST_SECONDS or now - changed > MOST_SILENT_SECONDS:
            raise address.failure(_("it takes too long to answer."))


def _size(folder: Path) -> int:
    size = 0
    for parent, _folders, names in os.walk(folder):
        for name in names:
            # git renames its files as it goes.
            with suppress(OSError):
                size += os.path.getsize(os.path.join(parent, name))
    return size
