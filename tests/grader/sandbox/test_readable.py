import sys

import pytest
from support import write_files

from dojo.grader.sandbox.readable import Readable


@pytest.fixture
def readable(tmp_path, monkeypatch):
    """Writes files, and gives those that can be read with these sys.path entries."""

    def find(files, path, hidden=()):
        write_files(tmp_path, dict.fromkeys(files, ""))
        monkeypatch.setattr(sys, "path", [str(tmp_path / entry) for entry in path] + ["", "."])
        monkeypatch.chdir(tmp_path)
        allowed = Readable([str(tmp_path / entry) for entry in hidden]).paths
        return [
            name
            for name in files
            if any((tmp_path / name).resolve().is_relative_to(path) for path in allowed)
        ]

    return find


def test_a_hidden_folder_is_cut_out_of_site_packages(readable):
    files = ["site-packages/a.py", "site-packages/d/quests2/x.py", "site-packages/d/quests/x.py"]

    assert readable(files, ["site-packages"], ["site-packages/d/quests"]) == files[:2]


def test_links_neither_hide_nor_show_the_wrong_folder(readable, tmp_path):
    files = ["lib/site-packages/a.py", "lib/site-packages/quests/x.py", "home/secret"]
    write_files(tmp_path, dict.fromkeys(files, ""))
    (tmp_path / "lib64").symlink_to("lib")
    (tmp_path / "alias").symlink_to("lib/site-packages/quests")
    (tmp_path / "lib/site-packages/home").symlink_to(tmp_path / "home")

    assert readable(files, ["lib64/site-packages"], ["alias"]) == files[:1]


def test_a_folder_on_the_path_gives_only_its_packages(readable):
    files = ["c/pkg/__init__.py", "c/answer.py", "c/.env", "c/class/a.py", "c/tests/__init__.py"]

    assert readable([*files, "c/quests/__init__.py"], ["c"]) == files[:1]


def test_a_pip_target_is_readable_whole(readable):
    files = ["t/numpy.libs/blas.so", "t/numpy-2.dist-info/METADATA", "t/six.py"]

    assert readable(files, ["t"]) == files


def test_only_site_packages_stays_readable_inside_a_hidden_folder(readable):
    files = ["class/.venv/site-packages/a.py", "class/alex/__init__.py", "class/sam.py"]

    assert readable(files, ["class/.venv/site-packages", "class"], ["class"]) == files[:1]


def test_a_hidden_folder_that_is_made_later_is_not_readable(tmp_path, monkeypatch):
    write_files(tmp_path, {"site-packages/a.py": ""})
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site-packages")])

    allowed = Readable([str(tmp_path / "site-packages/later/data")]).paths

    assert [path for path in allowed if path.startswith(str(tmp_path))] == [
        str(tmp_path / "site-packages/a.py")
    ]


def test_only_library_folders_are_taken_from_the_loaders_path(readable, tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}/ssl/lib:{tmp_path}/home::lib")

    assert readable(["ssl/lib/ssl.so", "home/diary", "lib/x"], []) == ["ssl/lib/ssl.so"]
