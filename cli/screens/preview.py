"""What `dojo author preview` shows: a quest as its student meets it."""

from string import ascii_lowercase

import click

from dojo.cli.local.language import spoken_for, translator
from dojo.cli.screens.audit import counted
from dojo.cli.screens.layout import Lines, one_line, shown, wrap
from dojo.cli.screens.report import next_step_lines, report_lines
from dojo.grader import Files, Quest, Report, for_students, read_folder, speaking, translate_report

_DATA_LINES = 10
_RUNNER = "_runner.py"


def gift_lines(quest: Quest, files: Files, lang: str) -> Lines:
    translate, manifest = translator(quest, lang), quest.manifest
    lines: Lines = []
    for name in dict.fromkeys(["README.md", *manifest.files, *files]):
        lines += _section(f"{quest.id}/{name}", _file_lines(quest, name, files[name]))
    hints = [
        line
        for number, hint in enumerate(manifest.hints, 1)
        for line in wrap(translate(hint).strip(), lead=f"{number}. ")
    ]
    quiz: Lines = []
    for number, question in enumerate(manifest.quiz, 1):
        quiz += wrap(translate(question.question), lead=f"{number}. ")
        for letter, choice in zip(ascii_lowercase, question.choices, strict=False):
            quiz += wrap(translate(choice.text), 3, f"{letter}) ")
    kept = ", ".join(for_students(read_folder(quest.path)))
    return [
        *lines,
        *_section("dojo hint", hints),
        *_section("dojo quiz", quiz),
        *_section("On the student's machine, outside their folder", wrap(kept)),
    ]


def verdict_lines(quest: Quest, report: Report, lang: str, answer: str) -> Lines:
    report = translate_report(report, translator(quest, lang))
    with speaking(spoken_for(lang)):
        lines = report_lines(report) + next_step_lines(report, quest.manifest.files)
    return _section(f"dojo test, on {answer}", lines)[:-1]


def _section(heading: str, lines: Lines) -> Lines:
    return [click.style(f"==> {one_line(heading)}", bold=True), *lines, ""] if lines else []


def _file_lines(quest: Quest, name: str, content: bytes) -> Lines:
    if b"\0" in content or not content:
        return [f"({counted(len(content), 'byte')})"]
    text = content.decode("utf-8-sig", "replace")
    lines = shown(text).splitlines()
    if name == _RUNNER:
        return [f"({len(lines)} lines that run test.py, the same in every quest)"]
    if name in quest.manifest.data and len(lines) > _DATA_LINES:
        return [*lines[:_DATA_LINES], f"({counted(len(lines) - _DATA_LINES, 'more line')})"]
    return lines
