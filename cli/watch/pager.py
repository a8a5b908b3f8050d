"""Reading a long text a screen at a time."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress

import click

from dojo.cli.screens.full_screen import SCROLLS, full_screen
from dojo.cli.screens.layout import Lines, colour_allowed, show
from dojo.cli.watch.keys import read_keys, single_keys
from dojo.grader import N_, _

_KEYS = N_("Space next page   b page back   arrows scroll   q quit")
_RESIZE_SECONDS = 0.05


def page_through(page: Callable[[], Lines], on_terminal: bool) -> None:
    """In the user's own PAGER, or in ours: Windows has only `more`, which garbles Thai."""
    lines = page()
    is_dumb = os.environ.get("TERM") == "dumb"
    if not on_terminal or is_dumb or len(lines) < shutil.get_terminal_size().lines:
        show(lines)
    elif os.environ.get("PAGER"):
        click.echo_via_pager("\n".join(lines), color=None if colour_allowed() else False)
    else:
        with suppress(KeyboardInterrupt), single_keys(), full_screen(_(_KEYS)) as display:
            display.open(page, "")
            while "q" not in (keys := read_keys(_RESIZE_SECONDS)):
                display.fit()
                for key in filter(SCROLLS.__contains__, keys):
                    display.scroll(key)
