"""The best wordings by the cases, with those that fail most often first."""

from typing import NamedTuple

import numpy as np

from promptls.runner.reports.labels import cut, row_label
from promptls.runner.reports.ranking import Ranked
from promptls.runner.reports.report import Report

_LONGEST_FACT = 200


class FailingCase(NamedTuple):
    """A case on which no wording passed."""

    number: int  # its index in the Cells
    label: str
    why: str  # what the first failed reply lacked


class Grid(NamedTuple):
    cases: list[int]  # by their indexes in the Cells
    rows: list[tuple[Ranked, list[float | None]]]  # None where there is no reply
    always_failing: list[int]  # also those that the grid has no room for


def grid_of(report: Report, most_wordings: int, most_cases: int) -> Grid | None:
    """None for one case."""
    cells = report.cells
    if cells.case_count < 2:
        return None
    passed, total = (np.bincount(cells.case, each, len(cells.cases)) for each in (cells.passed, cells.total))
    scores = np.bincount(cells.case, cells.score_sum, len(cells.cases))
    tried = np.flatnonzero(total)
    # A case that one of many wordings got says little of how hard it is.
    is_shared = np.bincount(cells.case)[tried] >= min(len(cells.wordings), 2)
    cases = tried[np.lexsort((-total[tried], scores[tried] / total[tried], ~is_shared))][:most_cases].tolist()
    rows = []
    for wording in report.wordings[:most_wordings]:
        is_own = cells.wording == wording.index
        share_of = dict(zip(cells.case[is_own].tolist(), cells.share[is_own].tolist(), strict=True))
        rows.append((wording, [share_of.get(each) for each in cases]))
    return Grid(cases, rows, tried[is_shared & (passed[tried] == 0)].tolist())


def failing_cases(report: Report, grid: Grid, most: int) -> list[FailingCase]:
    """The first of the grid's cases that always fail."""
    cells, found = report.cells, []
    for case in grid.always_failing[:most]:
        verdict = report.verdicts[np.flatnonzero((cells.case_of_verdict == case) & cells.is_scored)[0]]
        why = verdict.reason or (verdict.outcome if verdict.answer is None else f"wanted {verdict.answer}")
        label = row_label(report.space.values_in(cells.cases[case]))
        found.append(FailingCase(case, cut(label, _LONGEST_FACT), cut(why, _LONGEST_FACT)))
    return found
