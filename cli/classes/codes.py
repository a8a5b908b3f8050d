"""Showing access codes, which can be seen only once."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from dojo.cli.layout import say, show, table
from dojo.cli.output import print_json
from dojo.grader.spreadsheet import BYTE_ORDER_MARK, csv_line

if TYPE_CHECKING:
    from dojo.server.students import Invitation


def hand_out(issue: Callable[[], list["Invitation"]], output: Path | None, as_json: bool) -> int:
    """Issue codes and show them. The file is made first, so a bad path wastes no codes."""
    if output:
        os.close(os.open(output, os.O_CREAT | os.O_EXCL, 0o600))
    try:
        rows = [(one.name, one.email, one.code) for one in issue()]
    except BaseException:
        if output:
            output.unlink()
        raise
    header = ("name", "email", "code")
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif rows:
        show(table([name.title() for name in header], rows, flexible=0))
        say("\nEach code is shown only now. A student joins with: dojo login CODE --server URL")
    if output:
        output.write_bytes((BYTE_ORDER_MARK + "".join(map(csv_line, [header, *rows]))).encode())
    return len(rows)
