"""A file or a folder that a teacher's or an author's command reads."""

from pathlib import Path
from typing import Any

import click


class InputPath(click.Path):
    """A device such as /dev/zero has no end, so reading it would fill the memory or the disk."""

    def __init__(self, *, dir_okay: bool = True) -> None:
        super().__init__(exists=True, dir_okay=dir_okay, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        if isinstance(path, Path) and (path.is_char_device() or path.is_block_device()):
            self.fail(f"{path} is a device. Give an ordinary file.", param, ctx)
        return path
