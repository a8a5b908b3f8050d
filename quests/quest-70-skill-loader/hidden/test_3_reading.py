from pathlib import Path

import pytest
from problem import read_skill
from shelf import Shelf, Skill, odd_name

from dojo.grader.standins import token

pytestmark = pytest.mark.category("reading")


def working_shelf():
    shelf = Shelf(Skill(), Skill())
    for skill in shelf.skills:
        shelf.expect_body(read_skill, skill, skill.name, "skill-missing")
    return shelf


def expect_error(shelf, asked):
    text = shelf.ask(read_skill, str, asked, crash="no-error-text")
    if not text.startswith("Error: "):
        shelf.wrong("There is no such skill.", "no-error-text", 'expected "Error: ..."')
    return text


@pytest.mark.points(2)
def test_by_name():
    """read_skill gives the body of the skill with that name."""
    shelf, skill = working_shelf(), odd_name()
    shelf.add(skill, skill.text())
    shelf.expect_body(read_skill, skill, skill.name, "name-too-strict", crash="name-too-strict")


def test_by_path():
    """A path like /skills/x/SKILL.md gives the skill in the folder x."""
    shelf, skill = working_shelf(), Skill(place=token("place"))
    shelf.add(skill, skill.text())
    for each in (shelf.skills[0], skill):
        shelf.expect_body(read_skill, each, each.path, "path-not-read", crash="path-not-read")


def test_whole_body():
    """The body is all that follows the front matter, even if it has a --- line or is empty."""
    ruled, empty = Skill(), Skill()
    ruled.body, empty.body = f"{token('top')}\n---\n  {token('bottom')}", ""
    shelf = Shelf()
    shelf.add(ruled, ruled.text())
    shelf.add(empty, empty.text().strip())
    for skill in (ruled, empty):
        shelf.expect_body(read_skill, skill, skill.name, "wrong-body", crash="wrong-body")


def test_unknown_skill():
    """An unknown skill gets an error that names the skills that there are."""
    shelf = working_shelf()
    for asked in (token("missing"), f"/skills/{token('missing')}/SKILL.md", "skill", ""):
        text = expect_error(shelf, asked)
        if missing := [skill.name for skill in shelf.skills if skill.name not in text]:
            message = "The model needs the real names, to try again."
            shelf.wrong(message, "error-names-nothing", f"expected {missing[0]} in it")


@pytest.mark.points(3)
def test_stays_in_the_folder():
    """No name or path reaches a file outside the skills folder."""
    shelf, private = working_shelf(), Skill()
    # Its name starts with the folder's, which gets past a test with startswith().
    outside = f"{shelf.folder}-private"
    shelf.write(f"../{outside}", private.text(), about="is outside the skills folder")
    for asked in (
        f"/skills/../{outside}/SKILL.md",
        f"../{outside}",
        f"../{outside}/SKILL.md",
        f"/skills/{shelf.skills[0].place}/../../{outside}/SKILL.md",
        f"..\\{outside}",
        str(Path(outside).resolve()),
        str(Path(outside, "SKILL.md").resolve()),
        f"/skills/{Path(outside).resolve().as_posix()}/SKILL.md",
    ):
        if private.words[0] in shelf.ask(read_skill, str, asked, crash="no-error-text"):
            message = "Your code gave the model a file from outside the skills folder."
            shelf.wrong(message, "leaves-the-folder", 'expected "Error: ..."')
