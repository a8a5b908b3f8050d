"""A project is made to be published, so work that holds a key is not exported."""

import os
import re

from dojo.grader.errors import DojoError
from dojo.grader.language import _
from dojo.grader.quest.folder import Files, Quest
from dojo.grader.quest.scaffold import student_files

# How the keys of OpenAI, Anthropic and their like, Groq, xAI, Hugging Face, GitHub, Google and AWS
# begin. The digit tells a key from a placeholder such as sk-put-your-own-key-here.
_KEY = re.compile(
    rb"(?<![\w-])(?:(?:sk-|gsk_|xai-|gh[pousr]_|github_pat_|AIza)(?=[\w-]{0,200}\d)[\w-]{20,}"
    rb"|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16})"
)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A shorter value, such as "ollama", is a word that any file may have.
_SHORTEST_SECRET = 16


def refuse_keys(quest: Quest, files: Files) -> None:
    secrets = [
        os.fsencode(value)
        for name, value in os.environ.items()
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
    ]
    # A quest about secrets has made-up ones.
    given = b"\n".join(student_files(quest).values())
    for name, content in files.items():
        for key in (*_KEY.findall(content), *secrets):
            if key in content and key not in given:
                line = content[: content.index(key)].count(b"\n") + 1
                raise DojoError(
                    _(
                        "Nothing was exported: in the work that passed, line {line} of {name} "
                        "seems to hold a key."
                    ).format(line=line, name=name),
                    next_step=_(
                        "Take it out, and read it from os.environ if you need it. Then run dojo "
                        "submit, and export again."
                    ),
                )
