import click

from dojo.cli.commands.author import check


@click.group(commands={"check": check.command})
def command() -> None:
    """Write, import and prove quests.

    Example: dojo author new my-quest
    """
