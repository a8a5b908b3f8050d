"""Who a site's user is in a course. Only the site's own ID for them says so, never an address."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from dojo.grader import _
from dojo.server.errors import Refused
from dojo.server.lti.claims import Person
from dojo.server.lti.platforms import Platform
from dojo.server.people import accounts
from dojo.server.people.accounts import Holder, WrongTries
from dojo.server.people.codes import new_code
from dojo.server.people.search import fold
from dojo.server.people.staff import Staff, StaffRole, edit_staff, join_staff, staff_in
from dojo.server.people.students import (
    UPDATE_STUDENT,
    Student,
    enrol,
    free_addresses,
    students_of,
    to_student,
)
from dojo.server.store.grade_changes import grades_may_change
from dojo.server.store.schema import UNNAMED_TEACHER, enrolments, lti_identities
from dojo.server.store.scope import Scope

# A site does not say whose assistant someone is, and puts its students in no section.
_FIRST_SECTIONS = [""]


@dataclass(frozen=True)
class Identity:
    id: int
    enrolment_id: int
    role: str  # as the site last gave it
    dropped: bool
    revoked: bool


class Lookalikes:
    """The students whom the site does not know yet, by what its users may share with them."""

    def __init__(self, connection: Connection, scope: Scope, platform: Platform) -> None:
        on_site = exists().where(
            of_site(scope, platform), lti_identities.c.enrolment_id == enrolments.c.id
        )
        query = students_of(scope, dropped=True).where(~on_site).order_by(enrolments.c.id)
        found = map(to_student, connection.execute(query))
        self.all = [one for one in found if not one.disowned]
        self._by_mark: defaultdict[tuple[str, object], list[Student]] = defaultdict(list)
        for student in self.all:
            for mark in _marks(student):
                self._by_mark[mark].append(student)

    def of(self, person: Person) -> list[Student]:
        found = (one for mark in _marks(person) for one in self._by_mark.get(mark, ()))
        return list(dict.fromkeys(found))


def _marks(who: Person | Student) -> list[tuple[str, object]]:
    # Rosters put the family name first or last.
    name = tuple(sorted(fold(who.name).replace(",", " ").split()))
    marks = {"email": who.email, "number": who.sis_id, "name": name}
    return [(kind, value) for kind, value in marks.items() if value]


def of_site(scope: Scope, platform: Platform) -> ColumnElement[bool]:
    return scope.covers(lti_identities) & (lti_identities.c.issuer == platform.issuer)


def _theirs(scope: Scope, platform: Platform, person: Person) -> ColumnElement[bool]:
    # Moodle lets a teacher switch to a student's role, which must open a student's pages.
    is_staff = lti_identities.c.is_staff == (person.role != "student")
    return of_site(scope, platform) & (lti_identities.c.subject == person.subject) & is_staff


def identity_of(
    connection: Connection, scope: Scope, platform: Platform, person: Person
) -> Identity | None:
    revoked = (enrolments.c.code_hash.is_(None) & ~lti_identities.c.is_staff).label("revoked")
    query = select(*lti_identities.c["id", "enrolment_id", "role"], enrolments.c.dropped, revoked)
    found = query.join_from(lti_identities, enrolments).where(_theirs(scope, platform, person))
    row = connection.execute(found).first()
    return Identity(**row._asdict()) if row else None


def admit(
    scope: Scope, platform: Platform, person: Person, *, as_new: bool = False
) -> Identity | None:
    """Find or enrol someone who has launched. None means that they have to give a code.

    That is a student who may be on the roster already, unless they come `as_new`, or someone who
    was taken off the staff.
    """
    with scope.read() as connection:
        known = identity_of(connection, scope, platform, person)
    if known is None:
        with scope.write(alone=True) as connection:
            if not identity_of(connection, scope, platform, person):
                if person.role != "student":
                    _add_staff(connection, scope, platform, person)
                elif not _may_be_listed(connection, scope, platform, person, as_new):
                    add_students(connection, scope, platform, [person])
            known = identity_of(connection, scope, platform, person)
    if known is None or (known.dropped and person.role != "student"):
        return None
    if known.dropped or known.revoked:
        raise shut_out()
    if known.role != person.role:
        _follow_role(scope, known, _staff_role(person))
    return known


def shut_out() -> Refused:
    return Refused(
        "forbidden", _("You no longer have access to this class in dojo."), _("Ask your teacher.")
    )


def _may_be_listed(
    connection: Connection, scope: Scope, platform: Platform, person: Person, as_new: bool
) -> bool:
    if person.is_test:
        return False
    unknown = Lookalikes(connection, scope, platform)
    alike = unknown.of(person)
    barred = (one for one in alike if (one.dropped or one.revoked) and not one.unconfirmed)
    # Or else one who was shut out before their first launch would come back as someone new.
    if person.email and any(one.email == person.email for one in barred):
        raise shut_out()
    return not as_new and any(not one.dropped for one in (alike if person.email else unknown.all))


def add_students(
    connection: Connection, scope: Scope, platform: Platform, people: Sequence[Person]
) -> None:
    """The transaction must be `alone`. Each has a code that nobody knows, and can replace it."""
    taken, newcomers = free_addresses(connection, scope, {one.email for one in people}), []
    for person in people:
        # Grade files go by the address, so two students who shared one would mix their grades.
        own = {} if person.email in taken else {"email": person.email, "sis_id": person.sis_id}
        if person.email:
            taken.add(person.email)
        newcomers.append(({"name": person.name, **own}, new_code()))
    ids = enrol(connection, scope, newcomers)
    if ids:
        connection.execute(UPDATE_STUDENT, [{"student": one, "from_site": True} for one in ids])
    bind(connection, scope, platform, list(zip(people, ids, strict=True)))


def bind(
    connection: Connection, scope: Scope, platform: Platform, pairs: Sequence[tuple[Person, int]]
) -> None:
    """Note that each of these people is the enrolment beside them."""
    rows = [
        {"enrolment_id": number, "subject": person.subject, "email": person.email}
        | {"role": person.role, "is_staff": person.role != "student"}
        for person, number in pairs
    ]
    if rows:
        add = insert(lti_identities).values(course_id=scope.course_id, issuer=platform.issuer)
        connection.execute(add, rows)
        grades_may_change(connection, scope.course_id, [number for _person, number in pairs])


def prove(
    scope: Scope, platform: Platform, person: Person, code: str, address: str, tries: WrongTries
) -> None:
    """Make someone who has launched the student whose access code they give."""
    student, token = accounts.sign_in_student(scope.db, code, address, tries)
    accounts.sign_out(scope.db, token)
    with scope.write(alone=True) as connection:
        if person.role != "student" or identity_of(connection, scope, platform, person):
            return
        if student.id not in {one.id for one in Lookalikes(connection, scope, platform).all}:
            raise Refused(
                "conflict",
                _("That code is for another class, or someone else has used it here."),
                _("Ask your teacher."),
            )
        bind(connection, scope, platform, [(person, student.id)])
        said = f"Gave their code on coming from the course site as {person.name}."
        scope.record(connection, said, student_ids=[student.id])


def bind_staff(
    connection: Connection, scope: Scope, platform: Platform, person: Person, holder: Holder
) -> None:
    """Make someone who has launched the holder of a sign-in link."""
    connection.execute(delete(lti_identities).where(_theirs(scope, platform, person)))
    if holder.person.name == UNNAMED_TEACHER:
        _add_staff(connection, scope, platform, person)
    else:
        bind(connection, scope, platform, [(person, holder.person.id)])


def _add_staff(connection: Connection, scope: Scope, platform: Platform, person: Person) -> None:
    others = staff_in(connection, scope)
    email = "" if any(one.email == person.email for one in others) else person.email
    name = person.name
    if not email and any(one.name.casefold() == name.casefold() for one in others):
        name = f"{name[:120]} (site user {person.subject[:60]})"
    added = join_staff(
        connection, scope, Staff(0, name, email, _staff_role(person), _FIRST_SECTIONS)
    )
    bind(connection, scope, platform, [(person, added.id)])


def _staff_role(person: Person) -> StaffRole:
    return "teacher" if person.role == "teacher" else "assistant"


def _follow_role(scope: Scope, known: Identity, role: StaffRole) -> None:
    """Only a change on the site is followed, so a role that was given in dojo stays until then."""
    sections = scope.value(
        select(enrolments.c.sections).where(enrolments.c.id == known.enrolment_id)
    )
    edit_staff(scope, known.enrolment_id, role=role, sections=sections or _FIRST_SECTIONS)
    with scope.write() as connection:
        connection.execute(
            update(lti_identities).where(lti_identities.c.id == known.id), {"role": role}
        )


def possible_twins(scope: Scope, limit: int) -> list[tuple[Student, Student]]:
    """Students from the site, each beside another who has the address that the site gave."""
    listed = enrolments.alias()
    query = (
        select(lti_identities.c.enrolment_id, listed.c.id)
        .join_from(lti_identities, enrolments)
        .join(
            listed,
            (listed.c.course_id == scope.course_id) & (listed.c.email == lti_identities.c.email),
        )
        .where(scope.covers(lti_identities), ~lti_identities.c.is_staff, enrolments.c.email == "")
        .where(listed.c.email != "", listed.c.role == "student", ~enrolments.c.dropped)
    )
    pairs = scope.rows(query.order_by(lti_identities.c.id).limit(limit))
    wanted = enrolments.c.id.in_([number for pair in pairs for number in pair])
    found = {
        row.id: to_student(row)
        for row in scope.rows(students_of(scope, dropped=True).where(wanted))
    }
    return [(found[new], found[old]) for new, old in pairs]
