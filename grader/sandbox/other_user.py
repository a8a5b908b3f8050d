"""Confinement where Linux has no Landlock: student code runs as another user, under seccomp.

File modes then do Landlock's job, so this suits only a machine that root has set up to grade one
submission, such as Gradescope's container. The filter still refuses processes, links and sockets.
"""

import os
from pathlib import Path

from dojo.grader.sandbox import capabilities, seccomp, syscalls
from dojo.grader.sandbox.kernel import call
from dojo.grader.sandbox.orphans import end_with_forking_parent
from dojo.grader.sandbox.shims import Shims

_PR_SET_NO_NEW_PRIVS = 38


class OtherUser:
    """For a student's process, in the place of a `Confinement`."""

    def __init__(self, uid: int, hidden: list[str]) -> None:
        self._uid, self._hidden = uid, hidden

    def enter(self, scratch: str) -> None:
        parent, uid = os.getppid(), self._uid
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
        # Linux forgets that wish when the user changes.
        end_with_forking_parent(parent)
        for path in self._hidden:
            if any(os.access(path, right) for right in (os.R_OK, os.W_OK, os.X_OK)):
                raise PermissionError(f"{path} is open to user {uid}. Close it with chmod o=")
        # A right answer would fail without these, and that must not become a score.
        for needed in (os.__file__, __file__, scratch):
            os.close(os.open(needed, os.O_RDONLY))
        _filter(syscalls.STUDENT, scratch)


def confine_judge_beside(uid: int, scratch: Path) -> Path:
    """Returns a folder for the judge alone. It reads the quest through root's group.

    What a check makes for the student's code must belong to that code's user, so the judge acts
    as that user. Its real and saved user stay root, which keeps its memory and signals its own.
    """
    private = scratch / "judge"
    private.mkdir()
    private.chmod(0o770)
    scratch.chmod(0o771)
    os.seteuid(uid)
    _filter(syscalls.JUDGE, str(scratch))
    return private


def _filter(policy: syscalls.Policy, scratch: str) -> None:
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    capabilities.keep_only(0)
    seccomp.Filter(policy).install()
    Shims({}, allows_moves=True).install(scratch)
