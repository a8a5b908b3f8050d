"""Sets pytest up for a quest's checks. Load it with `-p dojo.grader.standins.plugin`.

PYTEST_DONT_REWRITE: it has no assertions, and a confined pytest would compile it on each start.
"""

import tomllib
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest

from dojo.grader.standins.stage import is_judged

MARKS = (
    "category(name): the category in quest.toml that this check counts toward",
    "points(number): this check's share of its category; 1 by default",
    "hint(text): shown when the check fails with no named mistake",
    "mistake(id): the diagnosis when the check fails and names none itself",
    "skip_sleeps: the student's sleeps end at once, and its clocks move on",
)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before anything imports the student's file, which may make a client as it loads."""
    if any(map(_has_endpoint, early_config.known_args_namespace.file_or_dir or ["."])):
        from dojo.grader.standins.wire.switchboard import serve_here

        serve_here()


def _has_endpoint(argument: str) -> bool:
    path = Path(argument.partition("::")[0]).absolute()
    for folder in (path, *path.parents):
        with suppress(OSError, ValueError):
            return (
                tomllib.loads((folder / "quest.toml").read_text("utf-8-sig")).get("endpoint")
                is True
            )
    return False


def pytest_configure(config: pytest.Config) -> None:
    for mark in MARKS:
        config.addinivalue_line("markers", mark)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    """A judge skips the sleeps itself. Plain pytest would wait for each of them."""
    if is_judged() or not item.get_closest_marker("skip_sleeps"):
        return (yield)
    from dojo.grader.sandbox.sleeping import skipping

    with skipping():
        return (yield)
