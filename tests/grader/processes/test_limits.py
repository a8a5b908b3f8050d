"""Greedy code is stopped, confined or spawned, and the next submission is none the worse."""

import mmap
import os
import textwrap

import pytest
from support import make_quest, problem

from dojo.grader.judge.client import Grader
from dojo.grader.sandbox.unnamed import unnamed_bytes

LIMITS = """
    [limits]
    cpu_seconds = 1
    wait_seconds = 1
    memory_mb = 128
    disk_mb = 4
    output_kb = 64
    threads = 16
    """
CHECKS = """
    from problem import work

    def test_it():
        assert work() == "done"
    """

# Each would end by itself, a long way past its limit.
GREEDY = {
    "computes": ("timeout", "end = time.process_time() + 20\nwhile time.process_time() < end: 0"),
    "computes in C": ("timeout", "sum(range(10**9))"),
    "sleeps": ("timeout", "time.sleep(30)"),
    "stops itself": ("timeout", "os.kill(os.getpid(), 19)"),
    "one huge value": ("limit", "b'x' * 2**29"),
    "many values": ("limit", "kept = [b'x' * 2**20 for _ in range(500)]"),
    "memory made read-only": ("limit", "hoard()"),
    "memory after the main thread has gone": (
        "crashed",
        "threading.Thread(target=hoard).start()\nctypes.CDLL(None).pthread_exit(0)",
    ),
    "prints": ("limit", "for _ in range(10**5): print('x' * 99)"),
    "prints to stderr's descriptor": ("limit", "for _ in range(10**4): os.write(2, b'x' * 999)"),
    "threads": (
        "limit",
        "for _ in range(40): threading.Thread(target=time.sleep, args=[9], daemon=True).start()",
    ),
    "one huge file": ("crashed", "open('file', 'wb').write(bytes(2**24))"),
    "many files": ("limit", "for n in range(16): open(f'{n}', 'wb').write(bytes(2**20))"),
    "files with no name": (
        "limit",
        "kept = [tempfile.TemporaryFile() for _ in range(16)]\n"
        "for file in kept: file.write(bytes(2**20))",
    ),
    "files held only by a map": ("limit", "kept = [map_and_remove() for _ in range(16)]"),
    "empty files": ("limit", "for n in range(20_000): open(f'{n}', 'w').close()"),
    "deep folders": ("limit", "for _ in range(3000): os.mkdir('deeper'); os.chdir('deeper')"),
}
# These hide from a limit on purpose, which only confinement promises to withstand.
CUNNING = {
    "memory after the main thread has gone",
    "files with no name",
    "files held only by a map",
}

STUDENT = """
import ctypes, mmap, os, tempfile, threading, time

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p

def hoard():
    for _ in range(16):
        block = ctypes.c_void_p(libc.mmap(None, 2**25, 3, 0x22, -1, 0))
        ctypes.memset(block, 1, 2**25)
        libc.mprotect(block, 2**25, 1)
    time.sleep(30)

def map_and_remove():
    with tempfile.TemporaryFile() as file:
        file.write(bytes(2**20))
        libc.mmap(None, 4096, 1, 2, file.fileno(), 0)

def work():
{}
    time.sleep({})
    return "done"
"""

both_ways = pytest.mark.parametrize("grader", ["confined", "spawned"], indirect=True)


@pytest.fixture(scope="module")
def grader(request, tmp_path_factory):
    quest = make_quest(tmp_path_factory.mktemp("quest"), CHECKS, LIMITS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOJO_SPAWN", str(int(request.param == "spawned")))
        with Grader(quest) as grader:
            assert grader.grade(problem(""), 1).confined == (request.param == "confined")
            yield grader


def check(grader, code, linger=0):
    source = STUDENT.format(textwrap.indent(code, "    "), linger)
    report = grader.grade(problem(source), 1)
    assert report.error is None
    return report.checks[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "grader, name",
    [("confined", name) for name in GREEDY]
    + [("spawned", name) for name in GREEDY if name not in CUNNING],
    indirect=["grader"],
)
def test_greedy_code_is_stopped_and_leaves_nothing(grader, name):
    status, code = GREEDY[name]

    stopped = check(grader, f"print(os.getpid(), os.getcwd(), flush=True)\n{code}", linger=0.8)

    assert stopped.status == status, stopped
    assert len(stopped.output) < 100_000
    assert check(grader, "assert os.listdir() == ['problem.py']").status == "passed"
    if not name.startswith("prints"):
        pid, scratch = stopped.output.splitlines()[0].split(" ", 1)
        assert not os.path.exists(f"/proc/{pid}")
        assert not os.path.exists(f"{scratch}/deeper")


@both_ways
def test_running_out_of_memory_is_an_ordinary_error(grader):
    code = "try:\n    b'x' * 2**28\nexcept MemoryError:\n    return 'done'\nreturn 'had it'"

    assert check(grader, code).status == "passed"


@both_ways
def test_code_within_every_limit_passes(grader):
    code = """
        kept = b"x" * 2**25
        open("file", "wb").write(bytes(3 * 2**20))
        print("x" * 50_000)
        unnamed = tempfile.TemporaryFile()
        unnamed.truncate(2**19)
        view = mmap.mmap(unnamed.fileno(), 0)
        for _ in range(12):
            threading.Thread(target=time.sleep, args=[0.1]).start()
        """

    assert check(grader, textwrap.dedent(code), linger=0.2).status == "passed"


@pytest.mark.parametrize("grader", ["confined"], indirect=True)
def test_files_with_no_name_are_seen_as_soon_as_others(grader):
    code = "kept = [tempfile.TemporaryFile() for _ in range(3)]\nfor f in kept: f.truncate(3 << 20)"

    # That is time for one look, and rarely for four. A busy machine may miss some.
    statuses = [check(grader, code, linger=0.05).status for _ in range(6)]

    assert statuses.count("limit") >= 3, statuses


def test_shared_memory_that_only_landlock_refuses_is_over_any_limit(tmp_path):
    with open("/dev/zero", "r+b") as zero, mmap.mmap(zero.fileno(), 4096):
        assert unnamed_bytes(os.getpid(), str(tmp_path), mapped_too=True) > 2**40
