"""The report as Gradescope's results.json. Staff see all of it, and students what is visible."""

import json
from pathlib import Path
from typing import Any, TextIO

import click

from dojo.cli.local.outputs import Output
from dojo.cli.screens.layout import Lines, one_line, wrap
from dojo.cli.screens.report import failure_lines, report_lines
from dojo.grader import Check, Quest, Report, _, translate_report, translator, without_secret_checks
from dojo.grader.authoring import Points, points_of_checks

# Gradescope would read the top-level output as HTML.
_AS_TEXT = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
_START = '{"extra_data": {"grader": "dojo"'


class Results:
    def __init__(self, path: Path) -> None:
        self._output = Output(path, "a Gradescope result", _is_earlier_result)

    def begin(self) -> None:
        """What Gradescope finds if this process is killed. A pipe could not take it back."""
        if not self._output.is_stream():
            self.not_graded("dojo stopped early. The autograder may need more memory or time.")

    def not_graded(self, reason: str) -> None:
        """With no score at all. The reason could give a secret check away, so it is for staff."""
        title = _("This work could not be graded")
        text = _(
            "This is a fault in the autograder, and not your score. Submit again. If you see "
            "this again, tell your teacher."
        )
        tests = [
            {"name": title, "status": "failed", "output": text},
            {"name": "The reason", "status": "failed", "output": reason, "visibility": "hidden"},
        ]
        self._save([title, text], tests, {"graded": False})

    def unusable(self, quest: Quest, reason: str) -> None:
        step = _("Upload {files}, and submit again.").format(files=", ".join(quest.manifest.files))
        lines = [*wrap(_("Your upload could not be used.")), *wrap(reason), *wrap(step)]
        test = {"name": _("The files are there."), "status": "failed", "output": _text(lines)}
        self._save(lines, [test | {"score": 0, "max_score": 100}], {"graded": True}, score=0)

    def graded(self, quest: Quest, report: Report, note: str, lang: str) -> None:
        translate = translator(quest, lang)
        shown = translate_report(without_secret_checks(quest, report), translate)
        held = len(shown.checks) < len(report.checks)
        lines = report_lines(shown, held=held)
        if held:
            lines += [
                "",
                _("Secret checks count too. You will see them when grades are published."),
            ]
        if note:
            lines += ["", *wrap(note)]
        if not shown.passed:
            step = _("To repeat this run on your computer: dojo test --seed {seed}")
            lines += ["", step.format(seed=report.seed)]
        tests = [
            *map(_test, translate_report(report, translate).checks, points_of_checks(quest, report))
        ]
        facts = {"graded": True, "seed": report.seed, "quest_version": report.quest_version}
        self._save(lines, tests, facts, score=report.score)

    def _save(
        self, lines: Lines, tests: list[dict[str, Any]], facts: dict[str, Any], **score: int
    ) -> None:
        results = {
            "extra_data": {"grader": "dojo", **facts},
            **score,
            **_AS_TEXT,
            "stdout_visibility": "hidden",
            "output": _text(lines),
            "tests": tests,
        }
        self._output.save([json.dumps(results).encode(), b"\n"])


def _is_earlier_result(file: TextIO) -> bool:
    return file.read(len(_START)) == _START


def _test(check: Check, points: Points) -> dict[str, Any]:
    passed = check.status == "passed"
    return {
        "name": one_line(check.title),
        "score": points.earned,
        "max_score": points.most,
        "status": "passed" if passed else "failed",
        "output": "" if passed else _text(failure_lines(check)),
        "tags": [check.category],
        "visibility": "after_published" if check.secret else "visible",
    }


def _text(lines: Lines) -> str:
    return click.unstyle("\n".join(lines))
