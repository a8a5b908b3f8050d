"""The report as a student sees it: the first failure in full, and the others briefly."""

import itertools

import click
from rich.cells import cell_len, chop_cells

from dojo.cli.screens.layout import Lines, clip, fill, one_line, pad, shown, symbols, width, wrap
from dojo.grader import N_, Check, Frame, Report, Step, _

OTHER_FAILURES = 6
OUTPUT_LINES = 8
MESSAGE_LINES = 24
FRAMES = 4
SHARED_MODE = N_("Shared mode: the checks ran beside the code, which could forge its score.")


def report_lines(
    report: Report, only: str | None = None, *, hint_first: bool = False, held: bool = False
) -> Lines:
    """`hint_first` is for a screen that shows only as many lines as fit.

    If a class has `held` back its secret results, the rest do not make the score, so none is shown.
    """
    lines = headline(report, only, held=held) + _left_out(report)
    if report.error is not None:
        return [*lines, "", *_load_error(report)]
    if failures := report.failures:
        # A check is skipped because of another one, which has more to say.
        first = next((check for check in failures if check.status != "skipped"), failures[0])
        others = [check for check in failures if check is not first]
        lines += ["", *failure_lines(first, hint_first=hint_first), *_others(others, first)]
    return lines


def headline(report: Report, only: str | None = None, *, held: bool = False) -> Lines:
    counted = [check for check in report.checks if check.points]
    passes = len(counted) - len(report.failures)
    tally = _("{passes} of {count} checks pass").format(passes=passes, count=len(counted))
    if report.error is not None:
        tally = _("no check could run")
    score = _("held back") if held else f"{report.score}/{report.max_score}"
    lines = wrap(
        _("{title}: {tally}, score {score}").format(title=report.title, tally=tally, score=score),
        bold=True,
    )
    if report.error is None:
        lines += _categories(report)
    if report.isolation == "shared":
        lines += wrap(_(SHARED_MODE), 2, dim=True)
    if only:
        lines += wrap(
            _("This score covers only the checks that match -k {only!r}.").format(only=only), 2
        )
    return lines


def next_step_lines(
    report: Report, files: list[str], only: str | None = None, named: str | None = None
) -> Lines:
    """`named` is the quest as the student typed it, if they did."""
    quest = f" {named}" if named else ""
    if not report.passed:
        step = _("Edit {files}, then run: dojo test").format(files=_(" or ").join(files)) + quest
    elif only:
        step = _("Now run every check: dojo test") + quest
    else:
        step = _("Full marks. Record them with: dojo submit") + quest
    more = _("Repeat this run: dojo test") + f"{quest} --seed {report.seed}"
    if not report.passed and report.error is None:
        more = _("Stuck? Run: dojo hint") + f"{quest}    {more}"
    return ["", *wrap(step, bold=True), *wrap(more, dim=True)]


def debugger_lines(report: Report) -> Lines:
    if report.error is not None:
        return ["", *wrap(_("The debugger needs code that loads. Fix this first."), bold=True)]
    if report.passed:
        return ["", *wrap(_("No check fails, so there is nothing to debug."), bold=True)]
    return [
        "",
        *wrap(_("The debugger stops where that check enters your code. Type:"), bold=True),
        f"  n  {pad(_('run this line'), 22)} p NAME  {pad(_('show a value'), 18)} ll  "
        + _("show the function"),
        f"  s  {pad(_('step into a call'), 22)} c       {pad(_('run on'), 18)} q   " + _("leave"),
        "",
    ]


def failure_lines(check: Check, *, hint_first: bool = False) -> Lines:
    rule = wrap(check.title, lead=f"{symbols().failed} ", fg="red", bold=True)
    evidence = trace_lines(check.trace) + _frames(check.check_frames[-2:]) + _frames(check.frames)
    evidence += _message(check.message)
    if check.secret:
        evidence += wrap(_("This check is secret, so its details are not shown."), 2)
    advice = wrap(check.mistake_title, 2, _("Mistake: "), bold=True) if check.mistake_title else []
    advice += _hint(check.hint)
    return rule + (advice + evidence if hint_first else evidence + advice) + _output(check.output)


def _categories(report: Report) -> Lines:
    lines: Lines = []
    used = width()
    for category in report.categories:
        whole = category.passed == category.total
        mark = symbols().passed if whole else symbols().failed
        name = clip(one_line(category.title or category.name), width() - 16)
        text = f"{mark} {name} {category.passed}/{category.total}"
        if used + 3 + cell_len(text) > width():
            lines.append("")
            used = -1
        lines[-1] += ("   " if lines[-1] else "  ") + click.style(text, "green" if whole else "red")
        used += 3 + cell_len(text)
    return lines


def _load_error(report: Report) -> Lines:
    lines = wrap(report.error or "", lead=f"{symbols().failed} ", fg="red", bold=True)
    lines += _frames(report.error_frames) + _hint(report.error_hint)
    return lines + _output(report.error_output)


def _others(checks: list[Check], first: Check) -> Lines:
    if not checks:
        return []
    lines = ["", _("Also failing:")]
    ran = [check for check in checks if check.status != "skipped"]
    named = {first.mistake_title, ""}
    for check in ran[:OTHER_FAILURES]:
        lines += wrap(check.title, 2, f"{symbols().failed} ")
        if check.mistake_title not in named:
            named.add(check.mistake_title)
            lines += wrap(check.mistake_title, 4, _("Mistake: "), dim=True)
    if len(ran) > OTHER_FAILURES:
        lines.append("  ... " + _("and {count} more").format(count=len(ran) - OTHER_FAILURES))
    if skipped := len(checks) - len(ran):
        lines.append("  " + _("{skipped} more did not run.").format(skipped=skipped))
    # Only the server has a secret check.
    if ran and not ran[0].secret:
        name = ran[0].id.partition("[")[0].rpartition("::")[2]
        lines += wrap(
            _("See the first of these in full: dojo test -k {name}").format(name=name), 2, dim=True
        )
    return lines


def trace_lines(steps: list[Step]) -> Lines:
    labels = [clip(one_line(step.label), 14) for step in steps]
    column = max((cell_len(label) + 2 for label in labels if label), default=0)
    lines: Lines = []
    for step, label, previous in zip(steps, labels, ["", *labels], strict=False):
        # The call that the rounds happen within stands above them.
        heading = not label and not lines
        lead = "" if heading else pad("" if label == previous else label, column)
        lines += _step(step, "    " + lead)
    return lines


def _step(step: Step, lead: str) -> Lines:
    margin = cell_len(lead)
    room = width() - margin
    call, outcome = one_line(step.call), one_line(step.outcome)
    if step.wrong:
        lines = _marked(step, room)
        lines += fill(outcome, room) if outcome and outcome not in lines[0] else []
    else:
        lines = fill(f"{call} {outcome}".rstrip(), room)
        if len(lines) > 1:
            first, *rest = fill(call, room - 2) + (fill(outcome, room - 2) if outcome else [])
            lines = [first, *(f"  {line}" for line in rest)]
        lines += fill(one_line(step.note), room) if step.note else []
    return [(" " * margin if place else lead) + line for place, line in enumerate(lines)]


def _marked(step: Step, room: int) -> Lines:
    """The wrong call, with carets under the wrong part on however many lines that takes."""
    call, note = one_line(step.call), one_line(step.note)
    start, end = (len(one_line(step.call[:at])) for at in step.span or (0, len(step.call)))
    if not start < end:
        start, end = 0, len(call)
    whole = f"{call} {one_line(step.outcome)}".rstrip()
    lines: Lines = []
    for part in [whole] if cell_len(whole) <= room else chop_cells(call, room):
        lines.append(part)
        before, marked = part[: max(0, start)], part[max(0, start) : max(0, end)]
        start, end = start - len(part), end - len(part)
        if marked:
            carets = [" " * cell_len(before) + "^" * max(1, cell_len(marked))]
            if end <= 0 and note:
                beside = f"{carets[0]} {note}"
                carets = [beside] if cell_len(beside) <= room else carets + fill(note, room)
            lines += [click.style(line, "red", bold=True) for line in carets]
    return lines or fill(note, room)


def _left_out(report: Report) -> Lines:
    if not report.left_out:
        return []
    title = _("These parts of the notebook failed, and the rest was graded without them:")
    return [
        "",
        *wrap(title),
        *(line for part in report.left_out for line in _message(part.message)),
    ]


def _frames(frames: list[Frame]) -> Lines:
    lines = []
    # Endless recursion is one line many times over.
    for frame in [frame for frame, _same in itertools.groupby(frames)][-FRAMES:]:
        is_at_top = frame.function in ("", "<module>")
        place = _("{file}, line {line}:") if is_at_top else _("{file}, line {line}, in {function}:")
        file, line = frame.file, frame.line
        if frame.cell:
            file = _("{file}, cell {cell}").format(file=one_line(frame.notebook), cell=frame.cell)
            line = frame.cell_line
        lines += wrap(place.format(file=file, line=line, function=frame.function), 4, dim=True)
        if source := frame.source.strip():
            lines += wrap(one_line(source), 6)
    return lines


def _message(message: str) -> Lines:
    lines = wrap(message.strip("\n"), 2) if message.strip() else []
    if len(lines) > MESSAGE_LINES:
        return [*lines[:MESSAGE_LINES], "  ... " + _("(dojo test --json has the rest)")]
    return lines


def _hint(hint: str) -> Lines:
    return wrap(hint.strip(), 2, _("Hint: "), fg="yellow") if hint.strip() else []


def _output(output: str) -> Lines:
    if not output.strip():
        return []
    printed = shown(output).strip("\n").split("\n")
    half = OUTPUT_LINES // 2
    if len(printed) > OUTPUT_LINES + 1:
        printed[half:-half] = ["..."]
    return [
        "  " + _("Your code printed:"),
        *(f"    | {clip(line, width() - 6)}" for line in printed),
    ]
