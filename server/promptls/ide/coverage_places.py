"""What the last coverage run of each prompt found, and where that stands in the text as it is now."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from promptls.analysis.file import Analysis
from promptls.ide.cursor import trees
from promptls.language.files import File
from promptls.rewriting.relocating import Anchor, likeliest_prompt, relocated
from promptls.syntax.document import PromptSpan
from promptls.syntax.text import Position, Range, Source
from promptls.syntax.tree import FragmentUse
from promptls.syntax.walking import walk


class MeasuredUnit(NamedTuple):
    path: str | None  # a fragment's, from the prompt's folder
    anchor: Anchor
    finding: Literal["needed", "harmful", "unneeded", "undecided"]
    needed_by: Sequence[str]  # the names of cases
    breaks: Sequence[str]
    twins: Sequence[str]  # the texts of the units that say the same


class MeasuredTrim(NamedTuple):
    """The file as the worker read it, without the units that the tested prompt lacked."""

    source: str
    left_out: int  # units
    broken: int  # cases
    is_pinned: bool
    written_out: int  # fragments


class MeasuredPrompt(NamedTuple):
    number: int  # in the file as the worker read it, from 0
    model: str
    is_old: bool
    is_of_a_sample: bool  # of the cases
    units: Sequence[MeasuredUnit]
    trim: MeasuredTrim | None  # None if none was tested on every case, or it is old
    includer: str = ""  # for an open fragment, the name of the file that was measured

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """As `runner.worker.covered` writes it."""
        units = []
        for unit in fields["units"]:
            (start, end), text, digest = unit["anchor"]
            anchor = Anchor(Range(Position(*start), Position(*end)), text, digest)
            units.append(MeasuredUnit(**unit | {"anchor": anchor}))
        trim = MeasuredTrim(**fields["trim"]) if fields["trim"] else None
        return cls(**fields)._replace(units=units, trim=trim)


class PlacedUnit(NamedTuple):
    unit: MeasuredUnit
    range: Range  # in the file that holds it
    prompt: MeasuredPrompt


class PlacedFragment(NamedTuple):
    """The units of the fragments that one `{{> name}}` brings in."""

    range: Range  # of that use
    units: Sequence[PlacedUnit]


class PlacedCoverage(NamedTuple):
    units: Sequence[PlacedUnit] = ()
    fragments: Sequence[PlacedFragment] = ()
    prompts: Mapping[PromptSpan, MeasuredPrompt] = {}


def can_be_covered(analysis: Analysis, span: PromptSpan) -> bool:
    """Whether the prompt has cases, and they can fail."""
    settings = analysis.settings
    if analysis.surroundings.includers or not settings.can_fail:
        return False
    return settings.cases is not None or analysis.counts(span).cases > 1


def placed_in_prompts(analysis: Analysis, measured: Sequence[MeasuredPrompt]) -> PlacedCoverage:
    """Of two that fall on one prompt, the later holds."""
    spans = list(analysis.document.prompts()) if measured else []
    prompts = {_span_of(analysis, spans, each): each for each in measured if spans}
    units: list[PlacedUnit] = []
    fragments: list[PlacedFragment] = []
    for span, prompt in prompts.items():
        units += _placed(prompt, None, analysis.source, span)
        fragments += _at_uses(analysis, span, prompt)
    return PlacedCoverage(units, fragments, prompts)


def placed_in_fragment(source: Source, measured: Sequence[MeasuredPrompt]) -> PlacedCoverage:
    """The worker gave only this file's units, as if they were a prompt's own."""
    return PlacedCoverage([placed for prompt in measured for placed in _placed(prompt, None, source)])


def _placed(
    prompt: MeasuredPrompt, path: str | None, source: Source, span: PromptSpan | None = None
) -> list[PlacedUnit]:
    units = [unit for unit in prompt.units if unit.path == path]
    ranges = relocated([unit.anchor for unit in units], source, *(span or (0, source.end.line)))
    return [PlacedUnit(unit, found, prompt) for unit, found in zip(units, ranges, strict=True) if found]


def _span_of(analysis: Analysis, spans: Sequence[PromptSpan], prompt: MeasuredPrompt) -> PromptSpan:
    if not prompt.is_old:
        return spans[prompt.number]
    texts = [unit.anchor.text for unit in prompt.units if unit.path is None]
    return spans[likeliest_prompt(analysis, texts, prompt.number)]


def _at_uses(analysis: Analysis, span: PromptSpan, prompt: MeasuredPrompt) -> Iterator[PlacedFragment]:
    """A fragment that is used twice has its units at the first use."""
    waiting, fragments = {unit.path for unit in prompt.units} - {None}, analysis.settings.fragments
    for tree in trees(analysis, span.first, span.last) if waiting else ():
        for use in (node for node in walk([tree.root]) if isinstance(node, FragmentUse)):
            units: list[PlacedUnit] = []
            for fragment in (fragments[name] for name in fragments.reached_from([use.name])):
                if fragment.shown_path in waiting:
                    waiting.remove(fragment.shown_path)
                    units += _placed(prompt, fragment.shown_path, fragment.file.summary(_source_of))
            if units:
                yield PlacedFragment(tree.placement.range(use.start, use.end), units)


def _source_of(file: File) -> Source:
    return Source(file.text)
