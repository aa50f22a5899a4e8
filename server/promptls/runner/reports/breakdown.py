"""`--by COLUMN`: the rates and the best wording for each value of a column of the cases."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from promptls.language.spelling import did_you_mean, nearest
from promptls.language.tables.table import Table, plain_form
from promptls.language.variables import Origin
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.reports.cells import Cells
from promptls.runner.reports.labels import cut, distinct_labels
from promptls.runner.reports.ranking import Ranked
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import LONGEST_LABEL, points, signed
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Difference, mean_gap, pass_holm

MAX_VALUES = 200
_MOST_NAMES_LISTED = 12


class Column(NamedTuple):
    """Of the file's table of cases."""

    header: str
    values: list[str]  # of each row


def column_of(file: PromptFile, name: str) -> Column:
    """Raises RunError if the results cannot be split by it."""
    table = file.settings.table
    if table is None:
        raise RunError(f"cannot split the report by `{name}`, as the file has no table under `cases`")
    place = _place_of(name, table)
    if not any(axis.origin is Origin.CASES for prompt in file.prompts for axis in prompt.case_axes):
        raise RunError(f"cannot split the report by `{name}`, as the file uses no column of its `cases`")
    cells = (table.cell(row, place) for row in range(len(table.rows)))
    values = [cell.as_typed().strip() if cell else "" for cell in cells]
    if (count := len(set(values))) > MAX_VALUES:
        raise RunError(f"`{name}` has {count:,} values, and a report can be split by at most {MAX_VALUES}")
    return Column(table.headers[place].strip(), values)


@dataclass
class CaseGroup:
    """The cases that have one value."""

    value: str
    label: str
    report: Report  # of those cases alone
    best: Ranked | None
    lead: Difference | None = None  # over the wording that is the best in all, if this is another
    is_lead_real: bool = False

    @property
    def remark(self) -> str:
        """How its best wording stands to the one that is the best in all."""
        if self.lead is None:
            return ""
        return f"{signed(self.lead.value)} points, {'real' if self.is_lead_real else 'not proven'}"

    def as_json(self) -> dict[str, Any]:
        """An item of `by.values`."""
        report, interval = self.report, self.lead and self.lead.interval
        best = self.best and {
            **report.wording_as_json(self.best, self.best.rate),
            "lead": self.lead and points(self.lead.value),
            "lead_interval": list(map(points, interval)) if interval else None,
            "lead_is_real": self.is_lead_real,
        }
        return {
            "value": self.value,
            **report.overall.as_json(),
            **({} if report.overall.total else {"rate": None}),
            "best": best,
            "wordings": [report.wording_as_json(wording, wording.rate) for wording in report.wordings],
        }


class Breakdown:
    """One model's report in parts, in the order in which the table has their values."""

    def __init__(self, report: Report, column: Column) -> None:
        self.header = column.header
        verdicts = _verdicts_by_value(report, column)
        values = [value for value in dict.fromkeys(column.values) if value in verdicts]
        labels = distinct_labels(values, LONGEST_LABEL)
        self.parts = [
            _part(value, label, verdicts[value], report) for value, label in zip(values, labels, strict=True)
        ]
        # Each part's best had as many chances to be lucky as there are other wordings.
        chances = len(report.wordings) - 1
        p_values = [part.lead.p_value * chances if part.lead else 1 for part in self.parts]
        for part, is_real in zip(self.parts, pass_holm(p_values), strict=True):
            part.is_lead_real = is_real and not part.report.outcomes["error"]

    def as_json(self) -> dict[str, Any]:
        """The report's `by`."""
        return {"column": self.header, "values": [part.as_json() for part in self.parts]}


def _place_of(name: str, table: Table) -> int:
    places = [place for place, header in enumerate(table.headers) if header.strip() == name.strip()]
    places = places or table.columns_named.get(name) or table.columns_named.get(plain_form(name), [])
    if len(places) > 1:
        raise RunError(f"cannot split the report by `{name}`, as {len(places)} columns have that name")
    if not places:
        listed = ", ".join(cut(each, LONGEST_LABEL) for each in table.names[:_MOST_NAMES_LISTED])
        more = ", …" if len(table.names) > _MOST_NAMES_LISTED else ""
        hint = did_you_mean(nearest(name, table.names)) or f". They have {listed}{more}"
        raise RunError(f"the cases have no column `{name}` to split the report by{hint}")
    return places[0]


def _verdicts_by_value(report: Report, column: Column) -> dict[str, list[Verdict]]:
    """A row that repeats another in all but this column counts under its own value too."""
    variables, found = report.file.settings.variables, defaultdict(list)
    for verdict in report.verdicts_with_copies:
        _, _, case = report.space.locate(verdict.name)
        rows = [row for name, row in case if variables[name].origin is Origin.CASES]
        if rows:  # one of several prompts may not use the table
            found[column.values[rows[0]]].append(verdict)
    return found


def _part(value: str, label: str, verdicts: list[Verdict], whole: Report) -> CaseGroup:
    """Where it is as good, the wording that is the best in all is the part's best too."""
    report = Report(
        whole.space, whole.model_name, verdicts, (), is_guided=whole.is_guided, listing=whole.costs.listing
    )
    of_all = next((each for each in report.wordings if whole.best and each.number == whole.best.number), None)
    if report.best is None or of_all is None or of_all is report.best:
        return CaseGroup(value, label, report, report.best)
    lead = _lead(report.best, of_all, report.cells)
    if lead and lead.value <= 0:
        return CaseGroup(value, label, report, of_all)
    return CaseGroup(value, label, report, report.best, lead)


def _lead(wording: Ranked, other: Ranked, cells: Cells) -> Difference | None:
    """On the cases that they share."""

    def shares_of(index: int) -> dict[int, float]:
        is_own = cells.wording == index
        return dict(zip(cells.case[is_own].tolist(), cells.share[is_own].tolist(), strict=True))

    own, others = shares_of(wording.index), shares_of(other.index)
    gaps = [share - others[case] for case, share in own.items() if case in others]
    return mean_gap(gaps)
