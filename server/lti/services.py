"""Asking a site's services: for its roster and its columns, and to take a score."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Self, TypeVar

import msgspec
import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector
from requests.utils import parse_header_links

from dojo.server.errors import Refused
from dojo.server.gradebook.grades import FULL_MARKS
from dojo.server.lti.claims import Details, Id, Person
from dojo.server.lti.network import SiteSession
from dojo.server.lti.platforms import MAX_URL_LENGTH, Platform
from dojo.server.lti.tool import COLUMNS_SCOPE, ROSTER_SCOPE, SCORE_SCOPE, signer
from dojo.server.store.database import Database

MAX_PAGES = 2000
MAX_LISTED = 100_000
MAX_LISTING_SECONDS = 300
ANSWERED = "The site answered {status}: "
TAG = "dojo"  # on the columns that dojo asked for

# Or else Canvas counts each grade as an attempt, and takes its own late penalty off it too.
_NO_NEW_ATTEMPT = {"https://canvas.instructure.com/lti/submission": {"new_submission": False}}

_MOODLE_MEANS = {
    400: "Moodle says this of anyone who is not a student in its course.",
    500: "Moodle says this if the grade or its column is locked.",
}

Shape = TypeVar("Shape")

_tokens: dict[str, tuple[str, float]] = {}


class SiteSaysNo(Refused):
    """An error that a service answered with."""

    def __init__(self, status: int, words: str, meaning: str = "") -> None:
        said = f"{words.removesuffix('.')}." if meaning else words
        super().__init__("unavailable", ANSWERED.format(status=status) + said, meaning)
        self.answered, self.words = status, words


class _Member(Details):
    user_id: Id | int
    roles: tuple[str, ...] = ()
    status: str | None = None
    lis_person_sourcedid: str | None = None


class _Roster(msgspec.Struct):
    members: list[_Member]


class Column(msgspec.Struct, rename="camel"):
    id: Annotated[str, msgspec.Meta(max_length=MAX_URL_LENGTH, pattern="^[ -~]+$")]
    resource_id: str | None = None
    tag: str | None = None
    score_maximum: float | None = None

    @property
    def quest_id(self) -> str:
        """Only of one that dojo asked for."""
        return (self.tag == TAG and self.resource_id) or ""


class Services(ServiceConnector):
    """Every failure is a `Refused`, in words for the course's teacher."""

    def __init__(self, db: Database, platform: Platform) -> None:
        registration = signer(db).set_issuer(platform.issuer).set_client_id(platform.client_id)
        self.platform, self._session = platform, SiteSession(platform)
        super().__init__(registration.set_auth_token_url(platform.token_url), self._session)
        self._kid = registration.get_kid()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def _scope_key(self, scopes: Iterable[str]) -> str:
        """The library's own key has only the issuer, which every hosted Canvas shares."""
        client = self.platform.issuer, self.platform.client_id, self.platform.token_url
        return repr([self._kid, client, sorted(scopes)])

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = _tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        _tokens[scope_key] = access_token, time.monotonic() + min(float(expires_in), 3600) * 0.9

    def members(self, url: str) -> list[Person]:
        """Those who are in the course now."""
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        people: dict[str, Person] = {}
        for page in self._pages(ROSTER_SCOPE, url, kind, _Roster):
            for one in page.members:
                if one.status in (None, "Active"):
                    subject = str(one.user_id)
                    people[subject] = one.person(subject, one.roles, one.lis_person_sourcedid)
            _require_few(people)
        return list(people.values())

    def columns(self, url: str) -> list[Column]:
        """Those that dojo may see."""
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        found: dict[str, Column] = {}
        for page in self._pages(COLUMNS_SCOPE, url, kind, list[Column]):
            found |= {one.id: one for one in page}
            _require_few(found)
        return list(found.values())

    def put_score(self, column_url: str, subject: str, score: float | None, stamp: float) -> None:
        """None takes the student's grade away."""
        grade = Grade().set_user_id(subject).set_extra_claims(_NO_NEW_ATTEMPT)
        grade.set_timestamp(datetime.fromtimestamp(stamp, UTC).isoformat(timespec="milliseconds"))
        if score is None:
            grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
        else:
            grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
            grade.set_score_given(score).set_score_maximum(FULL_MARKS)
        endpoint: Any = {"scope": [SCORE_SCOPE], "lineitem": column_url}
        # The library reads the body only of a success, and nothing in it is needed.
        with self._asking(SCORE_SCOPE), suppress(requests.JSONDecodeError):
            AssignmentsGradesService(self, endpoint).put_grade(grade)

    def _pages(self, scope: str, url: str, kind: str, shape: type[Shape]) -> Iterator[Shape]:
        seen: set[str] = set()
        deadline = time.monotonic() + MAX_LISTING_SECONDS
        while url:
            if url in seen or len(seen) == MAX_PAGES or time.monotonic() > deadline:
                raise Refused("unavailable", "The site's list does not come to an end.")
            seen.add(url)
            with self._asking(scope):
                reply = self.make_service_request(
                    [scope], url, accept=kind, case_insensitive_headers=True
                )
                page = msgspec.convert(reply["body"], shape)
            yield page
            # The library misses a `rel=next` that has no quotes.
            links = parse_header_links(reply["headers"].get("Link", ""))
            url = next((link["url"] for link in links if link.get("rel") == "next"), "")

    @contextmanager
    def _asking(self, scope: str) -> Iterator[None]:
        try:
            yield
        except LtiServiceException as error:
            status, words = error.response.status_code, _words_of(error.response)
            if "Authorization" not in error.response.request.headers:
                raise Refused(
                    "unavailable",
                    f"The site gave dojo no access token. It answered {status}: {words}",
                    "Check the client ID, that dojo may use this service, and that the site can "
                    "read dojo's public keyset.",
                ) from None
            if status == 401:
                _tokens.pop(self._scope_key([scope]), None)
            is_unclear = self.platform.is_moodle and scope == SCORE_SCOPE
            meaning = _MOODLE_MEANS.get(status, "") if is_unclear else ""
            raise SiteSaysNo(status, words, meaning) from None
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            message = f"dojo cannot read the site's answer: {str(error)[:200]}"
            raise Refused("unavailable", message) from None


def _require_few(listed: dict[str, Any]) -> None:
    if len(listed) > MAX_LISTED:
        raise Refused("unavailable", f"The site's list has over {MAX_LISTED:,} entries.")


def _words_of(response: requests.Response) -> str:
    """Canvas explains in `errors`, Moodle in `reason` or its status line, and OAuth in `error`."""
    said: Any = (
        response.text if response.headers.get("Content-Type", "").startswith("text/plain") else ""
    )
    with suppress(ValueError, RecursionError):
        said = response.json()
        while said and isinstance(said, list | dict):
            names = ("errors", "message", "reason", "error_description", "error")
            said = (
                said[0] if isinstance(said, list) else next(filter(None, map(said.get, names)), "")
            )
    # Moodle goes on to repeat the score that it was sent.
    words = str(said or response.reason).partition('{"')[0][:300]
    return " ".join("".join(sign if sign.isprintable() else " " for sign in words).split())
