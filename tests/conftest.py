import os

import pytest
from hypothesis import settings
from support import Dojo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def dojo(tmp_path):
    """The installed command, with a new home, in an empty folder."""
    (tmp_path / "work").mkdir()
    return Dojo(tmp_path / "home", tmp_path / "work")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test that lacks a program such as Wine skips on a laptop, and fails in CI."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in filter(_needs_a_large_program, items):
        item.add_marker("slow")


def _needs_a_large_program(item):
    """Wine, Chromium or PostgreSQL."""
    chosen = item.callspec.params.values() if hasattr(item, "callspec") else ()
    named = {*item.fixturenames, *(value for value in chosen if type(value) is str)}
    needs_a_fixture = not named.isdisjoint({"windows_python", "windows", "postgresql"})
    return needs_a_fixture or item.path.name.endswith("_in_chromium.py")
