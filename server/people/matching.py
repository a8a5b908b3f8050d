"""Which student a roster's row is. Where the signs disagree, the teacher is asked."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from dojo.server.people.roster import CALLED, RosterRow
from dojo.server.people.search import fold
from dojo.server.people.students import IDENTITIES, Student

MAX_CANDIDATES = 20

# Chinese names are written with and without a space, so each character is a word.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\s,.\-\u2010-\u2015\u3400-\u9fff]+")
# Thai registrars put a title before each name.
_TITLE = re.compile(r"^(นางสาว|นาง|นาย|น\.ส\.|(mr|ms|mrs|miss)\b)")


class Candidate(NamedTuple):
    student: Student
    shared: list[str]  # what the row and the student have in common, in words
    sure: bool


def match(rows: Sequence[RosterRow], known: Sequence[Student]) -> list[list[Candidate]]:
    """For each row: nobody if it is new, one sure candidate, or those to ask about."""
    index: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
    for student in known:
        for clue in _clues(student):
            index[clue].append(student)
    compared = []
    for row in rows:
        near = {one.id: one for clue in _clues(row) for one in index[clue][:MAX_CANDIDATES]}
        compared.append([one for student in near.values() if (one := _compare(row, student))])
    settled = {c.student.id for some in compared for c in some if c.sure and "name" in c.shared}
    found = [_narrowed(*pair, settled) for pair in zip(rows, compared, strict=True)]
    claims = Counter(one.student.id for candidates in found for one in candidates if one.sure)
    # Whoever is surely on one row is on no other. Two sure rows cannot both be right.
    found = [
        [
            one._replace(sure=one.sure and claims[one.student.id] == 1)
            for one in candidates[:MAX_CANDIDATES]
            if one.sure or not claims[one.student.id]
        ]
        for candidates in found
    ]
    mentioned = {one.student.id for candidates in found for one in candidates}
    alike = _Lookalikes(student for student in known if student.id not in mentioned)
    return [candidates or alike.of(row) for row, candidates in zip(rows, found, strict=True)]


def _narrowed(row: RosterRow, candidates: list[Candidate], settled: set[int]) -> list[Candidate]:
    """The one who is sure, or else all as doubtful. The `settled` have a row of their own."""
    sure = [one for one in candidates if one.sure]
    if len(sure) > 1:
        sure = [one for one in sure if row.email and one.student.email == row.email]
    # One student's name beside another's address is what sorting a single column leaves.
    mixed_up = any("name" in one.shared and one.student.id not in settled for one in candidates)
    if len(sure) == 1 and ("name" in sure[0].shared or not mixed_up):
        return sure
    return [one._replace(sure=False) for one in candidates]


class _Lookalikes:
    """Where one list has only logins and another only addresses, the name is all that they share.

    Two systems often write it differently: Alex and Alexander, or one surname of two.
    """

    def __init__(self, students: Iterable[Student]) -> None:
        self._by_kinds: dict[frozenset[str], dict[str, list[Student]]] = {}
        for student in students:
            index = self._by_kinds.setdefault(_kinds(student), {})
            for likeness in _likenesses(student):
                index.setdefault(likeness, []).append(student)

    def of(self, row: RosterRow) -> list[Candidate]:
        near = {
            student.id: Candidate(student, ["parts of a name"], sure=False)
            for kinds, index in self._by_kinds.items()
            if kinds.isdisjoint(_kinds(row))
            for likeness in _likenesses(row)
            for student in index.get(likeness, [])[:MAX_CANDIDATES]
        }
        return list(near.values())[:MAX_CANDIDATES]


def _kinds(person: Student | RosterRow) -> frozenset[str]:
    return frozenset(kind for kind in IDENTITIES if identity(person, kind))


def _likenesses(person: Student | RosterRow) -> list[str]:
    """The starts of any two words of the name, and the login that such a name is usually given."""
    words = [word for word in _words(person)[:6] if len(word) > 1]
    starts = [" ".join(pair) for pair in combinations(sorted(word[:3] for word in words), 2)]
    logins = [words[0][0] + surname for surname in words[1:]]
    return [*starts, *logins, *sorted(_handles(person))]


def identity(person: Student | RosterRow, kind: str) -> str:
    """What is compared. A spreadsheet may have grouped a number's digits, or dropped its zeros."""
    value = unicodedata.normalize("NFKC", getattr(person, kind)).lower()
    # Two sheets may each number their students from 1, so a short number proves nothing.
    if kind == "sis_id" and len(value) < 4:
        return ""
    digits = re.sub("[ ,.'-]", "", value)
    return digits.lstrip("0") if digits.isdecimal() else value


def _clues(person: Student | RosterRow) -> Iterator[tuple[str, str]]:
    clues = [(kind, identity(person, kind)) for kind in IDENTITIES]
    clues += [("name", _name(person)), *(("handle", one) for one in sorted(_handles(person)))]
    return (clue for clue in clues if clue[1])


def _name(person: Student | RosterRow) -> str:
    """The same whichever half comes first, and however it is punctuated or given a title."""
    return " ".join(sorted(_words(person)))


def _words(person: Student | RosterRow) -> list[str]:
    plain = _TITLE.sub("", re.sub("['\u2018\u2019\u02bc`]", "", fold(person.name)))
    return _WORD.findall(plain)


def _handles(person: Student | RosterRow) -> set[str]:
    """A login or a student number is often the start of an address."""
    names = (identity(person, kind) for kind in ("email", "login", "sis_id"))
    return {name.partition("@")[0] for name in names} - {""}


def _compare(row: RosterRow, student: Student) -> Candidate | None:
    both = [kind for kind in IDENTITIES if identity(row, kind) and identity(student, kind)]
    same = {kind for kind in both if identity(row, kind) == identity(student, kind)}
    differ = set(both) - same
    numbers_differ = bool(differ & {"canvas_id", "sis_id"})
    # One number alone may come from another system's numbering.
    if not same and numbers_differ and len(differ) > 1:
        return None
    if _name(row) == _name(student):
        sure = "email" in same or "canvas_id" in same or (bool(same) and not numbers_differ)
        same.add("name")
    elif "email" in same:
        sure = not differ or "canvas_id" in same or "sis_id" in same
    else:
        sure = "canvas_id" in same and not differ
    shared = [called for kind, called in CALLED.items() if kind in same]
    return Candidate(student, shared or ["start of the address"], sure and not student.unconfirmed)
