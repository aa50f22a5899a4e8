"""After a run, each alternative shows how many of its replies passed: `<teacher 75% (3/4)|…>`."""

from collections.abc import Iterator, Mapping

from promptls.analysis.file import Analysis
from promptls.ide.cursor import trees
from promptls.ide.inlay_hints import Hint
from promptls.syntax.document import PromptSpan
from promptls.syntax.text import Range
from promptls.syntax.tree import Group, walk

# By the group's line within its prompt, its column, and the alternative's index.
Labels = Mapping[tuple[int, int, int], str]
Wording = tuple[str, str]


def wording(analysis: Analysis, span: PromptSpan) -> Wording:
    """All in a file that a prompt's rates depend on, so edits elsewhere leave them in place."""
    return analysis.front_matter.text, "\n".join(analysis.source.lines[span.first : span.last + 1])


def pass_rate_hints(analysis: Analysis, shown: Range, rates: Mapping[Wording, Labels]) -> Iterator[Hint]:
    span: PromptSpan | None = None
    labels: Labels = {}
    for tree in trees(analysis, shown.start.line, shown.end.line) if rates else ():
        line = tree.placement.line
        if not span or line > span.last:
            span = analysis.document.prompt_at(line)
            labels = rates.get(wording(analysis, span), {}) if span else {}
        for group in (node for node in walk([tree.root]) if isinstance(node, Group)) if span else ():
            start = tree.placement.position(group.start)
            for index, alternative in enumerate(group.children):
                is_absence = index == len(group.written)
                position = tree.placement.position(group.end if is_absence else alternative.end)
                label = span and labels.get((start.line - span.first, start.column, index))
                if label and shown.touches(Range(position, position)):
                    yield Hint(position, f"without: {label}" if is_absence else label, "rate")
