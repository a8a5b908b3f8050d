"""Ways in for teachers and for programs."""

from pathlib import Path
from typing import Literal

import click

from dojo.cli.classes.options import data_option


@click.command()
@data_option
@click.option("--server", metavar="URL", help="The class's address, if a proxy stands in front.")
@click.option("--sign-out", is_flag=True, help="First sign out every teacher, and end older links.")
def link(data: Path, server: str | None, sign_out: bool) -> None:
    """Print a link that signs one teacher in, once, within a day.

    Example: dojo class link --data my-class
    """
    from dojo.cli.classes.teacher import opened

    with opened(data) as db:
        from dojo.server.accounts import new_teacher_link, revoke_tokens
        from dojo.server.course import get_course

        if sign_out:
            revoke_tokens(db, "teacher", "link")
        click.echo((server or get_course(db).address).rstrip("/") + new_teacher_link(db))


@click.command()
@click.argument("purpose", type=click.Choice(["publish", "metrics"]))
@data_option
@click.option("--replace", is_flag=True, help="First end the other tokens for this purpose.")
def token(purpose: Literal["publish", "metrics"], data: Path, replace: bool) -> None:
    """Print a token for publishing quests from afar, or for reading /metrics.

    A quest's checks run unconfined on the server, so guard a token for publishing like a login
    to that machine.

    Example: dojo class token metrics --data my-class
    """
    from dojo.cli.classes.teacher import opened

    with opened(data) as db:
        from dojo.server.accounts import issue_token, revoke_tokens

        if replace:
            revoke_tokens(db, purpose)
        click.echo(issue_token(db, purpose))
