"""A baseline that an earlier release wrote. It has no record, so its last replies stand for its last run."""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from promptls.language.variables import Json
from promptls.runner.gates.drop import Pairs
from promptls.runner.reports.report import Report
from promptls.runner.results.images import comparable
from promptls.runner.results.names import Setup
from promptls.runner.results.rows import About, Result


class _Scored(NamedTuple):
    result: Result
    wording: str
    values: Mapping[str, Json]
    has_passed: bool


class UnrecordedBaseline:
    """It goes by the outcomes that were stored. Where the prompt was edited, the last reply counts."""

    def __init__(self, rows: Iterable[tuple[Result, Mapping[str, Any]]], about: About) -> None:
        found: dict[Hashable, _Scored] = {}
        self._about = about
        self._by_key: dict[Hashable, _Scored] = {}
        for result, row in rows:
            # Earlier releases stored what the model botched as an error.
            is_botched = row.get("status") == "error" and result.reply.status != "error"
            is_scored = is_botched or row.get("outcome") not in (None, "error", "unlabelled")
            if isinstance(row.get("vars"), dict) and is_scored:
                name = result.name
                place = name.key.setup, name.prompt, name.variant, name.key.repeat
                found.pop(place, None)
                found[place] = self._by_key[name.key] = _Scored(
                    result, str(row.get("wording")), row["vars"], row["outcome"] == "passed"
                )
        self._rows = list(found.values())
        self.has_rows = bool(self._rows)

    def pairs_with(self, report: Report) -> list[Pairs]:
        """From the same model, if the baseline has it, and else from its last. Empty if no case pairs."""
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
        rates = {
            index: (fmean(before[identity(case)]), passed[index] / total[index])
            for index, case in enumerate(values)
            if total[index] and identity(case) in before
        }
        return [Pairs("comparable wordings", rates)] if rates else []

    def _of_winner(self, setup: Setup) -> list[_Scored]:
        """Empty unless it ends with a search. Replies to an edit that was undone do not hide these."""
        names = self._about.searches.get(setup, {})
        winner = next((self._by_key[each.key].wording for each in names if each.key in self._by_key), None)
        rows = self._by_key.values()
        return [each for each in rows if each.wording == winner and each.result.name.key.setup == setup]


def _comparable_wordings(
    rows: Sequence[_Scored], was_search: bool, report: Report
) -> tuple[Collection[str], list[int]]:
    """The baseline's by their ids, and the report's by their indexes in its Cells."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        outcomes[row.wording].append(row.has_passed)
    best = [report.best] if report.best else []
    current = {
        report.space.id_of(wording.number): wording.index
        for wording in (best if report.is_search else report.wordings)
    }
    if not was_search and (shared := current.keys() & outcomes.keys()):
        return shared, [current[each] for each in shared]
    if not was_search and len(current) == len(outcomes):
        return outcomes.keys(), list(current.values())
    old_best = max(outcomes, key=lambda each: fmean(outcomes[each]))
    return [old_best], [each.index for each in best]
