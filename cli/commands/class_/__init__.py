import click

from dojo.cli.commands.class_ import (
    backup,
    changes,
    comment,
    course,
    drop,
    edit,
    erase,
    export_student,
    extend,
    gradebook,
    grades,
    import_,
    joining,
    link,
    mark,
    merge,
    move,
    override,
    quest,
    quests,
    regrade,
    reissue,
    restore,
    retry,
    revoke,
    rubric,
    settings,
    source,
    staff,
    stuck,
    students,
    token,
    track,
    tries,
)


@click.group(
    commands=[
        import_.command,
        joining.command,
        students.command,
        edit.command,
        drop.drop,
        drop.bring_back,
        merge.command,
        export_student.command,
        erase.command,
        erase.scrub,
        reissue.command,
        revoke.command,
        link.command,
        token.command,
        staff.command,
        changes.command,
        course.command,
        settings.command,
        quests.command,
        quest.command,
        track.command,
        stuck.command,
        gradebook.command,
        grades.command,
        source.command,
        rubric.command,
        mark.command,
        comment.command,
        extend.command,
        tries.command,
        override.command,
        regrade.command,
        retry.command,
        backup.command,
        restore.command,
        move.command,
    ]
)
def command() -> None:
    """Manage a class: its students, quests and grades.

    These commands work on the class's folder, or on PostgreSQL if DOJO_DATABASE_URL is set,
    whether or not the server is running.

    Example: dojo class import roster.csv --data my-class
    """
