"""How often something has happened this minute."""

import threading
import time
from collections import Counter
from collections.abc import Hashable


class EachMinute:
    """Counts in one process. All start again each minute, so it holds no more than a minute's."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = 0.0
        self._counts: Counter[Hashable] = Counter()

    def count(self, whose: Hashable) -> int:
        """Add one, and say how many that makes."""
        with self._lock:
            if time.monotonic() - self._minute > 60:
                self._minute, self._counts = time.monotonic(), Counter()
            self._counts[whose] += 1
            return self._counts[whose]
