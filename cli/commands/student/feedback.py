from dojo.cli.commands.options import json_option, optional_quest
from dojo.cli.commands.speaking import student_command
from dojo.grader import _


@student_command
@optional_quest
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Show your teacher's marks and comments.

    Example: dojo feedback 63
    """
    from dojo.cli.client.backend import ClassBackend
    from dojo.cli.client.feedback import released_to
    from dojo.cli.client.login import load_login
    from dojo.cli.screens.feedback import feedback_lines
    from dojo.cli.screens.layout import say, show
    from dojo.cli.screens.output import print_json
    from dojo.grader import ENGLISH, DojoError, match_id

    if not (login := load_login()):
        raise DojoError(
            _("Marks and comments come from a class, and you are not logged in to one."),
            next_step=_("Log in with the code from your teacher: dojo login CODE --server URL"),
        )
    released = released_to(login)
    if name:
        quest = match_id(name, [one.id for one in ClassBackend(login).listing(ENGLISH)])
        released = [one for one in released if one.quest == quest]
    if as_json:
        print_json(released)
    elif released:
        show([line for one in released for line in ["", *feedback_lines(one)]][1:])
    elif name:
        say(_("Your teacher has released no marks or comments for {quest}.").format(quest=quest))
    else:
        say(_("Your teacher has released no marks or comments."))
