import pytest
from classes import enrol, reissue, sign_in
from sqlalchemy import select
from support import ROOT

from dojo.server.errors import Refused
from dojo.server.people import accounts, students
from dojo.server.people.roster import read_roster
from dojo.server.store.schema import metadata

ROSTERS = ROOT / "tests" / "corpus" / "rosters"


def load(scope, name):
    return students.import_students(scope, read_roster((ROSTERS / name).read_bytes(), name).rows)


def everything(scope):
    return repr([scope.rows(select(table)) for table in metadata.sorted_tables])


def test_a_student_is_found_however_the_name_is_typed(store):
    load(store, "plain.csv")

    for typed in ("nunez", " JOSE.Nunez@example.edu", "0067003", "ortega josé"):
        assert students.find_student(store, typed).name == "José Núñez Ortega"
    assert students.find_student(store, "雨桐").name == "陈雨桐"
    for typed in ("%", "_", "", "\x00"):
        with pytest.raises(Refused, match="No student"):
            students.find_student(store, typed)


def test_codes_and_tokens_are_not_stored_and_survive_being_typed(store):
    [invitation] = enrol(store)
    typed = " " + invitation.code.lower().replace("-", " – ").replace("0", "o").replace("1", "l")

    student, token = accounts.sign_in_student(store.db, typed, "", accounts.WrongTries())

    assert accounts.holder_of(store.db, token).person == student
    assert not any(secret in everything(store) for secret in (token, invitation.code[:11]))


def test_a_new_or_revoked_code_ends_the_old_one_and_its_logins(store):
    [old] = enrol(store)
    student, first = sign_in(store, old)
    new = reissue(store, student)
    assert accounts.holder_of(store.db, first) is None
    _, second = sign_in(store, new)
    accounts.revoke_code(store, student)

    assert accounts.holder_of(store.db, second) is None
    for invitation, why in [(old, "does not know"), (new, "has revoked")]:
        with pytest.raises(Refused, match=why):
            sign_in(store, invitation)


def test_guessing_is_limited_and_the_rest_of_the_lab_still_gets_in(store):
    [invitation], tries = enrol(store), accounts.WrongTries()

    def status(address):
        with pytest.raises(Refused) as refusal:
            accounts.sign_in_student(store.db, "WRONG", address, tries)
        return refusal.value.status

    assert [status("lab") for _ in range(22)] == [401] * 20 + [429] * 2
    assert status("home") == 401
    assert accounts.sign_in_student(store.db, invitation.code, "lab", tries)[0].id == invitation.id


def test_a_teachers_link_works_once_and_not_after_a_day(store, monkeypatch):
    def secret():
        return accounts.new_teacher_link(store).removeprefix(accounts.LINK_PATH)

    used, tries = secret(), accounts.WrongTries()
    assert not accounts.holds(store.db, used, "teacher")
    assert accounts.holds(store.db, accounts.sign_in_teacher(store.db, used, "", tries), "teacher")
    monkeypatch.setitem(accounts.LIFETIMES, "link", -1)

    for dead in (used, secret(), accounts.issue_token(store, "metrics")):
        with pytest.raises(Refused):
            accounts.sign_in_teacher(store.db, dead, "", tries)
