"""Exceptions cross as real exceptions, so that `except` and `pytest.raises` work on them."""

from contextlib import suppress
from typing import Any


def take_apart(error: BaseException) -> tuple[Any, ...]:
    try:
        text = str(error)
    except Exception:
        text = ""
    attributes = tuple(
        (name, value)
        for name, value in vars(error).items()
        if not name.startswith("_") or name == "__notes__"
    )
    # OSError keeps its file name out of `args`, and only `__reduce__` has it.
    arguments = _builtin_base(type(error)).__reduce__(error)[1]
    if isinstance(error, BaseExceptionGroup):
        arguments = (error.message, error.exceptions)
    return arguments, error.args, attributes, text, error.__cause__


def build(cls: type[BaseException], parts: Any) -> BaseException:
    """An instance of `cls` on which only built-in code has run."""
    arguments, args, attributes, text, cause = parts
    if type(text) is not str or type(arguments) is not tuple or type(args) is not tuple:
        raise TypeError("these are not the parts of an exception")
    base = _builtin_base(cls)
    error: BaseException = base.__new__(cls, *arguments)
    # A subclass may have given its base other arguments than the base's own constructor takes.
    with suppress(TypeError):
        base.__init__(error, *arguments)
    error.args, error.__cause__ = args, cause
    for name, value in attributes:
        # A method such as `with_traceback` stays the class's own.
        if name == "__notes__" or not (name.startswith("_") or hasattr(BaseException, name)):
            vars(error)[name] = value
    if base is not cls:
        vars(error)["_dojo_text"] = text
    return error


def _builtin_base(cls: type) -> Any:
    return next(
        base
        for base in cls.__mro__
        if issubclass(base, BaseException) and type(base) is type and base.__module__ == "builtins"
    )
