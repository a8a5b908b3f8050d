"""Confines a student process on Linux, with no need for root."""

import os

from dojo.grader.sandbox import capabilities, landlock, seccomp
from dojo.grader.sandbox.kernel import call
from dojo.grader.sandbox.readable import Readable
from dojo.grader.sandbox.shims import Shims

_PR_SET_NO_NEW_PRIVS = 38


class Confinement:
    """Built once, in the process that forks the students' processes.

    It holds descriptors, which a child must leave open until `enter` has closed them.
    """

    def __init__(self, hidden: list[str]) -> None:
        import resource

        # A descriptor is held for each installed package, and some Pythons have a thousand.
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

        readable = Readable(hidden)
        self._rules = landlock.Rules()
        for path in readable.paths:
            self._rules.allow(path, landlock.READ)
        self._rules.allow(os.devnull, landlock.READ_FILE | landlock.WRITE_FILE)
        self._capabilities = capabilities.needed_to_read(readable.paths)
        self._filter = seccomp.Filter()
        self._shims = Shims(readable.listings)

    def enter(self, scratch: str) -> None:
        """Confine this process, which must have one thread, for good. Raises if a guard fails."""
        self._rules.allow(f"{scratch}/.", landlock.WORK)
        call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        capabilities.keep_only(self._capabilities)
        self._rules.enforce()
        self._filter.install()
        self._shims.install(scratch)
