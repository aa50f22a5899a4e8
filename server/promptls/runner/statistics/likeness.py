"""How alike two wordings are, by the choices that they have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.field import Field
from promptls.runner.statistics.paired import Floats


class Overlap(NamedTuple):
    """For each pair of a row's wording and a column's."""

    share: Floats  # of their choices, from 0 to 1
    is_same: Floats


class Likeness(NamedTuple):
    """How much of a wording's term comes from single choices, and from their combinations.

    The rest is its own, and tells nothing of any other wording.
    """

    choices: float
    combinations: float

    def of(self, overlap: Overlap) -> Floats:
        """From 0 for wordings with no choice in common, to 1 for a wording and itself."""
        share, own = overlap.share, 1 - self.choices - self.combinations
        return share * (self.choices + self.combinations * share * share) + own * overlap.is_same


class WordingChoices:
    """The choices of the wordings that a search meets, each worked out once."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._numbers: dict[object, int] = {}
        self._of_wording: dict[int, list[int]] = {}

    def overlap(self, rows: Sequence[int], columns: Sequence[int]) -> Overlap:
        """Of each wording of `rows` with each of `columns`."""
        own = [self._numbered(wording) for wording in (*rows, *columns)]
        sizes = np.array(list(map(len, own)), np.intp)
        used, places = np.unique(
            np.array([each for row in own for each in row], np.intp), return_inverse=True
        )
        table = np.zeros((len(own), len(used)))
        table[np.repeat(np.arange(len(own)), sizes), places] = 1 / np.sqrt(np.repeat(sizes, sizes))
        # A wording's number may be too large for numpy.
        column_of = {wording: column for column, wording in enumerate(columns)}
        is_same = np.equal.outer([column_of.get(wording, -1) for wording in rows], range(len(columns)))
        return Overlap(table[: len(rows)] @ table[len(rows) :].T, is_same.astype(float))

    def _numbered(self, wording: int) -> list[int]:
        if wording not in self._of_wording:
            levels, numbers = self._field.levels(wording), self._numbers
            self._of_wording[wording] = [numbers.setdefault(level, len(numbers)) for level in levels]
        return self._of_wording[wording]
