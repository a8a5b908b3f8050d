"""Checking and correcting a student's details."""

from collections.abc import Mapping

from sqlalchemy import func

from dojo.server.errors import Refused
from dojo.server.people.roster import CALLED, NO_ADDRESS, RosterRow, plain_address, problem_with
from dojo.server.people.roster_table import tidy
from dojo.server.people.students import (
    CONFIRMED,
    UPDATE_STUDENT,
    Student,
    detail_columns,
    details_of,
    free_addresses,
    student_in,
    students_of,
    to_student,
)
from dojo.server.store.schema import enrolments
from dojo.server.store.scope import Scope

# Grade files go by these, so two students who shared one would get each other's grades.
NOT_SHARED = ("email", "login", "canvas_id")


def typed_row(typed: Mapping[str, str], *, needs_address: bool = True) -> RosterRow:
    """Details that a teacher typed, under the rules of a roster."""
    details = {name: tidy(typed.get(name, "")) for name in CALLED}
    row = RosterRow(0, **details | {"email": plain_address(details["email"])})
    if not row.name:
        raise Refused("invalid", "A student needs a name.")
    if needs_address and not row.key:
        raise Refused("invalid", "A student needs an email address.")
    if (problem := problem_with(row)) not in ("", NO_ADDRESS):
        raise Refused("invalid", problem, "Correct it and try again.")
    return row


def changes_between(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    return "; ".join(
        f"{called} from {old[name] or 'none'} to {new[name] or 'none'}"
        if old[name]
        else f"{called} set to {new[name]}"
        for name, called in CALLED.items()
        if old[name] != new[name]
    )


def edit_student(scope: Scope, student_id: int, typed: Mapping[str, str]) -> Student:
    """Change the details that are given. Their code, sign-ins and work stay."""
    with scope.write(alone=True) as connection:
        old = details_of(student_in(connection, scope, student_id))
        # A course site may give none, and its students can still have a section.
        had_one = bool(RosterRow(0, **old).key)
        new = details_of(typed_row(old | dict(typed), needs_address=had_one))
        free_addresses(connection, scope, {new["email"]} - {old["email"]})
        for kind in NOT_SHARED:
            if not new[kind] or new[kind].lower() == old[kind].lower():
                continue
            holder = func.lower(enrolments.c[kind]) == new[kind].lower()
            if row := connection.execute(students_of(scope, dropped=True).where(holder)).first():
                raise Refused(
                    "conflict",
                    f"{to_student(row).label} already has the {CALLED[kind]} {new[kind]}.",
                    "If the two are one person, merge them.",
                )
        if said := changes_between(old, new):
            # An address that a teacher has typed is no longer only the student's word.
            confirmed = CONFIRMED if new["email"] != old["email"] else {}
            values = detail_columns(new) | confirmed | {"student": student_id}
            connection.execute(UPDATE_STUDENT, values)
            scope.record(connection, f"Details: {said}.", student_ids=[student_id])
        return student_in(connection, scope, student_id)
