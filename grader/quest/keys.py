"""Finding an API key in a student's work, before that work goes to anyone else."""

import os
import re
from typing import NamedTuple

from dojo.grader.quest.folder import Files, Quest

# How the keys of OpenAI, Anthropic and their like, Groq, xAI, Hugging Face, GitHub, Google and AWS
# begin. The digit tells a key from a placeholder such as sk-put-your-own-key-here.
_KEY = re.compile(
    rb"(?<![\w-])(?:(?:sk-|gsk_|xai-|gh[pousr]_|github_pat_|AIza)(?=[\w-]{0,200}\d)[\w-]{20,}"
    rb"|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16})"
)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A shorter value, such as "ollama", is a word that any file may have.
_SHORTEST_SECRET = 16


class Place(NamedTuple):
    name: str
    line: int


def find_key(quest: Quest, files: Files, shortest: int = _SHORTEST_SECRET) -> Place | None:
    """The first that looks like a well-known provider's, or that is in the environment."""
    secrets = [os.fsencode(value) for n, value in os.environ.items() if _SECRET_NAME.search(n)]
    found = [
        (name, key)
        for name, content in files.items()
        for key in dict.fromkeys((*_KEY.findall(content), *secrets))
        if len(key) >= shortest and key in content
    ]
    if not found:
        return None
    from dojo.grader.quest.scaffold import student_files

    # A quest about secrets has made-up ones.
    given = b"\n".join(student_files(quest).values())
    places = (
        Place(name, files[name].partition(key)[0].count(b"\n") + 1)
        for name, key in found
        if key not in given
    )
    return next(places, None)
