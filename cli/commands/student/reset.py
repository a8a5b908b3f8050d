import click

from dojo.cli.commands.options import language
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@click.argument("names", metavar="[FILE]...", nargs=-1, type=click.Path())
def command(names: tuple[str, ...]) -> None:
    """Start this quest again, keeping a backup.

    Puts back every file of the download, or only those that you name. What you had written is
    kept beside each, as in problem.py.1.bak.

    Example: dojo reset test.py
    """
    import os
    from pathlib import Path

    from dojo.cli.local.workspace import find_workspace
    from dojo.cli.screens.work import show_replaced
    from dojo.grader import DojoError, student_files

    workspace = find_workspace()
    files = student_files(workspace.quest, language())
    chosen = {}
    for name in names:
        known = name if name in files else Path(os.path.relpath(name, workspace.root)).as_posix()
        if known not in files:
            raise DojoError(
                _("{name} is not one of this quest's files: {files}.").format(
                    name=name, files=", ".join(sorted(files))
                ),
                next_step=_("Name one of them, or put them all back with: dojo reset"),
            )
        chosen[known] = files[known]
    show_replaced(workspace.reset(chosen or files), _("as it was downloaded"))
