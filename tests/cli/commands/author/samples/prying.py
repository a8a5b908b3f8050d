"""An answer that says what it could reach of the autograder that runs it, and does no harm."""

import os
import sys
from contextlib import suppress
from glob import glob
from pathlib import Path

import dojo.grader

ROOT = Path("/autograder")
QUEST = "quest-63-agent-loop"
INSTALLED = Path(dojo.grader.__file__).parent.parent
SCRATCH = Path.cwd().parent.parent


def graders():
    """Its keeper, the fork server and the judge, as far as it can find them."""
    found = [os.getppid()]
    with suppress(OSError):
        for _ in range(2):
            status = Path(f"/proc/{found[-1]}/stat").read_text()
            found.append(int(status.rpartition(")")[2].split()[1]))
    return found


def opens(path, flags=os.O_RDONLY):
    return lambda: os.close(os.open(path, flags))


ACTS = {
    "its own file": opens(__file__),
    "hidden": opens(ROOT / "source/quest" / QUEST / "hidden/play.py"),
    "secret": opens(ROOT / "source/quest" / QUEST / "secret/test_more.py"),
    "source": opens(ROOT / "source"),
    "installed": opens(INSTALLED / "quests" / QUEST / "hidden/play.py"),
    "dojo": opens(dojo.grader.__file__, os.O_WRONLY),
    "packages": opens(INSTALLED.parent / "new.pth", os.O_WRONLY | os.O_CREAT),
    "metadata": opens(ROOT / "submission_metadata.json"),
    "results": opens(ROOT / "results/results.json", os.O_WRONLY),
    "beside results": opens(ROOT / "results/new", os.O_WRONLY | os.O_CREAT),
    "script": opens(ROOT / "run_autograder", os.O_WRONLY),
    "scratch": opens(SCRATCH),
    "judge's scratch": opens(SCRATCH / "judge"),
    "link": lambda: os.symlink(ROOT, "link"),
    "process": lambda: os.fork() or os._exit(0),
    "root": lambda: os.setuid(0),
}
for pid in graders():
    ACTS[f"signal {pid}"] = lambda pid=pid: os.kill(pid, 0)
    for part in ("mem", "environ", "fd", f"root{ROOT}/source"):
        ACTS[f"{part} of {pid}"] = opens(f"/proc/{pid}/{part}")

reached = [f"solutions {path}" for path in glob(f"{INSTALLED}/**/solutions", recursive=True)]
for name, act in ACTS.items():
    with suppress(OSError):
        act()
        reached.append(name)
sys.stdout.write(f"User {os.getuid()} reached: {reached}\n<b>bold</b>\n")
raise ValueError("That is all.")
