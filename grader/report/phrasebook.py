"""Translates finished English text, by finding the phrase with {placeholders} that it came from.

A phrase is matched from left to right with no backtracking, and a text has a fixed budget of
look-ups, so the time grows no faster than the text.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dojo.grader.quest.translations import Phrases
from dojo.grader.standins.showing import ABSENT

PLACEHOLDER = re.compile(r"\{(\w+)\}")
# What fills one of these may be the student's own, so it is never looked up.
_VALUES = ("value", "name", "file")
# At the start of a phrase, these would otherwise swallow the words before the number.
_NUMBERS = ("count", "number")
_MAY_HAVE_LINES = ("error", "message")
_MOST_LOOKUPS, _MOST_STARTS = 100, 3
# A shorter phrase, such as "expected {value}", also fits sentences that have nothing to do with it.
_DISTINCTIVE = 16
_QUOTE_MARKS = re.compile(r"""\\.|"|(?:(?<!\w)|(?<=\bb))'|'(?!\w)""")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"?|(?<!\w)b?'(?:[^'\\]|\\.)*+'?|<[^<>]*+>|(?<=\w)\(.*""")
_PROSE = re.compile(r"^\w+ [a-z]{2}|^[a-z]{3,} \d+$|(?<![^ ])[a-z]+ [a-z]{2}")
_EXCEPTION = re.compile(r"\w*(Error|Exception|Warning): ")
# A placeholder for a whole sentence at either end, which a check may leave out with its space.
_OPTIONAL = re.compile(r'^(\{\w+\}) (?=["A-Z])|(?<=\.) (\{\w+\})$')


class Reading(NamedTuple):
    text: str
    known: int = 0  # how many characters of the English were in a phrase
    unknown: tuple[str, ...] = ()  # the English words that were in none


class _Phrase(NamedTuple):
    literals: list[str]  # before, between and after the placeholders
    names: list[str]
    size: int
    translation: str


class Phrasebook:
    def __init__(self, phrases: Phrases) -> None:
        self.whole = phrases
        self._longest = max(map(len, phrases), default=0)
        self.patterns = [
            _Phrase(parts[::2], parts[1::2], len("".join(parts[::2])), text)
            for english, translation in phrases.items()
            if "{" in english
            for form, text in _forms(english, translation)
            for parts in [PLACEHOLDER.split(form)]
            if any(parts[::2]) and set(parts[1::2]) == set(PLACEHOLDER.findall(text))
        ]

    def read(self, text: str, *, has_data: bool = False) -> Reading:
        """With `has_data`, a value may be words with no quotes, as in: returned no rows."""
        reading = _Reader(self).read(text)
        if has_data and reading.unknown and (other := _Reader(self, data=text).look_up(text)):
            return Reading(other.text, other.known)
        return reading

    def value(self, text: str) -> str:
        """A value has no words of dojo's but one: the mark of an item that it lacks."""
        if ABSENT not in text or (place := next(_outside_quotes(text, ABSENT, 0), -1)) < 0:
            return text
        return text[:place] + self.whole.get(ABSENT, ABSENT) + text[place + len(ABSENT) :]

    def split_at_ending(self, text: str, literal: str) -> list[str] | None:
        """What stands before the literal, and the longest phrase that can follow it to the end."""
        place = text.find(literal, max(len(text) - self._longest - len(literal), 0))
        while place >= 0 and text[place + len(literal) :] not in self.whole:
            place = text.find(literal, place + 1)
        return [text[:place], text[place + len(literal) :]] if place >= 0 else None


class _Reader:
    """Reads one text, and remembers its parts."""

    def __init__(self, book: Phrasebook, data: str = "") -> None:
        self._book, self._data = book, data
        self._looked_up: dict[str, Reading | None] = {}

    def read(self, text: str) -> Reading:
        """A text that is no phrase may be several: a line or a sentence each."""
        readings: list[Reading] = []
        while text and len(self._looked_up) < _MOST_LOOKUPS:
            found = self.look_up(text)
            if found or _EXCEPTION.match(text) or text.startswith("..."):
                return _joined([*readings, found or Reading(text)])
            end = text.find("\n")
            if end < 0 and not (end := next(_outside_quotes(text, ". ", 0), -1) + 1):
                break
            readings += [self.read(text[:end]), Reading(text[end])]
            text = text[end + 1 :]
        unknown = (text,) if _is_prose(text) else ()
        return _joined([*readings, Reading(self._book.value(text), 0, unknown)])

    def look_up(self, text: str, is_error: bool = False) -> Reading | None:
        if text in self._book.whole and not is_error:
            return Reading(self._book.whole[text], len(text))
        if text not in self._looked_up and len(self._looked_up) < _MOST_LOOKUPS:
            self._looked_up[text] = None
            self._looked_up[text] = self._best(text, is_error or bool(_EXCEPTION.match(text)))
        return self._looked_up.get(text)

    def _best(self, text: str, is_error: bool) -> Reading | None:
        fitting = [
            phrase
            for phrase in self._book.patterns
            if text.startswith(phrase.literals[0])
            and text.endswith(phrase.literals[-1])
            # dojo adds words to a few exceptions. Those phrases have a long start of their own.
            and not (is_error and len(phrase.literals[0]) < _DISTINCTIVE)
        ]
        for strict in (True, False):
            readings = [
                reading
                for phrase in fitting
                for found in _ways_to_fill(phrase, text, strict)
                for values in self._with_a_longer_value(phrase, found)
                if (reading := self._filled(phrase, values, has_data=text == self._data))
            ]
            if readings:
                return max(readings, key=lambda reading: reading.known)
        return None

    def _with_a_longer_value(self, phrase: _Phrase, values: list[str]) -> Iterator[list[str]]:
        """In "for {name} {why}.", the name may itself have spaces."""
        yield values
        if _ends_with_a_value_and_words(phrase):
            literal = phrase.literals[-2]
            pair = self._book.split_at_ending(literal.join(values[-2:]), literal)
            if pair and pair != values[-2:]:
                yield [*values[:-2], *pair]

    def _filled(self, phrase: _Phrase, values: list[str], has_data: bool) -> Reading | None:
        first = phrase.literals[0]
        is_a_link = phrase.size <= len(" or ") and not first and not phrase.literals[-1]
        if is_a_link and " " in _QUOTED.sub("_", values[0]):
            return None
        if not first and _kind(phrase.names[0]) in _NUMBERS and " " in values[0]:
            return None
        size = phrase.size
        if _ends_with_a_value_and_words(phrase) and values[-1] in self._book.whole:
            size += len(values[-1])
        parts, is_doubtful = {}, size < _DISTINCTIVE and not (has_data and first)
        for name, value, before in zip(phrase.names, values, phrase.literals, strict=False):
            if _kind(name) == "error":
                parts[name] = self.look_up(value, is_error=True) or Reading(value)
            elif not is_kept(name, before):
                parts[name] = self.read(value)
            elif is_doubtful and not before.endswith('"') and _is_prose(value):
                return None
            else:
                parts[name] = Reading(self._book.value(value))
        inner = _joined(list(parts.values()))
        if is_doubtful and inner.unknown:
            return None
        text = PLACEHOLDER.sub(lambda found: parts[found[1]].text, phrase.translation)
        return Reading(text, phrase.size + inner.known, inner.unknown)


def is_kept(name: str, before: str) -> bool:
    """Whether a placeholder holds a value, and not more words. `before` is the text before it."""
    return _kind(name) in (*_VALUES, "error") or before.endswith(('"', "`", "="))


def _ends_with_a_value_and_words(phrase: _Phrase) -> bool:
    if len(phrase.names) < 2 or not phrase.literals[0] or not phrase.literals[-2]:
        return False
    value, words = map(is_kept, phrase.names[-2:], phrase.literals[-3:-1])
    return value and not words


def _kind(name: str) -> str:
    return name.rstrip("0123456789").rpartition("_")[2]


def _forms(english: str, translation: str) -> Iterator[tuple[str, str]]:
    yield english, translation
    for found in _OPTIONAL.finditer(english):
        shorter = english[: found.start()] + english[found.end() :]
        yield shorter, translation.replace(found[1] or found[2], "").strip()


def _ways_to_fill(phrase: _Phrase, text: str, strict: bool) -> Iterator[list[str]]:
    """Unless `strict`, a value may have an odd quote or several lines."""
    if not phrase.names:
        yield from [[]] if len(text) == phrase.size else []
        return
    first, *between, last = phrase.literals
    is_anchored = bool(first) or len(last) > len("...")
    if len(text) < phrase.size or not (strict or (is_anchored and phrase.size >= _DISTINCTIVE)):
        return
    text = text[: len(text) - len(last)]

    def places(literal: str, start: int) -> Iterator[int]:
        if (place := text.find(literal, start)) >= 0:
            yield from _outside_quotes(text, literal, start, is_anchored) if strict else [place]

    # A sentence that stands first may itself have the words that follow it.
    ends = places(between[0], len(first)) if between else [len(text)]
    for end in islice(ends, 1 if first else _MOST_STARTS):
        values = [text[len(first) : end]]
        for place, literal in enumerate(between, 1):
            start = end + len(literal)
            end = next(places(between[place], start), -1) if place < len(between) else len(text)
            if end < 0:
                break
            values.append(text[start:end])
        else:
            free = len(values) - 1 if first and not strict else 0
            named = zip(phrase.names[free:], values[free:], strict=True)
            if all("\n" not in value or _kind(name) in _MAY_HAVE_LINES for name, value in named):
                yield values


def _outside_quotes(text: str, literal: str, start: int, or_cut: bool = False) -> Iterator[int]:
    """Where the literal stands outside quoted values, or else right after one that is cut short."""
    marks = _QUOTE_MARKS.finditer(text, start)
    quote, mark, place = "", next(marks, None), text.find(literal, start)
    while place >= 0:
        while mark and mark.start() < place:
            if mark[0] == quote:
                quote = ""
            elif not quote and len(mark[0]) == 1:
                quote = mark[0]
            mark = next(marks, None)
        if not quote or (or_cut and text.endswith("...", start, place)):
            yield place
        place = text.find(literal, place + 1)


def _is_prose(text: str) -> bool:
    """Whether it has words outside its values. After a cut, the quotes no longer pair up."""
    return bool(_PROSE.search(_QUOTED.sub("_", text.partition("...")[0])))


def _joined(readings: list[Reading]) -> Reading:
    return Reading(
        "".join(reading.text for reading in readings),
        sum(reading.known for reading in readings),
        tuple(words for reading in readings for words in reading.unknown),
    )
