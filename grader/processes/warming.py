"""Importing a quest's libraries once, in the process that the students' processes are copies of."""

import os
import signal
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from dojo.grader.processes.first_use import use_loaded_libraries
from dojo.grader.processes.student.setup import Setup
from dojo.grader.sandbox import sleeping
from dojo.grader.sandbox.confinement import Confinement

_LONGEST_SECONDS = 120


def warm_up(setup: Setup, scratch: str) -> bool:
    """Returns whether copies of this process would have nothing in common that they can change.

    If not, or if a library will not load here, each student's process must import it for itself.
    """
    signal.alarm(_LONGEST_SECONDS)
    os.dup2(1, 2)  # which leads nowhere
    # A library may look for a .env file or its settings, and every student would get what it found.
    Confinement(setup.hidden).close_private_files(scratch)
    home = tempfile.mkdtemp(dir=scratch)
    os.environ.update(setup.environment, HOME=home, TMPDIR=home, OPENBLAS_NUM_THREADS="1")
    # Before any library keeps a clock or `sleep` for itself.
    sleeping.install(lambda _: None)
    before = _shared_by_forks(home)
    try:
        for name in setup.preload:
            _import_if_there(name)
        use_loaded_libraries()
    except BaseException:
        return False
    signal.alarm(0)
    tempfile.tempdir = None
    if random := sys.modules.get("numpy.random"):
        os.register_at_fork(after_in_child=random.seed)
    return _shared_by_forks(home) == before


def _import_if_there(name: str) -> None:
    """A package's name is not always a module's, and its modules change with its versions."""
    try:
        import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise


def _shared_by_forks(home: str) -> tuple[list[str], ...]:
    """Files and shared memory. Threads too, since a fork gets their locks without them."""
    mappings = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    shared = [line for line in mappings if line.split()[1][1::2] == "ws"]
    return os.listdir(home), os.listdir("/proc/self/fd"), shared, os.listdir("/proc/self/task")
