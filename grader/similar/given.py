"""What a quest gives to every student, which is evidence of nothing."""

import textwrap
from collections.abc import Iterator
from functools import cached_property

from markdown_it import MarkdownIt

from dojo.grader.quest.folder import EXAMPLE, Files, Quest
from dojo.grader.similar.features import Statement, statements
from dojo.grader.similar.names import Names
from dojo.grader.similar.parsing import Source, sources

VISIBLE = "visible.py"


class Reading:
    """One answer, parsed."""

    def __init__(self, files: Files) -> None:
        self.sources: list[Source] = list(sources(files))
        self.names = Names(self.sources)


class Given:
    def __init__(self, quest: Quest) -> None:
        self.quest = quest
        self.starter = Reading(quest.starter())
        self._wanted = self.starter.names.bound
        self._features = frozenset(
            feature
            for reading in (self.starter, *map(Reading, self._code()))
            for statement in statements(reading.sources, reading.names, frozenset(), frozenset())
            for feature in statement.features
        )

    def statements(self, answer: Reading) -> list[Statement]:
        return statements(answer.sources, answer.names, self._features, self._wanted)

    @cached_property
    def lessons(self) -> list[str]:
        paths = sorted(self.quest.path.glob("lesson*.md"))
        return [path.read_text("utf-8-sig", "replace") for path in paths]

    def _code(self) -> Iterator[Files]:
        for name in (VISIBLE, EXAMPLE):
            if (self.quest.path / name).is_file():
                yield {name: self.quest.read(name)}
        yield from ({name: data} for name, data in self.quest.data.items() if name.endswith(".py"))
        markdown = MarkdownIt()
        blocks = {
            textwrap.dedent(token.content)
            for lesson in self.lessons
            for token in markdown.parse(lesson)
            if token.type in ("fence", "code_block") and token.info.strip() != "output"
        }
        # A block may be of any of the quest's kinds of file.
        suffixes = {name.rpartition(".")[2] for name in self.quest.manifest.files}
        yield from ({f"lesson.{end}": block.encode()} for block in blocks for end in suffixes)
