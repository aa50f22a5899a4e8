"""Something in a reply that may be its answer."""

import re
from typing import Any, NamedTuple

_NEGATION = re.compile(r"(?:\bnot|n['’]t|\bnever|≠|!=)(?: be| equal(?: to)?)?[ *_$]*\Z", re.IGNORECASE)
_LOOK_BACK = 30


class Candidate(NamedTuple):
    """One with a `flaw` is never the answer, but it keeps another from being the only one."""

    start: int
    end: int
    value: Any
    flaw: str = ""


def follows(pattern: re.Pattern[str], text: str, start: int) -> bool:
    """Whether a pattern that ends in `\\Z` stands just before a place."""
    return bool(pattern.search(text, max(start - _LOOK_BACK, 0), start))


def unless_denied(text: str, candidate: Candidate) -> Candidate:
    return candidate._replace(flaw="is denied") if follows(_NEGATION, text, candidate.start) else candidate
