"""All that a course holds on one student, as a zip: a JSON file for each table, and the source."""

import json
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import msgspec
from sqlalchemy import Connection, Select, select

from dojo.server.courses.quests import list_quests
from dojo.server.gradebook.grades import grades_of
from dojo.server.people.students import Student
from dojo.server.store.blobs import unpack_files, unpack_report
from dojo.server.store.dependents import dependents
from dojo.server.store.schema import enrolments
from dojo.server.store.scope import Scope

# These open the account, and say nothing about the person.
_SECRETS = {"code_hash", "old_code_hash", "hash", "lease"}


def export_student(scope: Scope, student: Student, file: IO[bytes]) -> None:
    """Only a few submissions are in memory at a time."""
    grades = grades_of(scope, student, list_quests(scope, hidden=True))
    scores = {quest_id: grade.score for quest_id, grade in grades.items()}
    with scope.db.snapshot() as connection, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as out:
        out.writestr("grades.json", _as_json(scores))
        for table, theirs in dependents(enrolments, student.id).items():
            shown = [column for column in table.c if column.name not in _SECRETS]
            query = select(*shown).where(theirs).order_by(*table.primary_key)
            rows = []
            for row in _rows(connection, query):
                if table.name == "submissions":
                    for name, content in unpack_files(row.pop("files")).items():
                        out.writestr(f"work/{row['quest_id']}/{row['receipt']}/{name}", content)
                elif table.name == "drafts":
                    for name, content in unpack_files(row.pop("files")).items():
                        out.writestr(f"drafts/{row['quest_id']}/{row['id']}/{name}", content)
                elif table.name == "results":
                    # A student who knew the seed could work out every check's values.
                    report = msgspec.structs.replace(unpack_report(row.pop("report")), seed=0)
                    out.writestr(f"reports/{row['id']}.json", _as_json(report))
                rows.append(row)
            out.writestr(f"{table.name}.json", _as_json(rows))
    with scope.write() as connection:
        scope.record(connection, "Exported all their data.", student_ids=[student.id])


def _rows(connection: Connection, query: Select[Any]) -> Iterator[dict[str, Any]]:
    return (row._asdict() for row in connection.execute(query.execution_options(yield_per=20)))


def _as_json(value: object) -> bytes:
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, indent=2) + "\n"
    return text.encode(errors="backslashreplace")
