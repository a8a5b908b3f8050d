"""Options that the commands of a class share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from dojo.cli.commands.input_path import InputPath

Command = TypeVar("Command", bound=Callable[..., None])


def _default_folder(ctx: click.Context, param: click.Parameter, value: Path | None) -> Path:
    from dojo.cli.local.settings import home

    return (value or home() / "class-data").expanduser().absolute()


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    envvar="DOJO_DATA",
    callback=_default_folder,
    help="The class's folder. The default is $DOJO_DATA, or else one in dojo's own folder.",
)
course_option = click.option(
    "--course",
    "slug",
    metavar="ID",
    envvar="DOJO_COURSE",
    help="The course, on a server that has several. The default is $DOJO_COURSE.",
)


def _covers_every_course(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value is not None:
        click.echo("This covers every course of the server, not only that one.", err=True)


every_course_option = click.option(
    "--course",
    metavar="ID",
    expose_value=False,
    callback=_covers_every_course,
    help="Makes no difference: every course is copied.",
)
teacher_option = click.option(
    "--teacher",
    metavar="NAME",
    help="Whose it is: a name or an address. If the course has no named staff, they join it.",
)
graders_option = click.option(
    "--graders",
    type=click.IntRange(1, 256),
    metavar="N",
    help="How many submissions to grade at once. The default is one for each core.",
)
existing_file = InputPath(dir_okay=False)
new_file = click.Path(dir_okay=False, path_type=Path)
codes_file_option = click.option(
    "--output", type=new_file, metavar="FILE", help="Also save the codes, as a new CSV file."
)


def connection_options(command: Command) -> Command:
    ca = click.option(
        "--ca", type=existing_file, metavar="FILE", help="Trust the class's own certificate."
    )
    allow_http = click.option(
        "--allow-http", is_flag=True, help="Use plain HTTP, which others on the network can read."
    )
    return ca(allow_http(command))
