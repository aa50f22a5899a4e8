"""The cheapest wording and model that cannot be told from the best."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from promptls.runner.reports.costs import REQUESTS, Cost
from promptls.runner.reports.decision import SHORT_ID, Decision
from promptls.runner.reports.ranking import Ranked
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import points, signed
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Difference, mean_gap
from promptls.runner.statistics.rates import percent

# A search leaves most wordings with a few cases, on which nothing can be told from anything.
_FEWEST_SHARED = 10
_SMALL_GAP = 0.05  # as for a group that does not matter

_ByCase = dict[Hashable, list[Verdict]]


class Contender(NamedTuple):
    """A wording on a model, against the best on the cases that they share."""

    report: Report
    wording: Ranked
    gap: Difference | None = None  # None for the best itself
    cost_ratio: float | None = None  # None if the best has no price, or is free

    @property
    def cost(self) -> Cost:
        """On all its own cases."""
        return self.report.costs.of(self.wording.index)


class Cheapest(NamedTuple):
    """That a gap is not proven does not make it small, so the gap and its interval are always told."""

    choice: Contender
    left_out: Sequence[str]  # the models with no price, or with another judge
    is_doubtful: bool  # whether the best may yet change

    def sentences(self, has_label: bool = False) -> list[str]:
        """They name the wording by its id, or by its alternatives."""
        report, wording, gap, ratio = self.choice
        cost = f"{self.choice.cost.cells[0]} for {REQUESTS:,} requests"
        start = "So far, the" if self.is_doubtful else "The"
        ending = [f"Not compared in cost: {', '.join(self.left_out)}."] if self.left_out else []
        if gap is None:
            return [
                f"{start} best is also the cheapest of those that cannot be told from it: {cost}.",
                *ending,
            ]
        short_id = report.space.id_of(wording.number)[:SHORT_ID]
        named = f"“{report.label_of(wording)}”" if has_label else f"wording {short_id}"
        name = f"{named} on {report.model}" if report.space.count > 1 else report.model
        saving = f", {percent(1 - ratio)} less on the same cases" if ratio is not None else ""
        assert gap.interval is not None
        low, high = gap.interval
        return [
            f"{start} cheapest that cannot be told from the best is {name}: {cost}{saving}.",
            f"Its gap is {signed(gap.value)} points on {gap.cases:,} shared cases "
            f"(95% interval {signed(low)} to {signed(high)}).",
            *(["That is too wide to call it as good: add cases."] if low < -_SMALL_GAP else []),
            *ending,
        ]

    def as_json(self) -> dict[str, Any]:
        """The report's `cheapest`."""
        report, wording, gap, _ = self.choice
        interval = gap and gap.interval
        return {
            "model": report.model,
            "wording": report.space.id_of(wording.number),
            **self.choice.cost.as_json(),
            "is_best": gap is None,
            "gap": gap and points(gap.value),
            "gap_interval": list(map(points, interval)) if interval else None,
            "cases": gap and gap.cases,
            "text": " ".join(self.sentences()),
        }


def cheapest_of(decision: Decision, reports: Sequence[Report]) -> Cheapest | None:
    """None if nothing passes, or nothing that has a price is near the best."""
    best = Contender(decision.report, decision.wording)
    compared, left_out = [], []
    for report in (each for each in reports if each.overall.total):
        if report.costs.price is None:
            left_out.append(f"{report.model} (no price)")
        elif report.judge_name != best.report.judge_name:
            left_out.append(f"{report.model} (another judge)")
        else:
            compared.append(report)
    if decision.status == "failing" or not compared:
        return None
    candidates = [best] if best.report in compared else []
    candidates += _near(best, compared)
    if not candidates:
        return None
    if best.cost.dollars:  # on the same cases, since a wording may have met only the short ones
        choice = min(candidates, key=lambda each: 1 if each.cost_ratio is None else round(each.cost_ratio, 9))
    else:
        choice = min(candidates, key=lambda each: each.cost.dollars or 0)
    return Cheapest(choice, left_out, bool(decision.doubt))


def _near(best: Contender, reports: Sequence[Report]) -> Iterator[Contender]:
    """Those whose gap's interval reaches 0, best first. No correction widens it, so fewer get in.

    A rival's error scores 0 and the best's is left out, so that no failed request narrows a gap.
    """
    of_best = _by_case(best.report, best.wording, with_errors=False)
    fewest = max(min(_FEWEST_SHARED, len(of_best)), 2)
    for report in reports:
        for wording in report.wordings:
            if wording is best.wording or not wording.rate.score_sum:
                continue
            own = _by_case(report, wording, with_errors=True)
            pairs = [(verdicts, of_best[case]) for case, verdicts in own.items() if case in of_best]
            gaps = [_mean_score(ours) - _mean_score(theirs) for ours, theirs in pairs]
            gap = mean_gap(gaps)
            if gap and gap.cases >= fewest and gap.interval and gap.interval[1] >= 0:
                yield Contender(report, wording, gap, _cost_ratio(report, best, pairs))


def _by_case(report: Report, wording: Ranked, with_errors: bool) -> _ByCase:
    cells, verdicts = report.cells, defaultdict(list)
    for index in report.costs.indexes_of[wording.index]:
        verdict = report.verdicts[index]
        if verdict.is_scored or (with_errors and verdict.outcome == "error"):
            verdicts[cells.identities[cells.case_of_verdict[index]]].append(verdict)
    return dict(verdicts)


def _mean_score(verdicts: Sequence[Verdict]) -> float:
    return fmean([verdict.score for verdict in verdicts])


def _cost_ratio(
    report: Report, best: Contender, pairs: Sequence[tuple[list[Verdict], list[Verdict]]]
) -> float | None:
    if not best.cost.dollars:
        return None
    own = of_best = 0.0
    for ours, theirs in pairs:
        if answered := [verdict for verdict in ours if verdict.reply.status != "error"]:
            own += fmean(map(report.costs.dollars_of, answered))
            of_best += fmean(map(best.report.costs.dollars_of, theirs))
    return own / of_best if of_best else None
