"""The arguments of the commands that read a folder or a zip of submissions."""

from pathlib import Path

import click

from dojo.grader import DojoError

zip_encoding_option = click.option(
    "--zip-encoding",
    default="utf-8",
    metavar="NAME",
    help="For file names that come out garbled. Such as cp874 (Thai) or gbk (Chinese).",
)


def check_submissions(path: Path, zip_encoding: str, command: str) -> None:
    if not (path.is_dir() or path.is_file()):
        raise DojoError(
            f"There is no folder or file {path}.",
            next_step=f"Give the folder or zip of submissions, such as: "
            f"dojo {command} 63 class.zip",
        )
    try:
        "".encode(zip_encoding)
    except LookupError:
        raise DojoError(
            f"There is no text encoding {zip_encoding!r}.",
            next_step="Try cp874 for Thai, gbk or big5 for Chinese, or cp932 for Japanese.",
        ) from None
