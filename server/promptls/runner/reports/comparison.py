"""The reports of one file on one or more models, and the effects that hold for all of them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from promptls.runner.gates.drop import Drop
from promptls.runner.reports.breakdown import Breakdown, Column
from promptls.runner.reports.cheapest import Cheapest, cheapest_of
from promptls.runner.reports.decision import Decision, warnings_on
from promptls.runner.reports.report import Report
from promptls.runner.reports.standings import ModelStanding, standings_of
from promptls.runner.reports.tables import EffectRow, EffectTable, points, signed
from promptls.runner.statistics.paired import Difference, pass_holm


class SharedEffect(NamedTuple):
    table: EffectTable
    row: EffectRow
    effects: list[Difference]  # for each model

    def __str__(self) -> str:
        first = next(each for each in self.table.rows if each.is_first)
        sizes = ", ".join(signed(each.value) for each in self.effects)
        return f"“{self.row.short_label}” against “{first.short_label}” ({self.table.title}): {sizes} points"


class Comparison:
    def __init__(self, reports: Sequence[Report], gated: Sequence[Report] | None = None) -> None:
        """`gated` are those that the gates of CI apply to, if not all."""
        self.reports, self.file, self.gated = reports, reports[0].file, gated or reports
        self.drops: dict[Report, Drop] = {}  # against a baseline, if there is one
        self.breakdowns: dict[Report, Breakdown] = {}  # by a column, if one was asked for
        self.results: Path | None = None  # where the replies are, unless that is beside the file
        self.unreached: Sequence[str] = ()  # the models that the run stopped before

    def split_by(self, column: Column) -> None:
        """Adds the rates and the best wording for each of its values."""
        self.breakdowns = {report: Breakdown(report, column) for report in self.reports}

    @cached_property
    def standings(self) -> list[ModelStanding]:
        """The models, best first."""
        return standings_of(self.reports)

    @property
    def ranked(self) -> list[Report]:
        """The best model first: by its best wording on the shared cases, where an error is not a pass."""
        return [each.report for each in self.standings]

    @cached_property
    def decision(self) -> Decision | None:
        """None if nothing was scored, or there is nothing to choose among."""
        leader = self.ranked[0]
        has_choice = leader.space.count > 1 or len(self.reports) > 1
        return Decision(self.standings, self.results, self.unreached) if leader.best and has_choice else None

    @cached_property
    def cheapest(self) -> Cheapest | None:
        """Of the wordings and models that cannot be told from the best. None without prices."""
        return cheapest_of(self.decision, self.ranked) if self.decision else None

    @property
    def warnings(self) -> list[str]:
        """Of a model that failed, and of judges that differ."""
        return list(warnings_on(self.standings))

    @cached_property
    def shared_effects(self) -> list[SharedEffect]:
        """Those that are significant and of one sign on every model."""
        candidates = []
        for table in self.reports[0].tables if len(self.reports) > 1 else ():
            firsts = [each.row_of.get((table.factor, table.rows[0].level)) for each in self.reports]
            for row in table.rows if all(each and each.is_first for each in firsts) else ():
                rows = (each.row_of.get((table.factor, row.level)) for each in self.reports)
                effects = [each.effect for each in rows if each and each.effect]
                if len(effects) == len(self.reports):
                    candidates.append(SharedEffect(table, row, effects))
        p_values = [
            max(each.p_value for each in effects) if len({each.value > 0 for each in effects}) == 1 else 1
            for *_, effects in candidates
        ]
        return [each for each, holds in zip(candidates, pass_holm(p_values), strict=True) if holds]

    def as_json(self) -> dict[str, Any]:
        """The first model's report, and the decision. With several, it gains all of theirs."""
        models = [
            report.as_json()
            | ({"baseline": self.drops[report].as_json()} if report in self.drops else {})
            | ({"by": self.breakdowns[report].as_json()} if report in self.breakdowns else {})
            for report in self.reports
        ]
        decision = self.decision and {**self.decision.as_json(), "warnings": self.warnings}
        choices = {"decision": decision, "cheapest": self.cheapest and self.cheapest.as_json()}
        if len(models) == 1:
            return {**models[0], **choices}
        shared = [
            {
                "title": table.title,
                **table.place,
                "label": row.rate.label,
                "effects": [points(each.value) for each in effects],
            }
            for table, row, effects in self.shared_effects
        ]
        return {**models[0], **choices, "models": models, "shared_effects": shared}
