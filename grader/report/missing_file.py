"""Telling a student that a file which they have, such as .env, is not there for the checks."""

import re
from collections.abc import Iterable

from dojo.grader.language import N_
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.report.model import Check
from dojo.grader.report.verdict import diagnosed

_NOT_FOUND = re.compile(
    r"Your (?:code raised|program crashed with) FileNotFoundError: .*['/\\](?P<name>[^'/\\\n]+)'$",
    re.MULTILINE,
)


def explain_missing_file(check: Check, quest: Quest, files: Files) -> None:
    """Only if the student's code names the file. One that the checks name is part of the task."""
    found = _NOT_FOUND.match(check.message)
    if not found or check.status != "crashed":
        return
    name = found["name"]
    if _is_named(name, files.values()) and not _is_named(name, quest.hidden.values()):
        rest = check.message[found.end() :]
        check.message = (
            N_("Your code opens {name}, which is not handed in.").format(name=name) + rest
        )
        diagnosed(check, quest, "file-not-handed-in")


def _is_named(name: str, sources: Iterable[bytes]) -> bool:
    quoted = re.compile(rb"""["'/\\]%b["']""" % re.escape(name.encode()))
    return any(map(quoted.search, sources))
