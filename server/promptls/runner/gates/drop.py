"""How a run differs from its baseline, and whether that fails the gate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from promptls.language.variables import Json
from promptls.runner.reports.tables import points, signed
from promptls.runner.statistics.paired import Difference, mean_gap

_MOST_LISTED = 20
_MARGIN = 1e-9


class Pairs(NamedTuple):
    """The rate of each case that both runs have, then and now, by its index in the report's Cells."""

    over: str  # which wordings, for people to read
    rates: Mapping[int, tuple[float, float]]
    are_scores: bool = False

    @property
    def change(self) -> Difference:
        gaps = [now - then for then, now in self.rates.values()]
        change = mean_gap(gaps)
        assert change is not None  # there is at least one pair
        return change

    @property
    def is_significant_drop(self) -> bool:
        interval = self.change.interval
        return interval is not None and interval[1] < 0

    @property
    def has_halved(self) -> bool:
        """Too few cases to be significant may still all break."""
        then, now = (sum(rates[side] for rates in self.rates.values()) for side in (0, 1))
        return then > 0 and now <= then / 2 + _MARGIN

    @property
    def broken(self) -> dict[int, float]:
        """The cases that pass less often or score less, each with its change."""
        return {case: now - then for case, (then, now) in self.rates.items() if now < then - _MARGIN}


class Broken(NamedTuple):
    name: str  # its id, or the shortest values that tell it from the other cases
    reason: str
    values: dict[str, Json]


class Drop(NamedTuple):
    """`pairs` has the comparison that came out worst first."""

    pairs: Sequence[Pairs]
    broken: Sequence[Broken]  # worst first
    unpaired: int  # cases of the gated run
    has_record: bool
    max_broken: int | None = None
    is_model_changed: bool = False  # under the same name

    @property
    def failures(self) -> list[str]:
        """Why the gate fails. Empty if it holds."""
        is_past_the_limit = self.max_broken is not None and len(self.broken) > self.max_broken
        measured = "The mean score" if self.pairs[0].are_scores else "The passing cases"
        reasons = {
            "That is a significant drop.": any(pairs.is_significant_drop for pairs in self.pairs),
            f"{measured} fell by half or more.": any(pairs.has_halved for pairs in self.pairs),
            f"More cases broke than the {self.max_broken} that --max-broken allows.": is_past_the_limit,
        }
        return [reason for reason, holds in reasons.items() if holds]

    def lines(self) -> Iterator[str]:
        worst, *others = self.pairs
        verdict = " ".join(self.failures) or "That is no significant drop."
        yield f"Against the baseline: {_described(worst, is_one_of_several=bool(others))}. {verdict}"
        yield from (f"  And {_described(pairs, is_one_of_several=True)}." for pairs in others)
        if self.unpaired:
            yield f"  Cases that the baseline lacks, and that are not compared: {self.unpaired:,}."
        if not self.has_record:
            yield "  The baseline has no record of its runs, so its last replies count. Run it again for one."
        if self.is_model_changed:
            yield "  The baseline had this model from another server, or in another version or precision."
        yield from (f"  Broke: {case.name} ({case.reason})" for case in self.broken[:_MOST_LISTED])
        if len(self.broken) > _MOST_LISTED:
            yield f"  and {len(self.broken) - _MOST_LISTED:,} more"

    def as_json(self) -> dict[str, Any]:
        return {
            **_change_as_json(self.pairs[0]),
            "dropped": bool(self.failures),
            "reasons": self.failures,
            "comparisons": [{"over": pairs.over, **_change_as_json(pairs)} for pairs in self.pairs],
            "unpaired": self.unpaired,
            "has_record": self.has_record,
            "model_changed": self.is_model_changed,
            "by_score": self.pairs[0].are_scores,
            "broken": [case.values for case in self.broken],
            "broken_cases": [{"name": case.name, "reason": case.reason} for case in self.broken],
        }


def _described(pairs: Pairs, is_one_of_several: bool) -> str:
    change = pairs.change
    interval = change.interval
    spread = f"95% interval {' to '.join(map(signed, interval))}" if interval else "one case settles nothing"
    over = f", over {pairs.over}" if is_one_of_several else ""
    return f"{signed(change.value)} points on {change.cases:,} shared cases ({spread}){over}"


def _change_as_json(pairs: Pairs) -> dict[str, Any]:
    change = pairs.change
    interval = change.interval and list(map(points, change.interval))
    return {"change": points(change.value), "interval": interval, "cases": change.cases}
