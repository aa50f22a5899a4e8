"""The parsed body of a file, kept current as its lines change."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from promptls.syntax.dialect import Dialect
from promptls.syntax.limits import MAX_GROUP_LINES
from promptls.syntax.reuse import NOTHING_PARSED, ParsedLines
from promptls.syntax.scanner import Line, LineKind, fence_after, scan
from promptls.syntax.text import Position, Range, Source, Splice
from promptls.syntax.tree import Alternative, Block, Group

_CONTENT = re.compile(b"[%c%c]" % (LineKind.PROSE, LineKind.CODE))
_FRONT_MATTER, _UNREAD = Line(LineKind.FRONT_MATTER), Line(LineKind.PROSE)


class Placement:
    """Turns offsets into a piece of text that starts a line into positions in the file."""

    def __init__(self, line: int, text: str) -> None:
        self.line = line
        self._starts = [0]
        if "\n" in text:
            self._starts += accumulate([len(each) + 1 for each in text.split("\n")[:-1]])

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
    """Lines are read in steps, so that a long job can be put aside, and dropped if it is outdated."""

    def __init__(
        self,
        source: Source,
        body_start: int,
        dialect: Dialect,
        *,
        lazily: bool = False,
        parsed: ParsedLines = NOTHING_PARSED,
    ) -> None:
        self.source, self.body_start, self.dialect = source, body_start, dialect
        self._spare = parsed.spare_for(dialect)
        count = len(source.lines) - body_start
        self.lines = [_FRONT_MATTER] * body_start + [_UNREAD] * count
        # Two more views of the lines, as bytes, so that a search runs at the speed of C.
        self.kinds = bytearray([LineKind.FRONT_MATTER]) * body_start + bytes([_UNREAD.kind]) * count
        self.unread = bytearray(body_start) + b"\1" * count
        while not lazily and self.read_on(count):
            pass

    def set_dialect(self, dialect: Dialect) -> None:
        """The caller marks the lines that it affects as unread."""
        self.dialect, self._spare = dialect, {}

    def resize_front_matter(self, body_start: int) -> None:
        self.lines[: self.body_start] = [_FRONT_MATTER] * body_start
        self.kinds[: self.body_start] = bytes([LineKind.FRONT_MATTER]) * body_start
        self.unread[: self.body_start] = bytes(body_start)
        self.body_start = body_start

    def note(self, change: Splice) -> None:
        """Marks changed lines of the body as unread. The first keeps what the lines above tell of it."""
        added = change.new_end - change.start - 1
        self.lines[change.start + 1 : change.old_end] = [_UNREAD] * added
        self.kinds[change.start + 1 : change.old_end] = bytes([_UNREAD.kind]) * added
        self.unread[change.start : change.old_end] = b"\1" * (added + 1)

    def read_on(self, step: int) -> range:
        """Reads a step's worth from the first unread line on, and returns the lines that it replaced."""
        start = self.unread.find(1)
        if start < 0:
            return range(0)
        first = self.block_start(start)
        for number in range(max(start - MAX_GROUP_LINES, self.body_start), first):
            above = self.block_start(number) if self.lines[number].continues_block else number
            if (block := self.lines[above].block) and block.is_open_ended:
                first = above
                break
        # Lines under an open bracket are read again, so the step grows to keep their share small.
        return self._read(first, self.lines[first].fence, start, start + step + 6 * (start - first))

    def read_ahead(self, number: int) -> range:
        """Reads the lines around one out of turn. They stay unread, as a group may cross into them."""
        first = self.block_start(max(number - MAX_GROUP_LINES, self.body_start))
        first_unread = min(self.unread.find(1), first)
        fence = fence_after(self.source.lines[first_unread:first], self.lines[first_unread].fence)
        read = self._read(first, fence, number + MAX_GROUP_LINES, number + MAX_GROUP_LINES)
        start = max(first - 1, self.body_start)  # reading the line above checks that they fit together
        self.unread[start : read.stop] = b"\1" * (read.stop - start)
        return read

    def _read(self, first: int, fence: str, at_least_to: int, pause_at: int) -> range:
        """Goes on until the new reading agrees with the old, or else pauses between two blocks."""
        fresh: list[Line] = []
        for number, line in enumerate(
            scan(self.source.lines, first, fence, self.dialect, self._spare), first
        ):
            if number > at_least_to and not line.continues_block:
                old = self.lines[number]
                if not self.unread[number] and not old.continues_block and old.fence == line.fence:
                    break
                if number >= pause_at:
                    self.lines[number], self.unread[number] = line, 1
                    break
            fresh.append(line)
        end = first + len(fresh)
        self.lines[first:end] = fresh
        self.kinds[first:end] = bytes([line.kind for line in fresh])
        self.unread[first:end] = bytes(len(fresh))
        return range(first, end)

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
            return PromptSpan(number, number) if kinds[number] <= LineKind.CODE else None
        if kinds[number] >= LineKind.SEPARATOR:
            return None
        end = kinds.find(LineKind.SEPARATOR, number)
        end = len(kinds) if end < 0 else end
        first = _CONTENT.search(kinds, kinds.rfind(LineKind.SEPARATOR, 0, number) + 1, end)
        if not first:
            return None
        last = kinds.rfind(LineKind.PROSE, first.start(), end)
        return PromptSpan(first.start(), max(last, kinds.rfind(LineKind.CODE, max(last, first.start()), end)))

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

    def parsed_lines(self, span: PromptSpan | None = None) -> ParsedLines:
        """Those of a prompt, or of the file, that read the same wherever no bracket is open above them."""
        numbers = slice(span.first, span.last + 1) if span else slice(None)
        blocks = [
            line.block
            for line, is_unread in zip(self.lines[numbers], self.unread[numbers], strict=True)
            if line.block and line.kind == LineKind.PROSE
            if not (is_unread or line.fence or line.block.is_open_ended or "{{>" in line.block.text)
        ]
        return ParsedLines(self.dialect, blocks)

    def range_of(self, span: PromptSpan) -> Range:
        return Range(Position(span.first, 0), Position(span.last, len(self.source.lines[span.last])))
