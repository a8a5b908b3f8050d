import os
import sys
from pathlib import Path

import click

from dojo.cli.commands.options import language, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint to use.")
@click.option("--model", metavar="NAME", help="The model to ask there.")
@click.option(
    "--max-calls",
    type=click.IntRange(1, 500),
    default=20,
    show_default=True,
    metavar="N",
    help="Stop after this many calls of the model.",
)
@click.option(
    "--max-seconds",
    type=click.IntRange(1, 3600),
    default=300,
    show_default=True,
    metavar="N",
    help="Stop after this long.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(1, 100_000_000),
    default=200_000,
    show_default=True,
    metavar="N",
    help="Stop when a real model has read and written this many tokens in all.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also save the run as a web page.",
)
def command(
    name: str | None,
    base_url: str | None,
    model: str | None,
    max_calls: int,
    max_seconds: int,
    max_tokens: int,
    html: Path | None,
) -> None:
    """Run your code on the quest's example, and watch each step.

    The model is scripted, unless you give --base-url and --model. Then a key, if the endpoint needs
    one, is read from OPENAI_API_KEY, and your code never sees it. Nothing is graded or recorded.

    Example: dojo run --base-url http://localhost:11434/v1 --model qwen3 --html run.html
    """
    if bool(base_url) != bool(model) or "" in (base_url, model):
        raise click.UsageError(_("Give both --base-url and --model, or neither."))

    from dojo.cli.choosing import chosen_workspace
    from dojo.cli.local.language import translator
    from dojo.cli.local.outputs import page_output
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.run import RunScreen, is_run_page
    from dojo.grader.example import KEY_VARIABLE, Caps, Endpoint, RealModel, run_example

    page = page_output(html, _("a run's page"), is_run_page) if html else None
    workspace = chosen_workspace(name)
    files, real = workspace.files(), None
    if base_url and model:
        real = RealModel(model, Endpoint(base_url, model, os.environ.get(KEY_VARIABLE, "")).ask)
    screen = RunScreen(translator(workspace.quest, language())(workspace.quest.manifest.title))
    caps = Caps(max_calls, max_seconds, max_tokens)
    showing = run_example(workspace.quest, files, caps, real, screen.begin, screen.step)
    screen.end(showing)
    if page:
        from dojo.grader.example import run_page

        page.save([run_page(showing).encode()])
        say(_("Saved as {html}").format(html=html))
    if showing.fault:
        raise showing.fault
    sys.exit(0 if showing.finished else 1)
