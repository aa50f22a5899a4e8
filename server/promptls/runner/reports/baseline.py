"""Compares a report with the results of an earlier run, case by case. The prompt and the model may differ."""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from promptls.language.variables import Json
from promptls.runner.models.model import RunError
from promptls.runner.reports.labels import cut, row_label
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import points, signed
from promptls.runner.results.images import comparable
from promptls.runner.results.names import Setup
from promptls.runner.results.rows import LastSearches, Result, read_rows
from promptls.runner.statistics.paired import Difference, mean_difference

_MOST_LISTED, _LONGEST_CASE = 20, 160


class _Scored(NamedTuple):
    result: Result
    wording: str
    values: Mapping[str, Json]
    has_passed: bool


class Drop(NamedTuple):
    change: Difference
    broken: list[dict[str, Json]]  # the cases that pass less often, worst first

    @property
    def is_significant(self) -> bool:
        return self.change.interval is not None and self.change.interval[1] < 0

    def lines(self) -> Iterator[str]:
        change, interval = self.change, self.change.interval
        spread = (
            f"95% interval {' to '.join(map(signed, interval))}" if interval else "one case settles nothing"
        )
        verdict = "That is a significant drop." if self.is_significant else "That is no significant drop."
        size = f"{signed(change.value)} points on {change.cases:,} shared cases"
        yield f"Against the baseline: {size} ({spread}). {verdict}"
        yield from (f"  Broke: {cut(row_label(each), _LONGEST_CASE)}" for each in self.broken[:_MOST_LISTED])
        if len(self.broken) > _MOST_LISTED:
            yield f"  and {len(self.broken) - _MOST_LISTED:,} more"

    def as_json(self) -> dict[str, Any]:
        interval = self.change.interval
        return {
            "change": points(self.change.value),
            "interval": interval and list(map(points, interval)),
            "cases": self.change.cases,
            "dropped": self.is_significant,
            "broken": self.broken,
        }


class Baseline:
    """It goes by the outcomes that were stored. Where the prompt was edited, the last reply counts."""

    def __init__(self, path: Path) -> None:
        self._path = path
        found: dict[Hashable, _Scored] = {}
        self._searches: LastSearches = {}
        self._by_key: dict[Hashable, _Scored] = {}
        for result, row in read_rows(path, [], self._searches):
            if isinstance(row.get("vars"), dict) and row.get("outcome") not in (None, "error"):
                name = result.name
                place = name.key.setup, name.prompt, name.variant, name.key.repeat
                found.pop(place, None)
                found[place] = self._by_key[name.key] = _Scored(
                    result, str(row.get("wording")), row["vars"], row["outcome"] == "passed"
                )
        self._rows = list(found.values())
        if not self._rows:
            raise RunError(f"the baseline {path} has no scored replies. It must be the results of a run")

    def _of_winner(self, setup: Setup) -> list[_Scored]:
        """Empty unless it ends with a search. Replies to an edit that was undone do not hide these."""
        names = self._searches.get(setup, {})
        winner = next((self._by_key[each.key].wording for each in names if each.key in self._by_key), None)
        rows = self._by_key.values()
        return [each for each in rows if each.wording == winner and each.result.name.key.setup == setup]

    def drop_in(self, report: Report) -> Drop:
        """From the same model, if the baseline has it, and else from its last."""
        model, cells = report.model_name, report.cells
        last = ([each for each in self._rows if each.result.model == model] or self._rows)[-1]
        setup = last.result.name.key.setup
        of_winner = self._of_winner(setup)
        rows = of_winner or [each for each in self._rows if each.result.name.key.setup == setup]
        old_wordings, new_wordings = _comparable_wordings(rows, bool(of_winner), report)
        values = list(map(report.space.values_in, cells.cases))
        names = sorted({name for each in values for name in each} & last.values.keys())

        def identity(case: Mapping[str, Json]) -> str:
            return json.dumps([comparable(case.get(each)) for each in names], sort_keys=True)

        before: dict[str, list[bool]] = defaultdict(list)
        for row in rows if names or not any(values) else ():
            if row.wording in old_wordings:
                before[identity(row.values)].append(row.has_passed)
        is_compared = np.isin(cells.wording, new_wordings)
        passed = np.bincount(cells.case, cells.passed * is_compared, len(values)).tolist()
        total = np.bincount(cells.case, cells.total * is_compared, len(values)).tolist()
        changes = [
            (passes / replies - fmean(before[identity(case)]), case)
            for case, passes, replies in zip(values, passed, total, strict=True)
            if replies and identity(case) in before
        ]
        gaps = [gap for gap, _ in changes]
        change = mean_difference(len(gaps), sum(gaps), sum(each**2 for each in gaps))
        if change is None:
            raise RunError(f"the baseline {self._path} shares no case with this run")
        return Drop(change, [case for gap, case in sorted(changes, key=lambda each: each[0]) if gap < -1e-9])


def _comparable_wordings(
    rows: Sequence[_Scored], was_search: bool, report: Report
) -> tuple[Collection[str], list[int]]:
    """The baseline's by their ids, and the report's by their indexes in its Cells."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        outcomes[row.wording].append(row.has_passed)
    best = [report.best] if report.best else []
    current = {
        report.space.id_of(each.number): each.index
        for each in (best if report.is_search else report.wordings)
    }
    if not was_search and (shared := current.keys() & outcomes.keys()):
        return shared, [current[each] for each in shared]
    if not was_search and len(current) == len(outcomes):
        return outcomes.keys(), list(current.values())
    old_best = max(outcomes, key=lambda each: fmean(outcomes[each]))
    return [old_best], [each.index for each in best]
