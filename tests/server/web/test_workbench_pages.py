"""What the workbench's scripts ask the server, without a browser."""

import json
import re
import uuid

import pytest
from classes import POSITIVE_ONLY, RIGHT

from dojo.server.courses import quests
from dojo.server.grading import drafts, submissions
from dojo.server.people.students import get_student


class Script:
    def __init__(self, room, student, quest):
        self.visitor = room.signed_in(student).open(f"/quests/{quest}")
        self.given = json.loads(self.visitor.page.select_one("#bench")["data-given"])
        self.revision = self.given["draft"]["revision"]
        token = self.visitor.page.select_one("meta[name=csrf-token]")["content"]
        self.headers = {"X-CSRFToken": token, "Dojo-Owner": self.given["owner"]}

    def get(self, address):
        return self.visitor.client.get(address, headers=self.headers).json

    def post(self, name, **body):
        return self.visitor.client.post(self.given["urls"][name], json=body, headers=self.headers)

    def save(self, text, **more):
        answer = self.post("draft", files={"problem.py": text}, revision=self.revision, **more)
        self.revision = answer.json.get("revision", self.revision)
        return answer

    def versions(self):
        found = self.get(self.given["urls"]["draft"])
        return [one["files"]["problem.py"] for one in (found, *found["others"])]


def test_the_latest_versions_that_were_set_aside_are_kept_once_each(room):
    script = Script(room, room.enrol(), room.publish())

    for number in range(drafts.MAX_ASIDE + 2):
        script.save("now", aside={"problem.py": str(number)})
    script.save("now", aside={"problem.py": "5", "con.py": "could never be saved"})

    assert script.versions() == ["now", "5", "11", "10", "9", "8", "7", "6", "4", "3", "2"]
    script.save("9", aside={"problem.py": "now"})
    assert script.versions()[:5] == ["9", "now", "5", "11", "10"]
    assert len(script.versions()) == 1 + drafts.MAX_ASIDE


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\ufeffx = 'น้ำ'\r\n".encode(), "x = 'น้ำ'\n"),
        ("# coding: tis-620\nx = 'น้ำ'".encode("tis-620"), "# coding: tis-620\nx = 'น้ำ'"),
        ("# coding: gbk\nx = '水'\n\n".encode("gbk"), "# coding: gbk\nx = '水'\n\n"),
    ],
)
def test_work_from_a_terminal_means_the_same_after_an_edit(room, content, text):
    student, quest = room.enrol(), room.publish()
    room.send(student, quest, content)
    script = Script(room, student, quest)

    assert script.given["draft"]["files"] == {"problem.py": text}
    script.save(f"{text}\ny = x")

    whose = get_student(room.scope, student.id), quests.get_quest(room.scope, quest)
    before, after = {}, {}
    exec(content, before)
    exec(drafts.load(room.scope, *whose).files["problem.py"], after)
    assert after["y"] == before["x"]


def test_a_held_back_verdict_gives_a_receipt_and_no_score(room):
    quest = room.publish()
    quests.update_quest(room.scope, quest, hold_secret=True)
    script = Script(room, room.enrol(), quest)
    files = {"problem.py": POSITIVE_ONLY.decode(), "unused.py": ""}
    script.post("draft", files=files, revision=script.revision)

    queued = script.post("submit", files=files, key=uuid.uuid4().hex).json
    room.grade_all()
    graded = script.get(queued["again"])

    assert "waiting to be graded" in queued["html"] and "Receipt" in queued["html"]
    assert graded["again"] is None and "Your score is held back" in graded["html"]
    for words in ("full marks", "keeps the sign", ">75<", "score is 75"):
        assert words not in graded["html"] + graded["standing"]
    assert len(script.versions()) == 1


def test_what_cannot_be_done_is_refused_in_words_that_the_script_can_show(room):
    quest = room.publish()
    script = Script(room, room.enrol(), quest)
    right = {"problem.py": RIGHT.decode()}
    quests.update_quest(room.scope, quest, state="closed")

    answers = [
        script.save("#" * 1_000_001),
        script.save("#" * 17_000_000),
        script.save("\ud800"),
        script.post("draft", files={"../up.py": ""}, revision=script.revision),
        script.post("run", files={"problem.py": 1}),
        script.post("example", files=right),
        script.post("submit", files=right, key=uuid.uuid4().hex),
    ]
    script.visitor.press("Sign out")
    answers.append(script.save(""))

    assert [answer.json["error"] for answer in answers] == [
        *("too-large", "too-large", "invalid", "invalid", "invalid"),
        *("not-found", "closed", "signed-out"),
    ]


def test_a_page_from_before_the_checks_changed_uses_no_try(room):
    quest, student = room.publish(), room.enrol()
    script = Script(room, student, quest)
    work = {"files": {"problem.py": RIGHT.decode()}, "key": uuid.uuid4().hex}

    for name in ("run", "submit"):
        refusal = script.post(name, **work, version="older").json
        assert refusal["error"] == "outdated" and "Reload the page" in refusal["next_step"]
    assert submissions.list_submissions(room.scope, student_id=student.id).items == []
    assert "Receipt" in script.post("submit", **work, version=script.given["version"]).json["html"]


def test_a_browser_is_not_told_to_type_a_command(room):
    quest, student = room.publish(), room.enrol()
    quests.update_quest(room.scope, quest, max_tries=1, show_solution=True)
    room.submit(student, quest, POSITIVE_ONLY)
    script, right = Script(room, student, quest), {"problem.py": RIGHT.decode()}

    said = {
        "use Run": script.post("submit", files=right, key=uuid.uuid4().hex).text,
        "no graded tries": script.post("run", files=right).json["html"],
        "another try": script.visitor.texts("#standing")[0],
        "full marks": script.visitor.open(f"/quests/{quest}/solution").text,
        "has no quest": script.visitor.open("/quests/none").text,
        "no such submission": script.visitor.open("/submissions/0").text,
    }

    for words, text in said.items():
        assert words in text and not re.search(
            r"dojo (test|submit|list|history)|Press Submit", text
        )
