"""The file that a translator fills in."""

import tomli_w
from msgspec import Struct

from dojo.grader.authoring.translating.problems import lacking
from dojo.grader.quest.folder import Quest
from dojo.grader.quest.translations import lesson_stamp, manifest_hash, read_checks_table


class Skeleton(Struct):
    file: str
    written: bool  # false if the file was already there
    english: str  # the hash of quest.toml's text
    lesson_stamp: str
    lacking: list[str]  # keys of [checks]

    @property
    def lines(self) -> list[str]:
        return [tomli_w.dumps({english: ""}).strip() for english in self.lacking]


def start_translation(quest: Quest, lang: str) -> Skeleton:
    """Write `quest.LANG.toml` with nothing translated yet. One that is there is never changed."""
    path = quest.path / f"quest.{lang}.toml"
    is_new = not path.exists()
    keys = lacking(quest, {} if is_new else read_checks_table(quest, path.name))
    skeleton = Skeleton(path.name, is_new, manifest_hash(quest), lesson_stamp(quest), keys)
    if is_new:
        lines = [*_manifest_lines(quest), "", "[checks]", *skeleton.lines, ""]
        path.write_bytes("\n".join(lines).encode())
    return skeleton


def _manifest_lines(quest: Quest) -> list[str]:
    manifest = quest.manifest
    lines = ["format = 1", f'english = "{manifest_hash(quest)}"', 'translator = ""']
    lines += _blanks(title=manifest.title, summary=manifest.summary)
    lines += ["hints = ["]
    for hint in manifest.hints:
        lines += [f"    {line}" for line in (*_comment(hint), '"",')]
    lines += ["]"]
    for id, mistake in manifest.mistakes.items():
        lines += ["", tomli_w.dumps({"mistakes": {id: {}}}).strip()]
        lines += _blanks(title=mistake.title, hint=mistake.hint)
    for question in manifest.quiz:
        lines += ["", "[[quiz]]", *_blanks(question=question.question)]
        for choice in question.choices:
            lines += [
                "[[quiz.choices]]",
                *_blanks(text=choice.text, explanation=choice.explanation),
            ]
    return lines


def _blanks(**english: str) -> list[str]:
    return [line for key, text in english.items() for line in (*_comment(text), f'{key} = ""')]


def _comment(english: str) -> list[str]:
    return [f"# {line}".rstrip() for line in english.strip().splitlines()]
