"""Puts stretches of a prompt into groups of two alternatives, of which the first is the stretch."""

from collections.abc import Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.language.expansion.meaning import meaning_of_nodes
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.promises import tried_in_prompt
from promptls.syntax.dialect import Delimiters
from promptls.syntax.document import Placement, PromptSpan
from promptls.syntax.text import Edit, Range
from promptls.syntax.tree import Group


class Wrapping(NamedTuple):
    span: Range
    opener: str
    closer: str

    @property
    def edits(self) -> list[Edit]:
        start, end = self.span
        return [Edit(Range(start, start), self.opener), Edit(Range(end, end), self.closer)]


def optional_forms(delimiters: Delimiters) -> list[tuple[str, str]]:
    """Each is an opener and a closer. The best comes first."""
    brackets, alt, optional_brackets = delimiters
    forms = [(optional_brackets[0], optional_brackets[1])] if optional_brackets else []
    if brackets and alt:
        forms.append((brackets[0], alt + brackets[1]))  # `[3]` would be a list
    return forms


class WrappingTrial:
    """For one prompt."""

    def __init__(self, analysis: Analysis, prompt: PromptSpan) -> None:
        self._analysis, self._prompt = analysis, prompt
        self._meaning = meaning_of_nodes(analysis.prompt(prompt).nodes, analysis.settings)

    def stands(self, wrappings: Sequence[Wrapping]) -> bool:
        """Whether the variants that take all the stretches, given in order, are the prompt's own."""
        source, start = self._analysis.source, wrappings[0].span.start
        text, done, offsets = "", start, []
        for span, opener, closer in wrappings:
            text += source.slice(Range(done, span.start))
            wrapped = opener + source.slice(span) + closer
            offsets.append((len(text), len(text) + len(wrapped)))
            text, done = text + wrapped, span.end
        try:
            trial = tried_in_prompt(self._analysis, self._prompt, Edit(Range(start, done), text))
        except Unwritable:
            return False
        line, column = trial.start
        placement, found = Placement(line, " " * column + text), _pairs_in(trial.prompt)
        ranges = [placement.range(column + first, column + last) for first, last in offsets]
        if not all(span in found for span in ranges):
            return False
        groups = {found[span] for span in ranges}
        return meaning_of_nodes(trial.prompt.nodes, self._analysis.settings, without=groups) == self._meaning


def _pairs_in(prompt: ResolvedPrompt) -> dict[Range, Group]:
    """The groups of two alternatives in its own file."""
    found: dict[Range, Group] = {}
    for part in prompt.parts:
        placement = Placement(part.line, part.text)
        for node in () if part.path else part.own_nodes():
            if isinstance(node, Group) and len(node.children) == 2:
                found[placement.range(node.start, node.end)] = node
    return found
