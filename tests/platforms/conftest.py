"""The systems without fork: real Windows CPython in Wine, and macOS's path run on Linux."""

import os
import subprocess
from pathlib import Path

import pytest
from support import DOJO, Dojo


class Spawning(Dojo):
    encoding = "utf-8"

    def __init__(self, folder):
        super().__init__(folder / "home", folder / "งาน 作业")
        self.cwd.mkdir()
        self.temporary = folder / "ชั่วคราว"
        self.temporary.mkdir()
        self.env |= {"DOJO_SPAWN": "1", "TMPDIR": str(self.temporary)}
        self.command = [DOJO]

    def start(self, *args, cwd=None, env=None, command=None):
        # Python can't start in Wine with anything but pipes for its standard streams.
        return subprocess.Popen(
            [*(command or self.command), *map(str, args)],
            cwd=cwd or self.cwd,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding=self.encoding,
        )

    def __call__(self, *args, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)


class Windows(Spawning):
    encoding = "cp1252"

    def __init__(self, folder, python):
        super().__init__(folder)
        del self.env["DOJO_SPAWN"], self.env["TMPDIR"]
        self.env |= wine_environment(python) | {"DOJO_HOME": f"Z:{self.home}"}
        self.command = ["wine", python.with_name("dojo.exe")]
        self.python = ["wine", python]


def wine_environment(python):
    return {"WINEPREFIX": str(python.parents[2] / "wine"), "WINEDEBUG": "-all", "LANG": "C.UTF-8"}


@pytest.fixture(scope="session")
def windows_python():
    if not (python := os.environ.get("DOJO_TEST_WINDOWS_PYTHON")):
        pytest.skip("needs DOJO_TEST_WINDOWS_PYTHON, which .ci/prepare-windows prints")
    # While one program runs, Wine's services stay up and each other program starts quickly.
    with subprocess.Popen(
        ["wine", "cmd"],
        env=os.environ | wine_environment(Path(python)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as idler:
        assert idler.stdout.readline(), "Wine did not start"
        yield Path(python)


@pytest.fixture
def windows(tmp_path, windows_python):
    return Windows(tmp_path, windows_python)


@pytest.fixture(params=["spawning", "windows"])
def system(request, tmp_path):
    return request.getfixturevalue("windows") if request.param == "windows" else Spawning(tmp_path)
