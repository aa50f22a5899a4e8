"""A coverage run as one HTML page, which loads nothing: the source, and under each unit its cases."""

from collections.abc import Collection
from functools import partial
from itertools import groupby
from pathlib import Path

from promptls.analysis.codes import IF_UNNEEDED
from promptls.analysis.file import Analysis
from promptls.runner.coverage.listing import listings, unit_names
from promptls.runner.coverage.outcome import FINDINGS, CoverageOutcome, CoverageTrial
from promptls.runner.reports.page import (
    MAX_REPLY_CHARACTERS,
    shortened,
    text_with_calls,
    write_from_template,
)
from promptls.runner.results.store import Stored

SUFFIX = ".coverage.html"
# The units that have cases share the page's pairs of replies. Any further case is only named.
MAX_PAIRS, MIN_PAIRS_OF_A_UNIT = 1000, 5


def write_page(outcome: CoverageOutcome, analysis: Analysis, stored: Stored, name: str, path: Path) -> None:
    """`analysis` is of the file as it was run, and `name` is that file's. Raises OSError or RunError."""
    with_cases = sum(bool(unit.needed_by or unit.breaks) for unit in outcome.units)
    write_from_template(
        "coverage/page.html",
        path,
        outcome=outcome,
        name=name,
        listings=listings(outcome, analysis),
        unit_names=unit_names(outcome.units),
        is_of_a_matrix=analysis.prompts()[outcome.prompt].wording_count > 1,
        is_graded=bool(analysis.settings.score),
        most_pairs=max(MAX_PAIRS // max(with_cases, 1), MIN_PAIRS_OF_A_UNIT),
        findings=FINDINGS,
        if_unneeded=IF_UNNEEDED,
        reply_text=partial(_reply_text, stored),
        other_units=_other_units,
        runs_of=partial(_runs_of, outcome),
    )


def _reply_text(stored: Stored, trial: CoverageTrial) -> str | None:
    reply = trial.reply_in(stored)
    if reply is None:
        return None
    text = text_with_calls(reply)
    return shortened(text) if len(text) > MAX_REPLY_CHARACTERS else text


def _other_units(
    with_it: CoverageTrial, without_it: CoverageTrial, tested: Collection[int]
) -> tuple[set[int], ...]:
    """Those left out of both trials, of the first alone, and of the second alone."""
    first, second = (set(trial.left_out).difference(tested) for trial in (with_it, without_it))
    return first & second, first - second, second - first


def _runs_of(outcome: CoverageOutcome, places: Collection[int]) -> list[list[int]]:
    """Units that follow each other in one file."""
    runs = groupby(
        enumerate(sorted(places)),
        key=lambda counted: (counted[1] - counted[0], outcome.units[counted[1]].path),
    )
    return [[place for _, place in run] for _, run in runs]
