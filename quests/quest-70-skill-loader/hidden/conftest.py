import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """A short, relative path reads well in a trace, and is the same on each run."""
    monkeypatch.chdir(tmp_path)
