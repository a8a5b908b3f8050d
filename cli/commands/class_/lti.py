import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dojo.cli.commands.class_access import opened, opened_server
from dojo.cli.commands.class_options import course_option, data_option
from dojo.cli.commands.options import json_option
from dojo.grader import DojoError

if TYPE_CHECKING:
    from dojo.server.lti.platforms import Platform


@click.group("lti")
def command() -> None:
    """Connect a course to Canvas or Moodle, for sign-in, the roster and grades.

    Example: dojo class lti status --data my-class
    """


@command.command("setup")
@click.argument("server", metavar="ADDRESS")
@json_option
def setup(server: str, as_json: bool) -> None:
    """Print the settings that add dojo to Canvas or Moodle.

    ADDRESS is where students open this server.

    Example: dojo class lti setup https://dojo.example.edu
    """
    from dojo.cli.commands.class_access import require_extra
    from dojo.cli.screens.layout import show

    require_extra()
    from dojo.server.lti.platforms import origin_of, with_scheme
    from dojo.server.lti.tool import canvas_settings, moodle_settings

    server = with_scheme(server).rstrip("/")
    # A page's address would give settings that look right and lead nowhere.
    if not origin_of(server) or re.search(r"[?#]|[^/]/(c|teacher|lti)(/|$)", server):
        step = "Write it like this: https://dojo.example.edu"
        raise DojoError(f"{server!r} is not the address of a server.", step)
    both = {"canvas": canvas_settings(server), "moodle": moodle_settings(server)}
    if as_json:
        _tell(both, "", as_json)
        return
    for name, settings in both.items():
        show([name.capitalize(), *(f"  {label}: {value}" for label, value in settings.items())])


@command.command("register")
@click.argument("kind", type=click.Choice(["canvas", "moodle", "other"]))
@click.argument("addresses", metavar="ADDRESS...", nargs=-1, required=True)
@click.option("--client-id", metavar="ID", required=True, help="The site's ID for dojo.")
@click.option("--deployment-id", metavar="ID", required=True, help="The site shows it beside that.")
@click.option("--issuer", metavar="TEXT", help="The name that the site signs with.")
@click.option("--login-url", metavar="URL", help="The site's authentication request URL.")
@click.option("--token-url", metavar="URL", help="The site's access token URL.")
@click.option("--keys-url", metavar="URL", help="The site's public keyset URL.")
@click.option(
    "--private-network",
    "private",
    is_flag=True,
    help="Let the site be on a private network, or use plain HTTP.",
)
@data_option
@json_option
def register(
    kind: str,
    addresses: tuple[str, ...],
    client_id: str,
    deployment_id: str,
    private: bool,
    data: Path,
    as_json: bool,
    **endpoints: str | None,
) -> None:
    """Register a course site, for all of the server's courses.

    ADDRESS is where people open the site. Moodle, and a Canvas that Instructure hosts, need no
    issuer and no URLs. Run it again to change a registration.

    Example: dojo class lti register moodle moodle.example.edu --client-id Ab3 --deployment-id 1
    """
    from dataclasses import replace

    given = {name: text.strip() for name, text in endpoints.items() if text}
    if kind == "other" and (missing := [name for name in endpoints if name not in given]):
        options = ", ".join("--" + name.replace("_", "-") for name in missing)
        raise DojoError(f"This site needs {options}.", "Find them in the site's settings for dojo.")
    with opened_server(data, create=True) as db:
        from dojo.server.lti import platforms

        usual = platforms.described(kind, addresses, client_id, deployment_id)
        added = platforms.register(db, replace(usual, private=private, **given))  # type: ignore[arg-type]
    _tell(added, f"Registered {_named(added)}.\nNext: dojo class lti connect", as_json)


@command.command("unregister")
@click.argument("number", type=int)
@data_option
@json_option
def unregister(number: int, data: Path, as_json: bool) -> None:
    """Remove a registration that no course uses.

    NUMBER is the one that dojo class lti status shows.

    Example: dojo class lti unregister 1 --data my-class
    """
    with opened_server(data) as db:
        from dojo.server.lti import platforms

        removed = platforms.unregister(db, number)
    _tell(removed, f"Removed {_named(removed)}.", as_json)


@command.command("connect")
@data_option
@course_option
@json_option
def connect(data: Path, slug: str | None, as_json: bool) -> None:
    """Make a code that connects a course on the site to this one.

    dojo asks for it when an instructor first opens dojo from that course.

    Example: dojo class lti connect --data my-class
    """
    with opened(data, slug) as scope:
        from dojo.server.people.accounts import issue_token

        code = issue_token(scope, "link")
    words = "Open dojo from your course on the site, and paste this. It works once, within a day:"
    _tell({"code": code}, f"{words}\n{code}", as_json)


@command.command("disconnect")
@data_option
@course_option
@json_option
def disconnect(data: Path, slug: str | None, as_json: bool) -> None:
    """Stop launches and grades for this course. People and their work stay.

    Example: dojo class lti disconnect --data my-class
    """
    with opened(data, slug) as scope:
        from dojo.server.lti import connections

        title = connections.disconnect(scope).title
    _tell({"disconnected": title}, f"Disconnected from {title}.", as_json)


@command.command("status")
@data_option
@course_option
@json_option
def status(data: Path, slug: str | None, as_json: bool) -> None:
    """Show the registrations, the connection, and each grade that is waiting or refused.

    Example: dojo class lti status --data my-class
    """
    with opened(data, slug) as scope:
        from dojo.server.lti import connections, identities, outbox, platforms
        from dojo.server.people.students import EVERYONE

        known, site = platforms.list_platforms(scope.db), connections.site_course_of(scope)
        lines = [f"Registration {one.id}: {_named(one)}" for one in known]
        found: dict[str, object] = {"registrations": known, "connected": site and site.title}
        if site is None:
            lines += [f"This course is not connected. {connections.HOW_TO_CONNECT}"]
        else:
            counts, unsent = (
                outbox.count_grades(scope),
                outbox.list_unsent(scope, 1, EVERYONE).items,
            )
            quests, off_site = (
                outbox.without_column(scope),
                outbox.count_off_site(scope, site.platform),
            )
            twins = identities.possible_twins(scope, EVERYONE)
            found |= {"grades": counts, "unsent": unsent, "without_column": quests}
            found |= {"students_not_on_site": off_site, "possible_twins": twins}
            lines += [
                f"Connected to {site.title}, through registration {site.platform.id}.",
                "Grades: " + ", ".join(f"{count} {state}" for state, count in counts.items()),
                *(f"  {g.name}, {g.quest_id}: {g.state}. {g.reason}".rstrip() for g in unsent),
                *(f"{quest} has grades, and no column on the site." for quest in quests),
                *([f"Students who are not known on the site: {off_site}"] if off_site else []),
                *(f"{a.name} id:{a.id} may be {b.label} id:{b.id}." for a, b in twins),
            ]
    _tell(found, "\n".join(lines), as_json)


@command.command("retry")
@data_option
@course_option
@json_option
def retry(data: Path, slug: str | None, as_json: bool) -> None:
    """Try again now with each grade that is waiting or was refused.

    Example: dojo class lti retry --data my-class
    """
    with opened(data, slug) as scope:
        from dojo.server.lti.outbox import retry_all

        count = retry_all(scope)
    _tell({"retried": count}, f"Grades to try again: {count}. dojo serve sends them.", as_json)


@command.command("roster")
@click.option(
    "--join",
    metavar="STUDENT",
    multiple=True,
    help="Join this student to the one on the site who looks like them. Repeat it for more.",
)
@click.option(
    "--join-by-address",
    is_flag=True,
    help="Join all who have the same address. Use it only if your school sets the addresses.",
)
@click.option("--drop-missing", is_flag=True, help="Drop those who have left the site's course.")
@data_option
@course_option
@json_option
def roster(
    join: tuple[str, ...],
    join_by_address: bool,
    drop_missing: bool,
    data: Path,
    slug: str | None,
    as_json: bool,
) -> None:
    """Add the site's students, and show who may be in dojo already and who has left.

    Example: dojo class lti roster --data my-class
    """
    with opened(data, slug) as scope:
        from dojo.server.lti.roster import fetch_roster
        from dojo.server.people.students import find_student

        got = fetch_roster(
            scope,
            join=[(None, find_student(scope, who).id) for who in join],
            join_by_address=join_by_address,
            drop=None if drop_missing else (),
        )
    lines = [
        f"Students on the site: {got.on_site}. Added: {len(got.added)}. "
        f"Joined: {len(got.joined)}. Dropped: {len(got.dropped)}.",
        *(
            f"{one.person.name} ({one.person.email or 'no address'}) may be {one.student.label}. "
            f"If so: --join id:{one.student.id}"
            for one in got.matches
        ),
        *(f"{one.label} has left the site. To drop them: --drop-missing" for one in got.gone),
        *(f"{one.name} is on the staff in dojo, and not on the site." for one in got.gone_staff),
        *(f"{one.label} is on the site, and dropped in dojo." for one in got.back),
    ]
    _tell(got, "\n".join(lines), as_json)


def _named(platform: "Platform") -> str:
    ids = f"client ID {platform.client_id}, deployment ID {platform.deployment_id}"
    return f"{', '.join(platform.addresses)} ({ids})"


def _tell(result: object, words: str, as_json: bool) -> None:
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json

    if as_json:
        print_json(result)
    else:
        say(words)
