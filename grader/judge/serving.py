"""A judge's life: it confines itself, collects the checks once, and forks for each submission.

The fork comes first and reads the request itself, so this process never holds a submission.
Where there is no fork, it grades one submission and ends.
"""

import gc
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from dojo.grader.boundary.channel import Channel, Closed
from dojo.grader.errors import DojoError, GraderFault
from dojo.grader.judge import guard
from dojo.grader.judge.grading import Grading
from dojo.grader.judge.run import Judge, Run
from dojo.grader.judge.suite import Suite
from dojo.grader.processes.idling import copy_memory_while_idle
from dojo.grader.processes.launch import student_setup
from dojo.grader.processes.process import Launcher
from dojo.grader.processes.scratch import remove_folder
from dojo.grader.quest.folder import Quest, load_quest
from dojo.grader.sandbox.kernel import call
from dojo.grader.sandbox.orphans import end_with_forking_parent
from dojo.grader.sandbox.support import must_spawn, student_uid, unavailable_reason

# Far above what a check needs, and low enough that a hostile value cannot take the machine down.
_JUDGE_MEMORY = 3 * 1024**3
_ANSWERED, _NO_MORE_REQUESTS = 0, 3
_ANSWERS = ("solutions", "mistakes")
_SHARED_RUNNER = "dojo.grader.judge.shared.inside.runner"
# What a run imports only if it needs it. Each fork would do so again.
_ON_DEMAND = ("dojo.grader.judge.popen", "difflib")
_FOR_AN_ENDPOINT = ("dojo.grader.judge.endpoint", "dojo.grader.standins.wire.desk")


def serve(channel: Channel, launcher: Launcher) -> None:
    try:
        scratch, opening = channel.receive()
        _open(channel, launcher, Path(scratch), **opening)
    except Closed:
        raise
    except Exception as error:
        channel.send(_fault(error))


def _open(
    channel: Channel,
    launcher: Launcher,
    scratch: Path,
    path: str,
    secret: bool,
    hide: list[str],
    cpu: int | None,
    once: bool,
    example: dict[str, Any] | None,
) -> None:
    quest, folder = load_quest(Path(path)), scratch / "run"
    suite: Suite | None = None
    if example:
        from dojo.grader.judge.example import ExampleSuite

        suite = ExampleSuite(quest, folder, channel, **example)
    elif quest.manifest.isolation == "separate":
        suite = Suite(quest, folder, secret)
    setup = student_setup(suite.quest if suite else quest, map(Path, hide), once)
    if not suite:
        setup = setup._replace(runner=_SHARED_RUNNER)
    launcher.prepare(setup, scratch)
    if cpu is not None and sys.platform == "linux":
        os.sched_setaffinity(0, {cpu})
    tempfile.tempdir = str(scratch)
    # numpy would start a thread for each core, and a fork has none of them.
    os.putenv("OPENBLAS_NUM_THREADS", "1")
    if unavailable_reason() is None:
        from dojo.grader.sandbox.confinement import confine_judge

        confine_judge(str(quest.path), _needed_paths(quest), hide, str(scratch))
    elif uid := student_uid():
        from dojo.grader.sandbox.other_user import confine_judge_beside

        tempfile.tempdir = str(confine_judge_beside(uid, scratch))
    guard.install(suite.quest if suite else quest, scratch)

    def grade_each(new_run: Callable[[], Grading]) -> None:
        if not once:
            for module in _ON_DEMAND + _FOR_AN_ENDPOINT * quest.manifest.endpoint:
                import_module(module)
        gc.freeze()
        gc.enable()
        channel.send(["ready"])
        if must_spawn():
            _grade_one(new_run, channel)
        else:
            while _grade_in_a_fork(new_run, channel):
                remove_folder(folder)

    if suite:
        suite.open(lambda: grade_each(partial(Run, Judge(suite, launcher, setup, folder))))
    else:
        from dojo.grader.judge.shared.run import SharedRun
        from dojo.grader.judge.shared.suite import SharedSuite

        grade_each(partial(SharedRun, SharedSuite(quest, launcher, folder)))


def _needed_paths(quest: Quest) -> list[str]:
    """The quest without its answers, what it links to, and dojo's own code."""
    links = [path for path in quest.path.rglob("*") if path.is_symlink() and path.exists()]
    # An editable install links to it.
    ours = Path(__file__)
    parts = [path for path in quest.path.iterdir() if path.exists() and path.name not in _ANSWERS]
    return [str(path) for path in (*parts, *links, ours.parents[1], ours.resolve().parents[1])]


def _grade_one(new_run: Callable[[], Grading], channel: Channel) -> None:
    with closing(new_run()) as run:
        if not must_spawn():
            copy_memory_while_idle(channel.fileno())
        names, contents, seed, only, fail_fast = channel.receive()
        try:
            files = dict(zip(names, contents, strict=True))
            reply = ["report", msgspec.json.encode(run.grade(files, seed, only, fail_fast))]
        except Exception as error:
            reply = _fault(error)
        if not must_spawn():
            channel.send(reply)
    # This judge is killed once it has answered, so its student's process must have gone by then.
    if must_spawn():
        channel.send(reply)


def _grade_in_a_fork(new_run: Callable[[], Grading], channel: Channel) -> bool:
    """Returns whether this process can take another request."""
    assert sys.platform == "linux"
    import resource

    parent = os.getpid()
    if not (child := os.fork()):
        status = _NO_MORE_REQUESTS
        try:
            end_with_forking_parent(parent)
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_DATA, (_JUDGE_MEMORY, _JUDGE_MEMORY))
            # The two sides take turns, and waking the other on the same core is much quicker.
            with suppress(OSError):
                os.sched_setaffinity(0, {call("sched_getcpu")})
            _grade_one(new_run, channel)
            status = _ANSWERED
        except Exception as error:
            channel.send(_fault(error))
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGPROF:
        channel.send(["stalled"])
    return status in (_ANSWERED, -signal.SIGPROF)


def _fault(error: Exception) -> list[Any]:
    if not isinstance(error, DojoError):
        error = GraderFault(f"The judge failed with {type(error).__name__}: {error}")
    return ["fault", type(error).__name__, error.message, error.next_step]
