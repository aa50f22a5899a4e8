"""The plain data of one coverage run, and its JSON, which is both the output and the stored row.

A `measuring.Coverage` makes one. It is a `Study`, as an `Experiment` is, so the editor's worker starts it
alike. `subject.best_wording` gives the wording's number in its prompt, and any doubt of it:

    coverage = Coverage(file, analysis, wording, Options(only=prompt, trust=...), trims=False)
    coverage.warnings, coverage.workloads(), estimate_of(coverage)
    coverage.send(listener)  # after a RunError too, it leaves a record
    outcome = coverage.outcome  # None if nothing came

An outcome is old once its `fingerprint` differs from `subject.coverage_fingerprint` of the file.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Self, get_args

from promptls.language.reply import Reply
from promptls.runner.results.names import RequestName
from promptls.runner.results.store import Stored
from promptls.runner.statistics.finding import Finding
from promptls.syntax.text import Position, Range

FINDINGS: tuple[Finding, ...] = get_args(Finding)


class NamedCase(NamedTuple):
    number: int  # among its prompt's cases, from 0
    name: str  # its id, or the shortest values that tell it from the others


class CoverageTrial(NamedTuple):
    """One case, sent with some units left out."""

    request: RequestName | None  # None if no message was left to send
    left_out: Sequence[int]  # the places of those units
    score: float  # without a `score`, 1 for a pass and 0 for a failure
    reason: str  # why it fell short, or empty

    def reply_in(self, stored: Stored) -> Reply | None:
        result = self.request and stored.about.probed(self.request.key, stored.results)
        return result.reply if result else None


class CaseEvidence(NamedTuple):
    case: NamedCase
    with_it: CoverageTrial
    without_it: CoverageTrial


class CoveredUnit(NamedTuple):
    path: str | None  # a fragment's, from the prompt's folder
    range: Range
    text: str
    finding: Finding
    needed_by: Sequence[CaseEvidence] = ()
    breaks: Sequence[CaseEvidence] = ()  # a needed unit may also break other cases
    twins: Sequence[int] = ()  # the places of the units that say the same

    @property
    def cases(self) -> Sequence[CaseEvidence]:
        return self.breaks if self.finding == "harmful" else self.needed_by


class PairedChange(NamedTuple):
    """In points."""

    points: float
    interval: tuple[float, float] | None  # at 95%. One case gives none
    cases: int


class TrimOutcome(NamedTuple):
    """Of a prompt that has a verdict on every case."""

    source: str  # the file that was tested
    left_out: Sequence[int]  # the places of units
    put_back: Sequence[int]
    broken: Sequence[CaseEvidence]  # with the whole prompt, and with the trimmed one
    tokens_before: int  # of input, in a mean request
    tokens_after: int
    are_tokens_counted: bool  # by the server, and not guessed from lengths
    change: PairedChange | None
    from_harmful: PairedChange | None
    from_the_rest: PairedChange | None
    is_pinned: bool  # the source has one wording of a matrix
    written_out: Sequence[str]  # the fragments that lost a unit, and so stand in the source


class CoverageOutcome(NamedTuple):
    ended: Literal["finished", "stopped"]
    model: str
    prompt: int  # from 0
    wording: int  # in that prompt, from 0
    wording_id: str
    fingerprint: str
    seed: int
    budget: int
    requests: int  # of the budget, stored or not. Both count a judge's
    failed_requests: int  # or those that could not be scored. No finding rests on them
    case_count: int
    passing: int  # cases, with the whole prompt
    units: Sequence[CoveredUnit]
    unstable: Sequence[NamedCase] = ()
    never_passing: Sequence[NamedCase] = ()
    trim: TrimOutcome | None = None
    notes: Sequence[str] = ()  # sentences
    is_of_a_sample: bool = False  # `--cases` left some cases out

    def count_of(self, finding: Finding) -> int:
        return sum(unit.finding == finding for unit in self.units)

    def as_json(self) -> dict[str, Any]:
        """Lines, columns, cases, units and the prompt count from 1."""
        return self._asdict() | {
            "prompt": self.prompt + 1,
            "wording": self.wording + 1,
            "units": [_unit_as_json(place, unit) for place, unit in enumerate(self.units)],
            "unstable": list(map(_case_as_json, self.unstable)),
            "never_passing": list(map(_case_as_json, self.never_passing)),
            "trim": self.trim and _trim_as_json(self.trim),
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        """Fields that a later release adds are passed over. Raises ValueError."""
        try:
            unit_count = len(row["units"])
            return cls(
                "finished" if row["ended"] == "finished" else "stopped",
                str(row["model"]),
                int(row["prompt"]) - 1,
                int(row["wording"]) - 1,
                str(row["wording_id"]),
                str(row["fingerprint"]),
                **{name: int(row[name]) for name in _COUNTS},
                units=[_unit_from_json(unit, unit_count) for unit in row["units"]],
                unstable=list(map(_case_from_json, row["unstable"])),
                never_passing=list(map(_case_from_json, row["never_passing"])),
                trim=_trim_from_json(row["trim"], unit_count) if row["trim"] else None,
                notes=list(map(str, row["notes"])),
                is_of_a_sample=bool(row.get("is_of_a_sample")),
            )
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise ValueError("this record of a coverage run is damaged") from None


_COUNTS = "seed", "budget", "requests", "failed_requests", "case_count", "passing"
_CHANGES = "change", "from_harmful", "from_the_rest"


def last_outcomes(stored: Stored) -> dict[int, CoverageOutcome]:
    """The last of each prompt, by its number then, oldest first. A damaged record is passed over.

    A run that stopped does not replace one that finished, unless the prompt has changed.
    """
    found: dict[int, CoverageOutcome] = {}
    for row in reversed(stored.about.coverage_records):
        with suppress(ValueError):
            outcome = CoverageOutcome.from_json(row)
            later = found.setdefault(outcome.prompt, outcome)
            is_fuller = (outcome.ended, later.ended) == ("finished", "stopped")
            if is_fuller and _subject_of(outcome) == _subject_of(later):
                found[outcome.prompt] = outcome
    return dict(reversed(found.items()))


def _subject_of(outcome: CoverageOutcome) -> object:
    return outcome.fingerprint, outcome.wording_id, [(unit.path, unit.text) for unit in outcome.units]


def _unit_as_json(place: int, unit: CoveredUnit) -> dict[str, Any]:
    start, end = unit.range
    return {
        "number": place + 1,
        "path": unit.path,
        "line": start.line + 1,
        "column": start.column + 1,
        "end_line": end.line + 1,
        "end_column": end.column + 1,
        "text": unit.text,
        "finding": unit.finding,
        "cases": list(map(_evidence_as_json, unit.cases)),
        "also_breaks": list(map(_evidence_as_json, () if unit.finding == "harmful" else unit.breaks)),
        "twins": _from_one(unit.twins),
    }


def _unit_from_json(row: Mapping[str, Any], unit_count: int) -> CoveredUnit:
    start, end = (Position(int(row[f"{at}line"]) - 1, int(row[f"{at}column"]) - 1) for at in ("", "end_"))
    cases, others = (
        [_evidence_from_json(each, unit_count) for each in row[name]] for name in ("cases", "also_breaks")
    )
    finding = FINDINGS[FINDINGS.index(row["finding"])]
    needed_by, breaks = ([], cases) if finding == "harmful" else (cases, others)
    path, twins = None if row["path"] is None else str(row["path"]), _places(row["twins"], unit_count)
    return CoveredUnit(path, Range(start, end), str(row["text"]), finding, needed_by, breaks, twins)


def _case_as_json(case: NamedCase) -> dict[str, Any]:
    return {"case": case.number + 1, "name": case.name}


def _case_from_json(row: Mapping[str, Any]) -> NamedCase:
    return NamedCase(int(row["case"]) - 1, str(row["name"]))


def _evidence_as_json(evidence: CaseEvidence) -> dict[str, Any]:
    def of(trial: CoverageTrial) -> dict[str, Any]:
        request = trial.request and str(trial.request)
        return trial._asdict() | {"request": request, "left_out": _from_one(trial.left_out)}

    trials = {"with_it": of(evidence.with_it), "without_it": of(evidence.without_it)}
    return _case_as_json(evidence.case) | trials


def _evidence_from_json(row: Mapping[str, Any], unit_count: int) -> CaseEvidence:
    def of(trial: Mapping[str, Any]) -> CoverageTrial:
        request = RequestName.parse(trial["request"]) if trial["request"] else None
        left_out = _places(trial["left_out"], unit_count)
        return CoverageTrial(request, left_out, float(trial["score"]), str(trial["reason"]))

    return CaseEvidence(_case_from_json(row), of(row["with_it"]), of(row["without_it"]))


def _trim_as_json(trim: TrimOutcome) -> dict[str, Any]:
    def of(change: PairedChange | None) -> dict[str, Any] | None:
        return change and change._asdict() | {"interval": change.interval and list(change.interval)}

    return trim._asdict() | {
        "left_out": _from_one(trim.left_out),
        "put_back": _from_one(trim.put_back),
        "broken": list(map(_evidence_as_json, trim.broken)),
        **{name: of(getattr(trim, name)) for name in _CHANGES},
        "written_out": list(trim.written_out),
    }


def _trim_from_json(row: Mapping[str, Any], unit_count: int) -> TrimOutcome:
    def of(change: Mapping[str, Any] | None) -> PairedChange | None:
        if change is None:
            return None
        ends = change["interval"]
        interval = (float(ends[0]), float(ends[1])) if ends else None
        return PairedChange(float(change["points"]), interval, int(change["cases"]))

    change, from_harmful, from_the_rest = (of(row[name]) for name in _CHANGES)
    return TrimOutcome(
        str(row["source"]),
        _places(row["left_out"], unit_count),
        _places(row["put_back"], unit_count),
        [_evidence_from_json(each, unit_count) for each in row["broken"]],
        int(row["tokens_before"]),
        int(row["tokens_after"]),
        bool(row["are_tokens_counted"]),
        change,
        from_harmful,
        from_the_rest,
        bool(row["is_pinned"]),
        list(map(str, row["written_out"])),
    )


def _from_one(places: Sequence[int]) -> list[int]:
    return [place + 1 for place in places]


def _places(numbers: Sequence[Any], unit_count: int) -> list[int]:
    places = [int(number) - 1 for number in numbers]
    if not all(0 <= place < unit_count for place in places):
        raise ValueError
    return places
