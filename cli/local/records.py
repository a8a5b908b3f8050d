"""What is recorded on this machine: submissions with their source and report, and quiz results."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from dojo.cli.backend import Record
from dojo.cli.local.files import check_format
from dojo.cli.local.settings import home
from dojo.grader import DojoError, Files, Report, _

RECORDS_FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS submissions (
    id INTEGER PRIMARY KEY,
    receipt TEXT NOT NULL UNIQUE,
    quest TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    score INTEGER NOT NULL,
    report TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS scores ON submissions (quest, score);
CREATE TABLE IF NOT EXISTS files (
    receipt TEXT NOT NULL REFERENCES submissions (receipt),
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (receipt, name)
);
CREATE TABLE IF NOT EXISTS quizzes (
    quest TEXT NOT NULL,
    taken_at TEXT NOT NULL,
    correct INTEGER NOT NULL,
    total INTEGER NOT NULL
);
PRAGMA user_version = {RECORDS_FORMAT};
COMMIT;
"""


def add_submission(files: Files, report: Report) -> Record:
    receipt, now = os.urandom(6).hex(), _now()
    with _database() as database:
        database.execute(
            "INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, ?)",
            (receipt, report.quest, now.isoformat(), report.score, _json(report)),
        )
        database.executemany(
            "INSERT INTO files VALUES (?, ?, ?)", [(receipt, *file) for file in files.items()]
        )
    return Record(receipt=receipt, quest=report.quest, submitted_at=now, score=report.score)


def submissions() -> list[Record]:
    """Oldest first."""
    rows = _read("SELECT receipt, quest, submitted_at, score FROM submissions ORDER BY id")
    return [
        Record(receipt=receipt, quest=quest, submitted_at=datetime.fromisoformat(at), score=n)
        for receipt, quest, at, n in rows
    ]


def submitted_files(receipt: str) -> Files:
    return dict(_read("SELECT name, content FROM files WHERE receipt = ?", receipt))


def best_scores() -> dict[str, int]:
    return dict(_read("SELECT quest, MAX(score) FROM submissions GROUP BY quest"))


def add_quiz(quest: str, correct: int, total: int) -> None:
    with _database() as database:
        database.execute(
            "INSERT INTO quizzes VALUES (?, ?, ?, ?)", (quest, _now().isoformat(), correct, total)
        )


def best_quizzes() -> dict[str, tuple[int, int]]:
    """The best result of each quest's quiz: right answers, and questions."""
    rows = _read("SELECT quest, correct, total FROM quizzes ORDER BY 1.0 * correct / total")
    return {quest: (correct, total) for quest, correct, total in rows}


def _path() -> Path:
    return home() / "records.sqlite"


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _json(report: Report) -> str:
    return msgspec.json.encode(report).decode()


def _read(query: str, *values: str) -> list[Any]:
    if not _path().exists():
        return []
    with _database() as database:
        return database.execute(query, values).fetchall()


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction. A second dojo waits its turn."""
    path = _path()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            check_format(path, found, RECORDS_FORMAT)
            if not found:
                database.executescript(_SCHEMA)
            with database:
                yield database
    except sqlite3.DatabaseError as error:
        step = _("Move that file somewhere else, and dojo will start a new one.")
        if isinstance(error, sqlite3.OperationalError):
            step = _("Check that you may write there and that the disk has room. Then try again.")
        raise DojoError(
            _("Cannot use your records in {path}: {error}.").format(path=path, error=error),
            next_step=step,
        ) from None
