import sys

import pytest

from dojo.grader import installing
from dojo.grader.installing import install_command, packages_of_extra
from dojo.grader.quest.packages import missing_packages


@pytest.mark.parametrize(
    ("marker", "has_pip", "expected"),
    [
        ("pyvenv.cfg", True, '/v/python -m pip install mcp "openai>=2"'),
        ("pyvenv.cfg", False, 'uv pip install --python /v/python mcp "openai>=2"'),
        ("pipx_metadata.json", False, 'pipx inject tool mcp "openai>=2"'),
        ("none", False, '/v/python -m ensurepip; /v/python -m pip install mcp "openai>=2"'),
    ],
)
def test_the_command_fits_how_dojo_was_installed(tmp_path, monkeypatch, marker, has_pip, expected):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool" / marker).write_text("home = /usr/bin\nuv = 0.9\n")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "tool"))
    monkeypatch.setattr(sys, "executable", "/v/python")
    monkeypatch.setattr(installing, "find_spec", lambda _: has_pip)

    assert install_command(["mcp", "openai>=2"]) == expected


def test_powershell_is_told_to_run_a_path_with_a_space(monkeypatch):
    monkeypatch.setattr(sys, "executable", r"C:\Users\Som Chai\python.exe")
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("PROMPT", raising=False)
    in_powershell = install_command(["mcp"])
    monkeypatch.setenv("PROMPT", "$P$G")

    assert install_command(["mcp"]) == r'"C:\Users\Som Chai\python.exe" -m pip install mcp'
    assert in_powershell == f"& {install_command(['mcp'])}"


def test_an_extra_has_those_inside_it_and_all_of_it_is_found():
    packages = packages_of_extra("all")

    assert {"openai>=2", "flask>=3.1", "opentelemetry-sdk>=1.46"} <= set(packages)
    assert missing_packages(packages) == []


def test_a_package_without_its_extra_is_missing():
    wanted = ["requests[use-chardet-on-py3]", "requests>=999", "no-such-thing"]

    assert missing_packages(["requests", *wanted]) == wanted
