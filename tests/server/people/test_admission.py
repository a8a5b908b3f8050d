import itertools
import shutil
from contextlib import closing

import pytest
from classes import SCALE, enrol, open_database, sign_in
from support import ROOT

from dojo.server.courses.quests import get_quest, update_quest
from dojo.server.errors import Refused
from dojo.server.people import accounts, staff, students
from dojo.server.people.admission import Admission
from dojo.server.people.editing import edit_student
from dojo.server.people.matching import match
from dojo.server.people.roster import RosterRow, read_roster
from dojo.server.people.students import Student

ROSTERS = ROOT / "tests" / "corpus" / "rosters"
JANE = "name,email,login,section\nJane Smith,jane@x.edu,jsmith,A\n"


def plan(scope, text, answers=None):
    return Admission(scope, read_roster(text.encode(), "class.csv").rows, answers)


def admit(scope, text, answers=None):
    admission = plan(scope, text, answers)
    with scope.write(alone=True) as connection:
        admission.store(connection)
    return admission


def listed(scope):
    return [(s.name, s.email, s.login, s.section) for s in students.list_students(scope).items]


def person(text):
    return dict(itertools.zip_longest(students.DETAILS, text.split("|"), fillvalue=""))


# Each is: name | address | Canvas ID | student number | login
@pytest.mark.parametrize(
    ("known", "row", "verdict"),
    [
        ("Jane Smiht|j@x.edu", "Jane Smith|j@x.edu", "same"),
        ("Jane|j@x.eud||0067001", "Jane|j@x.edu||67001", "same"),
        ("Jane|j@x.edu|||js", "Jane|smith@x.edu|||JS", "same"),
        ("Jane Smith||41||js", "Jane Lee||41||js", "same"),
        ("Jane|j@x.edu||2024001", "Jane|smith@x.edu||2,024,001", "same"),
        ("Zoë O'Brien||41||zo", "Zoe O\u2019Brien|zoe@x.edu", "ask"),
        ("นายกมล รักเรียน||41||kr", "กมล รักเรียน|kamon@x.edu", "ask"),
        ("Jane||41|67001|js", "Jane|jane@x.edu||9999", "ask"),
        ("Jane|0j@x.edu", "Omar|j@x.edu", "new"),
        ("Jane|jane@x.edu", "Jane|smith@y.edu", "ask"),
        ("Jnae|jane@x.eud", "Jane|jane@x.edu", "ask"),
        ("Smith, Jané||41||js", "jane smith|jane@x.edu", "ask"),
        ("陈雨桐||41||yc", "雨桐 陈|chen@x.edu", "ask"),
        ("陈雨桐||41||ychen", "Yutong Chen|ychen@x.edu", "ask"),
        ("Jane|jane@x.edu|||js", "James|james@x.edu|||js", "ask"),
        ("Jane|j@x.edu||67001", "James|j@x.edu||67002", "ask"),
        ("Jane|jane@x.edu||67001", "James|james@x.edu||67001", "ask"),
        ("Li Wei|wei1@x.edu||1", "Li Wei|wei2@x.edu||1", "ask"),
        ("Li Wei|wei1@x.edu||67001", "Li Wei|wei2@x.edu||67002", "new"),
        ("Jane|jane@x.edu||1", "Omar|omar@x.edu||1", "new"),
        ("Alex Carter||41||ac1", "Alexander J. Carter|alex@x.edu", "ask"),
        ("José Núñez|jose@x.edu", "Jose Nunez Ortega||41||jn7", "ask"),
        ("陈雨桐||41||ychen", "Yutong Chen|yutong.chen@x.edu", "ask"),
        ("Alex Carter||41||ac1", "Priya Carter|priya@x.edu", "new"),
        ("Alex Carter|ac@x.edu", "Alexander Carter|alex@x.edu", "new"),
    ],
)
def test_who_a_row_is(known, row, verdict):
    [found] = match([RosterRow(2, **person(row))], [Student(1, **person(known), revoked=False)])

    assert ("new" if not found else "same" if found[0].sure else "ask") == verdict


def test_the_same_people_from_any_system_are_one_class(store):
    netids = "Student,ID,SIS Login ID,Section\n" + "".join(
        f'"{row.name}",{row.canvas_id},net{row.line},Lab C\n'
        for row in read_roster((ROSTERS / "canvas-gradebook.csv").read_bytes(), "").rows
    )
    moodle = (ROSTERS / "moodle-participants.csv").read_text("utf-8")
    first = admit(store, netids)
    assert first.codes[0].details == "net4, 41207, Lab C"

    assert len(plan(store, moodle).questions) == 6
    with pytest.raises(Refused, match="no answer"):
        admit(store, moodle)
    assert len(admit(store, moodle, {"all": "same"}).changed) == 6
    for path in ROSTERS.glob("*.csv"):
        assert admit(store, path.read_text("utf-8")).codes == []

    assert students.count_students(store) == 6
    assert sign_in(store, first.codes[0])[0].email == "alex.carter@example.edu"


def test_names_that_slipped_against_their_addresses_are_asked_about(store):
    admit(store, "name,email\nJane,a@x.edu\nOmar,b@x.edu")
    jane, omar = students.list_students(store).items
    slipped = "name,email\nOmar,a@x.edu\nJane,b@x.edu"

    assert len(plan(store, slipped).questions) == 2
    namesake = plan(store, "name,email\nOmar,a@x.edu\nOmar,b@x.edu")
    assert [one.changes for one in namesake.changed] == ["name from Jane to Omar"]

    admit(store, slipped, {"a@x.edu": omar.id, "b@x.edu": jane.id})
    assert students.get_student(store, jane.id).email == "b@x.edu"


def test_a_lookalike_who_has_a_row_of_their_own_raises_no_question(store):
    admit(store, "name,login\nAnn Lee,al1")

    both = admit(store, "name,email\nAnn Lee,ann@x.edu\nAnna Lee,anna@x.edu", {"ann@x.edu": "same"})

    assert [new.name for new in both.codes] == ["Anna Lee"]


def test_importing_again_updates_and_lists_who_is_missing(store):
    admit(store, JANE + "Omar,omar@x.edu,omar,A\nKim,kim@x.edu,kim,A")

    done = admit(store, "name,email,login,section\nJane Lee,jane@x.edu,,B\nOmar,o@y.edu,omar,")

    assert [one.news for one in done.changed] == [
        "Name from Jane Smith to Jane Lee; section from A to B.",
        "Address from omar@x.edu to o@y.edu.",
    ]
    assert [one.name for one in done.missing] == ["Kim"]
    assert listed(store)[::2] == [
        ("Jane Lee", "jane@x.edu", "jsmith", "B"),
        ("Omar", "o@y.edu", "omar", "A"),
    ]


def test_another_person_with_a_students_login_gets_an_account_without_it(store):
    james = "name,email,login\nJames Smith,james@x.edu,jsmith"
    admit(store, JANE)

    [added] = admit(store, james, {"james@x.edu": "new"}).added

    assert "Jane Smith (jane@x.edu, A) has the login jsmith" in added.news
    assert listed(store)[0] == ("James Smith", "james@x.edu", "", "")
    assert len(admit(store, james).unchanged) == 1


def test_a_namesake_needs_no_question_when_the_file_has_both(store):
    admit(store, JANE)

    assert len(admit(store, JANE + "Jane Smith,other@x.edu,,B").added) == 1
    with pytest.raises(Refused, match="could mean"):
        students.find_student(store, "jane smith")


def test_two_people_never_get_one_record_or_one_address(store):
    admit(store, JANE)
    [other] = enrol(store)

    with pytest.raises(Refused, match="cannot both be"):
        plan(store, "name,email\nJane Smith,a@x.edu\nJane Smith,b@x.edu", {"all": "same"})
    with pytest.raises(Refused, match="cannot have it too"):
        plan(store, "name,email,login\nJames,jane@x.edu,james", {"all": "new"})
    with pytest.raises(Refused, match="already has the address"):
        edit_student(store, other.id, {"email": " JANE@x.edu"})


def test_what_cannot_be_undone_takes_no_part_of_a_word(store):
    admit(store, "name,email\nJo Smithson,js@x.edu")

    assert students.find_for_good(store, "SMITHSON").email == "js@x.edu"
    with pytest.raises(Refused, match="part of a word"):
        students.find_for_good(store, "Jo Smith")


def test_a_code_that_is_used_while_new_ones_are_shown_is_kept(store):
    [invitation] = enrol(store)
    change = accounts.UnusedReissue(store)
    sign_in(store, invitation)

    with pytest.raises(Refused, match="just used"), store.write(alone=True) as connection:
        change.store(connection)
    assert accounts.code_works(store.db, invitation.code)


def test_no_code_of_an_older_class_counts_as_unused(tmp_path):
    data = shutil.copytree(ROOT / "tests" / "samples" / "class-1", tmp_path / "data")
    with closing(open_database(data)) as scope:
        [new] = enrol(scope)

        assert students.count_students(scope) > 1
        assert [one.name for one in accounts.UnusedReissue(scope).codes] == [new.name]


@pytest.mark.parametrize(
    ("sections", "with_its_terms"),
    [
        ("CCCBB", ["C"]),
        ("CC-BB", ["A", "C"]),  # one who is not in the file stays behind
        ("C--BB", ["A"]),
        ("CCABB", ["A"]),
        ("CCCCC", ["A"]),
        ("BBBBB", ["A"]),
    ],
)
def test_a_renamed_section_keeps_its_deadline_and_assistant(store, sections, with_its_terms):
    def roster(sections):
        rows = (f"Pupil {n},p{n}@x.edu,{one}\n" for n, one in enumerate(sections) if one != "-")
        return "name,email,section\n" + "".join(rows)

    admit(store, roster("AAABB"))
    update_quest(store, SCALE, deadline=2e9, section_deadlines={"A": 3e9})
    assistant = staff.add_staff(store, "Sample Assistant", "", "assistant", ["A"])

    done = admit(store, roster(sections))

    assert get_quest(store, SCALE).section_deadlines == dict.fromkeys(with_its_terms, 3e9)
    assert staff.get_staff(store, assistant.id).sections == with_its_terms
    assert ("new name" in done.changed[0].news) == ("C" in with_its_terms)
