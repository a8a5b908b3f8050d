from pathlib import Path

import click

from dojo.cli.commands.class_options import connection_options
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@click.argument("code", nargs=-1, required=True, metavar="CODE")
@click.option("--server", "address", required=True, metavar="URL", help="The class's address.")
@connection_options
def command(code: tuple[str, ...], address: str, allow_http: bool, ca: Path | None) -> None:
    """Join a class, with the access code from your teacher.

    From then on, quests come from the class and your submissions go to it. The same code works
    on each of your computers.

    Example: dojo login 7K3QD-X9MPA-24TZC-HV8RN --server https://dojo.example.edu
    """
    from dojo.cli.client.connection import Client, server_at
    from dojo.cli.client.login import Login, Who, save_login
    from dojo.cli.client.outbox import Outbox
    from dojo.cli.local.files import write_whole
    from dojo.cli.local.settings import class_folder
    from dojo.cli.screens.layout import say

    class Welcome(Who):
        token: str

    server = server_at(address, allow_http=allow_http, ca=ca)
    typed = "".join(code).encode(errors="replace").decode()
    welcome = Client(server).call("POST", "/session", Welcome, {"code": typed})
    if ca:
        server.ca = str(class_folder() / "ca.pem")
    login = Login(
        server=server, token=welcome.token, student=welcome.student, course=welcome.course
    )
    save_login(login)
    if ca:
        # A copy, since the student may tidy the file out of their downloads.
        write_whole(class_folder() / "ca.pem", ca.read_bytes())
    say(
        _("You are logged in to {course} as {student}.").format(
            course=login.course.name, student=login.student.name
        )
    )
    say(Outbox(login).reminder() or _("See its quests with: dojo list"))
