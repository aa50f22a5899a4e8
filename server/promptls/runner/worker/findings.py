"""What the stored results say of a file, as the JSON that `ide.effects` reads."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from promptls.analysis.file import Analysis
from promptls.replies.registry import BUILT_IN_TYPES
from promptls.runner.evaluation import Evaluation, Overrides
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.fingerprint import fingerprint_of
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import EffectTable
from promptls.runner.results.store import keep_computed
from promptls.runner.statistics.paired import LEVEL
from promptls.runner.worker import covered
from promptls.runner.worker.covered import stored_beside
from promptls.runner.worker.places import pages_beside, results_path
from promptls.runner.worker.preparing import named_models
from promptls.workspace.bounds import within_bounds


def of_opened_file(file: PromptFile, analysis: Analysis) -> dict[str, Any]:
    """Coverage is read from its record, so it needs no scoring."""
    if _is_safe_to_score(file):
        return of_file(file, analysis)
    return {"coverage": covered.of_file(file, analysis, stored_beside(file.path))}


def stored_reports(
    file: PromptFile, only: int | None, models: Iterable[str | None], may_run_python: bool = False
) -> list[Report]:
    """Of each model that has replies to what the prompt asks now. None stands for the last model."""
    return _reports_of(_evaluation_of(file, only, may_run_python), models)


def of_file(file: PromptFile, analysis: Analysis) -> dict[str, Any]:
    """The effects of each prompt, by its first line, the file's best wording for each model, and coverage."""
    models: list[str | None] = [*named_models(file)] or [None]
    stored = stored_beside(file.path)
    evaluation = stored and Evaluation(file, stored, Overrides())
    of_all = _reports_of(evaluation, models)
    tried = {each.name.prompt - 1 for report in of_all for each in report.verdicts}
    effects = []
    for number in sorted(each for each in tried if file.prompts[each].groups):
        first = file.prompts[number].span.first
        reports = of_all if len(file.prompts) == 1 else stored_reports(file, number, models)
        effects.append((first, [each for report in reports for each in _effects(report, first)]))
    best = [best_of(report) for report in of_all if report.best and report.space.count > 1]
    pages = {None, *pages_beside(file.path)}
    fingerprints = [(only, fingerprint_of(Space(file, only))) for only in pages]
    imports = list(map(str, evaluation.python.imports)) if evaluation else []
    of_settings = [each for report in of_all for each in _effects_of_settings(report)]
    return {
        "effects": effects,
        "settings": of_settings,
        "best": best,
        "imports": imports,
        "fingerprints": fingerprints,
        "coverage": covered.of_file(file, analysis, stored),
    }


def best_of(report: Report) -> dict[str, object]:
    """The fields of `lsp.findings.Best`."""
    assert report.best is not None
    prompt, wording = report.space.in_its_prompt(report.best.number)
    models = named_models(report.file)
    return {
        "model": _as_named(report, models) if len(models) > 1 else report.model,
        "prompt": prompt,
        "wording": wording,
        "measured": report.measured._asdict(),
        "doubt": report.doubt or report.doubt_of_the_labels,
    }


def _is_safe_to_score(file: PromptFile) -> bool:
    """Only a run may load an installed verifier. A judge's verdicts and Python's results are stored."""
    if file.settings.checks_fault or file.settings.score_fault:  # a diagnostic says so already
        return False
    expect = file.settings.expect
    return not expect or expect.is_mapping or expect.name in BUILT_IN_TYPES


def _evaluation_of(file: PromptFile, only: int | None, may_run_python: bool = False) -> Evaluation | None:
    stored = stored_beside(file.path)
    keep = partial(keep_computed, within_bounds(results_path(file.path))) if may_run_python else None
    return Evaluation(file, stored, Overrides(only=only), keep) if stored else None


def _reports_of(evaluation: Evaluation | None, models: Iterable[str | None]) -> list[Report]:
    if evaluation is None:
        return []
    reports = []
    for model in models:
        try:
            reports.append(evaluation.report(model and os.path.expanduser(model)))
        except RunError:
            continue  # it has none
    return [each for each in reports if each.overall.total]


def _as_named(report: Report, models: Iterable[str | None]) -> str:
    """A report's label may have a folder before the file's name for the model."""
    label = report.model_name
    names = (each for each in models if each and label.endswith(os.path.expanduser(each)))
    return max(names, key=len, default=label)


def _effects(report: Report, first_line: int) -> Iterator[dict[str, object]]:
    for table in report.tables:
        line, column = table.place.get("line"), table.place.get("column")
        if not (isinstance(line, int) and isinstance(column, int)) or "path" in table.place:
            continue  # it is no group of this file
        yield from _effects_in(table, report, line - 1 - first_line, column - 1)


def _effects_of_settings(report: Report) -> Iterator[dict[str, object]]:
    for number, axis in enumerate(report.file.settings.config_axes):
        for table in (table for table in report.tables if table.factor == axis.name):
            yield from _effects_in(table, report, 0, number)


def _effects_in(table: EffectTable, report: Report, line: int, column: int) -> Iterator[dict[str, object]]:
    rows = [each for each in table.rows if each.rate.total]
    for row in rows:
        points, interval = row.effect_cells
        yield {
            "line": line,
            "column": column,
            "alternative": row.level,
            "model": report.model,
            "reference": None if row.is_first else rows[0].short_label,
            "points": points,
            "interval": interval,
            "is_clear": bool(row.effect and row.effect.p_value < LEVEL),
            "rate": row.rate.described(),
        }
