"""Noticing, under plain pytest, that a test uses an operator of one of the solution's classes."""

import sys
from collections.abc import Callable, Collection
from enum import Enum
from types import FrameType, FunctionType
from typing import Any

from dojo.grader.boundary.operations import OPERATORS


def spy_on_operators(files: Collection[str], notice: Callable[[], None]) -> None:
    """What the solution does with its own objects does not count."""

    def spying(method: FunctionType) -> Callable[..., Any]:
        def spy(*args: Any) -> Any:
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_code.co_filename not in files:
                frame = frame.f_back
            if frame is None:
                notice()
            return method(*args)

        return spy

    modules = [
        m for m in list(sys.modules.values()) if getattr(m, "__dict__", {}).get("__file__") in files
    ]
    classes = [
        value for module in modules for value in vars(module).values() if isinstance(value, type)
    ]
    names = {module.__name__ for module in modules}
    for cls in {cls for cls in classes if cls.__module__ in names}:
        for name in OPERATORS:
            method = getattr(cls, name, None)
            if isinstance(method, FunctionType) and method is not getattr(Enum, name, None):
                setattr(cls, name, spying(method))
