"""What the last coverage runs say of a file as it is now, as the JSON that `ide.coverage_places` reads."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from promptls.analysis.file import Analysis
from promptls.language.diagnostic import PromptError
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.relocating import anchor_at, likeliest_prompt
from promptls.rewriting.units import Unit, Units
from promptls.runner.coverage.outcome import CoverageOutcome, CoveredUnit, last_outcomes
from promptls.runner.coverage.subject import coverage_fingerprint
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.results.store import Stored, read_stored
from promptls.runner.worker.places import results_path
from promptls.runner.worker.preparing import prompt_file_of
from promptls.syntax.text import Source
from promptls.workspace.analyses import Analyses
from promptls.workspace.bounds import within_bounds
from promptls.workspace.files import Files, real_path

Json = dict[str, Any]


def of_file(file: PromptFile, analysis: Analysis, stored: Stored | None) -> list[Json]:
    """One for each prompt that was measured, oldest first."""
    found = []
    for outcome in last_outcomes(stored).values() if stored and file.prompts else ():
        with suppress(Unwritable):  # it was edited into a prompt that has no units
            found.append(_measured(file, analysis, outcome))
    return found


def of_fragment(fragment: Path, includers: Iterable[Path], files: Files) -> list[Json]:
    """Only the fragment's units, which lose their `path`."""
    analyses, found = Analyses(files, ()), []
    for path in includers:
        with suppress(PromptError, RunError, OSError):  # that includer shows its own errors
            analysis = analyses.of(path)
            for prompt in of_file(prompt_file_of(path, analysis), analysis, stored_beside(path)):
                units = [
                    unit | {"path": None}
                    for unit in prompt["units"]
                    if unit["path"] and real_path(path.parent / unit["path"]) == real_path(fragment)
                ]
                found.append(prompt | {"units": units, "trim": None, "includer": path.name})
    return found


def stored_beside(path: Path) -> Stored | None:
    try:
        return read_stored([within_bounds(results_path(path))])
    except FileNotFoundError:
        return None


def _measured(file: PromptFile, analysis: Analysis, outcome: CoverageOutcome) -> Json:
    texts = [unit.text for unit in outcome.units if unit.path is None]
    number = likeliest_prompt(analysis, texts, outcome.prompt)
    wording = outcome.wording if outcome.wording < file.prompts[number].wording_count else 0
    units = Units(analysis, number, wording, _model_to_pin(file, outcome))
    is_current = list(map(_reading, units.all)) == list(map(_reading, outcome.units))
    is_current = is_current and outcome.fingerprint == coverage_fingerprint(file, number)
    fragments = (analysis.settings.fragments[name] for name in analysis.used_fragments())
    sources = {None: analysis.source} | {each.shown_path: Source(each.file.text) for each in fragments}
    return {
        "number": number,
        "model": outcome.model,
        "is_old": not is_current,
        "is_of_a_sample": outcome.is_of_a_sample,
        "units": [
            {
                "path": unit.path,
                "anchor": anchor_at(sources[unit.path], unit.range),
                "finding": tested.finding,
                "needed_by": [each.case.name for each in tested.needed_by],
                "breaks": [each.case.name for each in tested.breaks],
                "twins": [outcome.units[place].text for place in tested.twins],
            }
            for unit, tested in _paired(units.all, outcome.units)
        ],
        "trim": _trim(units, outcome) if is_current and not outcome.is_of_a_sample else None,
    }


def _model_to_pin(file: PromptFile, outcome: CoverageOutcome) -> str | None:
    """Of several in the file, that which `--model` chose."""
    return file.as_listed(outcome.model) if len(file.settings.models) > 1 else None


def _reading(unit: Unit | CoveredUnit) -> tuple[str | None, str]:
    return unit.path, unit.text


def _paired(units: Sequence[Unit], tested: Sequence[CoveredUnit]) -> Iterator[tuple[Unit, CoveredUnit]]:
    """Units that read alike keep their order. If one has come or gone, none can be told from the others."""
    counts = Counter(map(_reading, units))
    alike: dict[tuple[str | None, str], deque[CoveredUnit]] = defaultdict(deque)
    for tested_unit in tested:
        alike[_reading(tested_unit)].append(tested_unit)
    kept = {reading for reading, group in alike.items() if len(group) == counts[reading]}
    return ((unit, alike[_reading(unit)].popleft()) for unit in units if _reading(unit) in kept)


def _trim(units: Units, outcome: CoverageOutcome) -> Json | None:
    """It is written anew, since the record's source lacks the comments that were added since."""
    if not (trim := outcome.trim):
        return None
    return {
        "source": units.without(trim.left_out).source.text,
        "left_out": len(trim.left_out),
        "broken": len(trim.broken),
        "is_pinned": trim.is_pinned,
        "written_out": len(trim.written_out),
    }
