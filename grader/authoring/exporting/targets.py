"""The files of each kind of export."""

import io
import shlex
import stat
import sys
import zipfile

from packaging.requirements import Requirement

from dojo.grader.authoring.exporting.copies import inside
from dojo.grader.language import ENGLISH, _, nearest_language, speaking
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.quest.scaffold import student_files
from dojo.grader.quest.wheel import student_wheel
from dojo.templates import render

# In a student's repository, this holds the quest and dojo itself.
TOOLS = ".dojo"
# The one that the quest was tried on.
_PYTHON = "{}.{}".format(*sys.version_info)
# Debian and Ubuntu give this number to no ordinary account.
_STUDENT_UID = 61000
_GRADESCOPE_MEMORY_MB, _JUDGE_MEMORY_MB = 768, 250


def gradescope_files(quest: Quest, copy: Files, lang: str) -> Files:
    place = f"quest/{quest.id}"
    values = {
        "python": _PYTHON,
        "uid": _STUDENT_UID,
        "lang": shlex.quote(lang),
        "quest": shlex.quote(f"source/{place}"),
    }
    scripts = ("setup.sh", "run_autograder")
    return {
        **{name: render(f"gradescope/{name}.j2", **values).encode() for name in scripts},
        **_installer(quest, "."),
        **inside(place, copy),
        **inside("starter", quest.starter()),
    }


def gradescope_advice(quest: Quest) -> list[str]:
    needed = quest.manifest.limits.memory_mb + _JUDGE_MEMORY_MB
    if needed <= _GRADESCOPE_MEMORY_MB:
        return []
    return [f"In the assignment's settings, give the autograder at least {needed} MB of memory."]


def github_files(quest: Quest, copy: Files, lang: str) -> Files:
    with speaking(nearest_language(lang) or ENGLISH):
        advice = _on_github()
        words = {
            "lang": lang,
            "passed": _("Every check passes"),
            "failed": _("Some checks do not pass yet"),
            "not_graded": _("This work could not be graded"),
        }
    quoted = {name: shlex.quote(text) for name, text in words.items()}
    workflow = render("github/checks.yml.j2", python=_PYTHON, **quoted)
    work = student_files(quest, lang)
    return {
        **work,
        "README.md": work["README.md"] + advice.encode(),
        ".github/workflows/checks.yml": workflow.encode(),
        ".gitignore": render("github/gitignore.j2").encode(),
        # git on Windows would otherwise change the line endings of files that checks compare.
        ".gitattributes": b"* -text\n",
        **inside(TOOLS, _installer(quest, f"./{TOOLS}")),
        **inside(f"{TOOLS}/{quest.id}", copy),
    }


def zipped(files: Files) -> bytes:
    """Scripts can be run once it is unpacked, whichever system made it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix
            entry.external_attr = (stat.S_IFREG | (0o755 if content[:2] == b"#!" else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _installer(quest: Quest, folder: str) -> Files:
    """dojo and the quest's packages, for a pip that will find these files in `folder`."""
    name, wheel = student_wheel()
    lines = [f"{folder}/{name}", *(str(Requirement(text)) for text in quest.manifest.packages)]
    return {name: wheel, "requirements.txt": "".join(f"{line}\n" for line in lines).encode()}


def _on_github() -> str:
    paragraphs = [
        "## GitHub",
        _(
            "To hand in your work, commit and push it. Each push runs the checks. To see the "
            "result, open the Actions tab and choose the newest run."
        ),
        _("To get dojo on your own computer, run this in this folder, with Python 3.11 or later:"),
        f"    pip install -r {TOOLS}/requirements.txt",
    ]
    return "".join(f"\n{paragraph}\n" for paragraph in paragraphs)
