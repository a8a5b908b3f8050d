"""Ending a student's program as Python would, without taking dojo's own modules apart.

In a fork that would copy nearly every page, which takes longer than a small program does.
"""

import atexit
import ctypes
import gc
import io
import os
import select
import sys
from contextlib import suppress

from dojo.grader.sandbox.rlimits import OPEN_FILES

_FILES = {io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO}
_status: int | None = None
_open_before: set[int] | None = None


def begin_program() -> None:
    global _open_before
    if sys.platform == "linux":
        _open_before = _open_descriptors()
        # From now on, the collector lists only what the program makes.
        gc.freeze()


def end_program(status: int) -> None:
    """Python's own exit, which waits for threads, runs `atexit` and flushes open files."""
    global _status
    _status = status
    ctypes.pythonapi.Py_Exit(status)


# Registered before the program or any library can register one, so it runs after all of theirs.
@atexit.register
def _leave_if_nothing_is_left_to_do() -> None:
    """On any doubt, such as a file that is still open, Python goes on with its usual exit."""
    with suppress(Exception):
        if _status is None or _open_before is None or _open_descriptors() != _open_before:
            return
        is_redirected = (sys.stdout, sys.stderr) != (sys.__stdout__, sys.__stderr__)
        if is_redirected or len(sys._current_frames()) > 1 or any(map(_may_act, gc.get_objects())):
            return
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(_status)


def _may_act(value: object) -> bool:
    if type(value) in _FILES:
        return not value.closed  # type: ignore[attr-defined]
    return hasattr(type(value), "__del__")


def _open_descriptors() -> set[int]:
    assert sys.platform == "linux"
    each = select.poll()
    for descriptor in range(OPEN_FILES):
        each.register(descriptor, 0)
    return set(range(OPEN_FILES)) - {n for n, event in each.poll(0) if event & select.POLLNVAL}
