"""The blocks of a settled file, such as `{{#if}}` to `{{/if}}`, each with the places of its tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from promptls.analysis.file import Analysis
from promptls.ide.bound import TAG_START, bind
from promptls.ide.cursor import cursor_at
from promptls.syntax.document import PromptSpan
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import BlockClose, BlockElse, BlockOpen
from promptls.syntax.walking import walk

_MAY_HOLD_A_TAG = re.compile(TAG_START)


@dataclass
class TemplateBlock:
    helper: str
    depth: int  # the place of its frame in a scope
    tags: list[Range]  # the opener, each `else`, and the end if it has one
    item_names: list[tuple[str, Range]] = field(default_factory=list)  # of `as |item i|`, in any branch
    is_closed: bool = False

    @property
    def range(self) -> Range:
        return Range(self.tags[0].start, self.tags[-1].end)


def blocks_around(analysis: Analysis, line: int) -> list[TemplateBlock]:
    """All those of the prompt on that line."""
    span = analysis.document.prompt_at(line)
    return blocks_in(analysis, span) if span else []


def blocks_in(analysis: Analysis, span: PromptSpan) -> list[TemplateBlock]:
    """In the order of their openers. A tag that is text belongs to none."""
    blocks: list[TemplateBlock] = []
    stack: list[TemplateBlock] = []
    for number in _lines_with_tags(analysis, span):
        cursor = cursor_at(analysis, Position(number, 0))
        assert cursor is not None
        bound = bind(analysis, cursor)
        for tag in walk([bound.cursor.root]):
            if not isinstance(tag, BlockOpen | BlockElse | BlockClose):
                continue
            place = cursor.placement.range(tag.start, tag.end)
            if isinstance(tag, BlockClose):
                _close(stack, tag.name, place)
                continue
            depth = len(bound.binder.scope_of[tag])
            if isinstance(tag, BlockOpen):
                blocks.append(TemplateBlock(tag.name, depth, []))
                stack = [*(block for block in stack if block.depth < depth), blocks[-1]]
            for block in (block for block in stack if block.depth == depth):
                block.tags.append(place)
                names = tag.item_names
                block.item_names += [
                    (name.text, cursor.placement.range(name.start, name.end)) for name in names
                ]
    return blocks


def _lines_with_tags(analysis: Analysis, span: PromptSpan) -> Iterator[int]:
    for number, line in enumerate(analysis.document.lines[span.first : span.last + 1], span.first):
        if line.block and _MAY_HOLD_A_TAG.search(line.block.text):
            yield number


def _close(stack: list[TemplateBlock], helper: str, place: Range) -> None:
    for index in reversed(range(len(stack))):
        if stack[index].helper == helper:
            stack[index].tags.append(place)
            stack[index].is_closed = True
            del stack[index:]
            return
