"""What can be done about coverage's findings: delete one unit, trim, or make the undecided optional."""

from collections.abc import Iterator, Sequence
from functools import partial

from promptls.analysis.file import Analysis
from promptls.ide.actions import Action
from promptls.ide.coverage_marks import coverage_problems
from promptls.ide.coverage_places import MeasuredTrim, PlacedCoverage
from promptls.ide.markup import counted
from promptls.rewriting.differences import smallest_edit
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.promises import is_costly, tried
from promptls.rewriting.units import as_optional, deletion
from promptls.syntax.text import Edit, Range, Source

_OLD = " (by an old run)"


def deletion_fixes(analysis: Analysis, coverage: PlacedCoverage, span: Range) -> Iterator[Action]:
    """Each deletion makes the other findings old, so those keep their fix, which then says so."""
    includers = len(analysis.surroundings.includers)
    shared = f" from the fragment, which {includers} files include" if includers > 1 else ""
    for problem, placed in coverage_problems(analysis, coverage):
        if not (placed and placed.range.touches(span)):
            continue
        is_old = placed.prompt.is_old
        title = f"Delete this {placed.unit.finding} text{shared}{_OLD if is_old else ''}"
        is_preferred = placed.unit.finding == "harmful" and not (is_old or shared)
        edits = partial(_delete, analysis, placed.range)
        yield Action(title, "quickfix", edits, problem, is_preferred, is_costly(analysis))


def coverage_rewrites(analysis: Analysis, coverage: PlacedCoverage, line: int) -> Iterator[Action]:
    span = analysis.document.prompt_at(line)
    prompt = coverage.prompts.get(span) if span else None
    if prompt is None:
        return
    if prompt.trim and not prompt.is_old:
        if prompt.trim.left_out:
            edits = partial(_replace_all, analysis, prompt.trim.source)
            yield Action(_trim_title(analysis, prompt.trim), "refactor.rewrite", edits)
    elif any(unit.finding in ("harmful", "unneeded") for unit in prompt.units):
        yield Action("Trim the prompt", "refactor.rewrite", partial(_refuse_to_trim, prompt.is_old))
    units = [each for each in coverage.units if each.prompt is prompt and each.unit.finding == "undecided"]
    if units:
        title = f"Make the undecided lines optional{_OLD if prompt.is_old else ''}"
        edits = partial(_make_optional, analysis, [each.range for each in units])
        yield Action(title, "refactor.rewrite", edits, is_costly=True)


def _refuse_to_trim(is_old: bool) -> list[Edit]:
    reason = "The findings are old" if is_old else "No trimmed prompt was tested on every case"
    raise Unwritable(f"{reason}. Run Coverage again")


def _delete(analysis: Analysis, unit_range: Range) -> list[Edit]:
    edits = [deletion(analysis.source, unit_range)]
    tried(analysis, edits)
    return edits


def _trim_title(analysis: Analysis, trim: MeasuredTrim) -> str:
    title = f"Trim the prompt by {counted(trim.left_out, 'unit')}"
    if trim.is_pinned:
        title += ", and pin the wording that was tested"
    if trim.written_out:
        title += f", and write out {counted(trim.written_out, 'fragment')}"
    if len(list(analysis.document.prompts())) > 1:
        title += ", and drop the other prompts"
    return f"{title} ({counted(trim.broken, 'case')} still broken)" if trim.broken else title


def _replace_all(analysis: Analysis, source: str) -> list[Edit]:
    """The file keeps its byte-order mark and its line ends."""
    return [smallest_edit(0, "\n".join(analysis.source.lines), "\n".join(Source(source).lines))]


def _make_optional(analysis: Analysis, ranges: Sequence[Range]) -> list[Edit]:
    if not (edits := as_optional(analysis, ranges)):
        raise Unwritable("No optional can hold these lines")
    return edits
