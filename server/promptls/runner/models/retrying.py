"""Whether an endpoint's fault is worth another try, and after how long."""

import random
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

LONGEST_WAIT_SECONDS = 120
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 8


class PassingFault(Exception):
    """`wait` is what the server asks for, in seconds. If it lasts, `ends_the_run` tells whether to go on."""

    def __init__(self, reason: str, wait: float | None = None, ends_the_run: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.ends_the_run = wait, ends_the_run

    def pause(self, tries: int) -> float:
        """The jitter keeps the threads from all coming back at once."""
        if self.wait is not None:
            return self.wait
        longest: float = min(_FIRST_PAUSE_SECONDS * 2 ** min(tries - 1, 9), _LONGEST_PAUSE_SECONDS)
        return longest * random.uniform(0.75, 1)


def may_pass(status_code: int) -> bool:
    return status_code in (408, 409, 429) or status_code >= 500


def asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, seconds_in_one in ("retry-after-ms", 0.001), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * seconds_in_one)
    with suppress(KeyError, ValueError, TypeError):
        return max(0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    return None
