"""What can go wrong between a client and a model's server, as turns that a check can script."""

from dataclasses import dataclass
from typing import Literal

from dojo.grader.language import N_

_USUAL_TEXT = {
    400: "The request is not valid.",
    401: "The API key is not valid.",
    429: "You have reached the rate limit. Try again later.",
}
_BREAKS = {
    "drop": N_("the connection is lost"),
    "error": N_("an error comes in place of the rest"),
    "end": N_("the stream ends early"),
    "hang": N_("the rest never comes"),
}


@dataclass(frozen=True)
class HttpError:
    """The server answers with this status, in the words and the form of the API that was used."""

    status: int
    message: str = ""
    retry_after: float | None = None  # seconds, for the Retry-After header
    code: str | None = None  # OpenAI's, such as "insufficient_quota"

    @property
    def text(self) -> str:
        return self.message or _USUAL_TEXT.get(self.status, "The server could not do that.")

    def __str__(self) -> str:
        if self.retry_after is None:
            return N_("fails with status {status}").format(status=self.status)
        return N_("fails with status {status}, retry after {seconds:g} s").format(
            status=self.status, seconds=self.retry_after
        )


@dataclass(frozen=True)
class Timeout:
    """The server never answers. The client's own timeout passes at once."""

    def __str__(self) -> str:
        return N_("never answers")


@dataclass(frozen=True)
class Break:
    """A stream stops after some of its pieces: by default, about half."""

    how: Literal["drop", "error", "end", "hang"] = "drop"
    after: int | None = None

    def __post_init__(self) -> None:
        if self.how not in _BREAKS:
            raise ValueError(f"how must be one of {', '.join(_BREAKS)}, not {self.how!r}")

    def __str__(self) -> str:
        return _BREAKS[self.how]


Trouble = HttpError | Timeout | Break
