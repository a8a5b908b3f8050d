"""Runs a statement that awaits outside a function, as a notebook allows."""

import __future__

import ast
import asyncio
import sys

# One loop for all of them, since what one statement opens may be tied to it.
_RUNNER = asyncio.Runner()


def run(source: str, lines_above: int) -> None:
    """As if it stood in the caller's file, below that many lines."""
    caller = sys._getframe(1)
    source, path = "\n" * lines_above + source, caller.f_code.co_filename
    features = caller.f_code.co_flags & __future__.annotations.compiler_flag
    flags = features | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(source, path, "exec", flags, dont_inherit=True)
    _RUNNER.run(eval(code, caller.f_globals))
