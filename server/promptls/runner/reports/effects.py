"""What each alternative does to the pass rate, which of them win, and which groups interact."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from promptls.runner.reports.cells import Cells
from promptls.runner.reports.tables import EffectRow, EffectTable, points
from promptls.runner.statistics.paired import LEVEL, Difference, Floats, PairedFit, pass_holm
from promptls.runner.statistics.student import reach

MAX_EFFECTS, _MOST_NUMBERS = 500, 10_000_000  # columns of the regression, and numbers in its table
_MOST_INTERACTING, _MOST_PAIR_COLUMNS, _MOST_PAIR_NUMBERS = 8, 16, 30_000_000
_NEGLIGIBLE_POINTS, _SETTLED_POINTS = 5, 2
TOO_CLOSE = "too close to call"
_FOR_80_PERCENT_POWER, _FEWEST_TO_PLAN_ON = 0.84, 5


class _Lead(NamedTuple):
    """A table's best row, and by how much it beats each other. None where that cannot be told."""

    table: EffectTable
    best: EffectRow
    margins: dict[EffectRow, Difference | None]

    @property
    def p_value(self) -> float:
        return max(each.p_value if each else 1 for each in self.margins.values())


class _Interaction(NamedTuple):
    tables: tuple[EffectTable, EffectTable]
    rows: tuple[EffectRow, EffectRow]
    size: Difference

    def __str__(self) -> str:
        one, other = (
            f"“{row.short_label}” ({table.title})" for row, table in zip(self.rows, self.tables, strict=True)
        )
        gain = f"{abs(points(self.size.value)):.0f} points {'better' if self.size.value > 0 else 'worse'}"
        first = _tried(self.tables[1])[0].short_label
        return (
            f"Two choices interact: {one} does {gain} with {other} than with “{first}”. Go by the wordings."
        )


class Effects:
    """It fills in the tables. All groups are fitted together, so gaps in the grid favour no alternative."""

    def __init__(self, tables: Sequence[EffectTable], cells: Cells) -> None:
        self._cells = cells
        self._tables = _that_fit(
            [each for each in tables if not each.is_of_cases and _tried(each)[1:]], cells
        )
        self._column_of = {
            row: index for index, row in enumerate(row for each in self._tables for row in _tried(each)[1:])
        }
        if not self._tables:
            return
        self._columns = np.column_stack(
            [_column(table, row) for table in self._tables for row in _tried(table)[1:]]
        )
        self._fit = PairedFit(self._columns, cells.share, cells.case, cells.is_full_grid, cells.is_graded)
        leads = list(map(self._lead_in, self._tables))
        for lead, wins in zip(leads, pass_holm([each.p_value for each in leads]), strict=True):
            lead.best.wins = wins
            lead.table.finding = _finding(lead, len(leads))

    def _difference(self, row: EffectRow, other: EffectRow) -> Difference | None:
        weights = np.zeros(len(self._column_of))
        for side, sign in (row, 1), (other, -1):
            if side in self._column_of:
                weights[self._column_of[side]] = sign
        return self._fit.contrast(weights)

    def _lead_in(self, table: EffectTable) -> _Lead:
        first, *others = rows = _tried(table)
        first.is_first = True
        for row in others:
            row.effect = self._difference(row, first)
        best = max(rows, key=lambda each: each.effect.value if each.effect else 0)
        return _Lead(table, best, {each: self._difference(best, each) for each in rows if each is not best})

    def interactions(self) -> Iterator[str]:
        """One sentence for each pair of groups, corrected for all that were tested."""
        tested = [each for pair in self._pairs_to_test() for each in self._interactions_in(*pair)]
        told = set()
        for interaction in sorted(tested, key=lambda each: each.size.p_value):
            if interaction.size.p_value <= LEVEL / len(tested) and interaction.tables not in told:
                told.add(interaction.tables)
                yield str(interaction)

    def _pairs_to_test(self) -> list[tuple[EffectTable, EffectTable]]:
        """Among the groups with the largest effects."""
        if self._cells.case_count < 2 or not self._tables:
            return []
        largest = sorted(self._tables, key=_largest_effect, reverse=True)[:_MOST_INTERACTING]
        pairs = [
            (one, other)
            for one, other in combinations((each for each in self._tables if each in largest), 2)
            if (len(_tried(one)) - 1) * (len(_tried(other)) - 1) <= _MOST_PAIR_COLUMNS
        ]
        return pairs[: _MOST_PAIR_NUMBERS // self._columns.size]

    def _interactions_in(self, one: EffectTable, other: EffectTable) -> Iterator[_Interaction]:
        pairs, cells = list(product(_tried(one)[1:], _tried(other)[1:])), self._cells
        products = [self._columns[:, [self._column_of[row] for row in pair]].prod(axis=1) for pair in pairs]
        fit = PairedFit(
            np.column_stack([*products, self._columns]),
            cells.share,
            cells.case,
            cells.is_full_grid,
            cells.is_graded,
        )
        for pair, weights in zip(pairs, np.eye(len(pairs), len(fit.coefficients)), strict=True):
            if size := fit.contrast(weights):
                yield _Interaction((one, other), pair, size)


def _largest_effect(table: EffectTable) -> float:
    return max(abs(each.effect.value) if each.effect else 0 for each in table.rows)


def _tried(table: EffectTable) -> list[EffectRow]:
    return [each for each in table.rows if each.rate.total]


def _that_fit(tables: Sequence[EffectTable], cells: Cells) -> list[EffectTable]:
    """The longest tables give way first."""
    room, kept = min(MAX_EFFECTS, _MOST_NUMBERS // max(len(cells.case), 1)), set()
    for table in sorted(tables, key=lambda each: len(each.rows)):
        room -= len(_tried(table)) - 1
        if room >= 0:
            kept.add(table)
        else:
            table.finding = "There are too many alternatives to compare."
    return [each for each in tables if each in kept]


def _column(table: EffectTable, row: EffectRow) -> Floats:
    """It sums to 0 where its group is reached, so an outer alternative stands for all that it holds."""
    is_reached, is_taken = table.row_of_cell >= 0, table.row_of_cell == table.rows.index(row)
    column: Floats = is_taken - is_reached * (is_taken.sum() / is_reached.sum())
    return column


def _finding(lead: _Lead, group_count: int) -> str:
    margins = {row: each for row, each in lead.margins.items() if each and each.interval}
    if len(margins) < len(lead.margins):
        return ""  # a caveat says why
    rival, closest = max(margins.items(), key=lambda each: each[1].p_value)
    if lead.best.wins:
        least = min(each.value for each in margins.values())
        return f"“{lead.best.short_label}” wins, by {points(least):.{0 if least > 0.03 else 1}f} points."
    widest = math.ceil(max(abs(points(end)) for each in margins.values() for end in each.interval or ()))
    if widest <= _NEGLIGIBLE_POINTS:
        return f"This does not matter: the alternatives are within ±{widest} points."
    pair = f"“{lead.best.short_label}” and “{rival.short_label}”" if len(margins) > 1 else "They"
    if closest.cases < _FEWEST_TO_PLAN_ON:
        return f"{pair} share too few cases to tell."
    # The error that would tell the gap, or else bound it. An error falls with the root of the cases.
    to_tell = closest.value / (reach(closest.cases - 1, LEVEL / group_count) + _FOR_80_PERCENT_POWER)
    to_bound = _SETTLED_POINTS / 100 / reach(closest.cases - 1)
    more = closest.cases * ((closest.error / max(to_tell, to_bound)) ** 2 - 1)
    if more < 1 or not closest.value:
        return f"{pair} are level, within ±{math.ceil(points((closest.interval or (0, 0))[1]))} points."
    rounded = float(f"{more:.2g}")
    return f"{pair} are {TOO_CLOSE}. About {rounded:,.0f} more cases would settle it."
