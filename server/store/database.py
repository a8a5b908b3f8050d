"""Connections and transactions, which behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Double,
    Executable,
    Row,
    Select,
    Table,
    create_engine,
    event,
    func,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]

CONNECTIONS = 12
PATIENCE_SECONDS = 60
_CLASS_LOCK = 0x646F6A6F


class Now(FunctionElement[float]):
    """The database's clock, so that machines whose clocks differ agree on a lease."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        options: dict[str, Any] = {"timeout": PATIENCE_SECONDS, "isolation_level": None}
        if not self.is_sqlite:
            # Without these, a database that vanishes from the network holds a thread for hours.
            limits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
            options = {name: value for name, value in limits.items() if name not in url.query}
        self.engine = create_engine(
            url,
            connect_args=options,
            pool_size=CONNECTIONS,
            max_overflow=CONNECTIONS,
            pool_timeout=PATIENCE_SECONDS,
            pool_use_lifo=True,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
        )
        # SQLite's own wait for the write lock sleeps and retries, which is slow and unfair.
        self._one_writer: AbstractContextManager[Any] = nullcontext()
        if self.is_sqlite:
            self._one_writer = threading.Lock()
            event.listen(self.engine, "connect", _configure_sqlite)

    @classmethod
    def in_file(cls, path: Path, *, wal: bool = False) -> "Database":
        """With `wal`, readers never block the writer, but the database is more than one file."""
        db = cls(URL.create("sqlite", database=str(path.absolute())))
        if wal:
            event.listen(db.engine, "first_connect", _use_wal)
        return db

    def __str__(self) -> str:
        """Where it is, without a password."""
        if self.is_sqlite:
            return str(self.url.database)
        return f"PostgreSQL at {self.url.host or 'a local socket'} ({self.url.database})"

    def read(self) -> Connection:
        """A connection for a `with` block that only reads."""
        return self.engine.connect()

    def rows(self, query: Executable, **values: Any) -> Sequence[AnyRow]:
        with self.read() as connection:
            return connection.execute(query, values).all()

    def row(self, query: Executable, **values: Any) -> AnyRow | None:
        with self.read() as connection:
            return connection.execute(query, values).first()

    def value(self, query: Executable, **values: Any) -> Any:
        with self.read() as connection:
            return connection.scalar(query, values)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection that sees the class as it was at one moment."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[Connection]:
        """A transaction. One that is `alone` waits for the others that are."""
        with self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                connection.execute(select(func.pg_advisory_xact_lock(_CLASS_LOCK)))
            yield connection

    def close(self) -> None:
        self.engine.dispose()


def upsert(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_update`."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def _configure_sqlite(connection: Any, _: Any) -> None:
    # FULL, because a receipt has to survive a power cut.
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")


def _use_wal(connection: Any, _: Any) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    # When two processes open a new file at once, SQLite refuses one of them without waiting.
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").close()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return
