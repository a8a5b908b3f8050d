"""What a site says of a person, and the role that it gives them in dojo."""

from collections.abc import Collection, Iterable
from typing import Annotated

import msgspec

from dojo.server.lti.platforms import MAX_ID_LENGTH
from dojo.server.people.accounts import Role
from dojo.server.people.roster import (
    MAX_FIELD_LENGTH,
    RosterRow,
    plain_address,
    problem_with,
)
from dojo.server.people.roster_table import tidy

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ID_LENGTH)]

_IN_THE_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


class Person(msgspec.Struct, frozen=True):
    subject: str  # the site's ID for them, which alone says who they are
    role: Role | None
    name: str
    email: str  # like the next, "" where the site gave none
    sis_id: str
    is_test: bool = False  # made up by the site, so that a teacher can see what students see


class Details(msgspec.Struct, kw_only=True):
    """What a launch and a roster have alike. A site's privacy settings may leave all of it out."""

    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def person(self, subject: str, roles: Collection[str], sis_id: str | None) -> Person:
        email = plain_address(_field(self.email))
        if problem_with(RosterRow(0, "Anyone", email)):
            email = ""
        name = _field(self.name) or _field(f"{self.given_name or ''} {self.family_name or ''}")
        name = name or email or _field(f"User {subject}")
        return Person(
            subject, role_in_dojo(roles), name, email, _field(sis_id), _TEST_USER in roles
        )


def role_in_dojo(roles: Iterable[str]) -> Role | None:
    """Only roles in the course count. One who teaches elsewhere in the school is a stranger."""
    # A role in the course may also be given by its short name.
    held = {role.removeprefix(_IN_THE_COURSE).removeprefix("#") for role in roles}
    # Canvas calls a teaching assistant an instructor too.
    lesser = ("/Instructor#TeachingAssistant", "/Instructor#Grader", "TeachingAssistant")
    if any(role.startswith(lesser) for role in held):
        return "assistant"
    if "Instructor" in held:
        return "teacher"
    return "student" if "Learner" in held else None


def _field(text: str | None) -> str:
    return tidy((text or "")[: 5 * MAX_FIELD_LENGTH])[:MAX_FIELD_LENGTH].strip()
