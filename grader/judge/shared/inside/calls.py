"""Notes a check's calls of the student's code, for the trace of a failure."""

import inspect
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from dojo.grader.boundary.encoder import ATOMS
from dojo.grader.judge.shared.inside.shortcuts import equals_anything, has_returned
from dojo.grader.report.trace import Entries, Entry

# Python is slower while it is traced, and that is on the student's time.
_MOST_EVENTS = 20_000
_MOST_ITEMS, _DEEPEST = 20, 3
_RESUMES = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Calls:
    def __init__(self, files: Container[str], coroutine: CodeType | None = None) -> None:
        """`coroutine` is the check's own, if it is async."""
        self.entries = Entries()
        self.used_student = False
        self.met_wildcard = False  # an object of the student's class that equals anything
        self.met_any = False  # `mock.ANY`, compared by the check itself
        self.is_unfinished = False  # the coroutine is known not to have reached its end
        self._awaited = coroutine
        self._files = files
        self._events = 0
        self._outermost: FrameType | None = None
        self._entry: Entry | None = None
        self._has_raised = False

    @contextmanager
    def noting(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            self.is_unfinished = bool(self._awaited) and sys.gettrace() == self._on_call
            sys.settrace(before)
            if self._outermost:
                # Python drops a trace function that fails, as it does when the stack is full.
                self.entries.clear()
            self._outermost = None

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        if self._outermost and code.co_filename not in self._files and self._events < _MOST_EVENTS:
            self._events += 1  # Nearly every call is of this kind: inside a library.
            return None
        if code is self._awaited:
            frame.f_trace_lines = False
            return self._on_leaving
        self.met_any |= code.co_qualname == "_ANY.__eq__" and not self._outermost
        if self._is_spent() or code.co_filename not in self._files:
            return None
        self.used_student = True
        if not self._outermost:
            self._outermost, self._entry, self._has_raised = frame, None, False
            if code.co_name.isidentifier() and not code.co_flags & _RESUMES:
                self._entry = self.entries.begin(*_call_in(frame))
        return self._on_step

    def _on_leaving(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "return" and has_returned(frame):
            self._awaited = None
        return self._on_leaving

    def _on_step(self, frame: FrameType, event: str, value: Any) -> Any:
        if self._is_spent() or frame is not self._outermost:
            return None if self._events > _MOST_EVENTS else self._on_step
        if event == "return":
            self._outermost = None
            self.met_wildcard |= value is True and equals_anything(frame)
            if self._entry and not self._has_raised:
                is_new = frame.f_code.co_name == "__init__"
                made = frame.f_locals.get("self") if is_new else value
                self._entry.returned(_sketch(made), may_change=False)
        elif self._entry and event == "exception":
            self._entry.raised(value[1])
        self._has_raised = event == "exception"
        return self._on_step

    def _is_spent(self) -> bool:
        self._events += 1
        if self._events > _MOST_EVENTS:
            sys.settrace(None)
            # What is known so far may have nothing to do with how the check ends.
            self.entries.clear()
            self.used_student, self._outermost = True, None
        return self._events > _MOST_EVENTS


def _call_in(frame: FrameType) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
    code = frame.f_code
    names, more, more_named, values = inspect.getargvalues(frame)
    args = [values.get(name) for name in names[: code.co_argcount] if name not in ("self", "cls")]
    named = {name: values.get(name) for name in names[code.co_argcount :]}
    args += values[more][:_MOST_ITEMS] if more else ()
    named |= values[more_named] if more_named else {}
    name = code.co_qualname.rpartition(">.")[2].removesuffix(".__init__")
    return name, tuple(map(_sketch, args)), {key: _sketch(item) for key, item in named.items()}


class _Label:
    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def _sketch(value: Any, depth: int = 0) -> Any:
    """Enough to show a value later. It runs none of the value's code, and does not keep it."""
    cls = type(value)
    if cls in ATOMS:
        return value
    if cls not in (list, tuple, dict):
        is_plain = cls in (set, frozenset) and ATOMS.issuperset(map(type, islice(value, 99)))
        if is_plain:
            return cls(islice(value, 99))
        name = inspect.getattr_static(value, "__name__", None) if callable(value) else None
        if cls is type(_sketch):
            name = value.__name__
        return _Label(name if type(name) is str else f"<{cls.__name__} object>")
    if depth == _DEEPEST:
        return _Label("...")
    if cls is dict:
        pairs = islice(value.items(), _MOST_ITEMS)
        return {_sketch(key, _DEEPEST): _sketch(item, depth + 1) for key, item in pairs}
    more = [_Label("...")] * (len(value) > _MOST_ITEMS)
    return cls([_sketch(item, depth + 1) for item in value[:_MOST_ITEMS]] + more)
