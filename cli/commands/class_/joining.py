from pathlib import Path

import click

from dojo.cli.commands.class_options import course_option, data_option
from dojo.cli.commands.options import json_option


@click.command("joining")
@click.argument(
    "action", type=click.Choice(["open", "close"]), required=False, metavar="[open|close]"
)
@data_option
@course_option
@click.option("--places", type=int, metavar="N", help="How many may join. A new link has 500.")
@click.option("--server", metavar="URL", help="The class's address, if a proxy stands in front.")
@json_option
def command(
    action: str | None,
    data: Path,
    slug: str | None,
    places: int | None,
    server: str | None,
    as_json: bool,
) -> None:
    """Show, open or close the link by which students enrol themselves.

    Whoever has the link can join as a new student. A link that was closed never works again.

    Example: dojo class joining open --places 40 --data my-class
    """
    from dojo.cli.commands.class_access import opened
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json

    if places is not None and action != "open":
        raise click.UsageError("--places goes with: dojo class joining open")
    with opened(data, slug) as scope:
        from dojo.server.courses.installation import get_installation
        from dojo.server.people import joining

        if action == "close":
            joining.close_link(scope)
        link = joining.open_link(scope, places) if action == "open" else joining.link_of(scope)
        address = link and (server or get_installation(scope.db).address).rstrip("/") + link.path
    if as_json:
        counts = {"places": link and link.places, "joined": link and link.joined}
        print_json({"open": bool(link), "link": address} | counts)
    elif link:
        click.echo(address)
        say(f"{link.joined:,} of {link.places:,} places are taken.")
        say("To close the link: dojo class joining close")
    else:
        say("The course has no joining link. To open one: dojo class joining open")
