"""Students' commands speak the student's language. All the others speak English."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from dojo.cli.commands.options import LANG, lang_option, language
from dojo.cli.local.system_language import system_language
from dojo.grader import ENGLISH, DojoError, _, spoken


class Summarised(click.Command):
    """Its line in `dojo --help` is translated. tools/catalogs.py reads that from its docstring."""

    def get_short_help_str(self, limit: int = 45) -> str:
        english = inspect.cleandoc(self.help or "").partition("\n")[0]
        return _(english) if _(english) != english else super().get_short_help_str(limit)


class StudentCommand(Summarised):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        lang_option(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_for_a_program = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError:
            if not is_for_a_program:
                speak_to_the_student()
            raise

    def invoke(self, ctx: click.Context) -> Any:
        # What a program reads is the same on every machine.
        if not ctx.params.get("as_json"):
            speak_to_the_student()
            say_what_is_lacking()
        return super().invoke(ctx)


def student_command(function: Callable[..., None]) -> click.Command:
    return click.command(cls=StudentCommand)(function)


def speak_to_the_student() -> None:
    from dojo.cli.local.language import spoken_for

    spoken.set(spoken_for(_wanted()))


def speak_in_help(ctx: click.Context) -> None:
    """Reading the settings would slow `dojo --help` by a quarter, so only a hint leads to that."""
    hint = ctx.meta.get(LANG) or system_language()
    if hint and not hint.startswith((ENGLISH, "C", "POSIX")):
        with ctx.scope(cleanup=False):
            speak_to_the_student()


def reworded(error: click.ClickException) -> DojoError | None:
    """A mistyped command in the student's language. click's own words are English."""
    if spoken.get() == ENGLISH or not isinstance(error, click.UsageError) or not error.ctx:
        return None
    match error:
        case click.exceptions.NoArgsIsHelpError():
            return None
        case click.NoSuchOption(option_name=name, possibilities=near):
            message = _("There is no option {name}.").format(name=name)
            if near:
                message += "\n" + _("Did you mean {near}?").format(near=near[0])
        case click.MissingParameter(param=click.Parameter() as param):
            message = _("The command needs {name}.").format(name=param.make_metavar(error.ctx))
        case _:
            message = error.format_message()
    command = f"{error.ctx.command_path} --help"
    return DojoError(message, _("See how to write the command: {command}").format(command=command))


def say_what_is_lacking(*, again: bool = False) -> None:
    from dojo.cli.local.language import is_news, lack_of

    if (lack := lack_of(lang := _wanted())) and (is_news(lang) or again):
        click.echo(lack, err=True)


def _wanted() -> str:
    """Damaged settings stop only the commands that need them."""
    if LANG in click.get_current_context().meta:
        return language()
    with suppress(DojoError, OSError):
        return language()
    return ENGLISH
