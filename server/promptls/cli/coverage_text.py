"""A coverage run, for people."""

from collections.abc import Iterator, Sequence

from promptls.analysis.codes import IF_UNNEEDED
from promptls.cli.terminal import aligned, harmless
from promptls.runner.coverage.outcome import (
    FINDINGS,
    CaseEvidence,
    CoverageOutcome,
    CoveredUnit,
    NamedCase,
    PairedChange,
    TrimOutcome,
)
from promptls.runner.reports.labels import cut
from promptls.runner.reports.tables import signed

_LONGEST_TEXT, _MOST_CASES_SHOWN = 70, 5


def coverage_lines(outcome: CoverageOutcome) -> Iterator[str]:
    """Each unit with its cases, and then the totals."""
    rows = [[harmless(_place(unit)), unit.finding, _shown(unit)] for unit in outcome.units]
    for unit, row in zip(outcome.units, aligned(rows), strict=True):
        yield row
        yield from (harmless(f"      {line}") for line in _details(unit, outcome.units))
    yield ""
    yield from map(harmless, _totals(outcome))


def trim_lines(outcome: CoverageOutcome) -> Iterator[str]:
    yield from map(harmless, _totals(outcome))
    if outcome.trim:
        yield ""
        yield from map(harmless, _of_trim(outcome.trim, outcome))


def _details(unit: CoveredUnit, units: Sequence[CoveredUnit]) -> Iterator[str]:
    for twin in (units[place] for place in unit.twins):
        yield f"{_place(twin)} says the same, and one of them is enough: {_shown(twin)}"
    for verb, cases in ("needed by", unit.needed_by), ("breaks", unit.breaks):
        if cases:
            yield f"{verb} {_counted(len(cases), 'case')}:"
            yield from _listed([evidence.case for evidence in cases])


def _totals(outcome: CoverageOutcome) -> Iterator[str]:
    counts = ", ".join(f"{outcome.count_of(finding):,} {finding}" for finding in FINDINGS)
    yield f"{_counted(len(outcome.units), 'unit')}: {counts}."
    yield (
        f"With the whole prompt, {outcome.model} passes {outcome.passing:,} of "
        f"{_counted(outcome.case_count, 'case')}. "
        f"This took {outcome.requests:,} of {outcome.budget:,} requests."
    )
    if outcome.count_of("unneeded"):
        yield f"No case needs an unneeded unit, but your users may: {IF_UNNEEDED}."
    if outcome.count_of("undecided") and outcome.ended == "finished":
        is_spent = outcome.requests >= outcome.budget
        yield "The replies do not settle an undecided unit." + is_spent * " A larger --budget may."
    if outcome.unstable:
        yield "These cases are unstable: they pass and fail by chance, so no finding rests on them:"
        yield from _listed(outcome.unstable, most=None)
        yield from ["They may need a unit that is called unneeded."] if outcome.count_of("unneeded") else []
    if outcome.never_passing:
        yield "These cases fail whatever is left out, so they cannot show what they need:"
        yield from _listed(outcome.never_passing, most=None)
    yield from outcome.notes


def _of_trim(trim: TrimOutcome, outcome: CoverageOutcome) -> Iterator[str]:
    for heading, places in ("Left out", trim.left_out), ("Put back, to repair a case", trim.put_back):
        yield from [f"{heading}:"] if places else []
        units = (outcome.units[place] for place in places)
        yield from (
            f"  {line}" for line in aligned([[_place(each), each.finding, _shown(each)] for each in units])
        )
    if not trim.left_out:
        yield "Nothing can be left out."
        return
    saved, about = trim.tokens_before - trim.tokens_after, "" if trim.are_tokens_counted else "about "
    yield (
        f"It saves {about}{saved:,} of {trim.tokens_before:,} tokens of input a request "
        f"({saved / max(trim.tokens_before, 1):.0%})."
    )
    if trim.change:
        yield f"Against the original, on the same cases: {_change(trim.change)}."
    if trim.from_harmful:
        yield f"  From the harmful units: {_change(trim.from_harmful)}."
        yield f"  From the rest: {_change(trim.from_the_rest) if trim.from_the_rest else 'not measured'}."
    elif any(outcome.units[place].finding == "harmful" for place in trim.left_out):
        yield "  The harmful units were not measured apart, so their gain may hide a loss."
    cases = "only the sample of the cases" if outcome.is_of_a_sample else "every case"
    yield (
        "These cases still break:"
        if trim.broken
        else f"This very prompt was run on {cases}, and none breaks."
    )
    yield from map(_broken, trim.broken)
    if trim.is_pinned:
        yield f"It has only the wording {outcome.wording_id}, and no other wording or prompt of the file."
    if trim.written_out:
        yield f"These fragments lost a unit, so they are written out in it: {', '.join(trim.written_out)}."


def _broken(evidence: CaseEvidence) -> str:
    return f"  {evidence.case.name} ({evidence.without_it.reason})"


def _change(change: PairedChange) -> str:
    ends = " to ".join(signed(end / 100) for end in change.interval or ())
    return f"{signed(change.points / 100)} points" + (f" (95% interval {ends})" if ends else "")


def _listed(cases: Sequence[NamedCase], most: int | None = _MOST_CASES_SHOWN) -> Iterator[str]:
    shown = cases if most is None or len(cases) <= most + 1 else cases[:most]
    yield from (f"  {' '.join(case.name.split())}" for case in shown)
    if len(shown) < len(cases):
        yield f"  and {len(cases) - len(shown):,} more"


def _place(unit: CoveredUnit) -> str:
    first, last = (position.line + 1 for position in unit.range)
    lines = str(first) if first == last else f"{first}-{last}"
    return f"{unit.path}:{lines}" if unit.path else f"line {lines}"


def _shown(unit: CoveredUnit) -> str:
    return harmless(cut(" ".join(unit.text.split()), _LONGEST_TEXT))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
