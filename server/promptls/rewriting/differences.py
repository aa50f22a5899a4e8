"""Finds the one stretch in which two sequences differ."""

from collections.abc import Sequence

from promptls.syntax.document import Placement
from promptls.syntax.text import Edit


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items are the same at their starts, and how many more at their ends."""
    start = _common_start(old, new)
    return start, _common_start(old[start:][::-1], new[start:][::-1])


def smallest_edit(line: int, old: str, new: str) -> Edit:
    """For text that starts a line. Leaving the rest alone keeps the author's cursor and marks."""
    start, kept = common_ends(old, new)
    return Edit(Placement(line, old).range(start, len(old) - kept), new[start : len(new) - kept])


def _common_start(left: Sequence[object], right: Sequence[object]) -> int:
    """Found by halving, so that C does the comparing."""
    low, high = 0, min(len(left), len(right))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if left[low:middle] == right[low:middle] else (low, middle - 1)
    return low
