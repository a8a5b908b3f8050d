"""What a browser carries from one step of a launch to the next, signed so that it cannot change."""

import time
from typing import TypeVar

import msgspec
from itsdangerous import BadData, URLSafeTimedSerializer
from sqlalchemy import delete

from dojo.grader import _
from dojo.server.courses.installation import get_installation
from dojo.server.errors import Refused
from dojo.server.store.database import Database, upsert
from dojo.server.store.schema import lti_nonces

LOGIN_SECONDS = 600
TICKET_SECONDS = 3600

Ticket = TypeVar("Ticket", bound=msgspec.Struct)


def seal(db: Database, ticket: msgspec.Struct) -> str:
    return _serializer(db, type(ticket)).dumps(msgspec.to_builtins(ticket))


def unseal(db: Database, text: str, kind: type[Ticket], seconds: int = TICKET_SECONDS) -> Ticket:
    try:
        content, signed = _serializer(db, kind).loads(text, return_timestamp=True)
    except BadData:
        raise spent() from None
    # Another server's clock may be a little ahead.
    if abs(time.time() - signed.timestamp()) > seconds:
        raise spent()
    return msgspec.convert(content, kind)


def use_once(db: Database, nonce: str) -> None:
    """The database decides, so this holds across processes and restarts."""
    now = time.time()
    with db.write() as connection:
        connection.execute(delete(lti_nonces).where(lti_nonces.c.expires_at < now))
        first = upsert(connection.dialect.name, lti_nonces).on_conflict_do_nothing()
        row = {"nonce": nonce, "expires_at": now + 24 * TICKET_SECONDS}
        if not connection.scalar(first.values(row).returning(lti_nonces.c.nonce)):
            raise spent()


def spent() -> Refused:
    return refusal(_("This link has been used, or is too old."))


def refusal(message: str) -> Refused:
    return Refused("invalid", message, _("Go back to your course site, and open the link again."))


def _serializer(db: Database, kind: type[msgspec.Struct]) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(get_installation(db).cookie_key, salt=f"lti-1-{kind.__name__}")
