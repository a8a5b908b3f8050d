"""Backups, and moving to PostgreSQL."""

from pathlib import Path

import click

from dojo.cli.classes.options import data_option, existing_file, new_file


@click.command()
@click.argument("file", type=new_file, required=False)
@data_option
def backup(file: Path | None, data: Path) -> None:
    """Copy the whole class into one new file. The server can keep running.

    The file holds students' work and secret checks, so keep it private.

    Example: dojo class backup monday.sqlite3 --data my-class
    """
    import time

    from dojo.cli.classes.teacher import opened

    file = file or Path(time.strftime("class-%Y-%m-%d-%H%M%S.sqlite3"))
    with opened(data) as db:
        from dojo.server.backups import back_up

        _report(f"Saved to {file}", back_up(db, file))


@click.command()
@click.argument("file", type=existing_file)
@data_option
def restore(file: Path, data: Path) -> None:
    """Make a class from a backup, in a new folder or an empty PostgreSQL database.

    Codes and logins work as they did. A class that has students is never overwritten.

    Example: dojo class restore monday.sqlite3 --data restored-class
    """
    from dojo.cli.classes.teacher import require_extra, storage_errors

    require_extra()
    from dojo.server import backups
    from dojo.server.classroom import locate

    with storage_errors():
        _report("Restored", backups.restore(file, lambda: locate(data, create=True)))


@click.command()
@data_option
def move(data: Path) -> None:
    """Move the class in a folder, whole, to the PostgreSQL at DOJO_DATABASE_URL.

    Stop the server first. Codes, logins, receipts and waiting work all carry over.

    Example: dojo class move --data my-class
    """
    import os
    from contextlib import closing

    from dojo.cli.classes.teacher import require_extra, storage_errors

    require_extra(scale=True)
    from dojo.server import backups
    from dojo.server.classroom import DATABASE_URL, in_folder, in_postgresql

    target = in_postgresql(os.environ.get(DATABASE_URL, ""))
    with storage_errors(), closing(in_folder(data)) as source, closing(target):
        _report(f"Moved to {target}", backups.move(source, target))


def _report(what: str, rows: dict[str, int]) -> None:
    from dojo.cli.layout import say

    counts = ", ".join(f"{name} {rows[name]:,}" for name in ("students", "quests", "submissions"))
    say(f"{what}: {counts}.")
