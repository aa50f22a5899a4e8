"""Verdicts as a grid of wordings by cases, and pass rates whose intervals count cases and not replies."""

from collections.abc import Hashable, Sequence

import numpy as np

from promptls.runner.planning.space import Case, Space
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Floats, Indexes
from promptls.runner.statistics.rates import NORMAL_REACH, Rate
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
        # These four have an item for each verdict.
        self.wording_of_verdict, self.case_of_verdict = np.array(places, np.intp).reshape(-1, 2).T
        self.is_scored = np.array([each.is_scored for each in verdicts], bool)
        self.is_passed = np.array([each.has_passed for each in verdicts], bool)
        # And these one for each cell.
        self.wording, self.case, self.passed, self.total = _summed(
            self.wording_of_verdict[self.is_scored],
            self.case_of_verdict[self.is_scored],
            self.is_passed[self.is_scored],
            np.ones(self.is_scored.sum()),
        )
        self.share: Floats = self.passed / self.total
        self.case_count = len(np.unique(self.case))
        self.is_full_grid = len(self.case) == self.case_count * len(np.unique(self.wording))

    def rates_by(self, level_of_cell: Indexes, count: int) -> list[Rate]:
        """For each level from 0 to `count`. A cell of level -1 is in none."""
        kept = level_of_cell >= 0
        return clustered_rates(
            level_of_cell[kept], self.case[kept], self.passed[kept], self.total[kept], count
        )

    def rate_of(self, is_counted: Sequence[bool], holds: Sequence[bool]) -> Rate:
        """Both have an item for each verdict."""
        kept = np.array(is_counted, bool) & self.is_scored
        cases, passed = self.case_of_verdict[kept], np.array(holds, float)[kept]
        return clustered_rates(np.zeros_like(cases), cases, passed, np.ones(len(cases)), 1)[0]


def _identity(case: Case, space: Space) -> Hashable:
    """Two prompts that use other columns of a row have the same case."""
    variables = space.file.settings.variables
    return (
        frozenset((variables[name].rank, index) for name, index in case)
        if len(space.prompt_numbers) > 1
        else case
    )


def _summed(
    rows: Indexes, cases: Indexes, passed: Floats, total: Floats
) -> tuple[Indexes, Indexes, Floats, Floats]:
    width = int(cases.max(initial=0)) + 1
    pairs, pair_of = np.unique(rows * width + cases, return_inverse=True)
    passed, total = (np.bincount(pair_of, each).astype(float) for each in (passed, total))
    return pairs // width, pairs % width, passed, total


def clustered_rates(levels: Indexes, cases: Indexes, passed: Floats, total: Floats, count: int) -> list[Rate]:
    """Replies to one case say less than as many independent ones would (Korn and Graubard, 1998)."""
    levels, _, passed, total = _summed(levels, cases, passed, total)
    all_passed, all_total = np.bincount(levels, passed, count), np.bincount(levels, total, count)
    shares = all_passed / np.maximum(all_total, 1)
    squares = np.bincount(levels, (passed - shares[levels] * total) ** 2, count)
    rates = []
    columns = all_passed, all_total, np.bincount(levels, minlength=count), squares
    for passes, replies, case_count, square in zip(*(each.tolist() for each in columns), strict=True):
        rate = Rate("", int(passes), int(replies))
        if 1 < case_count < replies:
            variance = square / replies**2 * case_count / (case_count - 1)
            worth = rate.share * (1 - rate.share) / variance if variance > 1e-12 else 0
            rate.worth = min(max(worth * (NORMAL_REACH / reach(case_count - 1)) ** 2, case_count), replies)
        rates.append(rate)
    return rates
