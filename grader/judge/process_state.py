"""Carries over what a check changes around the code under test.

In one process, seeding `random` or patching `input` reaches the student's code by itself. Here it
must be sent, or the check would silently test less.
"""

import functools
import os
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from os import getcwd
from sys import getrecursionlimit
from traceback import walk_stack
from types import ModuleType
from typing import Any

import pytest

from dojo.grader.boundary.mirrors import Mirror

# Checks often assign these directly. Whatever mock.patch or monkeypatch sets is added to them.
_watched: dict[tuple[str, str], Any] = {}
_patched_classes: dict[tuple[type, str], Any] = {}
_ALWAYS = {"sys": "argv stdin stdout stderr", "builtins": "input print open", "time": "sleep time"}
_seeded = False
_first_environment: dict[str, str] = {}  # from before any check was imported
_collecting = ""  # the quest's folder, until its checks have been collected
# What only the hidden checks' files leave in each variable, and what is held back from them.
_open_variables: dict[str, str | None] = {}
_secret_variables: dict[str, str | None] = {}
_seed, _set_state = random.seed, random.setstate


def install(quest: str) -> None:
    """Start noticing. This comes before the checks are imported."""
    global _collecting
    _collecting = quest
    _first_environment.update(os.environ)
    for method in ("__setitem__", "__delitem__"):
        _wrap(type(os.environ), method, _note_variable)
    for name in ("seed", "setstate"):
        setattr(random, name, _noticing(getattr(random, name), _note_seeding))
    _wrap(pytest.MonkeyPatch, "setattr", _note_monkeypatch)
    sys.meta_path.insert(0, _WhenMockLoads())


class _WhenMockLoads(SourceFileLoader):
    """An import hook. unittest.mock brings asyncio with it, and most suites need neither."""

    def __init__(self) -> None:
        pass

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "unittest.mock" else None
        if spec and spec.origin:
            super().__init__(name, spec.origin)
            spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        patcher = type(module.patch.object(os, "name"))
        _wrap(patcher, "__enter__", lambda patch: _watch(patch.getter(), patch.attribute))


def collected_random_state() -> Any:
    """Where `random` stands, if a check seeded it while it was imported. A fork reseeds it."""
    return random.getstate() if _seeded else None


def start_random(seed: int, collected_state: Any) -> None:
    """Checks that draw from the `random` module repeat with the run's seed too."""
    if collected_state:
        _set_state(collected_state)
    else:
        _seed(seed)


def _wrap(cls: type, method: str, notice: Callable[..., None]) -> None:
    setattr(cls, method, _noticing(getattr(cls, method), notice))


def _noticing(function: Callable[..., Any], notice: Callable[..., None]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        notice(*args, **kwargs)
        return function(*args, **kwargs)

    return wrapper


def _note_seeding(*_: Any, **__: Any) -> None:
    global _seeded
    _seeded = True


def _note_variable(environment: Any, name: str, value: str | None = None) -> None:
    if not _collecting or environment is not os.environ:
        return
    codes = [frame.f_code for frame, _ in walk_stack(sys._getframe())]
    codes = [code for code in codes if code.co_filename.startswith(_collecting)]
    # The file that is being imported decides, whoever imports it.
    codes = [code for code in codes if code.co_name == "<module>"][:1] or codes
    secret = os.path.join(_collecting, "secret", "")
    if any(code.co_filename.startswith(secret) for code in codes):
        _open_variables.setdefault(name, os.environ.get(name))
        _secret_variables[name] = value
    else:
        _open_variables[name] = value


def hold_back_secret_environment() -> None:
    """Once the checks are collected, undo what the secret ones' files set."""
    global _collecting
    _collecting = ""
    _set_variables({name: _open_variables[name] for name in _secret_variables})


def release_secret_environment() -> bool:
    """As the secret checks begin. Returns whether anything was held back."""
    held = dict(_secret_variables)
    _secret_variables.clear()
    _set_variables(held)
    return bool(held)


def _set_variables(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def environment_changes(
    now: Mapping[str, str], before: Mapping[str, str] = _first_environment
) -> list[tuple[Any, ...]]:
    return [
        ("environ", "", name, *([now[name]] if name in now else []))
        for name in before.keys() | now.keys()
        if before.get(name) != now.get(name) and name != "PYTEST_CURRENT_TEST"
    ]


def _note_monkeypatch(_: Any, target: Any, name: Any = None, *__: Any, **___: Any) -> None:
    # pytest patches things for itself as it starts.
    if str(sys._getframe(2).f_globals.get("__package__")).lstrip("_") == "pytest":
        return
    if isinstance(target, str):
        owner, _, name = target.rpartition(".")
        target = pkgutil.resolve_name(owner)
    _watch(target, name)


def _watch(target: Any, name: str) -> None:
    # The student's own modules are proxies, a subclass, and are patched where they live.
    if type(target) is ModuleType:
        _watched.setdefault((target.__name__, name), vars(target).get(name))
    elif isinstance(target, type) and type(target) is not Mirror:
        _patched_classes.setdefault((target, name), vars(target).get(name))


def patched_classes() -> list[type]:
    """The judge's classes that are patched now. The student's process has its own copies."""
    return [cls for (cls, name), was in _patched_classes.items() if vars(cls).get(name) is not was]


class ProcessState:
    """What one student process has been told so far."""

    def __init__(self, folder: str) -> None:
        for module, names in _ALWAYS.items():
            for name in names.split():
                _watched[module, name] = getattr(sys.modules[module], name)
        self._patched: dict[tuple[str, str], Any] = {}
        self._folder = folder
        self._recursion_limit = 1000
        self._environment = _first_environment
        self._raw_environment: Any = None
        self._random_state: Any = None

    def changes(self) -> list[tuple[Any, ...]]:
        changes: list[tuple[Any, ...]] = []
        for key, original in _watched.items():
            value = vars(sys.modules[key[0]]).get(key[1])
            if value is not self._patched.get(key, original):
                self._patched[key] = value
                changes.append(("patch", *key) if value is original else ("patch", *key, value))
        if getcwd() != self._folder:
            self._folder = getcwd()
            changes.append(("call", "os", "chdir", self._folder))
        if getrecursionlimit() != self._recursion_limit:
            self._recursion_limit = getrecursionlimit()
            changes.append(("call", "sys", "setrecursionlimit", self._recursion_limit))
        if (raw := _raw_environment()) != self._raw_environment:
            before, now = self._environment, dict(os.environ)
            self._environment, self._raw_environment = now, raw
            changes += environment_changes(now, before)
        if _seeded and random.getstate() != self._random_state:
            changes.append(("call", "random", "setstate", random.getstate()))
        return changes

    def bring_back(self, adjust: Callable[[Any], Any]) -> None:
        """Once a check has seeded `random`, the two processes draw from one sequence."""
        if _seeded:
            self._random_state = adjust((("call", "random", "getstate"),))
            random.setstate(self._random_state)


def _raw_environment() -> dict[Any, Any]:
    """The undecoded variables, which compare in a fraction of the time."""
    variables = dict(getattr(os.environ, "_data", os.environ))
    # pytest sets this anew for each check.
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    return variables
