"""Whether outcomes that are not known could make another wording the best."""

from collections import Counter
from collections.abc import Iterable, Sequence

from promptls.language.expansion.variants import VariantsOfCases
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile, Spot, VariantPlace
from promptls.runner.reports.report import Report
from promptls.runner.results.record import Asked, ModelRun, Record
from promptls.runner.scoring.scorer import Verdict

NOT_RUN = (
    "The file has changed since its last run, in a way that could change the best wording. Run it again."
)
_STOPPED = "The run stopped, and what it did not send could change the best wording."
_SEARCH_STOPPED = "The search stopped before it had a winner. The same command goes on with it."
_MARGIN = 1e-9


def doubt_of(
    report: Report, record: Record | None, run: ModelRun, verdicts: Sequence[Verdict], only: int | None
) -> str | None:
    """Why the best wording cannot be shipped unseen. `verdicts` has the copies of a case too."""
    if report.best is None or report.space.count < 2:
        return None
    # Replies of other runs, which the search had no use for, may lack this judge's verdict.
    is_clean_search = report.is_search and bool(run.outcomes) and not run.has_unknown_outcomes
    if not is_clean_search and _could_change_the_best(report):
        errors = report.outcomes["error"]
        return f"{errors:,} of the outcomes are unknown, and could change the best wording. Run it again."
    if record is None or report.covered == report.space.variant_count:
        return None
    if run.is_search and run.ended != "finished":
        return _SEARCH_STOPPED
    if run.is_search:
        return None if report.is_search and record.matrix == report.file.matrix_digest else NOT_RUN
    asked = record.asked if only is None else record.asked._replace(only=only)
    unanswered = _unanswered(report.file, asked, verdicts)
    if unanswered is not None and not _could_change_the_best(report, unanswered):
        return None
    return NOT_RUN if run.ended == "finished" else _STOPPED


def is_unfinished(report: Report) -> bool:
    """Whether requests that were never sent could give its model another best wording."""
    return report.doubt in (NOT_RUN, _STOPPED, _SEARCH_STOPPED)


def lacks_replies(report: Report, record: Record, run: ModelRun, verdicts: Sequence[Verdict]) -> bool:
    """Whether the last run's command has more to send, since it stopped or the file has changed."""
    if report.covered == report.space.variant_count:
        return False
    if run.is_search:
        return not report.is_search or record.matrix != report.file.matrix_digest
    return _unanswered(report.file, record.asked, verdicts) != []


def _unanswered(file: PromptFile, asked: Asked, verdicts: Sequence[Verdict]) -> list[Spot] | None:
    """What the same command would send now. None if it could not be run."""
    if asked.only is not None and asked.only >= len(file.prompts):
        return None
    variants = VariantsOfCases(file.prompts, asked.cases, asked.seed, asked.only)
    if min(asked.sample or variants.count, variants.count) > MAX_REQUESTS:
        return None
    answered = {(verdict.name.prompt, verdict.name.variant) for verdict in verdicts}
    return [Spot(*place) for place in variants.places(asked.sample, asked.seed) if place not in answered]


def _could_change_the_best(report: Report, unanswered: Iterable[VariantPlace] = ()) -> bool:
    """The unknown are the errors, and `unanswered`: the requests that the run needs and has no reply to."""
    space, cells = report.space, report.cells
    if report.best is None or space.count < 2:
        return False
    unknown = Counter(space.locate(place)[0] for place in unanswered)
    errors = (index for index, verdict in enumerate(report.verdicts) if verdict.outcome == "error")
    unknown.update(cells.wordings[cells.wording_of_verdict[index]] for index in errors)
    if not unknown:
        return False
    known = {wording.number: (wording.rate.score_sum, wording.rate.total) for wording in report.wordings}

    def bounds(wording: int) -> tuple[float, float]:
        passed, total = known.get(wording, (0, 0))
        count = max(total + unknown[wording], 1)
        return passed / count, (passed + unknown[wording]) / count

    best = report.best.number
    # Between two wordings whose outcomes are all known, nothing is left to change.
    rivals = known.keys() | unknown.keys() if unknown[best] else unknown.keys()
    return any(bounds(rival)[1] > bounds(best)[0] + _MARGIN for rival in rivals - {best})
