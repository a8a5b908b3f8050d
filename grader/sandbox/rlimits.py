"""The limits that a POSIX kernel enforces at once, between two looks by the judge's watchdog."""

import _thread
import os
import sys

if sys.platform != "win32":
    import resource

_MB = 1024 * 1024
OPEN_FILES = 128
# A thread's whole stack counts as memory, and the usual size is 8 MB.
_THREAD_STACK = 2 * _MB
# Addresses that are reserved and never used: malloc takes 64 MB of them for each thread.
_SPARE_ADDRESSES = 6 * 1024 * _MB


def apply_rlimits(memory_mb: int, disk_mb: int, cpu_seconds: int) -> None:
    """Limit this process for good. On Windows a Job does this instead."""
    if sys.platform == "win32":
        return
    _lower(resource.RLIMIT_FSIZE, disk_mb * _MB)
    _lower(resource.RLIMIT_NOFILE, OPEN_FILES)
    _lower(resource.RLIMIT_CPU, cpu_seconds)
    # numpy would start a thread for each core and reserve tens of megabytes for each.
    os.putenv("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux":
        _lower(resource.RLIMIT_DATA, memory_mb * _MB)
        _lower(resource.RLIMIT_AS, memory_mb * _MB + _SPARE_ADDRESSES)
        _lower(resource.RLIMIT_STACK, 8 * _MB)
        # At 0 Linux still pipes the core to a crash reporter. At 1 it doesn't.
        _lower(resource.RLIMIT_CORE, 1)
        _thread.stack_size(_THREAD_STACK)
    else:
        # macOS refuses or ignores limits on memory, which leaves it to the watchdog.
        _lower(resource.RLIMIT_CORE, 0)


def _lower(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(kind, (value, value))
