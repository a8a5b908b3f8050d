"""Calls to the Linux kernel that Python has no function for."""

import ctypes
import os
import sys

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def function(name: str) -> "ctypes._NamedFuncPointer":
    assert _libc
    return getattr(_libc, name)  # type: ignore[no-any-return]


def last_error() -> OSError:
    code = ctypes.get_errno()
    return OSError(code, os.strerror(code))


def call(name: str, *arguments: int | bytes | None) -> int:
    """Call the C library, and raise OSError where it sets errno."""
    # `syscall` and `prctl` take longs, and ctypes would pass an int with its upper half undefined.
    result: int = function(name)(
        *[ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    )
    if result < 0:
        raise last_error()
    return result
