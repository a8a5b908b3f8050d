"""Ends a spawned student process whose judge was killed. On Windows its Job does that."""

import _thread
import os
import sys
from time import sleep

_SIGKILL = 9


def end_with_parent() -> None:
    """macOS has no signal for a parent's death, so a thread looks out for it."""
    if sys.platform == "win32":
        return
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            sleep(0.5)
        try:
            os.killpg(os.getpid(), _SIGKILL)
        finally:
            os._exit(0)

    _thread.start_new_thread(watch, ())
