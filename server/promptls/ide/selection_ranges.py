"""Selection ranges: word, argument or alternative, call or group, line, paragraph, block, prompt, file."""

import re
from collections.abc import Iterator
from itertools import pairwise

from promptls.analysis.file import Analysis
from promptls.ide.cursor import cursor_at
from promptls.ide.template_blocks import blocks_around
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Position, Range, line_range
from promptls.syntax.tree import Text

_WORD_WINDOW = 200


def selection_ranges(analysis: Analysis, position: Position) -> list[Range]:
    """Innermost first, each inside the next."""
    chain = [Range(Position(0, 0), analysis.source.end)]
    blocks = list(_blocks_at(analysis, position))
    # What lies partly outside a block gives way to it.
    others = (
        span for span in _outermost_first(analysis, position) if all(_nests(span, block) for block in blocks)
    )
    spans = sorted([*blocks, *others], key=_size_order) if blocks else others
    for span in spans:
        is_inside = chain[-1].start <= span.start <= position <= span.end <= chain[-1].end
        if is_inside and span != chain[-1] and span.start < span.end:
            chain.append(span)
    return chain[::-1]


def _blocks_at(analysis: Analysis, position: Position) -> Iterator[Range]:
    """Each block around it, and the text of the branch that holds it."""
    for block in blocks_around(analysis, position.line):
        if block.is_closed and block.range.start <= position < block.range.end:
            yield block.range
            branches = (Range(tag.end, following.start) for tag, following in pairwise(block.tags))
            yield from (branch for branch in branches if branch.start <= position < branch.end)


def _nests(one: Range, other: Range) -> bool:
    return one.holds(other) or other.holds(one)


def _size_order(span: Range) -> tuple[Position, int, int]:
    """Of ranges that hold each other, the outermost first."""
    return span.start, -span.end.line, -span.end.column


def _outermost_first(analysis: Analysis, position: Position) -> Iterator[Range]:
    document, (number, column) = analysis.document, position
    line = analysis.source.lines[number]
    if number < document.body_start:
        yield Range(
            Position(0, 0),
            Position(document.body_start - 1, len(analysis.source.lines[document.body_start - 1])),
        )
    elif prompt := document.prompt_at(number):
        yield document.range_of(prompt)
        after = document.kinds.find(LineKind.BLANK, number, prompt.last)
        first = max(document.kinds.rfind(LineKind.BLANK, prompt.first, number + 1) + 1, prompt.first)
        yield document.range_of(
            prompt._replace(first=min(first, number), last=prompt.last if after < 0 else after - 1)
        )
    cursor = cursor_at(analysis, position)
    nodes = (
        [cursor.placement.range(each.start, each.end) for each in cursor.path if not isinstance(each, Text)]
        if cursor
        else []
    )
    yield from (each for each in nodes if each.start.line < each.end.line)
    yield line_range(number, 0, len(line))
    yield from nodes
    for word in re.compile(r"\w+").finditer(line, max(column - _WORD_WINDOW, 0), column + _WORD_WINDOW):
        yield line_range(number, *word.span())
