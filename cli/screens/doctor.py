"""What `dojo doctor` found."""

import click

from dojo.cli.screens.drawing import grid
from dojo.cli.screens.layout import show
from dojo.grader import DojoError, _
from dojo.grader.doctor import Machine, Trial


def show_doctor(machine: Machine, trial: Trial, old_sqlite: DojoError | None) -> None:
    click.echo(
        f"dojo {machine.dojo}, {machine.python}, pytest {machine.pytest}, SQLite {machine.sqlite}"
    )
    click.echo(
        _("{system} on {processor}, cores: {cores}, output: {output_encoding}").format(
            system=machine.system,
            processor=machine.processor,
            cores=machine.cores,
            output_encoding=machine.output_encoding,
        )
        + (_(", running as root") if machine.root else "")
    )
    if machine.confined:
        click.echo(
            _("Confinement is on: seccomp and Landlock (ABI {landlock_abi}).").format(
                landlock_abi=machine.landlock_abi
            )
        )
    else:
        click.echo(
            _("Confinement is off. {reason}").format(reason=_(machine.unconfined_because or ""))
        )
    if trial.guards:
        click.echo("\n" + _("What student code tried:"))
        results = {
            "stopped": _("stopped"),
            "not stopped": _("not stopped"),
            "unknown": _("unknown"),
        }
        lines = grid(
            [("", _(guard.title), results[guard.result]) for guard in trial.guards], flexible=1
        )
        for guard, line in zip(trial.guards, lines, strict=True):
            colour = "green" if guard.result == "stopped" else "red" if guard.promised else "yellow"
            show([click.style(line, fg=colour)])
    click.echo(f"\n{_advice(machine, trial, can_serve=not old_sqlite)}")
    if old_sqlite:
        click.echo(f"\n{old_sqlite.message}\n{old_sqlite.next_step}")


def _advice(machine: Machine, trial: Trial, *, can_serve: bool) -> str:
    if not trial.grading_works:
        return _(
            "dojo could not grade a simple file here. Check that the temporary folder "
            "has room,\nand install dojo again. If it stays, report this output."
        )
    if not trial.healthy:
        return _(
            "Something that should be stopped here was not. Don't grade other people's "
            "code on\nthis machine, and report this output."
        )
    if machine.confined:
        holds = _("Everything holds.") if can_serve else _("The guards hold.")
        return f"{holds} " + _("You can do quests and grade other people's code here.")
    return _(
        "You can do quests here. To grade other people's code safely, use Linux 5.13 "
        "or later,\nand run dojo doctor there."
    )
