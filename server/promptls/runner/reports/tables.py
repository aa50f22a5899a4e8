"""A table for each group, variable, setting and choice of prompts, with a row for what was tried."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from promptls.language.expansion.variants import values_of
from promptls.language.variables import Axis, Origin
from promptls.runner.planning.space import Factor, Level, Space
from promptls.runner.reports.cells import Cells
from promptls.runner.reports.labels import distinct_labels, row_label
from promptls.runner.statistics.paired import Difference, Indexes
from promptls.runner.statistics.rates import Rate
from promptls.syntax.tree import Group
from promptls.syntax.walking import walk

LONGEST_LABEL, _LONGEST_TINY_LABEL = 44, 20


def points(share: float) -> float:
    return round(100 * share, 6) + 0.0


def signed(share: float) -> str:
    """In points, with a decimal only where it would be lost."""
    value = points(share)
    if abs(value) < 0.05:
        return "0"
    decimals = 0 if abs(value) >= 9.95 or value % 1 == 0 else 1
    return f"{value:+.{decimals}f}".replace("-", "−")


@dataclass(eq=False)
class EffectRow:
    level: int  # the index of the alternative, value or prompt
    rate: Rate
    short_label: str = ""
    tiny_label: str = ""  # for a wording's label, which has one of each group
    effect: Difference | None = None  # against the first row that has replies
    is_first: bool = False
    wins: bool = False

    @property
    def effect_cells(self) -> tuple[str, str]:
        if self.effect is None:
            return "", ""
        interval = self.effect.interval
        return signed(self.effect.value), " to ".join(map(signed, interval)) if interval else ""

    def effect_as_json(self) -> dict[str, Any]:
        if self.is_first:
            return {"effect": 0.0, "effect_interval": [0.0, 0.0]}
        interval = self.effect and self.effect.interval
        return {
            "effect": self.effect and points(self.effect.value),
            "effect_interval": list(map(points, interval)) if interval else None,
        }


@dataclass(eq=False)
class EffectTable:
    kind: Literal["group", "variable", "setting", "prompts"]
    title: str
    factor: Factor
    row_of_cell: Indexes  # -1 where the group is not reached
    rows: list[EffectRow]
    is_of_cases: bool = False  # its rows are on different cases, so they have no effects
    place: dict[str, object] = field(default_factory=dict)  # a group's line, column and fragment
    finding: str = ""

    def as_json(self) -> dict[str, Any]:
        rows = [
            {"label": row.rate.label, **row.rate.as_json(), "wins": row.wins, **row.effect_as_json()}
            | ({"alternative": row.level + 1} if self.place else {})
            for row in self.rows
        ]
        return {"kind": self.kind, "title": self.title, **self.place, "rows": rows, "finding": self.finding}


def tables_of(space: Space, cells: Cells) -> list[EffectTable]:
    """Not for the columns of `cases`, which would take a row for each case."""
    file, tables = space.file, []
    by_wording = _levels_by_factor(map(space.levels, cells.wordings))
    by_case = _levels_by_factor(cells.cases)
    if len(set(by_wording[None].values())) > 1:
        tables.append(EffectTable("prompts", "Prompts", None, *_rows(by_wording[None], cells.wording, cells)))
        _label(tables[-1], lambda level: "Line {}: {}".format(*file.first_line(level + 1)))
    for group, title, place in _groups(space, by_wording):
        tables.append(
            EffectTable("group", title, group, *_rows(by_wording[group], cells.wording, cells), place=place)
        )
        _label(tables[-1], partial(_alternative_label, group))
    for name, axis in file.settings.variables.items():
        if axis.origin is not Origin.CASES and len(axis.values) > 1 and (by_case[name] or by_wording[name]):
            is_of_cases = bool(by_case[name])
            rows = (
                _rows(by_case[name], cells.case, cells)
                if is_of_cases
                else _rows(by_wording[name], cells.wording, cells)
            )
            tables.append(EffectTable("variable", f"{{{{{name}}}}}", name, *rows, is_of_cases))
            _label(tables[-1], partial(_value_label, axis))
    for axis in file.settings.config_axes:
        if levels := by_wording[axis.name]:
            tables.append(EffectTable("setting", axis.name, axis.name, *_rows(levels, cells.wording, cells)))
            _label(tables[-1], partial(_value_label, axis))
    return tables


def _levels_by_factor(owners: Iterable[Iterable[Level]]) -> dict[Factor, dict[int, int]]:
    """For each factor, its level in each wording or case that has it."""
    levels: dict[Factor, dict[int, int]] = defaultdict(dict)
    for index, own in enumerate(owners):
        for factor, level in own:
            levels[factor][index] = level
    return levels


def _rows(
    level_of_owner: Mapping[int, int], owner_of_cell: Indexes, cells: Cells
) -> tuple[Indexes, list[EffectRow]]:
    tried, rows = np.unique(list(level_of_owner.values()), return_inverse=True)
    row_of_owner = np.full(max(len(cells.cases), len(cells.wordings)), -1)
    row_of_owner[list(level_of_owner)] = rows
    row_of_cell = row_of_owner[owner_of_cell]
    return row_of_cell, list(map(EffectRow, tried.tolist(), cells.rates_by(row_of_cell, len(tried))))


def _alternative_label(group: Group, level: int) -> str:
    return group.text_of(group.children[level])


def _value_label(axis: Axis, level: int) -> str:
    return row_label(values_of([axis], {axis.name: level})[axis.name])


def _label(table: EffectTable, label_of: Callable[[int], str]) -> None:
    labels = [label_of(each.level) for each in table.rows]
    short, tiny = (distinct_labels(labels, longest) for longest in (LONGEST_LABEL, _LONGEST_TINY_LABEL))
    for index, row in enumerate(table.rows):
        row.rate.label, row.short_label, row.tiny_label = labels[index], short[index], tiny[index]


def _groups(space: Space, reached: Mapping[Factor, object]) -> Iterator[tuple[Group, str, dict[str, object]]]:
    """Each with its title and its place, in source order."""
    uses: Counter[str] = Counter()
    for number in space.prompt_numbers:
        for group in walk(space.file.prompts[number].groups):
            if isinstance(group, Group) and group in reached:
                first = space.choice(number, group, 0)
                where = f"line {first.line}, column {first.column}"
                title = f"{first.path}, {where}" if first.path else where.capitalize()
                uses[title] += 1
                place = {
                    "line": first.line,
                    "column": first.column,
                    **({"path": first.path} if first.path else {}),
                }
                yield group, title + (f" (use {uses[title]})" if uses[title] > 1 else ""), place
