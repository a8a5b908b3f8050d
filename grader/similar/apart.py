"""Comparing in a process of its own, so that a server's other requests do not wait for it."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

import msgspec

from dojo.grader.errors import GraderFault
from dojo.grader.processes.interpreter import clean_environment, python_command
from dojo.grader.quest.folder import Quest
from dojo.grader.similar.model import Answer, Comparison


def compare_apart(quest: Quest, answers: Iterable[Answer], earlier: Iterable[Answer]) -> Comparison:
    with subprocess.Popen(
        python_command("dojo.grader.similar", str(quest.path)),
        env=clean_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdin
        with suppress(BrokenPipeError):
            for answer in chain(answers, [None], earlier, [None]):
                process.stdin.write(msgspec.json.encode(answer) + b"\n")
        output, _ = process.communicate()
    if process.returncode:
        raise GraderFault(f"Comparing the answers ended with status {process.returncode}.")
    return msgspec.json.decode(output, type=Comparison)
