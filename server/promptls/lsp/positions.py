"""Converts between our columns, in code points, and the client's, in UTF-8, UTF-16 or UTF-32 units."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from lsprotocol import types

from promptls.syntax.text import Edit, Position, Range, Source


@lru_cache(maxsize=16)
def _unit_offsets(line: str, encoding: str) -> Sequence[int]:
    """The offset of each column. It is kept, since one long line can hold thousands of positions."""
    if encoding == "utf-16":
        if max(line) <= "\uffff":
            return range(len(line) + 1)
        widths = [1 + (character > "\uffff") for character in line]
    else:
        widths = [1 + (each > "\x7f") + (each > "\u07ff") + (each > "\uffff") for each in line]
    return list(accumulate(widths, initial=0))


class Positions:
    """The client counts a byte-order mark as a character of the first line. We do not."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.source, self.encoding = source, encoding

    def _offsets(self, line: int) -> Sequence[int]:
        text = self.source.lines[line]
        if text.isascii() or self.encoding == "utf-32":
            return range(len(text) + 1)
        return _unit_offsets(text, self.encoding)

    def _mark_units(self, line: int) -> int:
        return 0 if line or not self.source.mark else 3 if self.encoding == "utf-8" else 1

    def read(self, position: types.Position) -> Position:
        """A position past the end is the end, and one inside a character is its start."""
        if position.line >= len(self.source.lines):
            return self.source.end
        units = max(position.character - self._mark_units(position.line), 0)
        return Position(position.line, bisect_right(self._offsets(position.line), units) - 1)

    def read_range(self, span: types.Range) -> Range:
        return Range(*sorted((self.read(span.start), self.read(span.end))))

    def units(self, line: int, column: int) -> int:
        offsets = self._offsets(line)
        return offsets[min(column, len(offsets) - 1)] + self._mark_units(line)

    def write(self, position: Position) -> types.Position:
        return types.Position(position.line, self.units(*position))

    def write_range(self, span: Range) -> types.Range:
        return types.Range(self.write(span.start), self.write(span.end))

    def write_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.write_range(edit.range), edit.text.replace("\n", self.source.newline))
