"""Fetching a course's roster from its site."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select

from dojo.server.errors import Refused
from dojo.server.lti.claims import Person
from dojo.server.lti.connections import require_site_course
from dojo.server.lti.identities import Lookalikes, add_students, bind, of_site
from dojo.server.lti.platforms import Platform
from dojo.server.lti.services import Services
from dojo.server.people.students import PEOPLE, Student, to_student
from dojo.server.records.dropping import set_dropped
from dojo.server.store.schema import enrolments, lti_identities
from dojo.server.store.scope import Scope


@dataclass(frozen=True)
class Match:
    """One of the site's students, who may be one of ours. Only the teacher can say."""

    person: Person
    student: Student

    @property
    def same_address(self) -> bool:
        """Not for a student who is not confirmed, who may have typed anyone's."""
        is_known = bool(self.person.email) and not self.student.unconfirmed
        return is_known and self.person.email == self.student.email


@dataclass(frozen=True)
class Fetched:
    on_site: int  # students
    added: list[Person]
    joined: list[Match]
    dropped: list[Student]
    matches: list[Match]  # neither joined nor added
    gone: list[Student]  # from the site, and still in our course
    gone_staff: list[Student]
    back: list[Student]  # on the site, and dropped from our course


def fetch_roster(
    scope: Scope,
    *,
    join: Collection[tuple[str | None, int]] = (),
    join_by_address: bool = False,
    drop: Collection[int] | None = (),
) -> Fetched:
    """Add the students who are plainly new. For the rest, do only what the teacher has chosen.

    `join` has matches, as the site's ID, or None for the only one, and the student's id. `drop`
    has students who have gone, and None is all of them.
    """
    site = require_site_course(scope)
    if not site.roster_url:
        raise Refused(
            "conflict",
            "The site has not offered its roster.",
            "In its settings for dojo, turn on Names and Roles. Then open dojo from the site once.",
        )
    with Services(scope.db, site.platform) as services:
        members = [one for one in services.members(site.roster_url) if one.role]
    on_site = {(one.subject, one.role != "student") for one in members}
    with scope.write(alone=True) as connection:
        assistants = _called_learners(connection, scope, site.platform)
        on_site |= {(one.subject, True) for one in members if one.subject in assistants}
        learners = (one for one in members if one.role == "student" and not one.is_test)
        students = [one for one in learners if one.subject not in assistants]
        known = _known(connection, scope, site.platform)
        lookalikes = Lookalikes(connection, scope, site.platform)
        new = {one: lookalikes.of(one) for one in students if (one.subject, False) not in known}
        matches = [Match(person, one) for person, alike in new.items() for one in alike]
        joined = _chosen(matches, set(join), join_by_address)
        bind(connection, scope, site.platform, [(one.person, one.student.id) for one in joined])
        said = "Joined to their account on the course site."
        scope.record(connection, said, student_ids=[one.student.id for one in joined])
        taken = {part for one in joined for part in (one.person, one.student)}
        matches = [one for one in matches if not {one.person, one.student} & taken]
        unsettled = taken | {one.person for one in matches}
        added = [person for person in new if person not in unsettled]
        add_students(connection, scope, site.platform, added)
        scope.record(connection, "Fetched the roster from the course site.")
    # After a merge, a student can have two accounts on the site.
    present = {known[key] for key in on_site & known.keys()}
    absent = {one: key[1] for key, one in known.items() if one not in present and not one.dropped}
    gone = [one for one, is_staff in absent.items() if not is_staff]
    dropped = [one for one in gone if drop is None or one.id in drop]
    for student in dropped:
        set_dropped(scope, student.id, True)
    return Fetched(
        on_site=len(students),
        added=added,
        joined=joined,
        dropped=dropped,
        matches=matches,
        gone=[] if drop is None else [one for one in gone if one.id not in drop],
        gone_staff=[one for one, is_staff in absent.items() if is_staff],
        back=[one for key, one in known.items() if one.dropped and key in on_site and not key[1]],
    )


def _called_learners(connection: Connection, scope: Scope, platform: Platform) -> set[str]:
    """The site's IDs for the assistants whom its roster has as learners. See `moodle_roles`."""
    query = select(lti_identities.c.subject).where(
        of_site(scope, platform), lti_identities.c.role == "assistant"
    )
    return set(connection.scalars(query)) if platform.is_moodle else set()


def _known(
    connection: Connection, scope: Scope, platform: Platform
) -> dict[tuple[str, bool], Student]:
    """By the site's ID, and whether they are staff."""
    query = PEOPLE.add_columns(*lti_identities.c["subject", "is_staff"]).join(lti_identities)
    rows = connection.execute(query.where(of_site(scope, platform)).order_by(enrolments.c.id))
    return {(row.subject, row.is_staff): to_student(row) for row in rows}


def _chosen(
    matches: list[Match], join: set[tuple[str | None, int]], by_address: bool
) -> list[Match]:
    """Where the choice would join one person to two, it joins neither."""
    wanted = [
        one
        for one in matches
        if (by_address and one.same_address)
        or join & {(one.person.subject, one.student.id), (None, one.student.id)}
    ]
    uses = Counter(part for one in wanted for part in (one.person, one.student))
    return [one for one in wanted if uses[one.person] == uses[one.student] == 1]
