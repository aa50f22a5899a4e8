"""Writes down a report's outcomes, so that they outlast the file that they were scored by."""

from collections import defaultdict
from collections.abc import Mapping

from promptls.language.config.sampling import SAMPLING_KEYS
from promptls.runner.planning.cases import id_of, texts_in
from promptls.runner.planning.space import Case, Space
from promptls.runner.reports.report import Report
from promptls.runner.results.names import digest
from promptls.runner.results.record import (
    FAILED,
    PASSED,
    SCORE_SIGN,
    UNKNOWN,
    UNLABELLED,
    ModelRun,
    Record,
    RecordedCase,
    RecordedWording,
)
from promptls.runner.scoring.scorer import Verdict


def with_outcomes(record: Record, reports: Mapping[int, Report]) -> Record:
    """`reports` has that of each model with replies, by its place in the record."""
    wordings: dict[int, int] = {}
    cases: dict[Case, int] = {}
    runs = list(record.models)
    for place, report in reports.items():
        runs[place] = _run_with_outcomes(runs[place], report, wordings, cases)
    if not reports:
        return record
    space = next(iter(reports.values())).space
    settings = space.file.settings
    return record._replace(
        models=runs,
        wordings=[_recorded(number, space) for number in wordings],
        config={
            name: value
            for name, value in settings.config.items()
            if SAMPLING_KEYS[name].takes_a_list and name not in settings.config_lists
        },
        cases=[
            RecordedCase(
                {name: digest(text) for name, text in texts_in(case, settings).items()}, id_of(case, settings)
            )
            for case in cases
        ],
    )


def _recorded(number: int, space: Space) -> RecordedWording:
    _, wording = space.chosen(number)
    config = space.file.settings.listed_configs[wording.config_number]
    return RecordedWording(space.id_of(number), digest(wording.text), config)


def _run_with_outcomes(
    run: ModelRun, report: Report, wordings: dict[int, int], cases: dict[Case, int]
) -> ModelRun:
    """The two mappings gain the place in the record of each wording and case that is new."""
    cells = report.cells
    wording_places = [wordings.setdefault(number, len(wordings)) for number in cells.wordings]
    case_places = [cases.setdefault(case, len(cases)) for case in cells.cases]
    letters: dict[int, dict[int, str]] = defaultdict(lambda: defaultdict(str))
    places = zip(cells.wording_of_verdict.tolist(), cells.case_of_verdict.tolist(), strict=True)
    for (wording, case), verdict in zip(places, report.verdicts, strict=True):
        letters[wording_places[wording]][case_places[case]] += _letter_of(verdict)
    means = zip(cells.wording.tolist(), cells.case.tolist(), cells.share.tolist(), strict=True)
    for wording, case, mean in means if cells.is_graded else ():
        score = f"{mean:.4f}".rstrip("0").rstrip(".")
        letters[wording_places[wording]][case_places[case]] += SCORE_SIGN + score
    outcomes = {
        wording: " ".join(f"{case}{repeats}" for case, repeats in by_case.items())
        for wording, by_case in letters.items()
    }
    winner = wordings[report.best.number] if report.is_search and report.best else None
    return run._replace(outcomes=outcomes, winner=winner)


def _letter_of(verdict: Verdict) -> str:
    if verdict.is_scored:
        return PASSED if verdict.has_passed else FAILED
    return UNKNOWN if verdict.outcome == "error" else UNLABELLED
