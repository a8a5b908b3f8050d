import click

from dojo.cli.commands.author import check, export, import_, new, preview, publish, translate


@click.group(
    commands={
        "check": check.command,
        "export": export.command,
        "import": import_.command,
        "new": new.command,
        "preview": preview.command,
        "publish": publish.command,
        "translate": translate.command,
    }
)
def command() -> None:
    """Write, import and prove quests.

    Example: dojo author new my-quest
    """
