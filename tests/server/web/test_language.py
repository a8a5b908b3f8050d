"""The site in a student's language."""

import pytest

from dojo.server.courses import quests


@pytest.fixture(scope="module")
def room(new_room):
    return new_room()


def test_a_choice_outlasts_signing_out_and_in(room):
    quests.update_quest(room.scope, "quest-63-agent-loop", state="open")
    student, visitor = room.enrol(), room.visitor()

    visitor.open("/sign-in", headers={"Accept-Language": "zh-TW"})
    assert visitor.page.html["lang"] == "zh-Hant"
    visitor.open("/sign-in" + visitor.page.select_one(".switcher a[lang=th]")["href"])
    visitor.press("เข้าสู่ระบบ", code=student.code).press("ออกจากระบบ")
    visitor.press("เข้าสู่ระบบ", code=student.code)

    assert visitor.page.html["lang"] == "th"
    assert "สร้างลูปของเอเจนต์" in visitor.text
    assert "ชั้นเรียนนี้ไม่มีเควสต์" in visitor.open("/quests/nothing").text


def test_a_language_that_dojo_lacks_is_said_once_and_keeps_the_earlier_choice(room):
    visitor = room.visitor().open("/sign-in?lang=zh-Hans")

    assert "dojo 还没有“fr”的翻译" in visitor.open("/?lang=fr").text
    assert "“fr”" not in visitor.open("/").text
    assert visitor.page.html["lang"] == "zh-Hans"


def test_staff_read_only_english(room):
    teacher = room.teacher()

    for path in ("/teacher/quests?lang=th", "/courses", "/nothing"):
        teacher.open(path, headers={"Accept-Language": "th"})
        assert teacher.page.html["lang"] == "en"
        assert not any("ก" <= letter <= "๛" for letter in teacher.page.get_text())
