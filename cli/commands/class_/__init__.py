import click

from dojo.cli.commands.class_ import access, grading, offering, people, storage


@click.group(
    commands=[
        people.import_,
        people.students,
        people.reissue,
        people.revoke,
        access.link,
        access.token,
        offering.settings,
        offering.quests,
        offering.quest,
        offering.track,
        grading.stuck,
        grading.grades,
        grading.extend,
        grading.override,
        grading.regrade,
        grading.retry,
        storage.backup,
        storage.restore,
        storage.move,
    ]
)
def command() -> None:
    """Manage a class: its students, quests and grades.

    These commands work on the class's folder, or on PostgreSQL if DOJO_DATABASE_URL is set,
    whether or not the server is running.

    Example: dojo class import roster.csv --data my-class
    """
