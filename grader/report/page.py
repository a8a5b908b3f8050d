"""A report as one HTML file that loads nothing else."""

import re
from functools import cache
from importlib.resources import files as package_files
from typing import TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from dojo.grader.language import _, ngettext, spoken
from dojo.grader.quest.folder import Files
from dojo.grader.quest.source import source_text
from dojo.grader.report.model import Report

MAX_LINES_SHOWN = 2000
_NUMBERED_LINES_OF_A_PAGE = 20_000
# A value in quotes is matched only to be passed over: its backticks are the student's own.
_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(?<!`)`([^`\n]++)`(?!`)')


def report_page(
    report: Report, files: Files | None = None, student: str = "", note: str = ""
) -> str:
    """The page, with the graded files under the report if they are given."""
    frames = report.error_frames + [frame for check in report.checks for frame in check.frames[-1:]]
    sources = [
        (name, lines, {frame.line for frame in frames if frame.file == name})
        for name, lines in source_lines(files or {}).items()
    ]
    page = page_template("feedback/page.html")
    return page.render(report=report, sources=sources, student=student, note=note)


def is_report_page(file: TextIO) -> bool:
    return '<meta name="generator" content="dojo feedback">' in file.read(1000)


def with_code(text: str) -> Markup:
    """A hint or a message as HTML, with what stands between backticks as code."""
    parts, done = [], 0
    for found in _CODE.finditer(text):
        if found[1]:
            parts += [escape(text[done : found.start()]), Markup("<code>%s</code>") % found[1]]
            done = found.end()
    return Markup().join([*parts, text[done:]])


def source_lines(files: Files) -> dict[str, list[str]]:
    """All of each file. The end of a very tall one is a single item, so the page stays light."""
    most = max(MAX_LINES_SHOWN, _NUMBERED_LINES_OF_A_PAGE // (len(files) or 1))
    return {name: source_text(content).split("\n", most) for name, content in files.items()}


@cache
def page_template(name: str) -> Template:
    """A template that has the macros of report.html as `show`, and `report_css`."""
    environment = Environment(
        loader=PackageLoader("dojo.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    environment.install_gettext_callables(_, ngettext, newstyle=True)  # type: ignore[attr-defined]
    environment.filters["with_code"] = with_code
    environment.globals["spoken"] = spoken
    css = package_files("dojo.templates").joinpath("report.css").read_text(encoding="utf-8")
    return environment.get_template(
        name,
        globals={"show": environment.get_template("report.html").module, "report_css": Markup(css)},
    )
