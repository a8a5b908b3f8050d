"""Access codes and tokens. They are random, so a plain hash is enough to store them safely."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from dojo.grader import csv_line

# Crockford's base 32, which has no letter that looks like a digit: 100 bits in 20 characters.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


@dataclass(frozen=True)
class NewCode:
    """What a teacher hands to a student."""

    name: str
    email: str
    code: str
    details: str = ""  # what tells apart students who have no address

    def fields(self, *, details: bool) -> dict[str, str]:
        return {name: text for name, text in asdict(self).items() if details or name != "details"}


def code_for(details: Mapping[str, str]) -> NewCode:
    facts = [details["login"], details["sis_id"] or details["canvas_id"], details["section"]]
    rest = "" if details["email"] else ", ".join(dict.fromkeys(filter(None, facts)))
    return NewCode(details["name"], details["email"], new_code(), rest)


def as_records(codes: Sequence[NewCode]) -> list[dict[str, str]]:
    """They have the field "details" only if someone needs it."""
    needed = any(new.details for new in codes)
    return [new.fields(details=needed) for new in codes]


def as_csv(codes: Sequence[NewCode]) -> Iterator[str]:
    records = as_records(codes)
    header = list(records[0]) if records else ["name", "email", "code"]
    return map(csv_line, [header, *(list(record.values()) for record in records)])


def new_code(groups: int = 4) -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(groups))


def digest_code(code: str) -> str:
    return digest_token(plain_code(code))


def plain_code(code: str) -> str:
    """The same for a code in any case, with any dashes or spaces, and with O typed for 0."""
    plain = unicodedata.normalize("NFKC", code[:200]).upper().translate(_LOOKALIKES)
    return re.sub("[^0-9A-Z]", "", plain)


def new_token() -> str:
    return secrets.token_hex(32)


def digest_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
