"""A submission gets the same verdicts on every system."""

import json
import shutil

import pytest
from support import CORPUS

pytestmark = pytest.mark.slow

SAMPLE = [
    "right/cp874_cookie.py",
    "right/worker_thread.py",
    "right/writes_log_file.py",
    "wrong/feedback_or_initial.py",
    "broken/missing_colon.py",
    "unruly/busy_loop.py",
    "unruly/growing_list.py",
    "unruly/swallows_base_exception.py",
    "unruly/waits_for_input.py",
]
# With short lines, a slow machine would run out of time before it has printed too much.
FLOOD = "def agent_loop(*arguments, **options):\n    while True:\n        print('.' * 10**5)\n"


def verdicts(result):
    assert result.returncode == 0, result.stderr
    return {
        report["submission"]: (
            report["score"],
            report["error"],
            report["mistakes"],
            [check["status"] for check in report["checks"]],
        )
        for report in map(json.loads, result.stdout.splitlines())
    }


def test_the_verdicts_are_those_of_confined_linux(system, dojo):
    for folder in (system.cwd / "class", dojo.cwd / "class"):
        folder.mkdir()
        (folder / "flood.py").write_text(FLOOD)
        for name in SAMPLE:
            shutil.copy(CORPUS / name, folder / name.replace("/", "-"))
    arguments = ["grade", "63", "class", "--json", "--seed", "7"]

    here = verdicts(system(*arguments, "--unconfined"))

    assert here == verdicts(dojo(*arguments))
    assert [score == 100 for score, *_ in here.values()].count(True) == 3
    assert len(here) == len(SAMPLE) + 1


def test_grading_a_class_needs_unconfined_spelled_out(system):
    shutil.copy(CORPUS / SAMPLE[0], system.cwd)

    result = system("grade", "63", ".")

    assert (result.returncode, result.stdout) == (2, "")
    assert "--unconfined" in result.stderr
