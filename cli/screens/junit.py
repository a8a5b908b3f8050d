"""The report as JUnit XML, which CI services and editors read."""

import re
from pathlib import Path
from typing import TextIO
from xml.etree import ElementTree

import click

from dojo.cli.local.outputs import Output
from dojo.cli.screens.output import printable
from dojo.cli.screens.report import failure_lines
from dojo.grader import ENGLISH, Check, Report, speaking


@speaking(ENGLISH)
def write_junit(report: Report, path: Path) -> None:
    output = Output(path, "a JUnit report", _is_earlier_report)
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=report.quest)
    properties = _add(suite, "properties")
    for name in ("score", "max_score", "seed", "quest_version"):
        _add(properties, "property", name=name, value=str(getattr(report, name)))
    if report.error is not None:
        case = _add(suite, "testcase", classname=report.quest, name="Your code loads.")
        _add(case, "error", f"{report.error}\n{report.error_hint}", message=report.error)
    for check in report.checks:
        case = _add(
            suite, "testcase", classname=f"{report.quest}.{check.category}", name=check.title
        )
        _add_result(case, check)
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in counts.items():
        suite.set(name, str(len(list(suite.iter(tag)))))
    ElementTree.indent(root)
    output.save([ElementTree.tostring(root, "utf-8", xml_declaration=True), b"\n"])


def _is_earlier_report(file: TextIO) -> bool:
    start = file.read(10_000)
    return bool(re.match(r"<\?xml.*\s*<testsuites>", start)) and 'name="quest_version"' in start


def _add_result(case: ElementTree.Element, check: Check) -> None:
    if check.status == "skipped":
        _add(case, "skipped", message=check.message)
    elif check.status != "passed":
        _add(
            case,
            "failure" if check.status == "failed" else "error",
            click.unstyle("\n".join(failure_lines(check))),
            message=check.mistake_title or check.message,
            type=check.status,
        )
    if check.output:
        _add(case, "system-out", check.output)


def _add(
    parent: ElementTree.Element, tag: str, text: str = "", **values: str
) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: _legal(v) for key, v in values.items()})
    element.text = _legal(text)
    return element


def _legal(text: str) -> str:
    """XML has no way to hold control characters, or these two."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
