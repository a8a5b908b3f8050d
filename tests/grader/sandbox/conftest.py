import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import QUEST_63, ROOT, write_files

NOBODY = 65534
NEEDED = "pytest pluggy iniconfig packaging pygments msgspec msgpack platformdirs psutil numpy"


class Installation:
    """dojo as pip leaves it, with the quests inside site-packages, in a folder like a home."""

    def __init__(self, home):
        self.home = home
        self.python = home / "venv/bin/python"
        subprocess.run(
            [python_for_anyone(), "-m", "venv", "--without-pip", home / "venv"], check=True
        )
        [self.packages] = home.glob("venv/lib/python*/site-packages")
        for name in NEEDED.split():
            copy_distribution(name, self.packages)
        shutil.copytree(ROOT / "grader", self.packages / "dojo/grader")
        shutil.copytree(QUEST_63, self.packages / "dojo/quests" / QUEST_63.name)
        shutil.copy(ROOT / "quests/__init__.py", self.packages / "dojo/quests")
        # Only this copy can be told to use an older Landlock. The product has no such switch.
        with open(self.packages / "dojo/grader/sandbox/landlock.py", "a") as source:
            source.write(f"NEWEST_ABI = int(open({str(home / 'abi')!r}).read())\n")
        write_files(home, {"checkout/answer.py": "", "checkout/checked_out/__init__.py": "VALUE=7"})
        (self.packages / "checkout.pth").write_text(str(home / "checkout"))
        for name in ("attempts.py", "grade_attempts.py"):
            shutil.copy(Path(__file__).with_name(name), home)
        self.packages.chmod(0o777)

    def run(self, *arguments, uid, abi, env):
        (self.home / "abi").write_text(str(abi))
        folder = Path(tempfile.mkdtemp(dir=self.home))
        folder.chmod(0o750)
        other = {"user": uid, "group": uid, "extra_groups": []} if uid != os.getuid() else {}
        if other:
            os.chown(folder, uid, uid)
        return subprocess.run(
            [self.python, *arguments],
            cwd=folder,
            env={"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"} | env,
            capture_output=True,
            text=True,
            timeout=600,
            **other,
        )


def python_for_anyone():
    """This version of Python, from a place that an ordinary user can reach."""
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        real = Path(python).resolve()
        if os.getuid() or (real.exists() and all(p.stat().st_mode & 1 for p in real.parents)):
            return real
    pytest.skip("this Python lies in a folder that only root can enter")


def copy_distribution(name, packages):
    distribution = importlib.metadata.distribution(name)
    for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
        source = Path(distribution.locate_file(top))
        if source.is_dir():
            shutil.copytree(source, packages / top, ignore=shutil.ignore_patterns("tests"))
        else:
            shutil.copy(source, packages)


@pytest.fixture(scope="session")
def installation():
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="dojo-home-") as name:
        os.chmod(name, 0o755)
        yield Installation(Path(name))


@pytest.fixture(params=["root", "ordinary user"])
def uid(request):
    if os.getuid() == 0:
        return 0 if request.param == "root" else NOBODY
    if request.param == "root":
        pytest.skip("needs root")
    return os.getuid()
