"""Runs a statement of a notebook inside an event loop, as Jupyter does."""

import __future__

import ast
import asyncio
import inspect
import sys
from types import CodeType
from typing import Any

# One loop for all of them, since what one statement opens may be tied to it.
_RUNNER = asyncio.Runner()


def run(source: str, lines_above: int) -> None:
    """As if it stood in the caller's file, below that many lines."""
    caller = sys._getframe(1)
    source, path = "\n" * lines_above + source, caller.f_code.co_filename
    features = caller.f_code.co_flags & __future__.annotations.compiler_flag
    flags = features | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(source, path, "exec", flags, dont_inherit=True)
    # A call of `asyncio.run` leaves none.
    asyncio.set_event_loop(_RUNNER.get_loop())
    try:
        _RUNNER.run(_evaluate(code, caller.f_globals))
        return
    except RuntimeError as error:
        if code.co_flags & inspect.CO_COROUTINE or not _wants_its_own_loop(error):
            raise
    exec(code, caller.f_globals)


async def _evaluate(code: CodeType, names: dict[str, Any]) -> None:
    if awaited := eval(code, names):
        await awaited


def _wants_its_own_loop(error: RuntimeError) -> bool:
    """Such as `asyncio.run`, which students make work in a notebook with nest_asyncio."""
    return "running" in str(error) and "loop" in str(error)
