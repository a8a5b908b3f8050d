import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Any file that appears here is the work of this check or of the tool."""
    monkeypatch.chdir(tmp_path)
