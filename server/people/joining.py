"""Self-enrolment: a course's link, and the students who come in by it.

Nobody has checked what a joiner types. So a joiner is always a new student, and is told the same
whether or not the course has someone of that name or address.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from dojo.grader import _
from dojo.server.errors import Refused
from dojo.server.people.codes import new_code, plain_code
from dojo.server.people.rates import EachMinute
from dojo.server.people.roster import MAX_FIELD_LENGTH, RosterRow, plain_address, problem_with
from dojo.server.people.roster_table import tidy
from dojo.server.people.students import UPDATE_STUDENT, enrol, student_in, students_of
from dojo.server.store.database import Database
from dojo.server.store.schema import enrolments, join_links
from dojo.server.store.scope import Actor, Scope

JOIN_PATH = "/join/"
USUAL_PLACES = 500
MAX_PLACES = 10_000
JOINS_A_MINUTE = 300  # from one address, which a whole lecture hall may share
_KEY_GROUPS = 3  # 75 bits, and short enough to copy from a board


@dataclass(frozen=True)
class JoinLink:
    course_id: int
    key: str
    places: int  # how many may join by it
    joined: int

    @property
    def path(self) -> str:
        return JOIN_PATH + "-".join(self.key[at : at + 5] for at in range(0, len(self.key), 5))

    @property
    def is_full(self) -> bool:
        return self.joined >= self.places


def link_of(scope: Scope) -> JoinLink | None:
    """None while the course is closed to joining."""
    with scope.read() as connection:
        return _link_in(connection, scope)


def link_with(db: Database, key: str) -> JoinLink | None:
    row = db.row(select(join_links).where(join_links.c.key == plain_code(key)))
    return JoinLink(*row) if row else None


def open_link(scope: Scope, places: float | None = None) -> JoinLink:
    """A link that is open already keeps its address."""
    if places is not None and not (1 <= places <= MAX_PLACES and places == int(places)):
        raise Refused("invalid", f"The number of places is a whole one, from 1 to {MAX_PLACES:,}.")
    with scope.write(alone=True) as connection:
        if (link := _link_in(connection, scope)) is None:
            key = plain_code(new_code(_KEY_GROUPS))
            link = JoinLink(scope.course_id, key, int(places or USUAL_PLACES), 0)
            connection.execute(insert(join_links), vars(link))
            scope.record(connection, f"Opened a joining link, with {link.places:,} places.")
        elif places not in (None, link.places):
            link = JoinLink(link.course_id, link.key, int(places or 0), link.joined)
            ours = update(join_links).where(scope.covers(join_links))
            connection.execute(ours.values(places=link.places))
            scope.record(connection, f"Set the joining link's places to {link.places:,}.")
    return link


def close_link(scope: Scope) -> None:
    """Its address is forgotten, so it never works again. Those who joined stay."""
    with scope.write(alone=True) as connection:
        if connection.execute(delete(join_links).where(scope.covers(join_links))).rowcount:
            scope.record(connection, "Closed the joining link.")


def usable(link: JoinLink | None) -> JoinLink:
    if link is None:
        raise Refused(
            "not-found",
            _("This link to join a class is closed, or is not typed right."),
            _("Ask your teacher for the link. If you have joined already, sign in with your code."),
        )
    if link.is_full:
        raise Refused(
            "conflict",
            _("This link has no places left."),
            _("Ask your teacher for more. If you have joined already, sign in with your code."),
        )
    return link


def join(db: Database, key: str, name: str, email: str, address: str, recent: EachMinute) -> str:
    """Add a student, and return their access code. `address` is the network's."""
    link, row = usable(link_with(db, key)), _checked(name, email)
    if recent.count(("join", address)) > JOINS_A_MINUTE:
        raise Refused(
            "too-many",
            _("Too many people have joined from your network just now."),
            _("Try again in a minute."),
        )
    scope, code = Scope(db, link.course_id, Actor("The joining link")), new_code()
    with scope.write(alone=True) as connection:
        now = _link_in(connection, scope)
        usable(now if now and now.key == link.key else None)
        ours = update(join_links).where(scope.covers(join_links))
        connection.execute(ours.values(joined=join_links.c.joined + 1))
        # Grade files go by the address, so whoever has it keeps it alone.
        holders = students_of(scope, dropped=True).where(enrolments.c.email == row.email)
        is_taken = connection.execute(holders).first() is not None
        details = {"name": row.name, "email": "" if is_taken else row.email}
        [number] = enrol(connection, scope, [(details, code)])
        connection.execute(UPDATE_STUDENT, {"student": number, "claimed_email": row.email})
    return code


def confirm(scope: Scope, student_id: int) -> None:
    """Note that a teacher knows a joiner to be who they say."""
    with scope.write(alone=True) as connection:
        student = student_in(connection, scope, student_id)
        if student.claimed_email and not student.email:
            raise Refused(
                "conflict",
                f"{student.name} gave {student.claimed_email}, which another student had already.",
                "If the two are one person, merge them. If not, give this one their own address.",
            )
        if student.claimed_email:
            connection.execute(UPDATE_STUDENT, {"student": student_id, "claimed_email": ""})
            scope.record(connection, "Confirmed as who they say.", student_ids=[student_id])


def _link_in(connection: Connection, scope: Scope) -> JoinLink | None:
    row = connection.execute(select(join_links).where(scope.covers(join_links))).first()
    return JoinLink(*row) if row else None


def _checked(name: str, email: str) -> RosterRow:
    row = RosterRow(0, tidy(name), plain_address(tidy(email)))
    if not any(letter.isalnum() for letter in row.name):
        raise Refused("invalid", _("Type your name, as your teacher knows it."))
    if max(len(row.name), len(row.email)) > MAX_FIELD_LENGTH:
        message = _("A name or an email address can have up to {most} characters.")
        raise Refused("invalid", message.format(most=MAX_FIELD_LENGTH))
    if problem_with(row):
        raise Refused("invalid", _("Type your whole email address, such as name@example.edu."))
    return row
