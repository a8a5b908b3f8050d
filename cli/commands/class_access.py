"""What the commands that run a class share."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from dojo.grader import DojoError, match_id

if TYPE_CHECKING:
    from dojo.server.courses.quests import ClassQuest
    from dojo.server.store.database import Database
    from dojo.server.store.scope import Actor, Scope

_MODULES = {
    "server": (
        "alembic",
        "cryptography",
        "dateutil",
        "flask",
        "openpyxl",
        "prometheus_client",
        "pylti1p3",
        "sqlalchemy",
        "tzlocal",
    ),
    "scale": ("celery", "psycopg", "redis"),
}


def require_extra(*, scale: bool = False) -> None:
    scale = scale or any(map(os.environ.get, ("DOJO_DATABASE_URL", "DOJO_BROKER_URL")))
    if not all(map(find_spec, _MODULES["server"] + (_MODULES["scale"] if scale else ()))):
        from dojo.grader import install_command, packages_of_extra

        extra = "scale" if scale else "server"
        raise DojoError(
            f"This needs dojo's {extra} packages, which are not installed.",
            next_step=f"To install, run: {install_command(packages_of_extra(extra))}",
        )


def would_keep_a_class_in_sqlite() -> bool:
    return all(map(find_spec, _MODULES["server"])) and not os.environ.get("DOJO_DATABASE_URL")


def require_confinement() -> None:
    from dojo.grader import unavailable_reason

    if reason := unavailable_reason():
        raise DojoError(
            f"This machine cannot confine student code, so it cannot grade for a class. {reason}",
            next_step="Use a machine with Linux 5.13 or later. See what holds here: dojo doctor",
        )


@contextmanager
def opened_server(data: Path, *, create: bool = False) -> Iterator["Database"]:
    require_extra()
    from dojo.server.courses.classroom import open_class

    with storage_errors(), closing(open_class(data, create=create)) as db:
        yield db


@contextmanager
def opened(data: Path, slug: str | None, *, create: bool = False) -> Iterator["Scope"]:
    """The course that --course names, or else the only one."""
    with opened_server(data, create=create and slug is None) as db:
        from dojo.server.courses.course import scope_of

        scope = scope_of(db, slug, command_line())
        _warn_of_mixed_grades(scope)
        yield scope


@contextmanager
def previewed(data: Path, slug: str | None) -> Iterator["Scope"]:
    """Like `opened`, but where there is no class yet, a new one that is thrown away."""
    from tempfile import TemporaryDirectory

    from dojo.server.courses.classroom import NoClass, in_folder, prepare
    from dojo.server.courses.course import scope_of

    with ExitStack() as cleanup:
        try:
            scope = cleanup.enter_context(opened(data, slug))
        except NoClass:
            if slug is not None:
                raise
            folder = Path(cleanup.enter_context(TemporaryDirectory()))
            db = cleanup.enter_context(closing(in_folder(folder, create=True)))
            prepare(db, create=True)
            scope = scope_of(db)
        yield scope


def command_line() -> "Actor":
    """Who the log of changes says is acting."""
    import getpass

    from dojo.server.store.scope import Actor

    try:
        return Actor(f"{getpass.getuser()} (command line)")
    except (KeyError, OSError):  # a container's user may have no name
        return Actor("The command line")


def _warn_of_mixed_grades(scope: "Scope") -> None:
    from dojo.cli.screens.layout import say
    from dojo.server.grading.regrades import half_applied

    for regrade in half_applied(scope):
        say(
            f"A regrade was cut short, so some grades of {regrade.quest_id} are new and some old.\n"
            f"Finish it with: dojo class regrade {regrade.quest_id} --apply",
            err=True,
        )


@contextmanager
def storage_errors() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    from dojo.server.courses.classroom import database_trouble

    try:
        yield
    except DBAPIError as error:
        raise database_trouble(error) from None


def quest_named(scope: "Scope", name: str) -> "ClassQuest":
    from dojo.server.courses.quests import list_quests

    offered = {quest.id: quest for quest in list_quests(scope, hidden=True)}
    try:
        return offered[match_id(name, offered)]
    except DojoError as error:
        raise DojoError(error.message, "See the class's quests with: dojo class quests") from None


def is_none(text: str) -> bool:
    """Whether the teacher means to clear a setting."""
    return text.strip().lower() == "none"


def moment(scope: "Scope", text: str, *, start_of_day: bool = False) -> float | None:
    from dojo.server.courses.course import get_course
    from dojo.server.courses.moments import parse_moment

    zone = get_course(scope).timezone
    return None if is_none(text) else parse_moment(text, zone, start_of_day=start_of_day)


def number(text: str) -> float | None:
    try:
        return None if is_none(text) else float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise DojoError(f"{text!r} is not a number.", "Give one such as 10, or: none") from None
