"""Differences between wordings on the same cases. The case is the unit, so errors are clustered by case."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from promptls.runner.statistics.student import reach, two_sided_chance

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]
LEVEL = 0.05
_TINY = 1e-9
# A search asks again for what scored well, which skews the effects. In simulation, the intervals of scores
# need this much more variance to hold. Those of passes and failures need none.
_FOR_SEARCHED_SCORES = 1.25


class Difference(NamedTuple):
    """Of two pass rates. `cases` is how many it rests on, if all counted alike."""

    value: float
    error: float
    cases: int

    @classmethod
    def of(cls, value: float, variance: float, cases: float, replies: float = 1) -> "Difference":
        """`replies` is how many a case has on each side.

        Cases that all agree do not show that the next would. So it is never surer than if two cases had
        been off by the whole difference, or by what chance does to so many replies.
        """
        least = 2 * max(value**2, 1 / replies) / cases**2
        return cls(value, math.sqrt(max(variance, least)), max(round(cases), 1))

    @property
    def interval(self) -> tuple[float, float] | None:
        """At 95%. One case gives none."""
        if self.cases < 2:
            return None
        width = self.error * reach(self.cases - 1)
        return max(self.value - width, min(self.value, -1)), min(self.value + width, max(self.value, 1))

    @property
    def p_value(self) -> float:
        return two_sided_chance(self.value / self.error, self.cases - 1) if self.cases > 1 else 1


def mean_difference(count: int, total: float, squares: float) -> Difference | None:
    """From the differences of some cases: their number, their sum, and the sum of their squares."""
    if not count:
        return None
    variance = (squares - total**2 / count) / (count - 1) / count if count > 1 else 0
    return Difference.of(total / count, variance, count)


def mean_gap(gaps: Sequence[float]) -> Difference | None:
    """From the difference on each case. None if there is no case."""
    return mean_difference(len(gaps), sum(gaps), sum(gap**2 for gap in gaps))


def pass_holm(p_values: Sequence[float]) -> list[bool]:
    """Which are significant, with at most a 5% chance that any is so by luck."""
    passed = [False] * len(p_values)
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] > LEVEL / (len(p_values) - done):
            break
        passed[index] = True
    return passed


class PairedFit:
    """Least squares with a term for each case, so that a wording is only compared on cases that it shares.

    On a full grid, a contrast and its error are those of the paired t test.
    """

    def __init__(
        self, columns: Floats, outcomes: Floats, cases: Indexes, is_full_grid: bool, are_scores: bool = False
    ) -> None:
        self._cases = cases
        sizes = np.bincount(cases)
        table = np.column_stack([columns, outcomes])
        sums = np.column_stack([np.bincount(cases, each) for each in table.T])
        table -= sums[cases] / sizes[cases, None]
        self._columns, outcomes = table[:, :-1], table[:, -1]
        products = self._columns.T @ self._columns
        self._inverse = np.linalg.pinv(products, rcond=_TINY, hermitian=True)
        self._known = self._inverse @ products
        self.coefficients: Floats = self._inverse @ (self._columns.T @ outcomes)
        self._residuals = outcomes - self._columns @ self.coefficients
        # With gaps in the grid, each column takes up a little of the others' noise.
        comparisons, rank = len(cases) - np.count_nonzero(sizes), round(np.trace(self._known))
        self._inflation = 1 if is_full_grid else comparisons / max(comparisons - rank + 1, 1)
        if are_scores and not is_full_grid:
            self._inflation *= _FOR_SEARCHED_SCORES
        self._has_spare_data = is_full_grid or comparisons > rank

    def contrast(self, weights: Floats) -> Difference | None:
        """None if the replies cannot tell it from some other difference."""
        if not np.allclose(weights @ self._known, weights, atol=1e-6):
            return None
        value = float(weights @ self.coefficients)
        influence = self._columns @ (self._inverse @ weights)
        shares = np.bincount(self._cases, influence**2) / np.sum(influence**2)
        if not self._has_spare_data or shares.max() > 1 - _TINY:
            return Difference.of(value, 0, 1)
        scores = np.bincount(self._cases, influence * self._residuals)
        variance = self._inflation * float(np.sum(scores**2 / (1 - shares)))
        cases = 1 / float(np.sum(shares**2))
        replies = 2 / cases / float(np.sum(influence**2))
        return Difference.of(0.0 if abs(value) < _TINY else value, variance, cases, replies)
