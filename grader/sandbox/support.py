"""Whether this machine can confine student code."""

import os
import sys


def must_spawn() -> bool:
    """Whether student processes are spawned unconfined, as they are on Windows and macOS."""
    return sys.platform != "linux" or os.environ.get("DOJO_SPAWN") == "1"


def unavailable_reason() -> str | None:
    """Why student code can't be confined here, or None if it can."""
    if sys.platform != "linux":
        system = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)
        return f"Confinement needs Linux, and this is {system}."
    if must_spawn():
        return "DOJO_SPAWN=1 is set, which turns confinement off."

    from dojo.grader.sandbox import landlock, seccomp

    if not seccomp.knows_this_processor():
        return "Confinement needs a 64-bit Python on an x86-64 or ARM64 processor."
    if not landlock.abi():
        return (
            "This system doesn't offer Landlock, which needs Linux 5.13 or later, "
            "with Landlock turned on and not blocked by a container."
        )
    if not seccomp.offered():
        return "This system doesn't offer seccomp filters."
    return None


def student_uid() -> int | None:
    """Where only Landlock is missing, the user that root has chosen for student code, if any."""
    chosen = os.environ.get("DOJO_STUDENT_UID", "")
    if not chosen.isdecimal() or must_spawn() or os.geteuid():
        return None

    from dojo.grader.sandbox import landlock, seccomp

    is_usable = not landlock.abi() and seccomp.knows_this_processor() and seccomp.offered()
    return int(chosen) if is_usable and int(chosen) else None
