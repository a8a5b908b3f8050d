"""Classes with known copies in them. The answers are model-written and model-labelled."""

import ast
import random
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from itertools import combinations
from pathlib import Path

from bench import CORPUS, QUEST_63, ROOT
from markdown_it import MarkdownIt

sys.path.append(str(ROOT / "tests"))
from disguises import LEVELS, disguised

Pair = frozenset[str]


@dataclass
class Class:
    quest: Path
    folder: Path
    rng: random.Random
    origins: dict[str, list[str]] = field(default_factory=dict)  # each answer, and its copies
    levels: dict[str, int] = field(default_factory=dict)

    def add(self, source: str, *levels: str) -> None:
        """An answer written apart, and a copy of it at each level of disguise."""
        starter = (self.quest / "starter.py").read_text(encoding="utf-8")
        copies = [disguised(source, LEVELS[level], self.rng, starter) for level in levels]
        self.folder.mkdir(exist_ok=True)
        names = [f"s{self.rng.getrandbits(48):012x}.py" for _ in range(len(levels) + 1)]
        for name, text in zip(names, [source, *copies], strict=True):
            (self.folder / name).write_text(text, encoding="utf-8")
        self.origins[names[0]] = names
        self.levels |= zip(names, [0, *map(list(LEVELS).index, levels)], strict=True)

    def copies(self) -> dict[Pair, str]:
        """Each pair with one origin, and the heavier of its two disguises."""
        return {
            frozenset(pair): list(LEVELS)[max(map(self.levels.__getitem__, pair))]
            for names in self.origins.values()
            for pair in combinations(names, 2)
        }

    def given(self) -> Path:
        """What dojo leaves out by itself, as a folder of boilerplate for copydetect."""
        folder = self.folder.with_name(f"{self.folder.name}-given")
        folder.mkdir(exist_ok=True)
        for path in [*self.quest.glob("*.py"), *self.quest.glob("data/*.py")]:
            shutil.copy(path, folder)
        tokens = MarkdownIt().parse((self.quest / "lesson.md").read_text(encoding="utf-8"))
        for number, token in enumerate(tokens):
            if token.info == "python":
                (folder / f"lesson{number}.py").write_text(token.content, encoding="utf-8")
        return folder


def classes(scratch: Path, *, held_out: bool) -> Iterator[Class]:
    """Every other quest, and every other answer of quest 63's corpus, is held out."""
    rng = random.Random(held_out)
    levels = list(LEVELS)
    answers = _read(sorted([*CORPUS.glob("right/*.py"), *CORPUS.glob("wrong/*.py")]))[held_out::2]
    for number, size in enumerate([2, 3, 5, 10, len(answers)] * 6):
        room = Class(ROOT / "quests" / QUEST_63, scratch / f"short-{number}", rng)
        copiers = [[1], [0], [1, 1], [4, 1], [3, 1, 1, 1]][(number + number // 5) % 5]
        for place, source in enumerate(rng.sample(answers, size)):
            count = copiers[place] if place < len(copiers) and size > 1 + place else 0
            room.add(source, *rng.choices(levels, k=count))
        yield room
    quests = sorted(path.parent for path in ROOT.glob("quests/*/starter.py"))
    for quest in quests[held_out::2]:
        # Here the solutions are the class, so dojo must not have them as the quest's own.
        bare = shutil.copytree(quest, scratch / quest.name, ignore=lambda *_: ["solutions"])
        answers = _read(sorted(quest.glob("solutions/*.py")))
        for number, copiers in enumerate([1, 1, 3]):
            room = Class(bare, scratch / f"{quest.name}-{number}", rng)
            for place, source in enumerate(answers):
                room.add(source, *rng.choices(levels, k=copiers if place == number else 0))
            yield room


def large_class(folder: Path, size: int) -> Class:
    """For timing. Each answer is one of the corpus, with two functions of random statements."""
    rng = random.Random(size)
    room = Class(ROOT / "quests" / QUEST_63, folder, rng)
    answers = _read(sorted(CORPUS.glob("right/*.py")))
    lines = [
        ast.unparse(node)
        for source in _read(sorted(ROOT.glob("quests/*/solutions/*.py")))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) and len(ast.unparse(node)) < 100
    ]
    while len(room.levels) < size:
        source = rng.choice(answers)
        for name in ("prepare", "finish"):
            body = "".join(f"    {line}\n" for line in rng.sample(lines, rng.randint(5, 12)))
            source += f"\n\ndef {name}():\n{body}    return locals()\n"
        is_copied = len(room.origins) % 50 == 0 and len(room.levels) + 1 < size
        room.add(source + "\nSTEPS = prepare, finish\n", *rng.choices(list(LEVELS), k=is_copied))
    return room


def _read(paths: list[Path]) -> list[str]:
    """As UTF-8, the only encoding that copydetect reads unless it is told another."""
    return [decode_source(path.read_bytes()).replace("cp874", "utf-8") for path in paths]
