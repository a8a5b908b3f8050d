"""Starting a Python that has none of the user's settings or credentials."""

import os
import site
import sys
from collections.abc import Iterable

# -P keeps the current folder, where a random.py may lie, off the import path.
INTERPRETER = (sys.executable, "-P", "-u", "-X", "utf8")
_PASSED_ON = ("LD_LIBRARY_PATH", "SYSTEMROOT", "DOJO_SPAWN", "DOJO_STUDENT_UID")


def python_command(module: str, *arguments: str) -> list[str]:
    return [*INTERPRETER, "-m", module, *arguments]


def clean_environment(also: Iterable[str] = ()) -> dict[str, str]:
    """Enough for Python to start and find the same packages, and no setting or credential."""
    names = (*_PASSED_ON, *also, *(["PATH"] if sys.platform == "win32" else []))
    environment = {name: os.environ[name] for name in names if name in os.environ}
    paths = [
        path
        for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)
        if os.path.isabs(path) and path != os.getcwd()
    ]
    return environment | {
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONUSERBASE": site.getuserbase(),
        # Sets are then in the same order each time, so that a seed repeats a run exactly.
        "PYTHONHASHSEED": "0",
        # Nobody is there to answer a breakpoint() that was left in.
        "PYTHONBREAKPOINT": "0",
    }
