"""How much a search's winner gains over the file's first wording, on the cases that chose neither."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from promptls.runner.reports.cells import Cells
from promptls.runner.reports.ranking import Searched
from promptls.runner.reports.tables import points, signed
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import mean_gap
from promptls.runner.statistics.race import FIRST_WORDING


class Gain(NamedTuple):
    """As a share of the cases. One case gives no interval."""

    value: float
    interval: tuple[float, float] | None
    cases: int
    is_first: bool = False  # the winner is the first wording

    def __str__(self) -> str:
        if self.is_first:
            return "It is the file's first wording: the search found none that looked better."
        against = f"Against the file's first wording, it scores {signed(self.value)} points"
        if self.interval is None:
            return f"{against} on one case, which tells nothing."
        low, high = self.interval
        meaning = "the gain is real" if low > 0 else "keep the first" if high < 0 else "no gain is proven"
        interval = f"95% interval {signed(low)} to {signed(high)}"
        return f"{against} on {self.cases:,} of those cases ({interval}), so {meaning}."


def gain_of(searched: Searched, verdicts: Sequence[Verdict], cells: Cells) -> Gain | None:
    """`cells` are those of `verdicts`. None if no held-back case has an outcome of both wordings."""
    winner, first = (_by_case(own, verdicts, cells) for own in (searched.held_back, searched.of_first))
    if searched.wording == FIRST_WORDING:
        return Gain(0, (0, 0), len(winner), is_first=True) if winner else None
    gaps = [share - first[case] for case, share in winner.items() if case in first]
    difference = mean_gap(gaps)
    return difference and Gain(difference.value, difference.interval, len(gaps))


def gain_as_json(gain: Gain | None) -> dict[str, Any]:
    """In points."""
    interval = gain and gain.interval
    return {"gain": gain and points(gain.value), "gain_interval": interval and list(map(points, interval))}


def _by_case(own: Sequence[Verdict], verdicts: Sequence[Verdict], cells: Cells) -> dict[int, float]:
    """The shares of the cells that `own` fall in. They are all of one wording."""
    names = {verdict.name for verdict in own}
    is_own = np.array([verdict.name in names for verdict in verdicts], bool)
    is_kept = np.isin(cells.wording, cells.wording_of_verdict[is_own])
    is_kept &= np.isin(cells.case, cells.case_of_verdict[is_own])
    return dict(zip(cells.case[is_kept].tolist(), cells.share[is_kept].tolist(), strict=True))
