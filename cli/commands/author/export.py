from pathlib import Path

import click

from dojo.cli.commands.options import complete_quest, json_option, lang_option, language

_NEXT_STEPS = {
    "gradescope": "Upload it under Configure Autograder. It has the checks, so keep it private.",
    "github": "Push it to GitHub as a template repository. It has no solutions or secret checks.",
    "handout": "It has no solutions or secret checks. Students start with: dojo download {dest}",
}


@click.command()
@click.argument("name", metavar="QUEST", shell_complete=complete_quest)
@click.argument("dest", type=click.Path(path_type=Path))
@click.option(
    "--for",
    "target",
    type=click.Choice(list(_NEXT_STEPS)),
    required=True,
    help="An autograder zip, a student's repository, or a copy of the quest to give out.",
)
@json_option
@lang_option
def command(name: str, dest: Path, target: str, as_json: bool) -> None:
    """Use a quest without a class server.

    DEST is a new zip file for Gradescope. Otherwise it is a new or empty folder, or a zip if its
    name ends in .zip.

    Example: dojo author export 63 autograder.zip --for gradescope
    """
    from dojo.cli import MARKER
    from dojo.cli.local.new_folder import fill, require_free
    from dojo.cli.local.settings import resolve_quest
    from dojo.cli.local.workspace import new_marker
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json
    from dojo.cli.screens.publishing import show_left_out
    from dojo.grader import DojoError, authoring, stray_files, student_files

    quest, lang = resolve_quest(name), language()
    is_zip = target == "gradescope" or dest.suffix.lower() == ".zip"
    require_free(dest, "Give a new name, or move that away first.")
    if is_zip and dest.is_dir():
        raise DojoError(
            f"{dest} is a folder, and this export is one zip file.",
            next_step=f"Give the file's name, such as: {dest / f'{quest.id}.zip'}",
        )
    strays = stray_files(quest)
    files, notes = authoring.copy_of(quest, secret=target == "gradescope")
    if target == "gradescope":
        files = authoring.gradescope_files(quest, files, lang)
        notes += authoring.gradescope_advice(quest)
    elif target == "github":
        marker = new_marker(quest, f"{authoring.TOOLS}/{quest.id}", student_files(quest, lang))
        files = {**authoring.github_files(quest, files, lang), MARKER: marker}
    elif is_zip:
        # A quest is known by its folder's name, and a download may rename the zip.
        files = authoring.inside(quest.id, files)
    if is_zip:
        fill(dest.parent, {dest.name: authoring.zipped(files)})
    else:
        fill(dest, files)
    if as_json:
        written = {"path": str(dest), "files": sorted(files), "left_out": strays, "notes": notes}
        print_json({"quest": quest.id, "for": target, **written})
        return
    if strays:
        show_left_out(quest.id, strays)
    for line in (f"Wrote {dest}.", _NEXT_STEPS[target].format(dest=f'"{dest}"'), *notes):
        say(line)
