import subprocess
import sys

import pytest
from support import QUESTS, write_files

from dojo.grader import load_quest, student_files


@pytest.mark.slow
@pytest.mark.parametrize(
    "manifest", sorted(QUESTS.glob("*/quest.toml")), ids=lambda m: m.parent.name
)
def test_plain_pytest_finds_and_passes_them(dojo, manifest):
    quest = load_quest(manifest.parent)
    files = student_files(quest)
    write_files(dojo.cwd, files | dict(quest.answers("solutions")["reference"]))
    bare = dojo.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=dojo.cwd,
        env=bare,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stdout
    assert len(files["test.py"].splitlines()) < len(quest.read("visible.py").splitlines()) + 10
