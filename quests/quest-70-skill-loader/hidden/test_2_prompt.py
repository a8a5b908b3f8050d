import pytest
from problem import skills_prompt
from shelf import Shelf, Skill

from dojo.grader.standins import show, token

pytestmark = pytest.mark.category("prompt")


def test_names_and_descriptions():
    """The prompt has every skill's name and its whole description."""
    wordy = Skill()
    wordy.description = " ".join(token("job") for _ in range(20))
    shelf = Shelf(Skill(), wordy, Skill())
    prompt = shelf.ask(skills_prompt, str)
    for text in (part for skill in shelf.skills for part in (skill.name, skill.description)):
        if text not in prompt:
            shelf.wrong(
                "The model chooses a skill by its name and description, and this lacks one.",
                "prompt-incomplete",
                f"expected {show(text, 40)} in it",
            )


def test_no_bodies():
    """No part of any body is in the prompt."""
    shelf = Shelf(Skill(), Skill())
    prompt = shelf.ask(skills_prompt, str)
    if not any(skill.name in prompt or skill.description in prompt for skill in shelf.skills):
        shelf.wrong("The prompt has no skill in it.", "prompt-incomplete", "expected the skills")
    for word in (word for skill in shelf.skills for word in skill.words):
        if word in prompt:
            shelf.wrong(
                "A body in the prompt is paid for on every call, needed or not.",
                "bodies-in-prompt",
                f'expected no "{word}" in it',
            )
