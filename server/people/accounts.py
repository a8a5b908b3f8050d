"""Signing in and out, and who holds a token."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Boolean, Connection, bindparam, delete, exists, func, insert, select, update

from dojo.grader import N_, _
from dojo.server.errors import Refused
from dojo.server.people.codes import code_for, digest_code, digest_token, new_code, new_token
from dojo.server.people.rates import EachMinute
from dojo.server.people.staff import staff_named
from dojo.server.people.students import (
    IN_ORDER,
    PEOPLE,
    UPDATE_STUDENT,
    Student,
    details_of,
    lock_student,
    students_of,
    to_student,
)
from dojo.server.store.database import AnySelect, Database
from dojo.server.store.schema import enrolments, tokens, users
from dojo.server.store.scope import Actor, Scope

Role = Literal["student", "assistant", "teacher"]
# A token of the kind "teacher" is a sign-in of any of the staff.
Kind = Literal["student", "teacher", "link", "publish", "metrics"]

DAY = 86_400
LIFETIMES: dict[Kind, float] = {
    "student": 365 * DAY,
    "teacher": 30 * DAY,
    "link": DAY,
    "publish": 365 * DAY,
    "metrics": 3650 * DAY,
}
WRONG_TRIES_A_MINUTE = 20
OWN_CODES_A_MINUTE = 3
TOKENS_A_STUDENT = 50
LINK_PATH = "/teacher/sign-in/"
HOW_TO_GET_A_LINK = N_(
    "Another teacher can make one under Settings, Staff. Or run this on the server, with the "
    "folder that dojo serve says the class is kept in: dojo class link --data FOLDER"
)

_CALLED = {
    "teacher": "staff sign-in",
    "link": "sign-in link",
    "publish": "publishing token",
    "metrics": "metrics token",
}
_HOLDER = (
    PEOPLE.add_columns(
        enrolments.c.course_id, enrolments.c.role, enrolments.c.sections, tokens.c.kind
    )
    .join(tokens)
    .where(
        tokens.c.hash == bindparam("hash"),
        tokens.c.expires_at > bindparam("now"),
        ~enrolments.c.dropped,
    )
)
_REPLACE_CODE = UPDATE_STUDENT.values(
    old_code_hash=func.coalesce(enrolments.c.code_hash, enrolments.c.old_code_hash)
)
# One whose access was revoked after the code was drawn stays shut out.
_REISSUE = _REPLACE_CODE.where(
    enrolments.c.code_hash.is_not(None) | bindparam("revoked", type_=Boolean)
).values(code_unused=True)


@dataclass(frozen=True)
class Holder:
    """The one enrolment that a token opens."""

    person: Student  # staff have the same details
    course_id: int
    role: Role
    sections: list[str] | None
    kind: Kind

    def scope(self, db: Database) -> Scope:
        sections = tuple(self.sections or ()) if self.role == "assistant" else None
        return Scope(db, self.course_id, Actor(self.person.name, self.person.id), sections)


class WrongTries(EachMinute):
    """Counts failed sign-ins by address.

    A right code always works, so nobody can lock out a lab that shares one address.
    """

    def refuse(self, address: str, refusal: Refused) -> Refused:
        """What to raise for one more failure."""
        if self.count(address) <= WRONG_TRIES_A_MINUTE:
            return refusal
        return Refused(
            "too-many",
            _(_("That is not right, and too many wrong tries have come from your network.")),
            _(_("Check it with your teacher. A right code works at once.")),
        )


def sign_in_student(
    db: Database, code: str, address: str, tries: WrongTries
) -> tuple[Student, str]:
    """The student whose code this is, and a new token for them."""
    owner = _owner(code)
    if db.row(owner):
        with db.write() as connection:
            # Asked again under a lock, so that no token outlives a code that is being revoked.
            if row := connection.execute(owner.with_for_update(key_share=True)).first():
                _make_room(connection, row.id)
                connection.execute(UPDATE_STUDENT, {"student": row.id, "code_unused": False})
                return to_student(row), _issue(connection, "student", row.id)
    if reason := _why_it_stopped(db, code):
        raise reason
    raise tries.refuse(
        address,
        Refused(
            "bad-code",
            _(_("This class does not know that access code.")),
            _(_("Check it letter by letter, or ask your teacher for a new one.")),
        ),
    )


def _why_it_stopped(db: Database, code: str) -> Refused | None:
    """For a code that was right. Whoever has one is not guessing, so it is no wrong try."""
    digest = digest_code(code)
    theirs = (enrolments.c.code_hash == digest) | (enrolments.c.old_code_hash == digest)
    if (row := db.row(PEOPLE.where(theirs))) is None:
        return None
    student, ask = to_student(row), _("If that is a mistake, talk to your teacher.")
    if student.dropped:
        return Refused("bad-code", _("You are no longer in this class."), ask)
    if student.revoked:
        return Refused("bad-code", _("Your teacher has revoked your access to this class."), ask)
    return Refused(
        "bad-code",
        _("That access code has been replaced by a newer one."),
        _("Use your newest code. If you do not have it, ask your teacher for another."),
    )


def owner_of(db: Database, code: str) -> int | None:
    """The id of the student whom this code signs in."""
    row = db.row(_owner(code))
    return row.id if row else None


def renew_own_code(scope: Scope, student: Student, token: str, recent: EachMinute) -> str:
    """A new code for the student who is signed in with `token`. Their sign-ins go on working."""
    if recent.count(("code", student.id)) > OWN_CODES_A_MINUTE:
        raise Refused(
            "too-many", _("You have just made several new codes."), _("Try again in a minute.")
        )
    code = new_code()
    with scope.write() as connection:
        lock_student(connection, student.id)
        # Asked again under the lock, or this could undo a revocation that came in between.
        signed_in = {"hash": digest_token(token), "now": time.time()}
        if not connection.execute(_HOLDER, signed_in).first():
            raise Refused("signed-out", _("You are signed out."))
        new = {"student": student.id, "code_hash": digest_code(code), "code_unused": False}
        connection.execute(_REPLACE_CODE, new)
        scope.record(connection, "Made themselves a new access code.", student_ids=[student.id])
    return code


def holder_of(db: Database, token: str) -> Holder | None:
    row = db.row(_HOLDER, hash=digest_token(token), now=time.time())
    if row is None:
        return None
    return Holder(to_student(row), row.course_id, row.role, row.sections, row.kind)


def join_people(db: Database, enrolment_ids: Sequence[int]) -> None:
    """Note that one person has signed in to all of these. It opens none of them to anyone."""
    first = select(enrolments.c.user_id).where(enrolments.c.id == enrolment_ids[0])
    with db.write(alone=True) as connection:
        theirs = enrolments.c.id.in_(enrolment_ids)
        former = connection.scalars(select(enrolments.c.user_id).where(theirs)).all()
        connection.execute(
            update(enrolments).where(theirs).values(user_id=connection.scalar(first))
        )
        enrolled = exists().where(enrolments.c.user_id == users.c.id)
        connection.execute(delete(users).where(users.c.id.in_(former), ~enrolled))


class Reissue:
    """New codes, drawn and not yet stored. Storing them ends the old ones and their sign-ins."""

    def __init__(self, scope: Scope, chosen: Sequence[Student]) -> None:
        if gone := next((one for one in chosen if one.dropped), None):
            raise Refused("conflict", f"{gone.label} was dropped.", "Bring them back first.")
        self._scope = scope
        self.codes = [code_for(details_of(one)) for one in chosen]
        self._rows = [
            {"student": one.id, "code_hash": digest_code(new.code), "revoked": one.revoked}
            for one, new in zip(chosen, self.codes, strict=True)
        ]
        self._ids = [one.id for one in chosen]

    def store(self, connection: Connection) -> None:
        if self._rows:
            connection.execute(_REISSUE, self._rows)
            _end_sign_ins(connection, self._scope, self._ids, "Given a new access code.")


class UnusedReissue(Reissue):
    """New codes in place of those with which nobody has ever signed in."""

    def __init__(self, scope: Scope) -> None:
        self._unused = students_of(scope).where(
            enrolments.c.code_unused, enrolments.c.code_hash.is_not(None)
        )
        rows = scope.rows(self._unused.order_by(*IN_ORDER))
        super().__init__(scope, list(map(to_student, rows)))

    def store(self, connection: Connection) -> None:
        locked = self._unused.order_by(enrolments.c.id).with_for_update(key_share=True)
        if not set(connection.scalars(locked)).issuperset(self._ids):
            raise Refused(
                "conflict", "A student has just used their code, so none was changed.", "Try again."
            )
        super().store(connection)


def code_works(db: Database, code: str) -> bool:
    """Asked after any change of codes that is still being committed."""
    with db.write(alone=True) as connection:
        return connection.execute(_owner(code)).first() is not None


def revoke_code(scope: Scope, student: Student) -> None:
    """Shut a student out. Their work and grades stay."""
    with scope.write() as connection:
        connection.execute(_REPLACE_CODE, {"student": student.id, "code_hash": None})
        _end_sign_ins(connection, scope, [student.id], "Access revoked.")


def new_teacher_link(scope: Scope, staff_id: int | None = None) -> str:
    """The path of a page that signs one of the staff in, once."""
    return LINK_PATH + issue_token(scope, "link", staff_id)


def sign_in_teacher(db: Database, secret: str, address: str, tries: WrongTries) -> str:
    """Use up the secret at the end of a link, and return a token of the kind "teacher"."""
    holder = holder_of(db, secret)
    if holder and holder.kind == "link":
        with db.write() as connection:
            used = connection.execute(delete(tokens).where(tokens.c.hash == digest_token(secret)))
            if used.rowcount:
                return _issue(connection, "teacher", holder.person.id)
    raise tries.refuse(
        address,
        Refused(
            "bad-code",
            "This sign-in link has been used, or has expired.",
            HOW_TO_GET_A_LINK,
        ),
    )


def sign_in_vouched(db: Database, enrolment_id: int) -> str | None:
    """A token for someone whom their course site has named, unless they are shut out."""
    is_staff = enrolments.c.role != "student"
    query = select(is_staff).where(
        enrolments.c.id == enrolment_id,
        ~enrolments.c.dropped,
        is_staff | enrolments.c.code_hash.is_not(None),
    )
    with db.write() as connection:
        if not (row := connection.execute(query.with_for_update(key_share=True)).first()):
            return None
        _make_room(connection, enrolment_id)
        token = new_token()
        # It ends sooner than a terminal's, so a term of launches does not push that one out.
        _store(connection, token, "teacher" if row[0] else "student", enrolment_id, 7 * DAY)
    return token


def holds(db: Database, token: str, kind: Kind) -> bool:
    live = select(tokens.c.kind).where(tokens.c.expires_at > time.time())
    return bool(db.value(live.where(tokens.c.hash == digest_token(token))) == kind)


def any_teacher_signed_in(db: Database) -> bool:
    live = select(tokens.c.kind).where(tokens.c.expires_at > time.time())
    return db.row(live.where(tokens.c.kind == "teacher").limit(1)) is not None


def issue_token(scope: Scope, kind: Kind, staff_id: int | None = None) -> str:
    token = new_token()
    store_token(scope, token, kind, staff_id)
    return token


def sign_out(db: Database, token: str) -> None:
    with db.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.hash == digest_token(token)))


def store_token(
    scope: Scope,
    token: str,
    kind: Kind,
    staff_id: int | None = None,
    *,
    ending: Sequence[Kind] = (),
) -> None:
    """Make a token work that has already been shown, in place of the course's of some kinds.

    Without `staff_id` it is the unnamed teacher's. One for the metrics is the whole server's.
    """
    whose, name = tokens.c.enrolment_id.is_(None), "the server"
    holder_id = None if kind == "metrics" else staff_id or staff_named(scope).id
    with scope.write() as connection:
        if holder_id:
            ours = select(enrolments.c.id).where(scope.covers(enrolments))
            whose = tokens.c.enrolment_id.in_(ours)
            named = ours.with_only_columns(enrolments.c.name).where(enrolments.c.id == holder_id)
            name = connection.execute(named).scalar_one()
        if ending:
            connection.execute(delete(tokens).where(tokens.c.kind.in_(ending), whose))
            scope.record(
                connection, f"Ended every {' and '.join(map(_CALLED.__getitem__, ending))}."
            )
        _store(connection, token, kind, holder_id)
        scope.record(connection, f"Made a {_CALLED[kind]} for {name}.")


def _owner(code: str) -> AnySelect:
    return PEOPLE.where(enrolments.c.code_hash == digest_code(code), ~enrolments.c.dropped)


def _make_room(connection: Connection, enrolment_id: int) -> None:
    theirs = select(tokens.c.hash).where(tokens.c.enrolment_id == enrolment_id)
    oldest = theirs.order_by(tokens.c.expires_at.desc()).offset(TOKENS_A_STUDENT - 1)
    connection.execute(delete(tokens).where(tokens.c.hash.in_(oldest)))


def _issue(connection: Connection, kind: Kind, enrolment_id: int) -> str:
    token = new_token()
    _store(connection, token, kind, enrolment_id)
    return token


def _store(
    connection: Connection, token: str, kind: Kind, enrolment_id: int | None, seconds: float = 0
) -> None:
    connection.execute(
        insert(tokens).values(
            hash=digest_token(token),
            kind=kind,
            enrolment_id=enrolment_id,
            expires_at=time.time() + (seconds or LIFETIMES[kind]),
        )
    )


def _end_sign_ins(
    connection: Connection, scope: Scope, student_ids: Sequence[int], note: str
) -> None:
    theirs = delete(tokens).where(tokens.c.enrolment_id == bindparam("student"))
    connection.execute(theirs, [{"student": student_id} for student_id in student_ids])
    scope.record(connection, note, student_ids=student_ids)
