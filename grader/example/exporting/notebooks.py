"""Grading puts up with what only a notebook can run. A project must run as plain Python."""

from dojo.grader.errors import DojoError
from dojo.grader.judge.client import grade
from dojo.grader.language import _
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.quest.notebook.marks import is_from_a_notebook
from dojo.grader.quest.notebook.statements import UNREADABLE


def require_plain_python(quest: Quest, work: Files) -> None:
    notebooks = [content for name, content in work.items() if is_from_a_notebook(name, content)]
    if not notebooks:
        return
    lines = [line for content in notebooks for line in _of_a_notebook(content)]
    if lines := lines or [part.frame.source for part in grade(quest, work, 1).left_out]:
        raise DojoError(
            _("Nothing was exported: this line does not run outside a notebook: {line}").format(
                line=lines[0].strip()[:200]
            ),
            next_step=_(
                "Copy your answer into {file}, without such lines. Then run dojo submit, and "
                "export again."
            ).format(file=quest.manifest.files[0]),
        )


def _of_a_notebook(content: bytes) -> list[str]:
    lines = [line.decode(errors="replace") for line in content.splitlines()]
    try:
        compile(content, "<cell>", "exec", dont_inherit=True)
    except UNREADABLE as error:
        return [lines[min(getattr(error, "lineno", None) or 1, len(lines)) - 1]]
    return [line for line in lines if "get_ipython()." in line.partition("#")[0]]
