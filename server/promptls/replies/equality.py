"""When a value in a reply is the one that was wanted."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from promptls.replies.base import IsEqual, composed

DEFAULT_TOLERANCE = 1e-6
_EXACT_UP_TO = 1e15  # an answer is printed with 15 digits


class Equality(NamedTuple):
    """How one file compares values."""

    tolerance: float | None = None
    is_ordered: bool = True
    spelling: Callable[[str], str] = composed  # texts are equal if this makes them so

    def is_equal(self, found: Any, wanted: Any) -> bool:
        """At every depth."""
        kinds = {type(found), type(wanted)}
        if float in kinds and kinds <= {int, float}:
            return self._is_close(found, wanted)
        if kinds == {list}:
            if len(found) != len(wanted):
                return False
            in_order = all(map(self.is_equal, found, wanted))
            return in_order or not (self.is_ordered or unmatched(found, wanted, self.is_equal))
        if kinds == {dict}:
            found, wanted = with_composed_keys(found), with_composed_keys(wanted)
            return found.keys() == wanted.keys() and all(
                self.is_equal(found[key], wanted[key]) for key in found
            )
        if kinds == {str}:
            return self.spelling(found) == self.spelling(wanted)
        return len(kinds) == 1 and bool(found == wanted)

    def _is_close(self, found: float, wanted: float) -> bool:
        if self.tolerance is None and found % 1 == wanted % 1 == 0 and abs(wanted) < _EXACT_UP_TO:
            return found == wanted
        allowed = DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance
        try:
            return math.isclose(found, wanted, rel_tol=allowed, abs_tol=0 if wanted else allowed)
        except OverflowError:
            return False


def loosely(text: str) -> str:
    """Without letter case, spacing, and the marks around it."""
    return " ".join(composed(text.casefold()).split()).strip("*_`\"'").rstrip(".!").strip("*_`\"'")


def with_composed_keys(members: dict[str, Any]) -> dict[str, Any]:
    """So that an accent is found however it was encoded."""
    return {composed(key): value for key, value in members.items()}


def unmatched(found: Sequence[Any], wanted: Sequence[Any], fits: IsEqual) -> list[Any]:
    """The wanted items that are left over, when as many as possible have a found item of their own."""
    options = [[place for place, item in enumerate(found) if fits(item, each)] for each in wanted]
    matched = set(matching(options).values())
    return [item for number, item in enumerate(wanted) if number not in matched]


def matching(options: Sequence[Sequence[int]]) -> dict[int, int]:
    """Gives as many as possible one of their options. From each option that is taken to its owner."""
    owners: dict[int, int] = {}
    for claimant in range(len(options)):
        _claim(claimant, options, owners)
    return owners


def _claim(claimant: int, options: Sequence[Sequence[int]], owners: dict[int, int]) -> None:
    """Taking the first that fits could spend an item that another needs, so earlier owners may move on."""
    reached_from: dict[int, int | None] = dict.fromkeys(options[claimant])
    pending = list(reached_from)
    for place in pending:
        if place not in owners:
            while (earlier := reached_from[place]) is not None:
                owners[place], place = owners[earlier], earlier
            owners[place] = claimant
            return
        if len(reached_from) > len(owners):
            continue  # a free one is among those already reached
        others = [each for each in options[owners[place]] if each not in reached_from]
        reached_from |= dict.fromkeys(others, place)
        pending += others
