from dojo.cli.commands.options import json_option
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@json_option
def command(as_json: bool) -> None:
    """Show who you are logged in as, and to which class.

    Example: dojo whoami
    """
    from dojo.cli.client.connection import Client, Unreachable
    from dojo.cli.client.login import Who, require_login
    from dojo.cli.client.outbox import Outbox
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.output import print_json

    login = require_login()
    try:
        who = Client(login.server, login.token).call("GET", "/session", Who)
    except Unreachable as error:
        say(f"{error.message} " + _("This is from when you logged in."), err=True)
        who = login
    student, course, url = who.student, who.course.name, login.server.url
    if as_json:
        print_json({"name": student.name, "email": student.email, "class": course, "server": url})
    else:
        say(_("{student} in {course}, at {url}").format(student=student, course=course, url=url))
    if reminder := Outbox(login).reminder():
        say(reminder, err=True)
