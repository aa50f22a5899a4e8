"""The models, best first, each by its best wording on the cases that they share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import points, signed
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Difference, mean_gap, pass_holm
from promptls.runner.statistics.rates import Grades, Rate

_ByCase = dict[Hashable, list[Verdict]]


@dataclass
class ModelStanding:
    """A model with its best wording. In `rate` and `gap`, an error is not a pass."""

    report: Report
    rate: Rate  # on the cases that the models share
    gap: Difference | None = None  # to the best model, so at most 0
    is_beaten: bool = False  # in a corrected paired test, even if all its errors would have passed
    could_lead: bool = False  # if its errors would have passed

    @property
    def has_failed(self) -> bool:
        """Whether none of its replies could be scored."""
        return not self.report.overall.total

    @property
    def errors(self) -> int:
        """Among all its requests."""
        return self.report.outcomes["error"]

    @property
    def gap_cells(self) -> tuple[str, str]:
        """The gap in points, and its interval."""
        if self.gap is None:
            return "", ""
        return signed(self.gap.value), " to ".join(map(signed, self.gap.interval or ()))

    def as_json(self) -> dict[str, Any]:
        """A row of the decision's `ranking`."""
        report, interval = self.report, self.gap and self.gap.interval
        return {
            "model": report.model,
            "wording": report.best and report.space.id_of(report.best.number),
            "passed": self.rate.passed,
            "total": self.rate.total,
            **({"score": self.rate.score} if self.rate.grades else {}),
            "errors": self.errors,
            "failed": self.has_failed,
            "judge": report.judge_name,
            "gap": self.gap and points(self.gap.value),
            "gap_interval": list(map(points, interval)) if interval else None,
            "beaten": self.is_beaten,
        }


def standings_of(reports: Sequence[Report]) -> list[ModelStanding]:
    """A tie goes to the model that was named first. One with no scored reply comes last."""
    verdicts = {report: _verdicts_of_the_best(report) for report in reports if report.overall.total}
    of_any = next(iter(verdicts.values()), {})
    shared = [case for case in of_any if all(case in each for each in verdicts.values())]
    standings = []
    for report in reports:
        own = verdicts.get(report, {})
        counted = [verdict for case in shared or own for verdict in own.get(case, ())]
        grades = Grades(sum(verdict.score for verdict in counted)) if report.cells.is_graded else None
        passed = sum(verdict.has_passed for verdict in counted)
        standings.append(ModelStanding(report, Rate(report.model, passed, len(counted), grades=grades)))
    standings.sort(key=lambda each: (each.has_failed, -each.rate.score))
    if shared:
        by_case = {report: [own[case] for case in shared] for report, own in verdicts.items()}
        _compare(standings[0], [each for each in standings[1:] if not each.has_failed], by_case)
    return standings


def _verdicts_of_the_best(report: Report) -> _ByCase:
    cells, best = report.cells, report.best or report.wordings[0]
    verdicts: _ByCase = defaultdict(list)
    for index in (cells.wording_of_verdict == best.index).nonzero()[0].tolist():
        verdict = report.verdicts[index]
        if verdict.is_scored or verdict.outcome == "error":
            verdicts[cells.identities[cells.case_of_verdict[index]]].append(verdict)
    return dict(verdicts)


def _compare(
    leader: ModelStanding, rivals: Sequence[ModelStanding], by_case: dict[Report, list[list[Verdict]]]
) -> None:
    """Fills in the rivals. The leader had as many chances to be lucky as it has wordings."""
    chances = sum(bool(each.rate.total) for each in leader.report.wordings)
    of_leader = _scores(by_case[leader.report], of_an_error=0)
    p_values = []
    for rival in rivals:
        report = rival.report
        rival.gap = _gap(_scores(by_case[report], of_an_error=0), of_leader)
        at_best = _gap(_scores(by_case[report], of_an_error=1), of_leader)
        rival.could_lead = at_best.value > max(rival.gap.value, 0)
        is_comparable = report.judge_name == leader.report.judge_name and not report.doubt
        p_values.append(at_best.p_value * chances if is_comparable and at_best.value < 0 else 1)
    for rival, is_beaten in zip(rivals, pass_holm(p_values), strict=True):
        rival.is_beaten = is_beaten


def _scores(cases: Sequence[Sequence[Verdict]], of_an_error: float) -> list[float]:
    return [
        fmean([verdict.score if verdict.is_scored else of_an_error for verdict in case]) for case in cases
    ]


def _gap(shares: Sequence[float], of_leader: Sequence[float]) -> Difference:
    gaps = [own - other for own, other in zip(shares, of_leader, strict=True)]
    difference = mean_gap(gaps)
    assert difference is not None
    return difference
