"""Telling Moodle's non-editing teachers, who are its assistants, from its other people.

A launch calls them instructors, and the roster calls them learners.
"""

from contextlib import suppress

from msgspec.structs import replace

from dojo.server.errors import Refused
from dojo.server.lti.claims import Person
from dojo.server.lti.identities import identity_of
from dojo.server.lti.launches import Launch
from dojo.server.lti.platforms import Platform, with_query
from dojo.server.lti.services import Services
from dojo.server.store.scope import Scope


def person_in(scope: Scope, platform: Platform, launch: Launch) -> Person:
    """In doubt they are an assistant, until a later launch shows that they may edit."""
    person = launch.person
    # Only those who may edit can pick quests.
    if not platform.is_moodle or person.role != "teacher" or launch.picker:
        return person
    with scope.read() as connection:
        known = identity_of(connection, scope, platform, person)
    if (known and known.role == "teacher") or _may_edit(scope, platform, launch):
        return person
    return replace(person, role="assistant")


def _may_edit(scope: Scope, platform: Platform, launch: Launch) -> bool:
    if not launch.roster_url:
        return False
    with suppress(Refused), Services(scope.db, platform) as services:
        listed = services.members(with_query(launch.roster_url, {"role": "Instructor"}))
        return any(one.subject == launch.person.subject and one.role == "teacher" for one in listed)
    return False
