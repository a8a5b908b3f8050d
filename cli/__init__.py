"""The `dojo` command: arguments in, screens out."""

import os
import sys

MARKER = ".dojo.json"  # the file that makes a folder a student's

# Editors put the open folder on PYTHONPATH, where a scratch random.py would replace Python's own.
sys.path[:] = [entry for entry in sys.path if not os.path.exists(os.path.join(entry, MARKER))]
