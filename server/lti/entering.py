"""The last step of a launch: signing its person in, in a window of dojo's own."""

import time
from collections.abc import Collection

import msgspec
from sqlalchemy import select

from dojo.server.lti.identities import shut_out
from dojo.server.lti.tickets import TICKET_SECONDS, spent, use_once
from dojo.server.people import accounts
from dojo.server.store.database import Database
from dojo.server.store.schema import lti_identities

# A site's page may stay open for days. Its button goes on working in a browser that is signed in.
BUTTON_SECONDS = 7 * 86_400


class Entry(msgspec.Struct):
    nonce: str  # the launch's, so that one launch signs in one browser
    identity_id: int
    quest_id: str
    language: str
    made_at: float


def enrolment_of(db: Database, entry: Entry) -> int:
    """Looked up now, since the student may have been merged or erased meanwhile."""
    query = select(lti_identities.c.enrolment_id).where(lti_identities.c.id == entry.identity_id)
    if (number := db.value(query)) is None:
        raise spent()
    return int(number)


def is_same_person(db: Database, entry: Entry, enrolment_ids: Collection[int]) -> bool:
    """Whether the site knows all of these enrolments as the one who is entering."""
    own, other = lti_identities, lti_identities.alias()
    same = (other.c.issuer == own.c.issuer) & (other.c.subject == own.c.subject)
    query = select(other.c.enrolment_id).join_from(own, other, same)
    theirs = db.rows(
        query.where(own.c.id == entry.identity_id, other.c.enrolment_id.in_(enrolment_ids))
    )
    return {row.enrolment_id for row in theirs} == set(enrolment_ids)


def sign_in(db: Database, entry: Entry) -> str:
    if time.time() - entry.made_at > TICKET_SECONDS:
        raise spent()
    use_once(db, f"entry {entry.nonce}")
    if token := accounts.sign_in_vouched(db, enrolment_of(db, entry)):
        return token
    raise shut_out()
