"""Shows what coverage found: as hints after lines, as diagnostics on them, and on hover."""

from collections import Counter
from collections.abc import Iterator, Sequence

from promptls.analysis.codes import HARMFUL, IF_UNNEEDED, UNNEEDED
from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem, place
from promptls.analysis.silencing import not_silenced
from promptls.ide.coverage_places import MeasuredPrompt, PlacedCoverage, PlacedFragment, PlacedUnit
from promptls.ide.hover import Hover
from promptls.ide.inlay_hints import Hint
from promptls.ide.markup import Page, Verbatim, counted, shortened
from promptls.syntax.document import Placement
from promptls.syntax.problem import Problem, quote
from promptls.syntax.text import Position, Range

_MOST_NAMED, _MOST_LISTED = 5, 20  # in a diagnostic, and on hover
_OLD = "the prompt, its cases or its checks have changed since. Run Coverage again"


def coverage_hints(coverage: PlacedCoverage, shown: Range) -> Iterator[Hint]:
    needed = _needed_ranges(coverage)
    for placed in coverage.units:
        if shown.touches(Range(placed.range.end, placed.range.end)):
            label = _label(placed) + (placed.prompt.includer and f" in {shortened(placed.prompt.includer)}")
            if placed.unit.finding == "unneeded" and placed.range not in needed:
                label += f": {IF_UNNEEDED}"
            yield Hint(placed.range.end, _dated(label, placed), "effect", _describe(Page(), placed))
    for fragment in coverage.fragments:
        if shown.touches(fragment.range):
            counts = Counter(placed.unit.finding for placed in fragment.units)
            label = ", ".join(f"{count} {finding}" for finding, count in counts.items())
            tooltip = _describe_fragment(Page(), fragment)
            yield Hint(fragment.range.end, _dated(label, fragment.units[0]), "effect", tooltip)


def with_coverage(hover: Hover | None, coverage: PlacedCoverage, position: Position) -> Hover | None:
    """Not every editor can hover over a hint. The finding comes first, as a word's categories say less."""
    cursor, page, span = Range(position, position), Page(), None
    for placed in (each for each in coverage.units if each.range.touches(cursor)):
        page, span = _describe(page.rule(), placed), placed.range
    for fragment in (each for each in coverage.fragments if each.range.touches(cursor)):
        page, span = _describe_fragment(page.rule(), fragment), fragment.range
    if span is None:
        return hover
    return Hover(page.rule().extend(hover.page), hover.range) if hover else Hover(page, span)


def coverage_problems(
    analysis: Analysis, coverage: PlacedCoverage
) -> list[tuple[PlacedProblem, PlacedUnit | None]]:
    """Each with its unit, if that is in this file."""
    needed = _needed_ranges(coverage)
    found: list[tuple[PlacedProblem, PlacedUnit | None]] = []
    for placed in coverage.units:
        if placed.unit.finding == "harmful":
            found.append((_problem(HARMFUL, _harm("This", placed), placed.range, placed), placed))
        elif placed.unit.finding == "unneeded" and placed.range not in needed:
            found.append((_problem(UNNEEDED, _needlessness(placed), placed.range, placed), placed))
    for fragment in coverage.fragments:
        for placed in (each for each in fragment.units if each.unit.finding == "harmful"):
            subject = f"In {placed.unit.path}, line {placed.range.start.line + 1}"
            found.append((_problem(HARMFUL, _harm(subject, placed), fragment.range, placed), None))
    shown = not_silenced([problem for problem, _ in found], analysis.document, analysis.settings.ignore)
    kept = {(problem.code, problem.range) for problem in shown}
    return [(problem, placed) for problem, placed in found if (problem.code, problem.range) in kept]


def _needed_ranges(coverage: PlacedCoverage) -> set[Range]:
    """In a fragment, one includer's cases may need what another's do not."""
    return {placed.range for placed in coverage.units if placed.unit.finding in ("needed", "undecided")}


def _problem(code: str, message: str, span: Range, placed: PlacedUnit) -> PlacedProblem:
    message += f" (old: {_OLD})" if placed.prompt.is_old else ""
    return place(Problem(code, message, 0, 0), Placement(0, ""))._replace(range=span)


def _harm(subject: str, placed: PlacedUnit) -> str:
    cases = placed.unit.breaks
    more = f" and {len(cases) - _MOST_NAMED} more" if len(cases) > _MOST_NAMED else ""
    names = ", ".join(map(quote, cases[:_MOST_NAMED])) + more
    return f"{subject} breaks {counted(len(cases), 'case')}{_of_includer(placed)}: {names}"


def _needlessness(placed: PlacedUnit) -> str:
    return f"No case{_of_includer(placed)} needs this: {IF_UNNEEDED}"


def _of_includer(placed: PlacedUnit) -> str:
    return placed.prompt.includer and f" of {shortened(placed.prompt.includer)}"


def _label(placed: PlacedUnit) -> str:
    unit = placed.unit
    if unit.finding == "needed" and unit.needed_by:
        return f"needed by {counted(len(unit.needed_by), 'case')}"
    return f"breaks {counted(len(unit.breaks), 'case')}" if unit.finding == "harmful" else unit.finding


def _dated(label: str, placed: PlacedUnit) -> str:
    return f"old: {label}" if placed.prompt.is_old else label


def _describe(page: Page, placed: PlacedUnit) -> Page:
    unit = placed.unit
    where = (
        "On ",
        Verbatim(placed.prompt.model),
        *((", in ", Verbatim(placed.prompt.includer)) if placed.prompt.includer else ()),
    )
    if unit.finding == "unneeded":
        page.paragraph(*where, f": no case needs this, so {IF_UNNEEDED}.")
    elif unit.finding == "undecided":
        page.paragraph(*where, ": undecided. The replies do not tell whether any case needs this.")
    else:
        _list(
            page,
            (*where, f": {_label(placed)}."),
            unit.breaks if unit.finding == "harmful" else unit.needed_by,
        )
    if unit.finding != "harmful" and unit.breaks:
        _list(page, (f"It also breaks {counted(len(unit.breaks), 'case')}.",), unit.breaks)
    if unit.twins:
        _list(page, ("The same is said here, so keep at least one:",), unit.twins)
    return _with_cautions(page, placed.prompt)


def _with_cautions(page: Page, prompt: MeasuredPrompt) -> Page:
    if prompt.is_of_a_sample:
        page.paragraph("Only a sample of the cases was run.")
    return page.paragraph(f"This is old: {_OLD}.") if prompt.is_old else page


def _list(page: Page, heading: tuple[str, ...], texts: Sequence[str]) -> None:
    page.paragraph(*heading)
    _add_bullets(page, [(Verbatim(text),) for text in texts])


def _add_bullets(page: Page, items: list[tuple[str, ...]]) -> None:
    more = [(f"and {len(items) - _MOST_LISTED} more",)] if len(items) > _MOST_LISTED else []
    if items:
        page.bullets([*items[:_MOST_LISTED], *more])


def _describe_fragment(page: Page, fragment: PlacedFragment) -> Page:
    prompt = fragment.units[0].prompt
    page.paragraph("On ", Verbatim(prompt.model), ":")
    _add_bullets(page, [(Verbatim(each.unit.anchor.text), f": {_label(each)}") for each in fragment.units])
    if any(each.unit.finding == "unneeded" for each in fragment.units):
        page.paragraph(f"No case needs what is unneeded: {IF_UNNEEDED}.")
    return _with_cautions(page, prompt)
