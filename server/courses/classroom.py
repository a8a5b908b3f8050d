"""Opening a class, and making it the first time."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from dojo.grader import DojoError
from dojo.server.courses.course import DEFAULT_NAME, FIRST_SLUG, create_course
from dojo.server.courses.installation import create_installation
from dojo.server.courses.publishing import publish_bundled
from dojo.server.store.database import Database
from dojo.server.store.migrate import migrate, refuse_newer, revision_of, tables_in
from dojo.server.store.schema import REVISION
from dojo.server.store.scope import DOJO, Actor, Scope
from dojo.server.store.sqlite_version import sqlite_problem

DATABASE_FILE = "class.sqlite3"
DATABASE_URL = "DOJO_DATABASE_URL"
BROKER_URL = "DOJO_BROKER_URL"


class NoClass(DojoError):
    """The folder or the database holds no class yet."""


def open_class(data: Path, *, create: bool = False) -> Database:
    """The class in PostgreSQL if DOJO_DATABASE_URL is set, or else the one in `data`."""
    db = locate(data, create=create)
    prepare(db, create=create)
    _refuse_moved(db)
    return db


def open_as_stored(data: Path) -> Database:
    """The same class without an upgrade, so its tables may have an older format."""
    db = locate(data, create=False)
    try:
        with db.read() as connection:
            found = revision_of(connection)
    except DBAPIError as error:
        raise database_trouble(error, db) from None
    if not found:
        raise _no_class(db)
    refuse_newer(found)
    _refuse_moved(db)
    return db


def broker_url() -> str:
    """Where workers listen, or "" if the server grades by itself."""
    url = os.environ.get(BROKER_URL, "").strip()
    if url and not os.environ.get(DATABASE_URL):
        raise DojoError(
            f"{BROKER_URL} is set without {DATABASE_URL}, so no worker could reach the class.",
            next_step="Set both, or neither.",
        )
    return url


def locate(data: Path, *, create: bool) -> Database:
    if url := os.environ.get(DATABASE_URL):
        return in_postgresql(url)
    return in_folder(data, create=create)


def in_folder(data: Path, *, create: bool = False) -> Database:
    if problem := sqlite_problem():
        raise problem
    path = data / DATABASE_FILE
    if not path.exists():
        if not create:
            raise _no_class(data)
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    return Database.in_file(path, wal=True)


def in_postgresql(address: str) -> Database:
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        wanted = "the address of a PostgreSQL database" if address else "set"
        raise DojoError(
            f"{DATABASE_URL} is not {wanted}.",
            next_step="Write it like this: postgresql://USER:PASSWORD@HOST:5432/DATABASE",
        )
    return Database(url.set(drivername="postgresql+psycopg"))


def prepare(db: Database, *, create: bool) -> None:
    """Bring the tables up to date. A new class gets the bundled track."""
    try:
        with db.read() as connection:
            found = revision_of(connection)
        if found == REVISION:
            return
        if not (found or create):
            raise _no_class(db)
        with db.write(alone=True) as connection:
            if _set_up(connection):
                start_course(connection, db, FIRST_SLUG, DEFAULT_NAME, DOJO)
    except DBAPIError as error:
        raise database_trouble(error, db) from None


def new_course(db: Database, slug: str, name: str, actor: Actor = DOJO) -> Scope:
    """A course with the bundled track. In an empty database it is the first, and the only one."""
    with db.read() as connection:
        exists = revision_of(connection)
    if exists:
        _refuse_moved(db)
    with db.write(alone=True) as connection:
        _set_up(connection)
        return start_course(connection, db, slug, name, actor)


def _set_up(connection: Connection) -> bool:
    """Migrate, and say whether the database was empty."""
    empty = revision_of(connection) is None
    migrate(connection)
    if empty:
        create_installation(connection)
    return empty


def start_course(connection: Connection, db: Database, slug: str, name: str, actor: Actor) -> Scope:
    scope = Scope(db, create_course(connection, slug, name), actor)
    scope.record(connection, "Made the course.")
    publish_bundled(connection, scope)
    return scope


def database_trouble(error: DBAPIError, where: object = "the class's database") -> DojoError:
    reason = str(error.orig).strip().partition("\n")[0]
    step = f"Check that PostgreSQL is running and that {DATABASE_URL} is right."
    if isinstance(error.orig, sqlite3.Error):
        step = (
            "Check that it is a dojo class, that you may write to it, and that the disk has room."
        )
    return DojoError(f"Cannot use {where}: {reason}", next_step=step)


def _refuse_moved(db: Database) -> None:
    with db.read() as connection:
        # A backup reads an older format as it is, and there the mark is on the one course.
        [marked] = (table for table in tables_in(connection).tables.values() if "moved" in table.c)
        moved = connection.scalar(select(marked.c.moved))
    if moved:
        raise DojoError(
            f"The class in {db} has moved to PostgreSQL.",
            next_step=f"Set {DATABASE_URL} to its address and run this again.",
        )


def _no_class(where: object) -> NoClass:
    return NoClass(
        f"There is no class in {where}.",
        next_step="Give the class's folder with --data, or start a class with: dojo serve",
    )
