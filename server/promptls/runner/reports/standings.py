"""The models, best first, each by its best wording on the cases that they share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from promptls.runner.reports.report import Report
from promptls.runner.statistics.rates import Rate

_Replies = dict[Hashable, list[bool]]  # for each case, whether each reply passed


class Standing(NamedTuple):
    """`rate` is of the model's best wording on the shared cases. In it, an error is not a pass."""

    report: Report
    rate: Rate


def standings_of(reports: Sequence[Report]) -> list[Standing]:
    """A tie goes to the model that was named first. One with no scored reply comes last."""
    replies = {report: _replies_to_the_best(report) for report in reports if report.overall.total}
    shared = [
        case for case in next(iter(replies.values()), {}) if all(case in each for each in replies.values())
    ]
    standings = []
    for report in reports:
        own = replies.get(report, {})
        passes = [has_passed for case in shared or own for has_passed in own.get(case, ())]
        standings.append(Standing(report, Rate(report.model, sum(passes), len(passes))))
    return sorted(standings, key=lambda each: (not each.rate.total, -each.rate.share))


def _replies_to_the_best(report: Report) -> _Replies:
    cells, best = report.cells, report.best or report.wordings[0]
    replies: _Replies = defaultdict(list)
    for index in (cells.wording_of_verdict == best.index).nonzero()[0].tolist():
        verdict = report.verdicts[index]
        if verdict.is_scored or verdict.outcome == "error":
            replies[cells.identities[cells.case_of_verdict[index]]].append(verdict.has_passed)
    return dict(replies)
