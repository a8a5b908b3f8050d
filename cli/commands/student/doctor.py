import sys

from dojo.cli.commands.options import json_option
from dojo.cli.commands.speaking import student_command
from dojo.cli.screens.output import print_json


@student_command
@json_option
def command(as_json: bool) -> None:
    """Check what dojo can and can't stop on this machine.

    Grades code that tries each guard and limit, on a file, a local port and a process made for
    the purpose. The output has no names or paths, so it is safe to paste in public. Exits 1 if
    something that should hold here doesn't.

    Example: dojo doctor
    """
    from dojo.cli.commands.class_access import would_keep_a_class_in_sqlite
    from dojo.cli.screens.doctor import show_doctor
    from dojo.grader.doctor import describe_machine, try_guards
    from dojo.server.store.sqlite_version import sqlite_problem

    machine, trial, old_sqlite = describe_machine(), try_guards(), sqlite_problem()
    healthy = trial.healthy and not (old_sqlite and would_keep_a_class_in_sqlite())
    if as_json:
        print_json(
            {
                "format": 1,
                "healthy": healthy,
                "machine": machine,
                "grading_works": trial.grading_works,
                "guards": trial.guards,
                "sqlite_problem": old_sqlite and old_sqlite.message,
            }
        )
    else:
        show_doctor(machine, trial, old_sqlite)
    sys.exit(0 if healthy else 1)
