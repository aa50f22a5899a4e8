"""Formatting, which removes the extra spaces inside calls and nothing else, and the safe fixes."""

from collections.abc import Iterable
from itertools import groupby

from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.analysis.silencing import not_silenced
from promptls.language.expansion.meaning import meaning_of_criteria, meaning_of_nodes
from promptls.rewriting.differences import smallest_edit
from promptls.syntax.parser import parse_lines
from promptls.syntax.text import Edit, Range, apply_edits
from promptls.syntax.tree import Block

_MOST_ROUNDS = 5


def harmless_spacing(
    analysis: Analysis, problems: Iterable[PlacedProblem], span: Range | None = None
) -> list[Edit]:
    """The edits for these `spacing` hints, less those of any block that would then read differently.

    Without its space, `<|$$add( 1,2)|>` is a chat token.
    """
    kept: list[Edit] = []
    for line, together in groupby(problems, key=lambda each: each.placement.line):
        edits = [each for each in _safe_edits(together) if span is None or span.holds(each.range)]
        is_in_answer = line < analysis.front_matter.body_start
        if edits and (
            _keeps_answer(analysis, edits) if is_in_answer else _keeps_block(analysis, line, edits)
        ):
            kept += edits
    return kept


def format_edits(analysis: Analysis, span: Range | None = None) -> list[Edit]:
    """Silencing the `spacing` hint does not turn this off."""
    first, last = (span.start.line, span.end.line) if span else (0, None)
    problems = analysis.problems(first, last, all_of_them=True)
    return harmless_spacing(analysis, (each for each in problems if each.code == "spacing"), span)


def fix_edits(analysis: Analysis) -> list[Edit]:
    """Quoting a value can bring a call to light that has its own fix, so the front matter goes in rounds."""
    body_start, text = analysis.front_matter.body_start, analysis.front_matter.text
    edits = _safe_fixes(analysis)
    if not any(each.range.start.line < body_start for each in edits):
        return edits
    fixed = text + "---"
    for _ in range(_MOST_ROUNDS):
        fixed = apply_edits(fixed, _safe_fixes(Analysis(fixed, analysis.surroundings)))
    in_body = [each for each in edits if each.range.start.line >= body_start]
    return [smallest_edit(0, text, fixed.removesuffix("---")), *in_body]


def _safe_edits(problems: Iterable[PlacedProblem]) -> list[Edit]:
    fixes = (fix for each in problems if any(fix.is_safe for fix in each.problem.fixes) for fix in each.fixes)
    return [edit for fix in fixes if fix.is_safe for edit in fix.edits]


def _keeps_answer(analysis: Analysis, edits: list[Edit]) -> bool:
    after = Analysis(apply_edits(analysis.front_matter.text + "---", edits), analysis.surroundings)
    old, new = (meaning_of_criteria(each.header.criteria, analysis.settings) for each in (analysis, after))
    return bool(old) and old == new


def _keeps_block(analysis: Analysis, line: int, edits: list[Edit]) -> bool:
    found = analysis.document.block_at(line)
    assert found is not None
    block, placement = found
    pieces: list[str] = []
    done = 0
    for (start, end), text in sorted(edits):
        pieces += block.text[done : placement.offset(start)], text
        done = placement.offset(end)
    after = parse_lines(("".join(pieces) + block.text[done:]).split("\n"), analysis.document.dialect)
    return _meaning(after, analysis) == _meaning(block, analysis)


def _meaning(block: Block, analysis: Analysis) -> object:
    return meaning_of_nodes(block.root.children, analysis.settings), block.bare_choice is None


def _safe_fixes(analysis: Analysis) -> list[Edit]:
    problems = not_silenced(analysis.problems(all_of_them=True), analysis.document, analysis.settings.ignore)
    spacing = harmless_spacing(analysis, (each for each in problems if each.code == "spacing"))
    return sorted([*spacing, *_safe_edits(each for each in problems if each.code != "spacing")])
