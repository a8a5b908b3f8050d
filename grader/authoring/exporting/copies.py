"""The copy of a quest that an export holds, and the proof that it is safe and whole."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from dojo.grader.authoring.check.leaks import leaks
from dojo.grader.errors import DojoError, QuestFault
from dojo.grader.judge.client import Grader
from dojo.grader.quest.bundle import extract, pack
from dojo.grader.quest.declared import students_part
from dojo.grader.quest.folder import REFERENCE, Files, Quest, load_quest, read_folder
from dojo.grader.quest.packages import missing_packages
from dojo.grader.report.model import Report

_SEED = 1


class Copy(NamedTuple):
    files: Files
    doubts: list[str]  # for the teacher


def copy_of(quest: Quest, *, secret: bool) -> Copy:
    """With `secret` it is for a grader that students cannot read. It never has an answer."""
    files = dict(students_part(quest))
    if not secret:
        if found := [f"{each.file}:{each.line}: {each.message}" for each in leaks(quest)]:
            raise _refusal(quest, "\n".join(found))
    elif quest.unsafe_secrets:
        raise _refusal(quest, quest.unsafe_secrets)
    else:
        files |= inside("secret", read_folder(quest.path / "secret"))
    return Copy(files, _try_out(quest, pack(files), secret))


def inside(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _try_out(quest: Quest, bundle: bytes, secret: bool) -> list[str]:
    if missing := missing_packages(quest.manifest.packages):
        return [f"The copy was not tried, since this machine lacks {', '.join(missing)}."]
    reference = quest.answers("solutions").get(REFERENCE)

    def grade(with_quest: Quest) -> Report:
        with Grader(with_quest, secret=secret, once=True) as grader:
            return grader.grade(reference or quest.starter(), _SEED)

    with tempfile.TemporaryDirectory(prefix="dojo-export-") as scratch:
        folder = Path(scratch, quest.id).resolve()
        extract(bundle, folder)
        try:
            report = grade(load_quest(folder))
        except QuestFault as fault:
            raise _refusal(quest, fault.message.replace(str(folder), quest.id)) from None
    if report.passed:
        return []
    if report.score != grade(quest).score:
        raise _refusal(quest, "Its checks need a file that it does not declare.")
    return [f"The reference solution scores only {report.score}."] if reference else []


def _refusal(quest: Quest, reason: str) -> DojoError:
    return DojoError(
        f"{quest.id} cannot be exported, so nothing was written.\n{reason}",
        next_step=f"Fix that, and see what else is wrong with: dojo author check {quest.path}",
    )
