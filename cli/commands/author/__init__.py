import click

from dojo.cli.commands.author import check, import_


@click.group(commands={"check": check.command, "import": import_.command})
def command() -> None:
    """Write, import and prove quests.

    Example: dojo author new my-quest
    """
