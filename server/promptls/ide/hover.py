"""Hover: every token shows its three categories. A function adds its signature, description and
example, a call its value, a group its alternatives and count, a name its type and first values, a
fragment its text, and a tag what it does."""

from collections.abc import Iterator
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.bound import BoundCursor, bind, is_known
from promptls.ide.cursor import cursor_at
from promptls.ide.hover_calls import describe_broken_call, describe_in_call
from promptls.ide.hover_front_matter import describe_setting
from promptls.ide.hover_paths import add_step, add_step_categories
from promptls.ide.hover_sections import (
    add_categories,
    add_group,
    add_role,
)
from promptls.ide.hover_tags import describe_history, describe_tag
from promptls.ide.markup import Page
from promptls.ide.path_steps import PathStep, StepRole, path_steps
from promptls.ide.python_functions import function_at
from promptls.language.config.settings import Settings
from promptls.language.expansion.categories import Token, split_prose
from promptls.language.messages import ROLE_NAMED
from promptls.language.template.scope import reference_of
from promptls.syntax import tree
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import AnyTag, Bracketed, BrokenCall, Call, Group, Node, Text, Variable
from promptls.syntax.walking import walk

Span = tuple[int, int]
_PROSE_WINDOW = 2000  # characters read on either side of the cursor


class Hover(NamedTuple):
    page: Page
    range: Range


def hover(analysis: Analysis, position: Position) -> Hover | None:
    if function := function_at(analysis, position):
        return Hover(function.page, function.written)
    if found := describe_setting(analysis, position):
        return Hover(*found)
    cursor = cursor_at(analysis, position)
    if cursor is None:
        return None
    if position.column and position.column == len(analysis.source.lines[position.line]):
        cursor = cursor._replace(offset=cursor.offset - 1)  # at a line's end, it means what stands before
    return _hover_at(bind(analysis, cursor), analysis.settings)


def _hover_at(bound: BoundCursor, settings: Settings) -> Hover | None:
    page, span = _describe_token(bound, settings)
    span = span if page else None
    if group := next((each for each in reversed(bound.written.path) if isinstance(each, Group)), None):
        add_group(page.rule(), group)
        span = span or (group.start, group.end)
    return Hover(page, bound.cursor.placement.range(*span)) if span else None


def _describe_token(bound: BoundCursor, settings: Settings) -> tuple[Page, Span | None]:
    page, path, offset = Page(), bound.cursor.path, bound.cursor.offset
    node = path[-1]
    if isinstance(node, Group | tree.Alternative):
        return page, None
    if broken := next((each for each in path if isinstance(each, BrokenCall)), None):
        return page, describe_broken_call(page, broken, offset, settings)
    step = _step_at(bound, settings)
    if call := next((each for each in path if isinstance(each, Call)), None):
        span = describe_in_call(page, path, bound.settings_for(call, settings))
        if step:
            add_step(page, step, bound.scope_of(node), settings)
        return page, span
    if step:
        add_step_categories(page, step, bound.scope_of(node), settings)
        add_step(page, step, bound.scope_of(node), settings)
        return page, (step.start, step.end)
    if tag := next((each for each in path if isinstance(each, AnyTag)), None):
        return describe_tag(tag, bound, settings)
    if isinstance(node, Variable) and settings.is_spliced_history(node):
        return describe_history(), (node.start, node.end)
    if isinstance(node, tree.RoleMarker) and node.name in ROLE_NAMED:
        add_role(page, node.name)
        return page, (node.start, node.end)
    return page, _describe_prose(page, offset, path, settings)


def _step_at(bound: BoundCursor, settings: Settings) -> PathStep | None:
    """Off its names, or with only one, a path counts as a whole."""
    read, written = bound.node, bound.written.path[-1]
    if not (isinstance(read, Variable) and isinstance(written, Variable) and is_known(read, settings)):
        return None
    steps = path_steps(written, read, bound.scope_of(read))
    pointed = [step for step in steps if step.start <= bound.cursor.offset < step.end]
    if pointed and len(steps) > 1:
        return pointed[0]
    text = steps[-1].text if steps else written.written_path
    return PathStep(read.start, read.end, text, StepRole.KEY, reference_of(read))


def _fixed_texts(node: Node, settings: Settings) -> Iterator[Text | None]:
    """A node as text, with None for each part that varies."""
    for descendant in walk([node]) if isinstance(node, Bracketed) else [node]:
        if isinstance(descendant, Variable) and not is_known(descendant, settings):
            yield Text(descendant.start, descendant.end, descendant.text)
        elif not isinstance(descendant, Bracketed):
            yield descendant if isinstance(descendant, Text) else None


def _describe_prose(page: Page, offset: int, path: list[Node], settings: Settings) -> tuple[int, int] | None:
    parent = path[-2]
    if isinstance(parent, Bracketed) and parent.is_list and None in _fixed_texts(parent, settings):
        add_categories(page, [Token([], "list", "default", "none")])
        return parent.start, parent.end
    run = next(each for each in reversed(path) if isinstance(each, tree.Alternative))
    low, high = offset - _PROSE_WINDOW, offset + _PROSE_WINDOW
    # Each character of the text around the cursor, with the span of source that it comes from.
    characters: list[tuple[str, int, int]] = []
    nearby = (each for each in run.children if each.end > low and each.start < high)
    for text in (piece for each in nearby for piece in _fixed_texts(each, settings)):
        if text is None and characters and characters[-1][2] > offset:
            break
        if text is None:
            characters = []
        elif len(text.value) == text.end - text.start:
            places = range(max(text.start, low), min(text.end, high))
            characters += [(text.value[at - text.start], at, at + 1) for at in places]
        else:
            characters += [(character, text.start, text.end) for character in text.value]
    for first, last, token in split_prose("".join(each[0] for each in characters)):
        start, end = characters[first][1], characters[last - 1][2]
        if start <= offset < end:
            add_categories(page, [token])
            return start, end
    return None
