import pytest
from asking import asked

SAID = ["{}", " {}\n", "{}.", "{}.\n"]
CASES = [(form.format(name.title()), name) for form in SAID for name in ("bug", "billing")]


@pytest.mark.parametrize(("said", "name"), [*CASES, ("", "other"), ("No idea", "other")])
def test_the_label(said, name):
    assert asked("It broke.", said)[0] == name


def test_the_ticket_is_sent():
    assert asked("I paid twice.", "billing")[1][-1]["content"] == "I paid twice."


def test_the_labels_are_sent():
    assert "billing" in asked("It broke.", "bug")[1][0]["content"]
