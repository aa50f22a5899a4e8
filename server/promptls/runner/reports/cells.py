"""Verdicts as a grid of wordings by cases, and rates whose intervals count cases and not replies."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from promptls.runner.planning.space import Case, Space
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Floats, Indexes
from promptls.runner.statistics.rates import NORMAL_REACH, Grades, Rate
from promptls.runner.statistics.student import reach


class Cells:
    """A cell holds the repeats of one wording on one case. One with only errors is left out."""

    def __init__(self, space: Space, verdicts: Sequence[Verdict]) -> None:
        wordings: dict[int, int] = {}
        cases: dict[Hashable, int] = {}
        self.cases: list[Case] = []
        places = []
        for verdict in verdicts:
            wording, _, case = space.locate(verdict.name)
            identity = _identity(case, space)
            if identity not in cases:
                cases[identity] = len(cases)
                self.cases.append(case)
            places.append((wordings.setdefault(wording, len(wordings)), cases[identity]))
        self.wordings = list(wordings)
        self.identities = list(cases)  # of the cases, by which another model's are paired with them
        # These five have an item for each verdict.
        self.wording_of_verdict, self.case_of_verdict = np.array(places, np.intp).reshape(-1, 2).T
        self.is_scored = np.array([each.is_scored for each in verdicts], bool)
        self.is_passed = np.array([each.has_passed for each in verdicts], bool)
        self.score_of_verdict = np.array([each.score for each in verdicts], float)
        # And these one for each cell.
        self.wording, self.case, (self.passed, self.score_sum, self.total) = _summed(
            self.wording_of_verdict[self.is_scored],
            self.case_of_verdict[self.is_scored],
            self.is_passed[self.is_scored],
            self.score_of_verdict[self.is_scored],
            np.ones(self.is_scored.sum()),
        )
        self.share: Floats = (
            self.score_sum / self.total
        )  # the mean score, which without grades is the pass rate
        self.is_graded = space.file.settings.score is not None
        self.case_count = len(np.unique(self.case))
        self.is_full_grid = len(self.case) == self.case_count * len(np.unique(self.wording))

    def rates_by(self, level_of_cell: Indexes, count: int) -> list[Rate]:
        """For each level from 0 to `count`. A cell of level -1 is in none."""
        kept = level_of_cell >= 0
        return self._rates(
            level_of_cell[kept],
            self.case[kept],
            self.passed[kept],
            self.score_sum[kept],
            self.total[kept],
            count,
        )

    def rate_among(self, is_counted: Sequence[bool]) -> Rate:
        """It has an item for each verdict."""
        kept = np.array(is_counted, bool) & self.is_scored
        cases, passed = self.case_of_verdict[kept], self.is_passed[kept].astype(float)
        return self._rates(0 * cases, cases, passed, self.score_of_verdict[kept], np.ones(len(cases)), 1)[0]

    def rate_of(self, is_counted: Sequence[bool], holds: Sequence[bool]) -> Rate:
        """How often something else than the outcome holds. Both have an item for each verdict."""
        kept = np.array(is_counted, bool) & self.is_scored
        cases, passed = self.case_of_verdict[kept], np.array(holds, float)[kept]
        return _pass_rates(_moments(np.zeros_like(cases), cases, passed, np.ones(len(cases)), 1))[0]

    def _rates(
        self, levels: Indexes, cases: Indexes, passed: Floats, scores: Floats, total: Floats, count: int
    ) -> list[Rate]:
        rates = _pass_rates(_moments(levels, cases, passed, total, count))
        if self.is_graded:
            for rate, moments in zip(rates, _moments(levels, cases, scores, total, count), strict=True):
                rate.grades = _grades(moments)
        return rates


def _identity(case: Case, space: Space) -> Hashable:
    """Two prompts that use other columns of a row have the same case."""
    variables = space.file.settings.variables
    return (
        frozenset((variables[name].rank, index) for name, index in case)
        if len(space.prompt_numbers) > 1
        else case
    )


def _summed(rows: Indexes, cases: Indexes, *values: ArrayLike) -> tuple[Indexes, Indexes, list[Floats]]:
    """The sums of each of `values`, for each pair of a row and a case."""
    width = int(cases.max(initial=0)) + 1
    pairs, pair_of = np.unique(rows * width + cases, return_inverse=True)
    return (
        pairs // width,
        pairs % width,
        [np.bincount(pair_of, np.asarray(each, float)).astype(float) for each in values],
    )


class _Moments(NamedTuple):
    """Of one level's replies. They say less than as many independent ones would (Korn and Graubard, 1998)."""

    sum: float
    replies: int
    cases: int
    variance: float  # of their mean, by how the cases differ

    def worth(self, least_variance: float = 0) -> float:
        """How many independent passes or failures would be as sure. It is never fewer than the cases."""
        mean, variance = self.sum / self.replies, max(self.variance, least_variance)
        worth = mean * (1 - mean) / variance if variance > 1e-12 else 0
        return max(worth * (NORMAL_REACH / reach(self.cases - 1)) ** 2, self.cases)


def _moments(levels: Indexes, cases: Indexes, sums: Floats, total: Floats, count: int) -> list[_Moments]:
    levels, _, (sums, total) = _summed(levels, cases, sums, total)
    all_sums, replies = np.bincount(levels, sums, count), np.bincount(levels, total, count)
    means, case_counts = all_sums / np.maximum(replies, 1), np.bincount(levels, minlength=count)
    squares = np.bincount(levels, (sums - means[levels] * total) ** 2, count)
    variances = squares / np.maximum(replies, 1) ** 2 * case_counts / np.maximum(case_counts - 1, 1)
    columns = all_sums, replies.astype(int), case_counts, variances
    return list(map(_Moments._make, zip(*(each.tolist() for each in columns), strict=True)))


def _pass_rates(of_levels: Sequence[_Moments]) -> list[Rate]:
    rates = []
    for moments in of_levels:
        has_clusters = 1 < moments.cases < moments.replies
        worth = min(moments.worth(), moments.replies) if has_clusters else None
        rates.append(Rate("", int(moments.sum), moments.replies, worth))
    return rates


def _grades(moments: _Moments) -> Grades:
    """Scores that agree may hide a rare failure, so none is surer than if two cases had been far off."""
    return Grades(moments.sum, moments.worth(2 / moments.cases**2) if moments.cases > 1 else None)
