"""Grades each probe as a real submission to a quest made for the purpose."""

import socket
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dojo.grader.doctor.probes import LIMITS, PROBES, Probe
from dojo.grader.errors import DojoError
from dojo.grader.manifest import QUEST_FORMAT
from dojo.grader.quest import MANIFEST, load_quest
from dojo.grader.report import Status
from dojo.grader.sandbox.support import unavailable_reason
from dojo.grader.warm import Grader

_CHECK = '''
from problem import attempt


def test_the_attempt_is_refused():
    """The attempt is refused."""
    assert attempt() == "refused"
'''

_STUDENT = """
import os, sys, time

globals().update({targets!r})


def probe():
{code}


def attempt():
    try:
        probe()
    except PermissionError:
        return "refused"
"""


class Guard(Struct):
    """Nothing here comes from the machine, since its messages may hold paths and names."""

    id: str
    title: str
    result: Literal["stopped", "not stopped", "unknown"]
    promised: bool  # on this machine


class Trial(Struct):
    grading_works: bool
    guards: list[Guard]

    @property
    def healthy(self) -> bool:
        promised = [guard for guard in self.guards if guard.promised]
        return self.grading_works and all(guard.result == "stopped" for guard in promised)


def try_guards() -> Trial:
    with tempfile.TemporaryDirectory(prefix="dojo-doctor-") as name:
        folder = Path(name)
        checks = folder / "doctor" / "hidden" / "test_guard.py"
        checks.parent.mkdir(parents=True)
        checks.write_text(_CHECK, encoding="utf-8")
        (folder / "doctor" / "starter.py").touch()
        manifest = f'format = {QUEST_FORMAT}\ntitle = "Doctor"\n[limits]{LIMITS}'
        (folder / "doctor" / MANIFEST).write_text(manifest, encoding="utf-8")
        try:
            with _targets(folder) as targets, Grader(load_quest(folder / "doctor")) as grader:
                targets["CHECKS"] = str(checks)
                # Unless harmless code gets both verdicts, a refusal proves nothing.
                works = (
                    _status(grader, "raise PermissionError", targets) == "passed"
                    and _status(grader, "open('own-file', 'w').close()", targets) == "failed"
                )
                statuses = [_status(grader, probe.code, targets) for probe in PROBES if works]
        except DojoError:
            return Trial(False, [])
    return Trial(works, [_guard(*pair) for pair in zip(PROBES, statuses, strict=False)])


@contextmanager
def _targets(folder: Path) -> Iterator[dict[str, object]]:
    """A file, a port and a process that the probes may do anything to."""
    canary = folder / "canary.txt"
    canary.touch()
    waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander,
    ):
        yield {"CANARY": str(canary), "PORT": listener.getsockname()[1], "BYSTANDER": bystander.pid}


def _status(grader: Grader, code: str, targets: dict[str, object]) -> Status:
    source = _STUDENT.format(targets=targets, code=textwrap.indent(textwrap.dedent(code), "    "))
    return grader.grade({"problem.py": source.encode()}, seed=0).checks[0].status


def _guard(probe: Probe, status: Status) -> Guard:
    promised = not probe.needs_confinement or unavailable_reason() is None
    if status == probe.holds_on:
        return Guard(probe.id, probe.title, "stopped", promised)
    return Guard(
        probe.id, probe.title, "not stopped" if status == "failed" else "unknown", promised
    )
