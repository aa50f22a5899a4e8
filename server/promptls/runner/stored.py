"""A report from replies that are on disk: a run's results, or a batch's output."""

import os
from collections.abc import Sequence
from pathlib import Path

from promptls.runner import batch
from promptls.runner.model import RunError
from promptls.runner.prompt_file import PromptFile
from promptls.runner.report import Report
from promptls.runner.request import settings_digest
from promptls.runner.results import Result, latest, read_results
from promptls.runner.scoring import Judge


def stored_report(
    file: PromptFile, judge: Judge, paths: Sequence[Path], model: str | None
) -> tuple[Report, bool]:
    """Of one model: the named one, the file's, or the last. Also whether it answers for the whole file."""
    torn: list[str] = []
    results = list(latest(each for path in paths for each in read_results(path, torn)).values())
    wanted = model or file.settings.model
    of_wanted = _of_model(results, wanted, file.path.parent) if wanted else results
    results = of_wanted if model or of_wanted else results
    if not results:
        raise RunError(f"there are no results of the model {model}" if model else "there are no results")
    plain, guided = (settings_digest(file.settings, is_guided) for is_guided in (False, True))
    current = [
        (each, variant)
        for each in results
        if each.name.key.setup.settings in (plain, guided) and (variant := file.find(each.name))
    ]
    if not current:
        raise RunError("every result is for another prompt or `config` than the file has now")
    answered = [each for each, _ in current if each.reply.status != "error"] or [current[-1][0]]
    setup = answered[-1].name.key.setup
    shown = [(each, variant) for each, variant in current if each.name.key.setup == setup]

    notes = [f"{place} is cut off, and was left out." for place in torn]
    if stale := len(results) - len(current):
        notes.append(f"Results left out, as the prompt or its config has changed: {stale:,}.")
    if others := len(current) - len(shown):
        notes.append(f"Results left out, as they are from another model or mode: {others:,}. See --model.")
    if not of_wanted:
        notes.append(f"There are no results of the file's model, {wanted}.")
    if (covered := len({variant.id for _, variant in shown})) < file.variants.count:
        notes.append(f"The results cover only {covered:,} of the file's variants.")
    name = (answered[-1].model or model or "unnamed model") + ", guided" * (setup.settings != plain)
    verdicts = (judge.verdict(variant, each.name.key.repeat, each.reply) for each, variant in shown)
    return Report(file, name, verdicts, notes), bool(of_wanted) and covered == file.variants.count


def _of_model(results: list[Result], name: str, folder: Path) -> list[Result]:
    """A batch's output may spell the name with a date, so its requests are known by their digest."""
    names = name, os.path.join(folder, name)
    digests = {
        batch.model_digest(name),
        *(each.name.key.setup.model for each in results if each.model in names),
    }
    return [each for each in results if each.name.key.setup.model in digests]
