"""A student's draft on the class server, which is what their browser shows."""

from urllib.parse import quote

import msgspec

from dojo.cli.client.connection import Client, Rejected
from dojo.cli.client.keys import refuse_keys
from dojo.cli.client.login import Login
from dojo.cli.local.workspace import Workspace
from dojo.grader import DojoError, Files, _, may_be_helper


class Draft(msgspec.Struct):
    files: dict[str, bytes]
    revision: str
    source: str  # draft, submission or starter
    saved_at: float | None
    others: list["Draft"] = []

    @property
    def is_newest_work(self) -> bool:
        later = (one for one in self.others if (one.saved_at or 0) > (self.saved_at or 0))
        return self.source == "draft" and not any(later)


class Drafts:
    def __init__(self, login: Login, workspace: Workspace) -> None:
        self._client = Client(login.server, login.token)
        self._workspace = workspace
        self._path = f"/quests/{quote(workspace.quest.id)}/draft"

    def find(self) -> Draft | None:
        """None if the class does not offer the quest, or its server is too old to keep drafts."""
        try:
            return self._client.call("GET", self._path, Draft)
        except Rejected as refusal:
            if refusal.code != "not-found":
                raise
            return None

    def get(self) -> Draft:
        if draft := self.find():
            return draft
        raise DojoError(
            _("This class keeps no drafts of {quest}.").format(quest=self._workspace.quest.id),
            _("Look for the quest with dojo list. If it is there, the server's dojo is too old."),
        )

    def files_for_folder(self, draft: Draft) -> Files:
        """Not those that would take the place of a file of dojo's or of the quest's."""
        quest = self._workspace.quest
        return {
            name: content
            for name, content in draft.files.items()
            if name in quest.manifest.files or may_be_helper(quest, name)
        }

    def is_new_here(self, draft: Draft) -> bool:
        """Whether it holds work that is neither submitted nor known to this folder."""
        if draft.source != "draft" or draft.revision == self._workspace.draft_revision():
            return False
        files = self._workspace.files()
        return any(files.get(name) != content for name, content in draft.files.items())

    def send(self, old: Draft) -> None:
        # The folder hands in only what is imported. The draft's other files stay, unless they were
        # fetched and then deleted.
        root, fetched = self._workspace.root, self.files_for_folder(old)
        stay = {n: old.files[n] for n in old.files if n not in fetched or (root / n).exists()}
        files = self._workspace.files()
        refuse_keys(self._workspace.quest, files)
        body = {"files": {**stay, **files}, "revision": old.revision}
        self._workspace.note_draft(self._client.call("PUT", self._path, Draft, body).revision)
