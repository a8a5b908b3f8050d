from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
def command() -> None:
    """Leave the class on this computer.

    Your quest folders stay, and so does everything that you submitted.

    Example: dojo logout
    """
    from dojo.cli.client.connection import Client, Rejected
    from dojo.cli.client.login import forget_login, load_login
    from dojo.cli.client.outbox import Outbox
    from dojo.cli.local.files import DamagedFile
    from dojo.cli.screens.layout import say
    from dojo.grader import DojoError

    try:
        login = load_login()
    except DamagedFile:
        login = None
    forget_login()
    if not login:
        say(_("You are not logged in to a class."))
        return
    say(
        _("{student} is logged out of {course}.").format(
            student=login.student.name, course=login.course.name
        )
    )
    if reminder := Outbox(login).reminder():
        say(f"{reminder}\n" + _("You will have to log in again first."))
    try:
        Client(login.server, login.token).send("DELETE", "/session")
    except Rejected:
        pass  # The class had already ended this login.
    except (DojoError, OSError):
        say(_("The class could not be told, but this computer has forgotten your login."), err=True)
