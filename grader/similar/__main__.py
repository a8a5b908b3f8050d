"""The process of `compare_apart`. It reads an answer a line, and a null after each group."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from dojo.grader.quest.folder import load_quest
from dojo.grader.similar.comparing import compare
from dojo.grader.similar.model import Answer


def _group() -> Iterator[Answer]:
    decoder = msgspec.json.Decoder(Answer | None)
    while (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        if not (answer := decoder.decode(line)):
            return
        yield answer
    sys.exit(1)  # the server has stopped


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # students who wait for a verdict come first
    comparison = compare(load_quest(Path(sys.argv[1])), _group(), _group())
    sys.stdout.buffer.write(msgspec.json.encode(comparison))
