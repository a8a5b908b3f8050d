"""Lines of text for a terminal: wrapped and aligned by the cells that each character takes.

Tables, bars and lessons are drawn by rich, in `drawing.py`. Plain text is wrapped here, since rich
breaks Chinese before its punctuation.
"""

import locale
import os
import re
import shutil
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import click
from rich.cells import cell_len, chop_cells

from dojo.cli.local.encoding import can_show, encodable
from dojo.cli.screens.output import printable

Lines = list[str]

WIDEST = 100
NARROWEST = 30
# The older Windows console starts a new line as soon as its last column is written.
_EDGE = 1 if sys.platform == "win32" else 0
_CHINESE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
# Chinese has no spaces: a line may end at any character, but keeps its punctuation with it.
_WORD = f" *(?:[（「『“]*[{_CHINESE}]|[^ {_CHINESE}]+)[，。、；：！？）」』”]*"

# A letter, with the vowels and marks that are written before it, on it and after it.
_THAI_CLUSTER = "[\u0e40-\u0e44]?.[\u0e30-\u0e3a\u0e45-\u0e4e]{0,4}"


class Symbols(NamedTuple):
    passed: str
    failed: str
    ready: str
    locked: str


def symbols() -> Symbols:
    fancy = Symbols("✓", "✗", "→", "·")
    # In the C locale Python writes UTF-8 all the same, whatever the terminal can show.
    plain_locale = sys.platform != "win32" and "utf" not in locale.getencoding().lower()
    if plain_locale or not can_show("".join(fancy)):
        return Symbols("+", "x", ">", ".")
    return fancy


def width() -> int:
    return max(NARROWEST, min(shutil.get_terminal_size().columns - _EDGE, WIDEST))


def shown(text: str) -> str:
    """Text as it will reach the terminal, so that it can be measured."""
    return encodable(printable(text)).replace("\t", "    ")


def one_line(text: str) -> str:
    return shown(text).replace("\n", "\\n")


def wrap(text: str, indent: int = 0, lead: str = "", **style: Any) -> Lines:
    """Fill the screen's width. Later lines start under the end of `lead`."""
    margin = indent + cell_len(lead)
    lines = [
        line
        for paragraph in shown(text).split("\n")
        for line in fill(paragraph, max(10, width() - margin))
    ]
    starts = [" " * indent + lead] + [" " * margin] * (len(lines) - 1)
    lines = [(start + line).rstrip() for start, line in zip(starts, lines, strict=True)]
    return [click.style(line, **style) for line in lines] if style else lines


def fill(text: str, cells: int) -> Lines:
    if cell_len(text) <= cells:
        return [text]
    lines = [""]
    for word in re.findall(_WORD, text):
        if cell_len(lines[-1]) + cell_len(word) <= cells:
            lines[-1] += word
            continue
        if not lines[-1]:
            lines.pop()
        lines += _chopped(word.lstrip(" "), cells)
    return lines


def _chopped(word: str, cells: int) -> Lines:
    """Thai has no spaces in a phrase. A long one is cut, but no letter loses its vowel."""
    if not re.search("[ก-๛]", word):
        return chop_cells(word, cells)
    lines = [""]
    for cluster in re.findall(_THAI_CLUSTER, word):
        if lines[-1] and cell_len(lines[-1] + cluster) > cells:
            lines.append("")
        lines[-1] += cluster
    return lines


def clip(text: str, cells: int) -> str:
    return text if cell_len(text) <= cells else chop_cells(text, max(2, cells - 3))[0] + "..."


def pad(text: str, cells: int) -> str:
    return text + " " * (cells - cell_len(text))


def colour_allowed() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(lines: Iterable[str], *, err: bool = False) -> None:
    click.echo("\n".join(lines), err=err, color=None if colour_allowed() else False)


def say(text: str, *, err: bool = False) -> None:
    """Print without wrapping, so that a path or a command can be pasted."""
    show([shown(text)], err=err)
