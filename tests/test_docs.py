"""The docs say what the product does."""

import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import click
import pytest
from support import DOJO, ROOT

from dojo.cli.main import dojo as root_command

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
WRITTEN = [page for page in PAGES if page.name != "commands.md"]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def test_generated_text_is_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert text_of(path) == text, "Run: python docs/generate.py"


def stated_status(line):
    return (re.findall(r"#.*exits with (\d)", line) or ["0"])[0]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_console_blocks_run_in_order(page, dojo):
    """Each command exits with 0, unless a comment on its line says otherwise."""
    lines = "".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    script = "set -o pipefail\n" + "".join(
        f"{line}\n[ $? = {stated_status(line)} ] || exit 2\n" for line in lines if line.strip()
    )
    path = f"{Path(DOJO).parent}{os.pathsep}{os.environ['PATH']}"

    result = subprocess.run(
        ["bash", "-xc", script],
        cwd=dojo.cwd,
        env=dojo.env | {"PATH": path},
        input="",
        capture_output=True,
        text=True,
        timeout=600,
    )

    assert result.returncode == 0, result.stderr[-2000:]


def mentioned_commands(page):
    fenced = "".join(blocks(page, "(?:sh|console)")).replace("\\\n", " ")
    prose = re.sub(r"^```.*?^```", "", text_of(page), flags=re.M | re.S)
    for code in (*fenced.splitlines(), *re.findall(r"`([^`]+)`", prose)):
        for command in re.findall(r"(?:^|[;&|] *|=\S* )dojo ([^;&|>#]+)", code):
            yield shlex.split(command)


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_every_command_and_option_that_is_named_exists(page):
    for words in mentioned_commands(page):
        command, context = root_command, click.Context(root_command)
        for word in words:
            if word.startswith("-"):
                options = [
                    name
                    for each in command.get_params(context)
                    for name in each.opts + each.secondary_opts
                ]
                assert word.partition("=")[0] in options, words
            elif isinstance(command, click.Group) and word.islower():
                command = command.get_command(context, word)
                assert command, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text_of(page))
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_each_event_in_the_servers_log_is_explained():
    source = "".join(map(text_of, (ROOT / "server").rglob("*.py")))
    events = set(re.findall(r'\blog\.(?:info|warning|error|exception)\(\s*"([^"]+)"', source))
    explained = set(re.findall(r"`([^`\n]+)`", text_of(ROOT / "docs" / "operations.md")))

    assert "graded" in events
    assert events <= explained
