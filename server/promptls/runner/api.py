"""`promptls.run` and `promptls.coverage`."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from promptls.analysis.file import Analysis
from promptls.language.data import from_json
from promptls.language.diagnostic import PromptError
from promptls.runner.costs.spending import Spending
from promptls.runner.coverage import page as coverage_page
from promptls.runner.coverage.measuring import coverage_of
from promptls.runner.experiment import Experiment
from promptls.runner.gates.baseline import Baseline
from promptls.runner.models.choosing import ModelFlags
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.reports import page
from promptls.runner.reports.breakdown import column_of
from promptls.runner.study import Listener, Options, Study
from promptls.workspace.disk import read_file
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for

AnyPath = str | os.PathLike[str]


def run(
    path: AnyPath,
    *,
    model: str | None = None,
    models: Sequence[str] = (),
    judge_model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    local: bool = False,
    guided: bool | None = None,
    concurrency: int | None = None,
    budget: int | None = None,
    cases: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    repeat: int = 1,
    tolerance: float | None = None,
    values: Mapping[str, object] | None = None,
    results: AnyPath | None = None,
    html: AnyPath | None = None,
    baseline: AnyPath | None = None,
    max_broken: int | None = None,
    by: str | None = None,
    trust: bool = False,
    max_cost: float | None = None,
) -> dict[str, Any]:
    """Runs a prompt file, and returns its JSON report. Raises OSError, ValueError or RuntimeError."""
    _check_numbers(
        seed, max_cost, budget=budget, cases=cases, sample=sample, repeat=repeat, concurrency=concurrency
    )
    if isinstance(models, str) or not all(models) or (model and models):
        raise ValueError("give one name as `model`, or a list of names as `models`")
    if max_broken is not None and not (baseline and isinstance(max_broken, int) and max_broken >= 0):
        raise ValueError(
            f"max_broken must be a whole number, 0 or more, beside a baseline, not {max_broken!r}"
        )
    file, _ = _checked_file(Path(path), values or {})
    column = None if by is None else column_of(file, str(by))
    earlier = Baseline(Path(baseline), max_broken) if baseline else None
    if html:
        page.check_target(Path(html))
    flags = ModelFlags(model, base_url, api_key, local, guided, concurrency)
    options = Options(
        flags,
        models,
        judge_model,
        sample,
        cases,
        budget,
        seed,
        repeat,
        tolerance,
        Path(results) if results else None,
        trust=trust is True,
    )
    experiment = Experiment(file, options)
    _get_ready(experiment, path, max_cost)
    if earlier:
        earlier.check_models(experiment.model_names)
    experiment.send(Listener())
    comparison = experiment.comparison()
    assert comparison is not None
    if column:
        comparison.split_by(column)
    if earlier:
        comparison.drops = {each: earlier.drop_in(each) for each in comparison.reports}
    if html:
        page.write_page(comparison, Path(html))
    return comparison.as_json()


def coverage(
    path: AnyPath,
    *,
    trim: bool = False,
    wording: str | None = None,
    model: str | None = None,
    judge_model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    local: bool = False,
    guided: bool | None = None,
    concurrency: int | None = None,
    budget: int | None = None,
    cases: int | None = None,
    seed: int = 0,
    tolerance: float | None = None,
    values: Mapping[str, object] | None = None,
    results: AnyPath | None = None,
    trust: bool = False,
    max_cost: float | None = None,
    html: AnyPath | None = None,
) -> dict[str, Any]:
    """Finds which units of a prompt its cases need, as JSON. Raises OSError, ValueError or RuntimeError."""
    _check_numbers(seed, max_cost, budget=budget, cases=cases, concurrency=concurrency)
    if not isinstance(wording, str | None):
        raise ValueError(f"wording must be the id of one, or the start of that, not {wording!r}")
    file, analysis = _checked_file(Path(path), values or {})
    options = Options(
        ModelFlags(model, base_url, api_key, local, guided, concurrency),
        judge_model=judge_model,
        cases=cases,
        budget=budget,
        seed=seed,
        tolerance=tolerance,
        results=Path(results) if results else None,
        trust=trust is True,
    )
    if html:
        page.check_target(Path(html))
    study = coverage_of(file, analysis, options, wording, bool(trim))
    _get_ready(study, path, max_cost)
    study.send(Listener())
    assert study.outcome is not None
    if html:
        coverage_page.write_page(study.outcome, analysis, study.stored, file.path.name, Path(html))
    return study.outcome.as_json()


def _get_ready(study: Study, path: AnyPath, max_cost: float | None) -> None:
    study.spend_from(Spending(max_cost))
    for warning in study.warnings:
        warnings.warn(f"{path}: {warning}", stacklevel=3)


def _check_numbers(seed: int, max_cost: float | None, **counts: int | None) -> None:
    for name, count in counts.items():
        if (count is not None or name == "repeat") and (not isinstance(count, int) or count < 1):
            raise ValueError(f"{name} must be a whole number, 1 or more, not {count!r}")
    if max_cost is not None and not (type(max_cost) in (int, float) and 0 <= max_cost < math.inf):
        raise ValueError(f"max_cost must be a number of dollars, 0 or more, not {max_cost!r}")
    if not isinstance(seed, int) or seed < 0:
        raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")


def _checked_file(path: Path, values: Mapping[str, object]) -> tuple[PromptFile, Analysis]:
    reader = reader_for(Files(), path)
    given = {name: from_json(value) for name, value in values.items()}
    analysis = Analysis(read_file(path), surroundings_of(reader)._replace(given=given))
    errors = [each for each in reader.project.diagnostics if each.severity == "error"]
    if errors := errors or [each.diagnostic for each in analysis.errors()]:
        raise PromptError(errors)
    for placed in analysis.problems():
        if placed.code == "foreign-syntax":  # no editor or terminal shows it here
            warnings.warn(f"{path}: {placed.diagnostic}", stacklevel=3)
    if unused := sorted(given.keys() - analysis.used_variables()):
        raise ValueError(f"no prompt of {path} uses `{unused[0]}`")
    return PromptFile(path, analysis.settings, analysis.prompts()), analysis
