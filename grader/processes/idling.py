"""Using the time in which a fork waits for its first request."""

import select
import sys
from contextlib import suppress

from dojo.grader.sandbox.kernel import call

_POPULATE_WRITE = 23
# In a batch the request is there sooner, and copying pages that go unused would only cost time.
_PATIENCE_MS = 15
_STEP, _MOST_BYTES = 256 * 1024, 32 * 1024 * 1024


def copy_memory_while_idle(requests: int) -> None:
    """A fork copies each page when it first writes to it, which is a good part of a short run."""
    if sys.platform != "linux":
        return
    waiting = select.poll()
    waiting.register(requests, select.POLLIN)
    if waiting.poll(_PATIENCE_MS):
        return
    with suppress(OSError):
        for start, size in _writable_memory()[: _MOST_BYTES // _STEP]:
            if waiting.poll(0):
                return
            call("madvise", start, size, _POPULATE_WRITE)


def _writable_memory() -> list[tuple[int, int]]:
    with open("/proc/self/maps", "rb") as maps:
        areas = [line.split()[:2] for line in maps]
    spans = [[int(at, 16) for at in span.split(b"-")] for span, mode in areas if mode == b"rw-p"]
    return [
        (at, min(_STEP, end - at))
        for start, end in spans
        if end - start <= _MOST_BYTES
        for at in range(start, end, _STEP)
    ]
