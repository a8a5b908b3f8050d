"""The quests on offer, and how far a student has come through them."""

import re
from datetime import datetime

import click

from dojo.cli.backend import Listing
from dojo.cli.local.track import BELTS, Milestones, Progress, Stage
from dojo.cli.screens.drawing import bar, table
from dojo.cli.screens.history import late_words
from dojo.cli.screens.layout import Lines, symbols, wrap
from dojo.grader import N_, _

# A listing has these words in English, since programs read them too.
LEVELS = (N_("easy"), N_("medium"), N_("hard"))
STATES = (N_("open"), N_("closed"), N_("no tries left"), N_("unavailable"))


def listing_lines(track: list[Listing]) -> Lines:
    rows = [
        (
            q.id,
            q.title,
            _(q.difficulty),
            str(q.minutes),
            _best(q.best_score, held=q.done),
        )
        for q in track
    ]
    lines = table((_("Quest"), _("Title"), _("Level"), _("Min"), _("Best")), rows, flexible=1)
    lines += _class_lines(track)
    return [
        *lines,
        "",
        *wrap(
            _("Begin the next one with: dojo start") + "    " + _("Or pick one: dojo start QUEST")
        ),
    ]


def progress_lines(standing: Progress) -> Lines:
    marks = symbols()
    mark = {"passed": marks.passed, "ready": marks.ready, "later": marks.locked}
    rows = [
        (
            f"{'-' if stage.shut else mark[stage.state]} {_short(stage.id)}",
            stage.title,
            " ".join(map(_short, stage.prerequisites)),
            _best(stage.best_score, held=stage.held),
            bar(stage.best_score or 0, 100, 10),
            "{}/{}".format(*stage.quiz) if stage.quiz else "-",
        )
        for stage in standing.quests
    ]
    header, *body = table(
        (_("Quest"), _("Title"), _("After"), _("Best"), "", _("Quiz")), rows, flexible=1
    )
    body = [
        click.style(line, "green" if stage.state == "passed" else None, dim=stage.state == "later")
        for line, stage in zip(body, standing.quests, strict=True)
    ]
    key = _("{passed} passed   {ready} ready   {locked} best left until later").format(
        passed=marks.passed, ready=marks.ready, locked=marks.locked
    )
    lines = [*_belt_lines(standing), "", header, *body, "", *wrap(key, dim=True)]
    for stage in standing.quests:
        if stage.grade not in (None, stage.best_score) or _why(stage):
            grade = _(", ").join([str(stage.grade), *_why(stage)])
            lines += wrap(
                _("Your grade on {quest} is {grade}.").format(quest=_short(stage.id), grade=grade)
            )
    for reason in dict.fromkeys(stage.shut for stage in standing.quests if stage.shut):
        names = ", ".join(_short(stage.id) for stage in standing.quests if stage.shut == reason)
        lines += wrap(_("{state}: {quests}.").format(state=_(reason).capitalize(), quests=names))
    return lines + (
        wrap(_("Next: dojo start {next}").format(next=standing.next), bold=True)
        if standing.next
        else []
    )


def milestone_lines(reached: Milestones | None) -> Lines:
    news = []
    if reached and reached.belt:
        news.append(_("You have earned the {belt} belt!").format(belt=_(reached.belt)))
    if reached and reached.track:
        news.append(_("You have finished the {track} track!").format(track=_(reached.track)))
    if reached and reached.is_last:
        news.append(_("You have passed every quest."))
    return [*wrap("\n".join(news), fg="green", bold=True), ""] if news else []


def after_a_pass_lines(reached: Milestones, *, has_quiz: bool) -> Lines:
    steps = {
        _("Check what you learned: dojo quiz"): has_quiz,
        _("See how others solved it: dojo solution"): reached.solution,
        _("Make it a project of your own: dojo export"): reached.is_last or reached.track,
        _("Go on to the next quest: dojo start"): not reached.is_last,
    }
    return milestone_lines(reached) + wrap("\n".join(step for step in steps if steps[step]))


def _best(score: int | None, *, held: bool) -> str:
    return str(score) if score is not None else _("held") if held else "-"


def _class_lines(track: list[Listing]) -> Lines:
    """The quests whose terms or grade the first table does not tell."""
    rows, notes = [], []
    for q in track:
        due, remarks = q.deadline or q.closes_at, _remarks(q)
        if due or remarks or not q.open or q.grade not in (None, q.best_score):
            grade = "-" if q.grade is None else str(q.grade)
            rows.append((q.id, _time(due) if due else "-", _(q.state), grade))
        if remarks:
            notes += wrap(
                _("{quest}: {remarks}.").format(quest=_short(q.id), remarks=_("; ").join(remarks))
            )
    if any(q.missing_packages for q in track):
        notes += wrap(
            _("Unavailable: the class server lacks that quest's packages. Tell your teacher.")
        )
    if track and track[0].late_days_left is not None:
        notes += wrap(
            _("Late days left: {late_days_left}.").format(late_days_left=track[0].late_days_left)
        )
    lines = [
        "",
        *table((_("In your class"), _("Due (your time)"), _("State"), _("Grade")), rows, 0),
    ]
    return (lines if rows else []) + (notes and ["", *notes])


def _remarks(q: Listing) -> list[str]:
    remarks = _why(q)
    if q.late_days_used:
        remarks.append(_("late days used: {count}").format(count=q.late_days_used))
    if q.max_points != 100:
        worth = (
            _("worth {most:g} points") if q.points is None else _("{points:g} of {most:g} points")
        )
        remarks.append(worth.format(points=q.points, most=q.max_points))
    if q.extension and q.extension in (q.deadline, q.closes_at):
        remarks.append(_("extended to {time}").format(time=_time(q.extension)))
    if q.closes_at and q.closes_at != q.extension:
        remarks.append(_("no work is taken after {time}").format(time=_time(q.closes_at)))
    if q.tries_left is not None:
        remarks.append(_("tries left: {count}").format(count=q.tries_left))
    if q.held and q.held_until:
        remarks.append(_("the score is held back until {time}").format(time=_time(q.held_until)))
    elif q.held:
        remarks.append(_("the score is held back until your teacher releases it"))
    return remarks


def _why(q: Listing | Stage) -> list[str]:
    """Why a grade is not simply the best score."""
    if q.overridden:
        return [_("set by your teacher")]
    late = [late_words(q.days_late)] if q.days_late else []
    return [*late, _("with marks (see dojo feedback)")] if q.with_marks else late


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _belt_lines(standing: Progress) -> Lines:
    passed, total = standing.passed, len(standing.quests)
    lines = wrap(
        _("{belt} belt: {passed} of {total} quests passed").format(
            belt=_(standing.belt).title(), passed=passed, total=total
        ),
        bold=True,
    )
    for name, needed in BELTS.items():
        if passed < needed <= total:
            return lines + wrap(
                _("Full marks on {count} more earns the {belt} belt.").format(
                    count=needed - passed, belt=_(name)
                )
            )
    return lines


def _short(quest: str) -> str:
    """The number that commands accept for a numbered quest."""
    numbered = re.match(r"quest-(\d+)-", quest)
    return numbered[1] if numbered else quest
