"""Makes units optional, so that an ordinary run compares the prompt with and without each."""

from collections.abc import Iterable, Sequence

from promptls.analysis.file import Analysis
from promptls.rewriting.deleting import Stretch, widened
from promptls.rewriting.wrapping import Wrapping, WrappingTrial, optional_forms
from promptls.syntax.document import Placement, PromptSpan
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Edit, Range


def as_optional(analysis: Analysis, ranges: Iterable[Range]) -> list[Edit]:
    """For units of this file's own text. One that no group can hold, such as a code fence, is skipped."""
    document, in_order = analysis.document, sorted(set(ranges))
    inserted: dict[Range, str] = {}  # one edit for a closer and the opener that follows it
    for prompt in document.prompts():
        whole = document.range_of(prompt)
        units = [
            unit
            for unit in in_order
            if whole.holds(unit) and document.kinds[unit.start.line] != LineKind.CODE
        ]
        attempts = _attempts(analysis, prompt, units)
        for wrapping in _standing(WrappingTrial(analysis, prompt), [], attempts) if attempts else ():
            for place, text in wrapping.edits:
                inserted[place] = inserted.get(place, "") + text
    return [Edit(place, text) for place, text in inserted.items()]


def _attempts(analysis: Analysis, prompt: PromptSpan, units: Sequence[Range]) -> list[list[Wrapping]]:
    """For each unit, the best first. Those of two units never overlap."""
    text = analysis.source.slice(analysis.document.range_of(prompt))
    placement, forms = Placement(prompt.first, text), optional_forms(analysis.document.dialect.delimiters)
    attempts: list[list[Wrapping]] = []
    taken = 0
    for unit in units if forms else ():
        start, end = placement.offset(unit.start), placement.offset(unit.end)
        if start < taken:
            continue
        best = _with_whitespace(text, start, end, taken)
        spans = dict.fromkeys([placement.range(*best), unit])
        attempts.append([Wrapping(span, *form) for span in spans for form in forms])
        taken = best[1]
    return attempts


def _with_whitespace(text: str, start: int, end: int, taken: int) -> Stretch:
    """What deleting it takes, less what another unit has, and blank lines, which no group can hold."""
    first, last = widened(text, start, end)
    if "\n" in text[first:start] + text[end:last]:
        return max(text.rfind("\n", 0, start) + 1, taken), text.find("\n", end) + 1 or end
    if first < taken:  # the sentence before it has the space between them
        return start, len(text) - len(text[end:].lstrip(" \t"))
    return first, last


def _standing(
    trial: WrappingTrial, kept: list[Wrapping], attempts: Sequence[list[Wrapping]]
) -> list[Wrapping]:
    """`kept`, and one for each unit that can have one. All are tried at once, and in halves if that fails."""
    if len(attempts) == 1:
        return next(([*kept, each] for each in attempts[0] if trial.stands([*kept, each])), kept)
    if trial.stands(together := [*kept, *(each[0] for each in attempts)]):
        return together
    half = len(attempts) // 2
    return _standing(trial, _standing(trial, kept, attempts[:half]), attempts[half:])
