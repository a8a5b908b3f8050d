"""Student code is cut off from the terminal that dojo was started in."""

import os
import subprocess
import sys

from classes import scale_quest

IN_A_TERMINAL = """
import os, pathlib, sys, psutil
from dojo.grader import Grader, load_quest

os.close(os.open(sys.argv[1], os.O_RDWR))  # the first that a session opens becomes its own
with Grader(load_quest(pathlib.Path(sys.argv[2]))) as grader:
    grader.grade({"problem.py": b""}, 0)
    [judge] = psutil.Process().children()
    [fork_server] = [one for one in judge.children() if os.getpgid(one.pid) != os.getpgrp()]
    print(bool(judge.terminal()), fork_server.terminal())
"""


def test_the_process_that_starts_students_has_no_terminal(tmp_path):
    ends = os.openpty()
    command = [sys.executable, "-c", IN_A_TERMINAL, os.ttyname(ends[1]), scale_quest(tmp_path)]

    said = subprocess.run(command, start_new_session=True, capture_output=True, text=True)

    for end in ends:
        os.close(end)
    assert said.stdout == "True None\n", said.stderr
