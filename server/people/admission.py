"""A roster's import: worked out first, so that it can be shown, and stored afterwards."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection

from dojo.server.errors import Refused
from dojo.server.people import sections
from dojo.server.people.codes import NewCode, code_for
from dojo.server.people.editing import NOT_SHARED, changes_between
from dojo.server.people.matching import Candidate, identity, match
from dojo.server.people.roster import CALLED, RosterRow
from dojo.server.people.students import (
    CONFIRMED,
    IN_ORDER,
    UPDATE_STUDENT,
    Student,
    detail_columns,
    details_of,
    enrol,
    free_addresses,
    label_of,
    students_of,
    to_student,
)
from dojo.server.store.scope import Scope

# By a row's key: the id of the student that it is, "new", or "same" as its only candidate.
Answers = Mapping[str, int | Literal["new", "same"]]
ALL = "all"  # the key of an answer to every other question


@dataclass
class Outcome:
    student: Student | None  # None for one who is new
    details: dict[str, str]  # as they will be stored
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return label_of(self.details)

    @property
    def changes(self) -> str:
        return changes_between(details_of(self.student), self.details) if self.student else ""

    @property
    def news(self) -> str:
        """What there is to say besides the name."""
        said = [f"{self.changes[0].upper()}{self.changes[1:]}."] if self.changes else []
        if self.student and self.student.dropped:
            said.append("They were dropped, and stay out until you bring them back.")
        elif self.student and self.student.revoked:
            said.append("Their access is revoked until you give them a new code.")
        return " ".join(said + self.notes)


@dataclass(frozen=True)
class Question:
    """Whether a row is a student whom the class already has."""

    row: RosterRow
    candidates: list[Candidate]

    @property
    def label(self) -> str:
        return label_of(details_of(self.row))

    def changes_to(self, student: Student) -> str:
        return changes_between(details_of(student), _updated(student, self.row))


class Admission:
    def __init__(self, scope: Scope, rows: Sequence[RosterRow], answers: Answers | None = None):
        self._scope = scope
        self._everyone = students_of(scope, dropped=True).order_by(*IN_ORDER)
        self._known = list(map(to_student, scope.rows(self._everyone)))
        self.questions: list[Question] = []
        self._outcomes: list[Outcome] = []
        for row, candidates in zip(rows, match(rows, self._known), strict=True):
            self._decide(row, candidates, answers or {})
        mentioned = {one.student.id for question in self.questions for one in question.candidates}
        mentioned |= self._each_student_once()
        self._keep_identities_apart()
        self._renamed = self._renamed_sections()
        self.added = [one for one in self._outcomes if not one.student]
        self.changed = [one for one in self._outcomes if one.changes]
        self.unchanged = [one for one in self._outcomes if one.student and not one.changes]
        self.missing = [one for one in self._known if one.id not in mentioned and not one.dropped]
        self.codes: list[NewCode] = [code_for(one.details) for one in self.added]

    @property
    def basis(self) -> str:
        """Changes whenever the class does, which puts a preview out of date."""
        return hashlib.sha256(ascii(self._known).encode()).hexdigest()

    def store(self, connection: Connection) -> None:
        """The transaction must be `alone`."""
        if self.questions:
            raise Refused("invalid", "Some questions have no answer, so nothing was imported.")
        if list(map(to_student, connection.execute(self._everyone))) != self._known:
            raise Refused(
                "conflict",
                "Another import or edit changed the class meanwhile, so this one did nothing.",
                "Import the roster again.",
            )
        for one in self.changed:
            assert one.student
            number = one.student.id
            connection.execute(UPDATE_STUDENT, detail_columns(one.details) | {"student": number})
            self._scope.record(connection, f"Details: {one.changes}.", student_ids=[number])
        for one in self._outcomes:
            if one.student and one.student.unconfirmed:
                connection.execute(UPDATE_STUDENT, CONFIRMED | {"student": one.student.id})
                said = f"Confirmed by a roster, after they {one.student.unconfirmed}."
                self._scope.record(connection, said, student_ids=[one.student.id])
        free_addresses(connection, self._scope, {one.details["email"] for one in self._outcomes})
        newcomers = zip(self.added, self.codes, strict=True)
        enrol(connection, self._scope, [(one.details, new.code) for one, new in newcomers])
        for old, new in self._renamed.items():
            sections.carry_over(connection, self._scope, old, new)

    def _decide(self, row: RosterRow, candidates: list[Candidate], answers: Answers) -> None:
        answer = answers.get(row.key, answers.get(ALL))
        # An answer for everyone must not give a row to one who was dropped for posing as its owner.
        if row.key not in answers and answer == "same":
            answer = None if any(one.student.disowned for one in candidates) else answer
        if not candidates:
            answer = "new"
        elif candidates[0].sure or (answer == "same" and len(candidates) == 1):
            answer = candidates[0].student.id
        if answer == "new":
            self._outcomes.append(Outcome(None, details_of(row)))
        elif student := next((one.student for one in candidates if one.student.id == answer), None):
            self._outcomes.append(Outcome(student, _updated(student, row)))
        else:
            self.questions.append(Question(row, candidates))

    def _renamed_sections(self) -> dict[str, str]:
        """Those that have something to keep. The first student of each gets a note that says so."""
        present = [one for one in self._outcomes if not (one.student and one.student.dropped)]
        moves = [(getattr(one.student, "section", ""), one.details["section"]) for one in present]
        found = sections.renames((one.section for one in self._known if not one.dropped), moves)
        kept = {old: found[old] for old in sorted(found.keys() & sections.with_terms(self._scope))}
        for old, new in kept.items():
            note = f"Section {old} keeps its deadlines and assistants under its new name."
            present[moves.index((old, new))].notes.append(note)
        return kept

    def _each_student_once(self) -> set[int]:
        seen: dict[int, Outcome] = {}
        for one in self._outcomes:
            if one.student and (first := seen.setdefault(one.student.id, one)) is not one:
                raise Refused(
                    "invalid",
                    f"{first.label} and {one.label} cannot both be {one.student.label}.",
                    "Say that one of them is new. Nothing was imported.",
                )
        return set(seen)

    def _keep_identities_apart(self) -> None:
        """Nobody gets a login or an ID that another student keeps. An address stops the import."""
        stored = {
            one.id: details_of(one) | ({"email": ""} if one.disowned else {}) for one in self._known
        }
        updated = {one.student.id: one.details for one in self._outcomes if one.student}
        everyone = [*(stored | updated).values()]
        everyone += [one.details for one in self._outcomes if not one.student]
        for kind in NOT_SHARED:
            holders = defaultdict(list)
            for details in everyone:
                holders[details[kind].lower()].append(details)
            for one in self._outcomes:
                old, new = getattr(one.student, kind, ""), one.details[kind]
                if not new or new.lower() == old.lower():
                    continue
                other = next((d for d in holders[new.lower()] if d is not one.details), None)
                if other is None:
                    continue
                clash = f"{label_of(other)} has the {CALLED[kind]} {new}"
                if kind != "email":
                    one.details[kind] = old
                    one.notes.append(f"{clash}, so it is not given to this student.")
                # An open question may yet give the other student a new address.
                if not self.questions and (
                    kind == "email" or not any(map(one.details.get, NOT_SHARED))
                ):
                    raise Refused(
                        "conflict",
                        f"{clash}, so {one.details['name']} cannot have it too.",
                        "Correct one of the two, or merge them. Nothing was imported.",
                    )


def _updated(student: Student, row: RosterRow) -> dict[str, str]:
    """A blank cell erases nothing, and a guess replaces nothing that a roster has stated."""
    given = {name: value for name, value in details_of(row).items() if value}
    if row.email == row.login.lower() and student.email not in ("", student.login.lower()):
        given.pop("email", None)
    if (old := identity(student, "sis_id")) and identity(row, "sis_id") in (old, ""):
        given.pop("sis_id", None)
    return details_of(student) | given
