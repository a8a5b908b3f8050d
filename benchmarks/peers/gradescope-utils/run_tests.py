"""Grade problem.py in this folder, into results.json."""

from pathlib import Path
from unittest import TestLoader

from gradescope_utils.autograder_utils import json_test_runner

with Path("results.json").open("w") as file:
    runner = json_test_runner.JSONTestRunner(file, visibility="visible")
    runner.run(TestLoader().discover(start_dir="tests"))
