from typing import TYPE_CHECKING

import click

from dojo.cli.commands.speaking import student_command
from dojo.grader import DojoError, _

if TYPE_CHECKING:
    from dojo.cli.client.drafts import Draft, Drafts
    from dojo.cli.local.workspace import Workspace


@student_command
@click.argument("receipt", required=False)
@click.option("--draft", is_flag=True, help="Get what your browser shows, even if it is older.")
@click.option("--send", is_flag=True, help="Send your work to the browser. It uses no try.")
@click.option("--replace", is_flag=True, help="With --send: even if the browser has other work.")
def command(receipt: str | None, draft: bool, send: bool, replace: bool) -> None:
    """Bring back work that you submitted, or wrote in the browser.

    RECEIPT is one from dojo history, or its start. Without it, you get your newest work on this
    quest: a submission, or the draft on your class's site. What you have now is kept as a backup.

    Example: dojo restore 3f9a
    """
    if bool(receipt) + draft + send > 1:
        raise click.UsageError(_("Give only one of RECEIPT, --draft and --send."))
    if replace and not send:
        raise click.UsageError(_("--replace goes with --send."))

    from dojo.cli.client.login import load_login
    from dojo.cli.local.workspace import find_workspace
    from dojo.cli.screens.layout import say

    workspace, login = find_workspace(), load_login()
    if not login and (draft or send):
        raise DojoError(
            _("Only a class keeps drafts, and you are not logged in to one."),
            next_step=_("Log in with: dojo login CODE --server URL"),
        )
    if receipt or not login:
        _restore_submission(workspace, receipt)
        return

    from dojo.cli.client.drafts import Drafts

    drafts = Drafts(login, workspace)
    found = drafts.get() if draft or send else drafts.find()
    if found and send:
        _send(workspace, drafts, found, replace)
    elif found and (draft or found.is_newest_work):
        _restore_draft(workspace, drafts, found)
    else:
        _restore_submission(workspace, None)
        if found and found.source == "draft":
            say(_("Your browser has an older draft. To get that: dojo restore --draft"))


def _restore_draft(workspace: "Workspace", drafts: "Drafts", draft: "Draft") -> None:
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.work import show_backups

    if draft.source == "starter":
        raise DojoError(
            _("You have no work on {quest} in the browser.").format(quest=workspace.quest.id),
            next_step=_("To send this folder's work there: dojo restore --send"),
        )
    files = drafts.files_for_folder(draft)
    backups = workspace.replace(files)
    workspace.note_draft(draft.revision)
    say(_("This folder now has your work from the browser: {files}").format(files=", ".join(files)))
    show_backups(filter(None, backups.values()), _("What you had is in {path}"))
    if left_out := ", ".join(name for name in draft.files if name not in files):
        say(_("Left out, since these names are taken: {files}").format(files=left_out))
    if draft.others:
        say(_("The browser also has another version. Open the quest there to choose."))


def _send(workspace: "Workspace", drafts: "Drafts", old: "Draft", replace: bool) -> None:
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.work import show_backups

    if drafts.is_new_here(old):
        if not replace:
            raise DojoError(
                _("Your browser has work that this folder does not have. Nothing was sent."),
                next_step=_("To get it: dojo restore --draft")
                + "\n"
                + _("To replace it, and keep it here as a backup: dojo restore --send --replace"),
            )
        kept = workspace.back_up(drafts.files_for_folder(old))
        show_backups(kept, _("What the browser had is in {path}"))
    drafts.send(old)
    say(_("Sent. Open the quest on your class's site to go on. Nothing was submitted."))


def _restore_submission(workspace: "Workspace", receipt: str | None) -> None:
    from dojo.cli.screens.layout import say
    from dojo.cli.screens.work import show_replaced
    from dojo.cli.source import current_backend
    from dojo.grader import gather

    backend = current_backend()
    quest, start = workspace.quest, (receipt or "").strip().lower()
    matches = [s for s in backend.history() if s.receipt.lower().startswith(start)]
    own = [submission for submission in matches if submission.quest == quest.id]
    see = _("See your submissions with: dojo history")
    if receipt and matches and not own:
        raise DojoError(
            _("Receipt {receipt} is for {quest}, and this folder is for {other_quest}.").format(
                receipt=receipt, quest=matches[0].quest, other_quest=quest.id
            ),
            next_step=_("Run this in its folder, from: dojo download {quest}").format(
                quest=matches[0].quest
            ),
        )
    if not own:
        if receipt:
            raise DojoError(
                _("There is no submission with receipt {receipt}.").format(receipt=receipt),
                next_step=see,
            )
        raise DojoError(
            _("There is no submission of {quest}.").format(quest=quest.id), next_step=see
        )
    if receipt and len(own) > 1:
        raise DojoError(
            _("More than one receipt starts with {receipt}.").format(receipt=receipt), next_step=see
        )
    chosen = own[0] if receipt else [one for one in own if not one.older_draft][-1]
    submitted = backend.submitted_files(chosen.receipt)
    files = gather(quest, submitted.get)
    if not files:
        raise DojoError(
            _("That submission holds {submitted}, which this quest no longer uses.").format(
                submitted=", ".join(submitted)
            ),
            next_step=see,
        )
    show_replaced(
        workspace.replace(files),
        _("as it was in submission {receipt}").format(receipt=chosen.receipt),
    )
    if chosen is not own[-1]:
        say(
            _("An older draft reached the class later. To get that: dojo restore {receipt}").format(
                receipt=own[-1].receipt
            )
        )
