"""A course's students."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from dojo.server.errors import Refused
from dojo.server.people.codes import digest_code, new_code
from dojo.server.people.roster import RosterRow
from dojo.server.people.search import fold, matching
from dojo.server.store.database import AnyRow, AnySelect
from dojo.server.store.paging import PAGE_SIZE, Page, page_of
from dojo.server.store.schema import MAX_ID, enrolments, users
from dojo.server.store.scope import Scope

EVERYONE = MAX_ID - 1  # as the size of a page

DETAILS = ("name", "email", "canvas_id", "sis_id", "login", "section")
IDENTITIES = ("email", "canvas_id", "login", "sis_id")

PEOPLE = select(
    enrolments.c.id,
    *(enrolments.c[name] for name in DETAILS),
    enrolments.c.code_hash.is_(None),
    enrolments.c.dropped,
    enrolments.c.claimed_email,
    enrolments.c.from_site,
)
IN_ORDER = (enrolments.c.search_text, enrolments.c.id)
UPDATE_STUDENT = update(enrolments).where(enrolments.c.id == bindparam("student"))
CONFIRMED: dict[str, object] = {"claimed_email": "", "from_site": False}
_DROPPED = select(enrolments.c.dropped).where(enrolments.c.id == bindparam("id"))
_LOCK = (
    select(enrolments.c.id)
    .where(enrolments.c.id == bindparam("id"))
    .with_for_update(key_share=True)
)


@dataclass(frozen=True)
class Student:
    id: int
    name: str
    email: str  # like the rest, "" when the roster had none
    canvas_id: str
    sis_id: str
    login: str
    section: str
    revoked: bool
    dropped: bool = False
    claimed_email: str = ""  # of one who joined by a link, until a teacher confirms it
    from_site: bool = False  # a course site gave the details, and no teacher has confirmed them

    @property
    def unconfirmed(self) -> str:
        """How they came, if they may have typed anyone's name and address. Or else ""."""
        if self.claimed_email:
            return "joined by a link"
        return "came from the course site" if self.from_site else ""

    @property
    def disowned(self) -> bool:
        """Dropped, perhaps for typing a classmate's address. That must cost its owner nothing."""
        return self.dropped and bool(self.unconfirmed)

    @property
    def label(self) -> str:
        return label_of(details_of(self))


@dataclass(frozen=True)
class Invitation:
    """A student and their access code, which is stored only as a hash and can't be seen again."""

    id: int
    name: str
    email: str
    code: str


def add_users(connection: Connection, count: int) -> list[int]:
    """Each enrolment starts as a person of its own: an address that staff type proves nothing."""
    rows = [{"created_at": time.time()}] * count
    return sorted(connection.scalars(insert(users).returning(users.c.id), rows))


def delete_unenrolled_users(connection: Connection) -> None:
    connection.execute(delete(users).where(~exists().where(enrolments.c.user_id == users.c.id)))


def students_of(scope: Scope, *, dropped: bool = False) -> AnySelect:
    """A query for `to_student`. With `dropped`, those who have left are in it too."""
    query = PEOPLE.where(scope.covers(enrolments), enrolments.c.role == "student")
    return query if dropped else query.where(~enrolments.c.dropped)


def still_in(table: FromClause) -> ColumnElement[bool]:
    """The rows of a table that are about no dropped student."""
    left = enrolments.alias()
    return ~exists().where(left.c.id == table.c.student_id, left.c.dropped)


def enrol(
    connection: Connection, scope: Scope, newcomers: Sequence[tuple[Mapping[str, str], str]]
) -> list[int]:
    """Add students, each given as their details and their code, and return their ids."""
    if not newcomers:
        return []
    add = insert(enrolments).values(course_id=scope.course_id, role="student", code_unused=True)
    user_ids = add_users(connection, len(newcomers))
    rows = [
        detail_columns(details) | {"user_id": user_id, "code_hash": digest_code(code)}
        for (details, code), user_id in zip(newcomers, user_ids, strict=True)
    ]
    stored = connection.execute(add.returning(enrolments.c.user_id, enrolments.c.id), rows)
    added: dict[int, int] = dict(stored.all())
    scope.record(connection, "Added to the course.", student_ids=added.values())
    return [added[user_id] for user_id in user_ids]


def free_addresses(connection: Connection, scope: Scope, wanted: set[str]) -> set[str]:
    """Take these from the disowned students who have them, and return those that stay taken."""
    query = students_of(scope, dropped=True).where(enrolments.c.email != "")
    if len(wanted) <= 1:
        query = query.where(enrolments.c.email.in_(wanted))
    holders = [one for one in map(to_student, connection.execute(query)) if one.email in wanted]
    for one in holders:
        if one.disowned:
            details = detail_columns(details_of(one) | {"email": ""})
            connection.execute(UPDATE_STUDENT, details | {"student": one.id})
            said = f"Their address {one.email} went to another student."
            scope.record(connection, said, student_ids=[one.id])
    return {one.email for one in holders if not one.disowned}


def import_students(scope: Scope, people: Iterable[RosterRow]) -> list[Invitation]:
    """Add people who are known to be new. A teacher's roster goes through `Admission`."""
    rows = list(people)
    codes = [new_code() for _ in rows]
    with scope.write(alone=True) as connection:
        ids = enrol(connection, scope, list(zip(map(details_of, rows), codes, strict=True)))
    return [
        Invitation(number, row.name, row.email, code)
        for number, row, code in zip(ids, rows, codes, strict=True)
    ]


def get_student(scope: Scope, student_id: int) -> Student:
    with scope.read() as connection:
        return student_in(connection, scope, student_id)


def student_in(connection: Connection, scope: Scope, student_id: int) -> Student:
    query = students_of(scope, dropped=True).where(enrolments.c.id == student_id)
    row = 0 < student_id <= MAX_ID and connection.execute(query).first()
    if not row:
        raise Refused("not-found", "There is no such student.")
    return to_student(row)


def find_student(scope: Scope, wanted: str, *, dropped: bool = False) -> Student:
    """The one student whom a teacher means by an address, a login, a number or part of a name.

    With `dropped`, it may be one who has left.
    """
    wanted = wanted.strip()
    found = _meant_by(scope, wanted)
    if not dropped and (present := [one for one in found if not one.dropped]):
        found = present
    if not found:
        raise Refused(
            "not-found", f"No student matches {wanted!r}.", "See them with: dojo class students"
        )
    if len(found) > 1:
        names = "; ".join(f"{one.label} id:{one.id}" for one in found[:5])
        step = f"Give the email address, or the number as in: id:{found[0].id}"
        raise Refused("invalid", f"{wanted!r} could mean: {names}.", step)
    if found[0].dropped and not dropped:
        step = f"Bring them back with: dojo class bring-back id:{found[0].id}"
        raise Refused("conflict", f"{found[0].label} was dropped.", step)
    return found[0]


def find_for_good(scope: Scope, wanted: str) -> Student:
    """For what cannot be undone. Once Jo Smith is erased, her name must not mean Jo Smithson."""
    student = find_student(scope, wanted, dropped=True)
    known = [student.email.partition("@")[0], *details_of(student).values(), f"id:{student.id}"]
    if not set(fold(wanted).split()) <= set(fold(" ".join(known)).split()):
        raise Refused(
            "invalid",
            f"{wanted!r} is only a part of a word, and this cannot be undone.",
            f"If you mean {student.label}, give: id:{student.id}",
        )
    return student


def _meant_by(scope: Scope, wanted: str) -> list[Student]:
    if number := re.fullmatch("id:([0-9]{1,10})", wanted):
        return [get_student(scope, int(number[1]))]
    if not wanted:
        return []
    by_address = students_of(scope, dropped=True).where(enrolments.c.email == wanted.lower())
    if rows := scope.rows(by_address):
        return list(map(to_student, rows))
    near = [
        student
        for dropped in (False, True)
        for student in list_students(scope, search=wanted, dropped=dropped).items
    ]
    exact = [
        student
        for student in near
        if fold(wanted) in (fold(getattr(student, name)) for name in ("name", *IDENTITIES))
    ]
    return exact or near


def list_students(
    scope: Scope, *, search: str = "", page: int = 1, size: int = PAGE_SIZE, dropped: bool = False
) -> Page[Student]:
    """By name. `search` finds words in a name, an address, a number or a section."""
    query = _listed(scope, dropped).where(matching(scope, search)).order_by(*IN_ORDER)
    return page_of(scope, query, to_student, page, size)


def count_students(scope: Scope, *, dropped: bool = False) -> int:
    return int(scope.value(_listed(scope, dropped).with_only_columns(func.count())))


def _listed(scope: Scope, dropped: bool) -> AnySelect:
    """Those who are in the class, or else those who have left it."""
    return students_of(scope, dropped=True).where(enrolments.c.dropped == dropped)


def lock_student(connection: Connection, student_id: int) -> None:
    """Whatever changes a student's queue takes this first. SQLite has one writer."""
    if connection.dialect.name != "sqlite":
        connection.execute(_LOCK, {"id": student_id})


def is_dropped(connection: Connection, student_id: int) -> bool:
    """Their results are kept, and are left out of the class's tallies."""
    return bool(connection.scalar(_DROPPED, {"id": student_id}))


def to_student(row: AnyRow) -> Student:
    return Student(*row[: len(DETAILS) + 5])


def details_of(person: Student | RosterRow) -> dict[str, str]:
    return {name: getattr(person, name) for name in DETAILS}


def label_of(details: Mapping[str, str]) -> str:
    """A name, with enough to tell its owner from a namesake."""
    known_by = next(filter(None, (details[n] for n in ("email", "login", "canvas_id"))), "")
    facts = ", ".join(filter(None, [known_by, details["section"]]))
    return f"{details['name']} ({facts})" if facts else details["name"]


def detail_columns(details: Mapping[str, str]) -> dict[str, str]:
    given = {name: details.get(name, "") for name in DETAILS}
    # PostgreSQL can index about 2,700 bytes.
    return given | {"search_text": fold(" ".join(given.values()))[:600]}
