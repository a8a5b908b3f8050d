"""Why the class says no. The API sends `code` and `status`; people get the message."""

from dojo.grader import DojoError

STATUS = {
    "invalid": 400,
    "bad-code": 401,
    "signed-out": 401,
    "forbidden": 403,
    "closed": 403,
    "not-found": 404,
    "outdated": 409,
    "conflict": 409,
    "no-packages": 409,
    "too-large": 413,
    "too-many": 429,
    "unavailable": 503,
}


class Refused(DojoError):
    """`on_a_page` is the next step for someone in a browser, if `next_step` names a command."""

    def __init__(
        self, code: str, message: str, next_step: str = "", *, on_a_page: str | None = None
    ) -> None:
        super().__init__(message, next_step)
        self.on_a_page = next_step if on_a_page is None else on_a_page
        self.code = code
        self.status = STATUS[code]
