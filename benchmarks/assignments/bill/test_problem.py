import subprocess
import sys

import pytest

CASES = [
    *[(total, 1, f"Each pays {total}.00") for total in (0, 7, 50, 99)],
    *[(90, people, f"Each pays {90 // people}.00") for people in (2, 3, 9)],
    *[(total, 2, f"Each pays {total * 11 // 20}.00") for total in (100, 200, 1000)],
    *[(10, people, "Nobody can pay.") for people in (0, -1)],
]


@pytest.mark.parametrize(("total", "people", "ending"), CASES)
def test_the_share(total, people, ending):
    run = subprocess.run(
        [sys.executable, "problem.py"], input=f"{total}\n{people}\n", capture_output=True, text=True
    )
    assert run.stdout.strip().endswith(ending)
