"""Compares a report with an earlier run, case by case. The prompt and the model may differ."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from promptls.runner.gates.drop import Broken, Drop, Pairs
from promptls.runner.gates.pairing import pairs_of
from promptls.runner.gates.unrecorded import UnrecordedBaseline
from promptls.runner.models.model import RunError
from promptls.runner.recording import with_outcomes
from promptls.runner.reports.case_names import case_names, shortfall_in
from promptls.runner.reports.report import Report
from promptls.runner.results.names import Setup
from promptls.runner.results.record import Asked, ModelRun, Record
from promptls.runner.results.rows import About, Result, read_rows
from promptls.runner.scoring.scorer import Verdict


class Baseline:
    """It goes by the outcomes that its run recorded, however its file has changed since."""

    def __init__(self, path: Path, max_broken: int | None = None) -> None:
        """Raises OSError or RunError."""
        self._path, self._max_broken = path, max_broken
        about = About()
        self._records_before: dict[str, int] = {}  # for each model, before its last reply that has none
        self._unrecorded = UnrecordedBaseline(self._rows(about), about)
        self._has_record = bool(about.records)
        self._finished = {
            run.name: (record, run)
            for record in about.records
            for run in record.models
            if run.ended == "finished"
        }
        self._outdated = {
            name
            for name, count in self._records_before.items()
            if name in self._finished
            and not any(record is self._finished[name][0] for record in about.records[count:])
        }
        if self._has_record and not self._finished:
            raise RunError(f"the baseline {path} has no finished run. Let one finish, and copy its results")
        if not (self._has_record or self._unrecorded.has_rows):
            raise RunError(f"the baseline {path} has no scored replies. It must be the results of a run")

    def drop_in(self, report: Report) -> Drop:
        """Raises RunError if the two cannot be compared."""
        name = report.model_name if report.model_name in self._finished else next(iter(self._finished), "")
        has_record = self._has_record and name not in self._outdated
        pairs = self._pairs_with(report) if has_record else self._unrecorded.pairs_with(report)
        if not pairs:
            raise RunError(f"the baseline {self._path} shares no case with this run")
        cases = _cases_compared(report)
        paired = len(pairs[0].rates)
        if has_record and 2 * paired < cases:
            raise RunError(
                f"only {paired:,} of this run's {cases:,} cases are in the baseline {self._path}, "
                "which is too few to compare. Run the baseline on these cases. "
                "A column `id` in both would pair rows that were edited"
            )
        pairs.sort(key=lambda each: (not (each.is_significant_drop or each.has_halved), each.change.value))
        gaps: dict[int, float] = {}
        for pair in reversed(pairs):
            gaps |= pair.broken
        broken = list(_broken(sorted(gaps, key=lambda case: (gaps[case], case)), report))
        is_model_changed = has_record and name == report.model_name and self._has_other_identity(report)
        return Drop(pairs, broken, cases - paired, has_record, self._max_broken, is_model_changed)

    def check_models(self, names: Iterable[str]) -> None:
        """Raises RunError if there is no run to compare one of them with."""
        missing = [name for name in names if name not in self._finished]
        if missing and len(self._finished) > 1:
            raise RunError(
                f"the baseline {self._path} has no finished run of {missing[0]}, and several of other "
                f"models: {', '.join(self._finished)}. Run the baseline on one model"
            )

    def _rows(self, about: About) -> Iterator[tuple[Result, Mapping[str, Any]]]:
        """An earlier release may have run since the last record, which is then not of the last run."""
        for result, row in read_rows(self._path, about):
            if about.has_later_replies and "outcome" in row and not result.is_verdict:
                self._records_before[result.model] = len(about.records)
            yield result, row

    def _has_other_identity(self, report: Report) -> bool:
        _, then = self._finished[report.model_name]
        return then.setup.model != report.verdicts[0].name.key.setup.model

    def _pairs_with(self, report: Report) -> list[Pairs]:
        self.check_models([report.model_name])
        then = self._finished.get(report.model_name) or next(iter(self._finished.values()))
        run = ModelRun(report.model_name, Setup("", ""))
        now = with_outcomes(Record(Asked(), report.file.matrix_digest, [run]), {0: report})
        return pairs_of(*then, now, now.models[0])


def _cases_compared(report: Report) -> int:
    """Those with a scored reply. Of a search, the winner's."""
    cells = report.cells
    is_compared = cells.total > 0
    if report.is_search and report.best:
        is_compared &= cells.wording == report.best.index
    return len(set(cells.case[is_compared].tolist()))


def _broken(cases: Collection[int], report: Report) -> Iterator[Broken]:
    cells = report.cells
    winner = report.best.index if report.is_search and report.best else None
    worst: dict[int, Verdict] = {}
    places = zip(cells.wording_of_verdict.tolist(), cells.case_of_verdict.tolist(), strict=True)
    for (wording, case), verdict in zip(places, report.verdicts, strict=True) if cases else ():
        if verdict.is_scored and winner in (None, wording):
            worst[case] = min(
                worst.get(case, verdict), verdict, key=lambda each: (each.score, each.has_passed)
            )
    names = case_names(report.space, cells.cases) if cases else []
    for case in cases:
        yield Broken(names[case], shortfall_in(worst[case]), report.space.values_in(cells.cases[case]))
