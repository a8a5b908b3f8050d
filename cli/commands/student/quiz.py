import click

from dojo.cli.commands.options import has_terminal, language, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@click.option("--answers", metavar="A,B,...", help="Answer every question at once.")
def command(name: str | None, answers: str | None) -> None:
    """Take a quest's quiz.

    Each answer is explained, and your best result shows in dojo progress. It is no part of your
    score. Without a terminal, this prints the questions for you to answer with --answers.

    Example: dojo quiz 63
    """
    from dojo.cli.local.language import translator
    from dojo.cli.local.records import add_quiz
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.quiz import Quiz
    from dojo.cli.source import quest_or_current

    quest = quest_or_current(name)
    questions = quest.manifest.quiz
    quiz = Quiz(questions, translator(quest, language()))
    if not questions:
        say(_("{quest} has no quiz.").format(quest=quest.id))
    elif answers is None and not has_terminal():
        quiz.show_questions()
    else:
        correct = quiz.take(answers)
        add_quiz(quest.id, correct, len(questions))
        say(
            _("{correct} of {count} right. Your best result shows in: dojo progress").format(
                correct=correct, count=len(questions)
            )
        )
