import os

import click

from dojo.cli.commands.speaking import Summarised, speak_to_the_student
from dojo.grader import _

# The script needs zsh's completion system, which a plain .zshrc does not start.
# With -i, compinit passes over folders that others can write to, and asks no question.
_START_ZSH = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }"


@click.command(cls=Summarised)
@click.argument(
    "shell", type=click.Choice(["bash", "zsh", "fish", "powershell"], case_sensitive=False)
)
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a script that makes Tab complete commands and quests.

    Example: dojo completion bash >> ~/.bashrc
    """
    from click.shell_completion import get_completion_class

    from dojo.grader import DojoError

    completion = get_completion_class(shell)
    if not completion:
        speak_to_the_student()
        raise DojoError(
            _("Completion in {shell} needs a newer click.").format(shell=shell),
            next_step=_("Upgrade it with: python -m pip install --upgrade click"),
        )
    script = completion(ctx.find_root().command, {}, "dojo", "_DOJO_COMPLETE").source()
    if shell == "zsh":
        # zsh knows a completion file by its first line.
        script = script.replace("\n", f"\n{_START_ZSH}\n", 1)
    # The file that this is added to may not end with a line break.
    click.echo(f"\n{script}" if os.fstat(1).st_size else script)
