"""What each alternative does to the pass rate, in points: `<teacher ref|pirate −25 pts>`.

One that may be chance has a question mark: `+4? pts`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.cursor import cursor_at, trees
from promptls.ide.inlay_hints import Hint
from promptls.ide.markup import Page, Verbatim
from promptls.language.config.sampling import DOTPROMPT_NAMES, SAMPLING_KEYS
from promptls.syntax.document import Placement, PromptSpan
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import Group
from promptls.syntax.walking import walk


class Effect(NamedTuple):
    """Of one alternative on one model. The figures are spelled as in the report."""

    line: int  # of its group, within its prompt. 0 for a list under `config`
    column: int  # or which of those lists it is
    alternative: int
    model: str
    reference: str | None  # the alternative that it is compared with, or None if it is that one
    points: str  # empty if it could not be compared
    interval: str  # empty with one case
    is_clear: bool  # it has an interval, which does not hold 0
    rate: str  # such as "passes 50% (1/2, …)"


# By the group's line within its prompt, its column, and the alternative's index. One for each model.
Effects = Mapping[tuple[int, int, int], Sequence[Effect]]
EffectsOf = Callable[[PromptSpan], Effects]


def by_place(effects: Sequence[Effect]) -> Effects:
    found: dict[tuple[int, int, int], list[Effect]] = {}
    for effect in effects:
        found.setdefault((effect.line, effect.column, effect.alternative), []).append(effect)
    return found


def effect_hints(analysis: Analysis, shown: Range, effects_of: EffectsOf) -> Iterator[Hint]:
    span: PromptSpan | None = None
    effects: Effects = {}
    for tree in trees(analysis, shown.start.line, shown.end.line):
        line = tree.placement.line
        if not span or line > span.last:
            span = analysis.document.prompt_at(line)
            effects = effects_of(span) if span else {}
        if not (span and effects):
            continue
        # Where two hints share a place, the inner group's comes first.
        for group in reversed([node for node in walk([tree.root]) if isinstance(node, Group)]):
            start = tree.placement.position(group.start)
            for index, alternative in enumerate(group.children):
                is_absence = index == len(group.written)
                position = tree.placement.position(group.end if is_absence else alternative.end)
                found = effects.get((start.line - span.first, start.column, index))
                if found and shown.touches(Range(position, position)):
                    label = f"without: {_label(found)}" if is_absence else _label(found)
                    yield Hint(position, label, "effect", _describe(Page(), found))


def add_effects_at(page: Page, analysis: Analysis, position: Position, effects_of: EffectsOf) -> None:
    """To the hover of an alternative, since not every editor can hover over a hint."""
    cursor, span = cursor_at(analysis, position), analysis.document.prompt_at(position.line)
    group = cursor and next((each for each in reversed(cursor.path) if isinstance(each, Group)), None)
    if not (cursor and span and group):
        return
    effects, start = effects_of(span), cursor.placement.position(group.start)
    for index, alternative in enumerate(group.children):
        found = effects.get((start.line - span.first, start.column, index))
        if found and index == len(group.written):
            _describe(page.rule().paragraph("Without it:"), found)
        elif found and alternative in cursor.path:
            _describe(page.rule(), found)


def setting_hints(analysis: Analysis, shown: Range, effects: Effects) -> Iterator[Hint]:
    """After each value of a list under the file's own `config`."""
    for span, found in _listed_values(analysis, effects):
        if shown.touches(span):
            yield Hint(span.end, _label(found), "effect", _describe(Page(), found))


def add_setting_effects_at(page: Page, analysis: Analysis, position: Position, effects: Effects) -> None:
    """To the hover of such a value."""
    for span, found in _listed_values(analysis, effects):
        if span.touches(Range(position, position)):
            _describe(page.rule(), found)


def _listed_values(analysis: Analysis, effects: Effects) -> Iterator[tuple[Range, Sequence[Effect]]]:
    mapping, lists = analysis.front_matter.mapping, analysis.settings.config_lists
    config = mapping.get("config") if mapping and effects else None
    for key, written in (config and config.entries) or ():
        name = DOTPROMPT_NAMES.get(key.text, key.text)
        for item in (written.items or ()) if name in lists else ():
            value = SAMPLING_KEYS[name].convert(item)
            place = (0, list(lists).index(name), lists[name].index(value)) if value in lists[name] else None
            if place and place in effects:
                yield Placement(0, analysis.front_matter.text).range(item.start, item.end), effects[place]


def _label(effects: Sequence[Effect]) -> str:
    if all(each.reference is None for each in effects):
        return "ref"
    return " / ".join(map(_figure, effects)) + " pts"


def _figure(effect: Effect) -> str:
    if effect.reference is None:
        return "ref"
    return effect.points if effect.is_clear else f"{effect.points}?"


def _describe(page: Page, effects: Sequence[Effect]) -> Page:
    for measured in effects:
        effect: tuple[str, ...]
        if measured.reference is None:
            effect = ("the reference of its group",)
        elif not measured.points:
            effect = ("too few replies to compare it",)
        else:
            interval = (
                f"95% interval {measured.interval}" if measured.interval else "too few cases for an interval"
            )
            caution = "" if measured.is_clear else ", which may be chance"
            effect = (
                f"{measured.points} points against ",
                Verbatim(measured.reference),
                f" ({interval}){caution}",
            )
        page.paragraph("On ", Verbatim(measured.model), ": ", *effect, f". It {measured.rate}.")
    return page
