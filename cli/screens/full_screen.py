"""One full screen: a page that scrolls, above a status line and the keys."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.cells import cell_len, chop_cells
from rich.layout import Layout
from rich.live import Live
from rich.text import Text

from dojo.cli.screens.drawing import console
from dojo.cli.screens.layout import Lines, wrap
from dojo.grader import _

SCROLLS = ("up", "down", "page up", "page down", "all up", "all down")


class Display:
    def __init__(self, live: Live, keys: str) -> None:
        self._keys = keys
        self._live = live
        self._size = live.console.size
        self._page: Callable[[], Lines] = list
        self._lines: Lines = []
        self._status = ""
        self._top = 0
        self._rows = 1

    def open(self, page: Callable[[], Lines], status: str) -> None:
        """Show a page from its top. It is laid out again if the window changes size."""
        self._page, self._top = page, 0
        self._lay_out()
        self.tell(status)

    def tell(self, status: str) -> None:
        self._status = status
        self._draw()

    def scroll(self, key: str) -> None:
        distance = {"page": max(1, self._rows - 1), "all": len(self._lines)}.get(key.split()[0], 1)
        self._top += distance if key.endswith("down") else -distance
        self._draw()

    def fit(self) -> None:
        if self._size != self._live.console.size:
            self._lay_out()
            self._draw()

    def _lay_out(self) -> None:
        self._size = self._live.console.size
        self._lines = [part for line in self._page() for part in _folded(line, self._size.width)]

    def _draw(self) -> None:
        footer = wrap(self._status, bold=True) + wrap(self._keys, dim=True)
        self._rows = rows = max(1, self._size.height - len(footer) - 1)
        self._top = max(0, min(self._top, len(self._lines) - rows))
        body = self._lines[self._top : self._top + rows]
        below = len(self._lines) - self._top - len(body)
        more = (
            _("-- {count} more lines: press Space or the arrow keys --").format(count=below)
            if below
            else ""
        )
        screen = Layout()
        screen.split_column(
            Layout(_text(body), size=rows), Layout(_text([click.style(more, "cyan"), *footer]))
        )
        self._live.update(screen, refresh=True)


def _folded(line: str, cells: int) -> Lines:
    """A line that is too long, as one of source code may be, goes on in the next."""
    plain = click.unstyle(line).rstrip()
    return [line] if cell_len(plain) <= cells else chop_cells(plain, cells)


def _text(lines: Lines) -> Text:
    return Text.from_ansi("\n".join(lines), no_wrap=True, overflow="crop")


@contextmanager
def full_screen(keys: str) -> Iterator[Display]:
    with Live(
        console=console(),
        screen=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as live:
        yield Display(live, keys)
