import click

from dojo.cli.commands.options import complete_quest, json_option


@click.command()
@click.argument("name", metavar="QUEST", shell_complete=complete_quest)
@click.argument("lang")
@json_option
def command(name: str, lang: str, as_json: bool) -> None:
    """Start a translation of a quest, or list what one lacks.

    It writes quest.LANG.toml, with a blank for each text. If that file is already there, it
    changes nothing and prints the lines to add.

    Example: dojo author translate my-quest th
    """
    from dojo.cli.local.language import checked_language
    from dojo.cli.local.settings import resolve_quest
    from dojo.cli.screens.layout import show, shown
    from dojo.cli.screens.output import print_json
    from dojo.grader.authoring import start_translation

    quest, lang = resolve_quest(name), checked_language(lang)
    skeleton = start_translation(quest, lang)
    if as_json:
        print_json(skeleton)
        return
    if skeleton.written:
        lines = [f"Wrote {quest.path / skeleton.file}. Fill in each blank."]
    elif skeleton.lacking:
        lines = [f"Add these to [checks] in {skeleton.file}:", "", *skeleton.lines, ""]
    else:
        lines = [f"[checks] in {skeleton.file} has every entry."]
    lines += [
        f'Once {skeleton.file} matches quest.toml, it must have: english = "{skeleton.english}"',
        f"Translate lesson.md as lesson.{lang}.md, with this first line: {skeleton.lesson_stamp}",
        f"Then run: dojo author check {name}",
    ]
    show([shown(line) for line in lines])
