"""The answers to forms, kept so that a form which is sent twice acts once.

An answer may hold access codes, so it is encrypted with a key that only the form itself gives.
"""

import base64
import hashlib
import time

from cryptography.fernet import Fernet
from sqlalchemy import delete, select, update

from dojo.grader import _
from dojo.server.errors import Refused
from dojo.server.store.database import Database, upsert
from dojo.server.store.schema import sent_forms

# As long as the sign-in that a form belongs to.
_REMEMBERED_SECONDS = 30 * 86_400
_PATIENCE_SECONDS = 60
_GLANCE_SECONDS = 0.05


class SentForm:
    def __init__(self, db: Database, secret: bytes, if_too_late: str = "") -> None:
        """`secret` is 32 bytes that the same form gives each time, and nobody can guess."""
        self._db = db
        self._if_too_late = if_too_late  # the next step, once its answer is forgotten
        self._id = hashlib.sha256(secret).hexdigest()
        self._is_this = sent_forms.c.id == self._id
        self._lock = Fernet(base64.urlsafe_b64encode(secret))

    def earlier_answer(self) -> bytes | None:
        """None if it has not been sent. If it is being dealt with now, this waits."""
        while row := self._db.row(select(sent_forms).where(self._is_this)):
            now = time.time()
            if row.answer and now < row.kept_until:
                return self._lock.decrypt(bytes(row.answer))
            if row.kept_until or now > row.sent_at + _PATIENCE_SECONDS:
                raise Refused(
                    "conflict",
                    _("This form was sent before, so it did nothing this time."),
                    self._if_too_late,
                )
            time.sleep(_GLANCE_SECONDS)
        return None

    def claim(self) -> bool:
        """Whether this request is the one that acts on it."""
        now = time.time()
        with self._db.write() as connection:
            added = upsert(connection.dialect.name, sent_forms).values(id=self._id, sent_at=now)
            claimed = added.on_conflict_do_nothing().returning(sent_forms.c.id)
            return connection.execute(claimed).first() is not None

    def release(self) -> None:
        """It changed nothing, so it may be sent again."""
        with self._db.write() as connection:
            connection.execute(delete(sent_forms).where(self._is_this))

    def keep(self, answer: bytes, seconds: float) -> None:
        now = time.time()
        kept = {"answer": self._lock.encrypt(answer), "kept_until": now + seconds}
        expired = (sent_forms.c.kept_until < now) & sent_forms.c.answer.is_not(None)
        with self._db.write(alone=True) as connection:
            connection.execute(update(sent_forms).where(self._is_this).values(kept))
            connection.execute(update(sent_forms).where(expired).values(answer=None))
            forgotten = sent_forms.c.sent_at < now - _REMEMBERED_SECONDS
            connection.execute(delete(sent_forms).where(forgotten))
