"""The parsed body of a file, kept current as its lines change."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from promptls.syntax.dialect import Dialect
from promptls.syntax.limits import MAX_GROUP_LINES
from promptls.syntax.scanner import Kind, Line, scan
from promptls.syntax.text import Position, Range, Source, Splice
from promptls.syntax.tree import Alternative, Block, Group

_CONTENT = re.compile(b"[%c%c]" % (Kind.PROSE, Kind.CODE))
_FRONT_MATTER = Line(Kind.FRONT_MATTER)


class Placement:
    """Turns offsets into a piece of text that starts a line into positions in the file."""

    def __init__(self, line: int, text: str) -> None:
        self.line = line
        self._starts = [0, *(each.end() for each in re.finditer("\n", text))] if "\n" in text else [0]

    def position(self, offset: int) -> Position:
        index = bisect_right(self._starts, offset) - 1
        return Position(self.line + index, offset - self._starts[index])

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def offset(self, position: Position) -> int:
        return self._starts[position.line - self.line] + position.column


class PromptSpan(NamedTuple):
    """A prompt's lines, from its first line of content to its last."""

    first: int
    last: int


class Document:
    def __init__(self, source: Source, body_start: int, dialect: Dialect) -> None:
        self.source, self.body_start, self.dialect = source, body_start, dialect
        self.lines = [_FRONT_MATTER] * body_start + list(scan(source.lines, body_start, "", dialect))
        # The kinds again, as bytes: a search for a prompt's edge then runs at the speed of C.
        self.kinds = bytearray([line.kind for line in self.lines])

    def resize_front_matter(self, body_start: int) -> None:
        self.lines[: self.body_start] = [_FRONT_MATTER] * body_start
        self.kinds[: self.body_start] = bytes([Kind.FRONT_MATTER]) * body_start
        self.body_start = body_start

    def update(self, change: Splice) -> Splice:
        """Reparses what a change to the body's lines can affect, and returns that."""
        first = self.block_start(change.start)
        for number in range(max(change.start - MAX_GROUP_LINES, self.body_start), first):
            start = self.block_start(number) if self.lines[number].continues_block else number
            if (block := self.lines[start].block) and block.is_open_ended:
                first = start
                break
        shift = change.old_end - change.new_end
        fresh: list[Line] = []
        for number, line in enumerate(
            scan(self.source.lines, first, self.lines[first].fence, self.dialect), first
        ):
            if number >= change.new_end and not line.continues_block:
                old = self.lines[number + shift]
                if not old.continues_block and old.fence == line.fence:
                    break
            fresh.append(line)
        new_end = first + len(fresh)
        self.lines[first : new_end + shift] = fresh
        self.kinds[first : new_end + shift] = bytes([line.kind for line in fresh])
        return Splice(first, new_end + shift, new_end)

    def block_start(self, number: int) -> int:
        while self.lines[number].continues_block:
            number -= 1
        return number

    def block_at(self, number: int) -> tuple[Block, Placement] | None:
        start = self.block_start(number)
        block = self.lines[start].block
        return (block, Placement(start, block.text)) if block else None

    def root_at(self, number: int, block: Block) -> Alternative | Group:
        """The tree of the block that starts on a line, as its prompt reads it."""
        if block.bare_choice and self.prompt_at(number) == (number, number):
            return block.bare_choice
        return block.root

    def prompt_at(self, number: int) -> PromptSpan | None:
        kinds = self.kinds
        if self.dialect.split_lines:
            return PromptSpan(number, number) if kinds[number] <= Kind.CODE else None
        if kinds[number] >= Kind.SEPARATOR:
            return None
        end = kinds.find(Kind.SEPARATOR, number)
        end = len(kinds) if end < 0 else end
        first = _CONTENT.search(kinds, kinds.rfind(Kind.SEPARATOR, 0, number) + 1, end)
        if not first:
            return None
        last = kinds.rfind(Kind.PROSE, first.start(), end)
        return PromptSpan(first.start(), max(last, kinds.rfind(Kind.CODE, max(last, first.start()), end)))

    def prompts(self) -> Iterator[PromptSpan]:
        number = self.body_start
        while (content := _CONTENT.search(self.kinds, number)) and (span := self.prompt_at(content.start())):
            yield span
            number = span.last + 1

    def groups_in(self, span: PromptSpan) -> list[Group]:
        """A prompt's outermost groups."""
        blocks = [line.block for line in self.lines[span.first : span.last + 1] if line.block]
        if span.first == span.last and blocks and blocks[0].bare_choice:
            return [blocks[0].bare_choice]
        return [group for block in blocks for group in block.root.groups]

    def range_of(self, span: PromptSpan) -> Range:
        return Range(Position(span.first, 0), Position(span.last, len(self.source.lines[span.last])))
