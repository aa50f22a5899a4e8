"""The wording that `pin` and `coverage` work on: the one that is named, or the best in the results."""

from pathlib import Path
from typing import NamedTuple

from promptls.runner.evaluation import Evaluation, Overrides
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import MAX_REQUESTS
from promptls.runner.planning.space import Space
from promptls.runner.python.trust import keeper
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.report import Report
from promptls.runner.results import rows
from promptls.runner.results.store import read_stored


class Consulted(NamedTuple):
    """Which results to go by."""

    results: Path | None = None
    trust: bool = False
    model: str | None = None
    guided: bool | None = None
    only: int | None = None  # one prompt of the file, from 0


def stored_comparison(space: Space, consulted: Consulted) -> Comparison:
    """Of the model that is named, or else of all those of the last run. Raises RunError."""
    path = consulted.results or space.file.beside(rows.SUFFIX)
    try:
        choices = Overrides(guided=consulted.guided, only=consulted.only)
        stored = read_stored([path])
        keep = keeper(space.file, consulted.trust, [path], stored)
        evaluation = Evaluation(space.file, stored, choices, keep)
        if model := consulted.model or space.file.settings.model:
            return Comparison([evaluation.report(model)])
        return evaluation.comparison()
    except FileNotFoundError:
        raise RunError(f"there are no results in {path}. Run the file first, or pass --wording ID") from None


def best_in(report: Report) -> int:
    """The wording's number. Raises RunError."""
    if report.best:
        return report.best.number
    has_reply = any(each.outcome == "error" and each.reply.status == "ok" for each in report.verdicts)
    cause = "no reply can be scored" if has_reply else "every stored request failed"
    if report.outcomes["unlabelled"]:
        cause = "no case with a reply has an `answer`"
    raise RunError(f"{cause}, so no wording is the best")


def wording_named(start: str, space: Space, consulted: Consulted) -> int:
    """By the start of its id. Among too many to list, it must have been run. Raises RunError."""
    is_small = space.count <= MAX_REQUESTS
    wordings = (
        range(space.count) if is_small else stored_comparison(space, consulted).ranked[0].cells.wordings
    )
    found = [each for each in wordings if space.id_of(each).startswith(start.lower())]
    if len(found) != 1:
        count = f"{len(found)} wordings have" if found else "no wording has"
        raise RunError(
            f"{count} an id that starts with {start}. A report and `expand --format jsonl` give the ids"
        )
    return found[0]
