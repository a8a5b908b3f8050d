"""Asking a quest's questions, and explaining the answers."""

import re
import unicodedata
from collections.abc import Callable
from string import ascii_lowercase

import click

from dojo.cli.screens.layout import say, show, symbols, wrap
from dojo.grader import Choice, DojoError, Question, _


class Quiz:
    def __init__(self, questions: list[Question], translate: Callable[[str], str]) -> None:
        self.questions = questions
        self.translate = translate

    def show_questions(self) -> None:
        for number, question in enumerate(self.questions, 1):
            self._show(number, question)
            say("")
        say(
            _("Give a letter for each, as in: dojo quiz --answers {example}").format(
                example=self._example()
            )
        )

    def take(self, answers: str | None) -> int:
        """Ask each question, unless its answer is given. Returns how many were right."""
        given = None if answers is None else self._parse(answers)
        correct = 0
        for number, question in enumerate(self.questions, 1):
            self._show(number, question)
            choice = given[number - 1] if given else _ask(question)
            self._explain(question, choice)
            correct += choice.correct
        return correct

    def _parse(self, answers: str) -> list[Choice]:
        words = re.findall(r"\d+|[^\W\d]", answers)
        chosen = [_chosen(*pair) for pair in zip(self.questions, words, strict=False)]
        valid = [choice for choice in chosen if choice]
        if not len(words) == len(valid) == len(self.questions):
            raise DojoError(
                _("{answers!r} is not one choice for each of the {count} questions.").format(
                    answers=answers, count=len(self.questions)
                ),
                next_step=_("Give their letters, as in: dojo quiz --answers {example}").format(
                    example=self._example()
                ),
            )
        return valid

    def _example(self) -> str:
        return ",".join("a" * len(self.questions))

    def _show(self, number: int, question: Question) -> None:
        lines = wrap(self.translate(question.question), lead=f"{number}. ", bold=True)
        for place, choice in enumerate(question.choices):
            lines += wrap(self.translate(choice.text), 3, f"{_label(place)}) ")
        show(lines)

    def _explain(self, question: Question, choice: Choice) -> None:
        label = _label(question.choices.index(choice))
        if choice.correct:
            lines = wrap(
                _("{label} is right.").format(label=label), 3, f"{symbols().passed} ", fg="green"
            )
        else:
            lines = wrap(
                _("{label} is not it.").format(label=label), 3, f"{symbols().failed} ", fg="red"
            )
        lines += wrap(self.translate(choice.explanation), 5)
        for place, other in enumerate(question.choices):
            if other.correct and not choice.correct:
                lines += wrap(
                    _("The answer is {letter}.").format(letter=_label(place)), 5, bold=True
                )
                lines += wrap(self.translate(other.explanation), 5)
        show([*lines, ""])


def _label(place: int) -> str:
    return ascii_lowercase[place] if place < len(ascii_lowercase) else str(place + 1)


def _chosen(question: Question, answer: str) -> Choice | None:
    """A letter or a number, also in the wide forms and Thai digits that those keyboards type."""
    answer = unicodedata.normalize("NFKC", answer).strip(" ().").lower()
    answer = "".join(str(unicodedata.decimal(character, character)) for character in answer)
    for place, choice in enumerate(question.choices):
        if answer in (_label(place), str(place + 1)):
            return choice
    return None


def _ask(question: Question) -> Choice:
    while not (choice := _chosen(question, click.prompt("   " + _("Your answer")))):
        say(
            "   "
            + _("Type a letter from a to {letter}.").format(
                letter=_label(len(question.choices) - 1)
            )
        )
    return choice
