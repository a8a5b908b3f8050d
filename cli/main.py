"""Finds the command, runs it, and turns every error into a message."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any, NoReturn

import click

from dojo.cli import commands
from dojo.cli.commands.options import lang_option
from dojo.cli.commands.speaking import reworded, speak_in_help, speak_to_the_student
from dojo.cli.screens.output import printable
from dojo.grader import DojoError, GraderFault, _

COULD_NOT = 2
INTERRUPTED = 130


def _command_modules() -> dict[str, str]:
    """The module of each command, inside `commands`."""
    single = {
        file.removesuffix(".py"): f"{role}.{file.removesuffix('.py')}"
        for role in ("student", "teacher")
        for file in os.listdir(os.path.join(commands.__path__[0], role))
        if file[0].isalpha()
    }
    return single | {"author": "author", "class": "class_"}


class Commands(click.Group):
    """Imports only the command that was asked for, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_command_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (module := _command_modules().get(cmd_name)):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{module}").command
        command.name = cmd_name
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            import difflib

            speak_to_the_student()
            near = difflib.get_close_matches(args[0].lower(), names, n=1)
            ctx.fail(
                _("There is no command {name!r}.").format(name=args[0])
                + (" " + _("Did you mean {near}?").format(near=near[0]) if near else "")
            )
        return super().resolve_command(ctx, args)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        speak_in_help(ctx)
        super().format_help(ctx, formatter)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dojo-quests", prog_name="dojo")
@lang_option
def dojo() -> None:
    """Learn to build AI agents, one quest at a time.

    New here? Run: dojo start
    """


def run() -> NoReturn:
    # Most commands are over in a moment, and much of it would go on looking for garbage in modules.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(dojo.main(prog_name="dojo", standalone_mode=False))
    except click.ClickException as error:
        if fault := reworded(error):
            _stop(fault)
        error.show()
        sys.exit(COULD_NOT)
    except (click.Abort, KeyboardInterrupt):
        click.echo(_("Stopped."), err=True)
        sys.exit(INTERRUPTED)
    except DojoError as error:
        _stop(error)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        _stop(
            DojoError(
                f"{error.strerror or error}{where}",
                next_step=_(
                    "Check that the path is right, that you may use it, and that the disk has "
                    "room. Then try again."
                ),
            )
        )
    except Exception as error:
        if os.environ.get("DOJO_TRACEBACK"):
            raise
        _stop(
            GraderFault(
                _("dojo failed with {name}: {error}").format(name=type(error).__name__, error=error)
            )
        )


def _stop(error: DojoError) -> NoReturn:
    # An error from the judge, which is another process, is still in English.
    click.echo(printable(f"{_(error.message)}\n{_(error.next_step)}".rstrip()), err=True)
    sys.exit(COULD_NOT)
