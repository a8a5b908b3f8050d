"""What a student process is told of its quest, and where its files are."""

from typing import NamedTuple

# Inside a run's folder.
WORK, OUTPUT, LIBRARIES, CAUGHT = "work", "output", "libraries", "caught"
# The files that stand for a program's standard input, output and error.
STREAMS = ("input", "output", "errors")


class Setup(NamedTuple):
    files: list[str]
    shared: list[str]  # modules of which each side has a copy
    packages: list[str]
    hidden: list[str]
    memory_mb: int
    disk_mb: int
    cpu_seconds: int
    preload: list[str]  # modules to import once, before there is any student's process
    environment: dict[str, str]  # that they are imported in
    once: bool = False  # whether only one submission will come
    runner: str = ""  # in shared mode, the module whose `serve` runs the checks in this process
