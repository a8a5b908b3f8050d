import json
import subprocess
import sys


def test_a_notebook_is_the_work_until_the_python_file_is_edited(dojo, tmp_path):
    dojo("download", "63", cwd=tmp_path)
    folder = tmp_path / "quest-63-agent-loop"
    source = "!ls\ndef agent_loop(generator, reviewer, max_iterations=5):\n    return drat"
    cells = [{"cell_type": "code", "source": each} for each in ("1 / 0", source)]
    (folder / "Untitled0.ipynb").write_text(json.dumps({"cells": cells}))
    assert "Untitled0.ipynb, rename that file to problem.ipynb" in dojo("test", cwd=folder).stdout
    (folder / "Untitled0.ipynb").rename(folder / "problem.ipynb")

    shown = dojo("test", cwd=folder).stdout
    assert "problem.ipynb, cell 1, line 1: the file crashed" in shown
    assert "problem.ipynb, cell 2, line 3, in agent_loop" in shown
    assert "Edit problem.ipynb" in shown
    visible = subprocess.run([sys.executable, "test.py"], cwd=folder, capture_output=True)
    assert b"This checks problem.py, not problem.ipynb" in visible.stdout

    (folder / "problem.ipynb").write_text("{")
    assert "problem.ipynb is damaged" in dojo("submit", cwd=folder).stderr
    (folder / "problem.py").write_text("a = 1")
    assert "problem.py has no agent_loop" in dojo("test", cwd=folder).stdout
