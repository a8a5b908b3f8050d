"""How often each student may send work that is not a submission."""

import threading
import time

from dojo.grader import Files, _
from dojo.server.errors import Refused

# Large files cost the server's own process more, so each this many bytes count as one time more.
BYTES_A_TIME = 100_000


class Rate:
    """A minute's allowance can be used at once, and comes back evenly."""

    def __init__(self, a_minute: int) -> None:
        self._seconds_each = 60 / a_minute
        self._lock = threading.Lock()
        self._whole_again_at: dict[int, float] = {}

    def use(self, student_id: int, files: Files) -> None:
        times = 1 + sum(map(len, files.values())) // BYTES_A_TIME
        with self._lock:
            now = time.monotonic()
            until = max(now, self._whole_again_at.get(student_id, now)) + times * self._seconds_each
            if until > now + 60:
                raise Refused(
                    "too-many",
                    _("You are sending your work too often."),
                    _("Wait a few seconds, and try again."),
                )
            self._whole_again_at[student_id] = until
