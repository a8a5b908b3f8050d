"""Sending a student's work to the class, in the order in which it was written."""

import time
from contextlib import suppress
from functools import cached_property

import msgspec

from dojo.cli.client.connection import Client, Rejected
from dojo.cli.client.entries import Entry
from dojo.cli.client.offers import offers_of
from dojo.cli.client.outbox import Outbox, Parcel
from dojo.grader import DojoError, _

# Refusals that sending the same work again cannot fix.
_FINAL = ("closed", "outdated", "too-large", "invalid", "conflict", "not-found")
# Only a server from before helper files were graded says this.
_NO_HELPERS = "takes only these files"


class Delivery:
    """One go at sending new work and all that was kept. `notes` says how the kept work fared."""

    def __init__(self, client: Client, outbox: Outbox) -> None:
        self._client = client
        self._outbox = outbox
        # Ages count to one moment, so that a slow request can't make two drafts change places.
        self._started_ns = time.time_ns()
        self.notes: list[str] = []

    def hand_in(self, parcel: Parcel) -> Entry:
        kept = _("Your work is kept. To send it, run this again: dojo submit")
        try:
            self._outbox.keep(parcel)
        except OSError:  # A full disk is no reason to miss a deadline.
            kept = _("Then run this again: dojo submit")
        # Nor is kept work that fails: it goes next time, and its age keeps it in its place.
        self._send_kept(parcel)
        try:
            return self._post(parcel)
        except DojoError as error:
            if isinstance(error, Rejected) and error.code in _FINAL:
                self._outbox.remove(parcel)
                kept = ""
            raise DojoError(
                _("NOT submitted. {message}").format(message=error.message),
                next_step=f"{error.next_step}\n{kept}".strip(),
            ) from None

    def _send_kept(self, new: Parcel) -> None:
        parcels = [other for other in self._outbox.parcels() if other.key != new.key]
        newest = {parcel.quest: parcel for parcel in (*parcels, new)}
        for parcel in parcels:
            try:
                if parcel is not newest[parcel.quest] and parcel.quest in self._limited:
                    self.notes.append(
                        _(
                            "Your earlier work on {quest} is not sent now, to save a try for "
                            "newer work."
                        ).format(quest=parcel.quest)
                    )
                    self._give_back(parcel)
                    continue
                receipt = self._post(parcel).receipt
            except DojoError as error:
                self.notes.append(
                    _("Your earlier work on {quest} is NOT submitted. {message}").format(
                        quest=parcel.quest, message=error.message
                    )
                )
                code = error.code if isinstance(error, Rejected) else ""
                if code in _FINAL:
                    self._give_back(parcel)
                elif code not in ("proxy-limit", "no-packages"):
                    # The fault is not in this parcel, so the others would meet it too.
                    self.notes.append(_("It is kept, and your next dojo submit sends it."))
                    return
            else:
                self.notes.append(
                    _(
                        "Your earlier work on {quest} is now submitted too. Receipt: {receipt}"
                    ).format(quest=parcel.quest, receipt=receipt)
                )

    @cached_property
    def _limited(self) -> set[str]:
        """The quests that have a limit on graded tries."""
        return {id for id, offer in offers_of(self._client).items() if offer.tries_left is not None}

    def _give_back(self, parcel: Parcel) -> None:
        with suppress(OSError):  # It then stays in the outbox.
            self.notes.append(_("It is in {folder}").format(folder=self._outbox.give_back(parcel)))

    def _post(self, parcel: Parcel) -> Entry:
        age = max(0, self._started_ns - parcel.made_ns) / 1e9
        body = {"kept_seconds": age} | msgspec.structs.asdict(parcel)
        try:
            entry = self._client.call("POST", "/submissions", Entry, body)
        except Rejected as error:
            if error.code != "invalid" or _NO_HELPERS not in error.message:
                raise
            raise Rejected(
                error.code,
                _(
                    "The class server has an older dojo, which takes no helper files. {message}"
                ).format(message=error.message),
                _(
                    "Copy the code that you import into that file, and submit again. Or ask your "
                    "teacher to upgrade the server."
                ),
            ) from None
        with suppress(OSError):
            self._outbox.remove(parcel)
        return entry
