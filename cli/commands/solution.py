import click

from dojo.cli.options import optional_quest


@click.command()
@optional_quest
def command(name: str | None) -> None:
    """Show the reference solution of a quest that you have passed.

    This works in a class, once your teacher allows it. Your own files stay as they are.

    Example: dojo solution 63
    """
    from dojo.cli.classes.backend import ClassBackend
    from dojo.cli.classes.login import require_login
    from dojo.cli.layout import say
    from dojo.cli.workspace import find_workspace

    files = ClassBackend(require_login()).solution(name or find_workspace().quest.id)
    for path, content in files.items():
        say(f"# {path}\n{content.decode('utf-8-sig', errors='replace')}")
