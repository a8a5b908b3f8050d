"""The quests and records of a class, for a student who is logged in."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from dojo.cli.backend import Listing, Outcome, Record
from dojo.cli.client.connection import Client, Unreachable
from dojo.cli.client.delivery import Delivery
from dojo.cli.client.differences import explain_difference
from dojo.cli.client.entries import Entry, as_records
from dojo.cli.client.keys import refuse_keys
from dojo.cli.client.login import Login
from dojo.cli.client.offers import Offer, offers_of
from dojo.cli.client.outbox import Outbox
from dojo.cli.local import cache
from dojo.cli.local.language import translator
from dojo.grader import (
    BUNDLED,
    ENGLISH,
    MANIFEST,
    DojoError,
    Files,
    Quest,
    Report,
    Solutions,
    _,
    in_track_order,
    match_id,
)

PATIENCE_SECONDS = 600
OUTAGE_SECONDS = 45  # outlasts a restart of the server


class _History(msgspec.Struct):
    submissions: list[Entry]
    more: bool


class _Files(msgspec.Struct):
    files: dict[str, bytes]


class ClassBackend:
    def __init__(self, login: Login) -> None:
        self._login = login
        self._client = Client(login.server, login.token)
        self._outbox = Outbox(login)

    def listing(self, lang: str) -> list[Listing]:
        offers = in_track_order(self._offers().values())
        return [offer.listing(_title(offer, lang)) for offer in offers]

    def in_class(self, quest_id: str) -> Listing | None:
        with suppress(DojoError):
            if offer := self._offers().get(quest_id):
                return offer.listing(offer.title)
        return None

    def fetch(self, name: str) -> Quest:
        if (Path(name) / MANIFEST).is_file():
            return cache.open_quest(Path(name))
        offers = self._offers()
        offer = offers[match_id(name, offers)]
        folder = cache.folder_of(offer.id, offer.digest)
        if not cache.holds(folder, offer.version):
            bundle, response = self._client.send("GET", f"/quests/{quote(offer.id)}/bundle")
            cache.store(folder, bundle, response.headers.get("Dojo-Version", ""))
        return cache.open_quest(folder)

    def submit(
        self, quest: Quest, files: Files, report: Report, tell: Callable[[str], None] | None = None
    ) -> Outcome:
        refuse_keys(quest, files)
        tell = tell or (lambda news: None)
        student, course = self._login.student, self._login.course
        tell(_("Submitting as {student} to {course}.").format(student=student, course=course.name))
        if helpers := [name for name in files if name not in quest.manifest.files]:
            tell(
                _("With the files that your code imports: {helpers}").format(
                    helpers=", ".join(helpers)
                )
            )
        parcel = self._outbox.wrap(quest.id, cache.class_version(quest), files, report.score)
        delivery = Delivery(self._client, self._outbox)
        try:
            entry = self._await_verdict(delivery.hand_in(parcel), tell)
        except DojoError as error:
            step = "\n".join([error.next_step, *delivery.notes]).strip()
            raise DojoError(error.message, next_step=step) from None
        assert entry.report
        notes = [
            _("{course} has it under the name {student}.").format(
                course=course.name, student=student.name
            )
        ]
        if entry.notes is None and entry.days_late:
            notes.append(
                _("It is late, so it is worth {after_penalty}.").format(
                    after_penalty=entry.after_penalty
                )
            )
        is_final = not (entry.held or entry.days_late) and entry.override is None
        notes += explain_difference(report, entry.report, is_final=is_final)
        notes += (entry.notes or []) + delivery.notes
        return Outcome(
            submission=entry.submission(),
            report=entry.report,
            notes=notes,
            can_improve=entry.tries_left != 0 and entry.override is None,
        )

    def history(self) -> list[Record]:
        entries: dict[str, Entry] = {}
        for number in range(1, 1000):
            page = self._client.call("GET", "/submissions", _History, page=number)
            entries |= {entry.receipt: entry for entry in page.submissions}
            if not page.more:
                break
        return as_records(reversed(entries.values()))

    def submitted_files(self, receipt: str) -> Files:
        return self._client.call("GET", f"/submissions/{quote(receipt)}/files", _Files).files

    def solutions(self, name: str) -> Solutions:
        quest = quote(match_id(name, self._offers()))
        return self._client.call("GET", f"/quests/{quest}/solution", Solutions)

    def _offers(self) -> dict[str, Offer]:
        return offers_of(self._client)

    def _await_verdict(self, entry: Entry, tell: Callable[[str], None]) -> Entry:
        safe = _("Your work is submitted, with receipt {receipt}").format(receipt=entry.receipt)
        later = _("Its time of submission stands. See the score later with: dojo history")
        started = heard = time.monotonic()
        told = None
        while entry.state == "queued":
            waited, place = time.monotonic() - started, entry.place or 1
            if waited > PATIENCE_SECONDS:
                raise DojoError(
                    _("{safe}, and is still waiting to be graded.").format(safe=safe),
                    next_step=later,
                )
            if place != told and (place > 1 or waited > 1):
                if told is None:
                    tell(_("{safe}. You can stop waiting with Ctrl+C.").format(safe=safe))
                tell(_("Your place in the queue: {place}").format(place=place))
                told = place
            asked = time.monotonic()
            try:
                # The answer comes the moment there is a verdict. Those far back ask less often.
                path, wait = f"/submissions/{quote(entry.receipt)}", min(2 + place // 10, 25)
                entry = self._client.call("GET", path, Entry, wait=wait)
            except DojoError as error:
                if isinstance(error, Unreachable) and time.monotonic() - heard < OUTAGE_SECONDS:
                    continue
                raise DojoError(
                    _("{safe}, but its verdict did not come. {message}").format(
                        safe=safe, message=error.message
                    ),
                    later,
                ) from None
            heard = time.monotonic()
            if entry.state == "queued":
                time.sleep(max(0, asked + 1 - time.monotonic()))
        if entry.report is None:
            raise DojoError(
                _(
                    "{safe}, but the server could not grade it. That is our fault, and not a zero."
                ).format(safe=safe),
                next_step=_("Your teacher can have it graded. Its time of submission stands."),
            )
        return entry


def _title(offer: Offer, lang: str) -> str:
    """Translated, if a whole copy of the quest is on this machine."""
    copies = (cache.folder_of(offer.id, offer.digest), BUNDLED / offer.id)
    for folder in () if lang == ENGLISH else filter(Path.is_dir, copies):
        with suppress(DojoError):
            return translator(cache.open_quest(folder), lang)(offer.title)
    return offer.title
