"""Started by the judge as `python -m dojo.grader.student MODE SETUP [RUN_FOLDER]`."""

import os
import sys

from dojo.grader.student.runtime import Setup, run_student

setup = Setup.from_argument(sys.argv[2])
if sys.argv[1] == "nursery":
    from dojo.grader.student.nursery import fork_on_request

    fork_on_request(setup)
else:
    run_student(setup, sys.argv[3], os.dup(0), os.dup(1), None)
