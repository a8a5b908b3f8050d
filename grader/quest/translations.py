"""A quest's text in other languages: `lesson.LANG.md` and `quest.LANG.toml` beside the English.

Each file records a hash of the English that it came from. One that is out of date or malformed
is not used, since an old lesson may leave out a rule that is checked.
"""

import ast
import contextlib
import hashlib
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from dojo.grader.errors import QuestFault
from dojo.grader.language import ENGLISH
from dojo.grader.quest.folder import EXAMPLE, Quest
from dojo.grader.quest.manifest import Choice, Manifest, Mistake, Question, line_of

_STAMP = re.compile(r"\A<!--\s*english:\s*(\w+)\s*-->\n*")
_NO_HASH = (
    "This file is named like a translation, but has no hash. If it is a copy or your notes, move "
    "it out of the folder. Is it a translation, which students get?"
)

# A translated text, by its English.
Phrases = dict[str, str]
# In [checks], this stands before the name of a category.
CATEGORY = "category: "


class _Choice(Struct, forbid_unknown_fields=True):
    text: str
    explanation: str


class _Question(Struct, forbid_unknown_fields=True):
    question: str
    choices: list[_Choice]


class _Translation(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    english: str
    translator: str = ""
    title: str = ""
    summary: str = ""
    hints: list[str] = []
    mistakes: dict[str, Mistake] = {}
    quiz: list[_Question] = []
    checks: Phrases = {}


class TranslationProblem(NamedTuple):
    file: str  # in the quest's folder
    line: int
    message: str


class TranslationFile(NamedTuple):
    name: str
    lang: str
    text: str
    checks: Phrases
    blanks: list[str]  # the English whose translation is there, but empty


class _Unusable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


def language_tag(name: str) -> str:
    """The usual form of a language or locale name: th_TH.UTF-8 is th-TH, zh_TW is zh-Hant."""
    language, *rest = re.split("[-_]", re.split("[.@]", name.strip())[0].lower())
    if language == "zh":
        traditional = "hans" not in rest and {"hant", "tw", "hk", "mo", "cht"} & set(rest)
        return "zh-Hant" if traditional else "zh-Hans"
    if language in ("", "c", "posix"):
        return ENGLISH
    return "-".join([language, *(part.upper() if len(part) < 4 else part.title() for part in rest)])


def read_lesson(quest: Quest, lang: str = ENGLISH) -> str:
    """The lesson's Markdown, in English unless there is a current translation."""
    for name in translated_files(quest.path, "lesson.{}.md", lang):
        with contextlib.suppress(_Unusable):
            return _translated_lesson(quest, name)
    return _english_lesson(quest)


def read_phrases(quest: Quest, lang: str) -> Phrases:
    """The translations of a quest's title, hints, mistakes, quiz and checks."""
    translation = _current_translation(quest, lang)
    if not translation:
        return {}
    english, texts = _texts(quest.manifest), _texts(translation)
    phrases = {english[key]: text for key, text in texts.items()} | translation.checks
    return {source: text for source, text in phrases.items() if source and text}


def check_titles(quest: Quest, lang: str) -> Phrases:
    translation = _current_translation(quest, lang)
    checks = translation.checks if translation else {}
    return {title: checks[title] for title in english_titles(quest) if title in checks}


def translation_files(quest: Quest) -> Iterator[TranslationFile]:
    """Each `quest.LANG.toml` that is up to date."""
    english = _texts(quest.manifest)
    for path in sorted(quest.path.glob("quest.*.toml")):
        try:
            translation = _translation(quest, path.name)
        except _Unusable:
            continue
        pairs = [(english[key], text) for key, text in _texts(translation).items()]
        blanks = [source for source, text in [*pairs, *translation.checks.items()] if not text]
        lang, text = path.stem.partition(".")[2], _read(quest, path.name)
        yield TranslationFile(path.name, lang, text, translation.checks, [*filter(None, blanks)])


def read_checks_table(quest: Quest, name: str) -> Phrases:
    """Also of a translation that is out of date."""
    try:
        return _parsed(_read(quest, name)).checks
    except _Unusable as fault:
        raise QuestFault(f"{quest.path / name}:{fault.line}: {fault.message}") from None


def translation_problems(quest: Quest) -> list[TranslationProblem]:
    """Every translation that is out of date or malformed, with how to fix it."""
    problems: list[TranslationProblem] = []
    for path in sorted([*quest.path.glob("lesson.*.md"), *quest.path.glob("quest.*.toml")]):
        name, lang = path.name, path.stem.partition(".")[2]
        try:
            if language_tag(lang) != lang:
                raise _Unusable(1, f"In the file's name, write {lang} as {language_tag(lang)}.")
            if path.suffix == ".md":
                _translated_lesson(quest, name)
            else:
                _translation(quest, name)
        except _Unusable as fault:
            problems.append(TranslationProblem(name, fault.line, fault.message))
    return problems


def _current_translation(quest: Quest, lang: str) -> _Translation | None:
    for name in translated_files(quest.path, "quest.{}.toml", lang):
        with contextlib.suppress(_Unusable):
            return _translation(quest, name)
    return None


def is_translation(name: str, content: bytes) -> bool:
    """Whether a file says which English it translates, as a copy named lesson.old.md does not."""
    text = content.decode("utf-8-sig", "replace")
    if name.endswith(".md"):
        return bool(_STAMP.match(text))
    return bool(re.search(r"""^\s*["']?english["']?\s*=""", text, re.MULTILINE))


def translated_files(folder: Path, pattern: str, lang: str) -> list[str]:
    tag = language_tag(lang)
    names = [pattern.format(tag), pattern.format(tag.partition("-")[0])]
    return [name for name in names if (folder / name).is_file()]


def _read(quest: Quest, name: str) -> str:
    try:
        return quest.read(name).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise _Unusable(1, "The file is not UTF-8. Save it as UTF-8.") from None


def _english_lesson(quest: Quest) -> str:
    if not (quest.path / "lesson.md").is_file():
        return f"# {quest.manifest.title}\n\n{quest.manifest.summary}\n"
    try:
        return _read(quest, "lesson.md")
    except _Unusable as fault:
        raise QuestFault(f"{quest.path / 'lesson.md'}: {fault.message}") from None


def _translated_lesson(quest: Quest, name: str) -> str:
    text = _read(quest, name)
    stamp, current = _STAMP.match(text), lesson_stamp(quest)
    if not stamp or stamp[1] != _lesson_hash(quest):
        raise _Unusable(
            1,
            ("This translation is out of date." if stamp else _NO_HASH)
            + f" Make it match lesson.md, then make its first line: {current}",
        )
    return text[stamp.end() :]


def _parsed(text: str) -> _Translation:
    try:
        return msgspec.convert({"english": ""} | tomllib.loads(text), _Translation)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise _Unusable(int(line[1]) if line else 1, f"This is not valid TOML: {error}.") from None
    except msgspec.ValidationError as error:
        key = re.search(r"field `(\w+)`|\$\.(\w+)", str(error))
        raise _Unusable(line_of(text, key[1] or key[2]) if key else 1, f"{error}.") from None


def _translation(quest: Quest, name: str) -> _Translation:
    text = _read(quest, name)
    translation, current = _parsed(text), manifest_hash(quest)
    english, texts = _texts(quest.manifest), _texts(translation)
    if translation.english != current:
        raise _Unusable(
            line_of(text, "english"),
            "This translation is out of date. "
            f'Make it match quest.toml, then set: english = "{current}"',
        )
    # Hints and choices are matched by position, so a list is translated whole or not at all.
    for part in ("hints", "quiz", "mistakes"):
        given, wanted = ({key for key in keys if key[0] == part} for keys in (texts, english))
        if given - wanted or (given and part != "mistakes" and given != wanted):
            raise _Unusable(line_of(text, part), f"{part} must have the entries of quest.toml's.")
    return translation


def _texts(source: Manifest | _Translation) -> dict[tuple[str, str], str]:
    """Every text that can be translated, by its place."""
    texts = {("title", ""): source.title, ("summary", ""): source.summary}
    texts |= {("hints", str(number)): hint for number, hint in enumerate(source.hints)}
    for name, mistake in source.mistakes.items():
        texts["mistakes", f"{name} title"] = mistake.title
        texts["mistakes", f"{name} hint"] = mistake.hint
    quiz: list[Question | _Question] = [*source.quiz]
    for number, question in enumerate(quiz):
        texts["quiz", str(number)] = question.question
        choices: list[Choice | _Choice] = [*question.choices]
        for place, choice in enumerate(choices):
            texts["quiz", f"{number} {place} text"] = choice.text
            texts["quiz", f"{number} {place} explanation"] = choice.explanation
    return texts


def check_trees(quest: Quest, folder: str) -> list[ast.Module]:
    return _trees(sorted((quest.path / folder).rglob("*.py")))


def example_trees(quest: Quest) -> list[ast.Module]:
    """That of the example, if there is one."""
    return _trees(quest.path.glob(EXAMPLE))


def _trees(paths: Iterable[Path]) -> list[ast.Module]:
    trees = []
    for path in paths:
        # Grading reports a check that can't be read.
        with contextlib.suppress(SyntaxError, ValueError):
            trees.append(ast.parse(path.read_bytes()))
    return trees


def english_titles(quest: Quest) -> list[str]:
    """Those of the hidden checks."""
    return [
        " ".join(docstring.split("\n\n")[0].split())
        for tree in check_trees(quest, "hidden")
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and node.name.startswith("test")
        and (docstring := ast.get_docstring(node))
    ]


def lesson_stamp(quest: Quest) -> str:
    return f"<!-- english: {_lesson_hash(quest)} -->"


def _lesson_hash(quest: Quest) -> str:
    return _hash(_english_lesson(quest).strip())


def manifest_hash(quest: Quest) -> str:
    return _hash(repr(sorted(_texts(quest.manifest).items())))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
