"""Files that a process has removed but still holds. They take room, and no folder lists them."""

from io import FileIO
from os import fsencode, listdir, stat

# What a file counts as when only a memory map holds it, since Linux then tells nobody its size.
_UNKNOWN_SIZE = 2**60
# Without Landlock, code can map /dev/zero. Linux backs that with a file that no limit counts.
_SHARED_MEMORY = b" /dev/zero (deleted)"


def unnamed_bytes(pid: int, folder: str, *, mapped_too: bool) -> int:
    """On Linux, the size of all that the process has removed from `folder` and not let go."""
    try:
        mapped = _removed_but_mapped(pid, folder) if mapped_too else set()
        sizes = _removed_but_open(pid)
        # Asked twice, because a file may have been let go in the meantime.
        if (unknown := mapped - sizes.keys()) and unknown & _removed_but_mapped(pid, folder):
            return _UNKNOWN_SIZE
    except OSError:
        return 0  # The process has gone.
    return sum(sizes.values())


def _removed_but_open(pid: int) -> dict[int, int]:
    sizes = {}
    for descriptor in listdir(f"/proc/{pid}/fd"):
        try:
            file = stat(f"/proc/{pid}/fd/{descriptor}")
        except FileNotFoundError:
            continue
        if not file.st_nlink:
            sizes[file.st_ino] = file.st_size
    return sizes


def _removed_but_mapped(pid: int, folder: str) -> set[int]:
    with FileIO(f"/proc/{pid}/maps") as maps:
        lines = maps.readall().split(b"\n")
    inside = fsencode(folder)
    return {
        int(line.split()[4])
        for line in lines
        if line.endswith(b" (deleted)") and (inside in line or line.endswith(_SHARED_MEMORY))
    }
