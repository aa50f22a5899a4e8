"""Reads long YAML entry by entry, and keeps each entry, so that an edit rereads only the one that it touched.

A block mapping or list is cut where a line starts at its own indentation. Each piece is YAML on its own,
unless a quote or a bracket spans the cut, or an anchor ties pieces together. Then the text is read whole.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, NoReturn

from promptls.language.data import Base, Data, DataError
from promptls.language.yaml_text import Yaml, read_yaml
from promptls.syntax.limits import MAX_NESTING

LONG_TEXT = 4000
_MOST_LEVELS = 4
_FIRST_CONTENT = re.compile(r"^( *+)(?:(-(?!\S))|[^\s#])", re.MULTILINE)
_KEY_ALONE = re.compile(r"(?: *+(?:#.*+)?\n)*+ *+[\w-]++: *+(?:(?<= )#.*+)?\n")
# A document's edge, a directive, a merge, an explicit key, or a tab as indentation.
_TIES_PIECES = re.compile(r"\n(?:\.\.\.|---|%| *+(?:<<|[?:](?!\S)|\t))")


class PieceReader:
    """One for each document. What an earlier reading gave moves with the text."""

    def __init__(self) -> None:
        self._kept: Sequence[_YamlPiece] = ()

    def read(self, text: str, offset: int, is_one_section: bool = False) -> Yaml:
        """As `read_yaml`. Raises DataError."""
        if len(text) >= LONG_TEXT and not _TIES_PIECES.search("\n" + text):
            with suppress(_MustBeReadWhole):
                piece = _YamlReading(text, offset).joined(0, len(text), self._kept, 0)
                others = (
                    [each for each in self._kept if _head(each.text) != _head(text)] if is_one_section else []
                )
                self._kept = [*others, *piece.parts]
                return Yaml(piece.data, piece.tagged, has_anchors=False)
        return read_yaml(text, Base(offset))


class _MustBeReadWhole(Exception):
    pass


class _YamlPiece(NamedTuple):
    text: str
    data: Data
    tagged: list[Data]
    bases: list[
        tuple[Base, int]
    ]  # all that its Data count from, each with its distance from the piece's start
    parts: Sequence["_YamlPiece"] = ()


def _head(text: str) -> str:
    """The line of its key, if its value starts below that."""
    found = _KEY_ALONE.match(text)
    return found[0].rstrip().rpartition("\n")[2] if found else text


class _YamlReading:
    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset

    def joined(self, start: int, end: int, old: Sequence[_YamlPiece], level: int) -> _YamlPiece:
        first = _FIRST_CONTENT.search(self.text, start, end)
        if first is None:
            raise _MustBeReadWhole
        indent, is_list = first[1], bool(first[2])
        entry = re.compile(f"^{indent}" + (r"-(?!\S)" if is_list else r"(?!-(?!\S))[^\s#]"), re.MULTILINE)
        cuts = [start, *(each.start() for each in entry.finditer(self.text, first.end(), end)), end]
        unused = defaultdict(list)
        for old_piece in old:
            unused[old_piece.text].append(old_piece)
        parts: list[_YamlPiece] = []
        for left, right in pairwise(cuts):
            same = unused.get(self.text[left:right])
            piece = self._moved(same.pop(), left) if same else self._new(left, right, unused, level)
            if piece is None or not self._is_entry(piece, is_list):
                sibling = "" if left == start else indent + ('- ""\n' if is_list else '_: ""\n')
                self._fail(sibling, left, end)
            parts.append(piece)
        base = Base(self.offset + start)
        bases = [
            (base, far + left - start)
            for left, piece in zip(cuts, parts, strict=False)
            for base, far in piece.bases
        ]
        children = [child for each in parts for child in each.data.children]
        data = _collection(children, parts[0].data.start, is_list, base)
        tagged = [each for piece in parts for each in piece.tagged]
        return _YamlPiece("", data, tagged, [*bases, (base, 0)], parts)

    def _moved(self, piece: _YamlPiece, start: int) -> _YamlPiece:
        for base, distance in piece.bases:
            base.offset = self.offset + start + distance
        return piece

    def _is_entry(self, piece: _YamlPiece, is_list: bool) -> bool:
        data = piece.data
        if (data.items if is_list else data.entries) is None or data in piece.tagged:
            return False
        return self.text[data.start - self.offset] not in "[{"

    def _new(
        self, start: int, end: int, unused: dict[str, list[_YamlPiece]], level: int
    ) -> _YamlPiece | None:
        """None if it is no YAML on its own."""
        text, base = self.text[start:end], Base(self.offset + start)
        key_line = _KEY_ALONE.match(text) if len(text) >= LONG_TEXT and level < _MOST_LEVELS else None
        try:
            found = read_yaml(key_line[0] if key_line else text, base)
        except DataError:
            return None
        if found.has_anchors:
            raise _MustBeReadWhole
        if found.data is None or not key_line:
            return _YamlPiece(text, found.data, found.tagged, [(base, 0)]) if found.data else None
        earlier = (
            pieces
            for pieces in unused.values()
            if pieces and pieces[-1].parts and _head(pieces[-1].text) == _head(text)
        )
        old = next(earlier, None)
        value = self.joined(start + key_line.end(), end, old.pop().parts if old else (), level + 1)
        key = found.data.children[0]
        if self._column(value.data) < self._column(key):
            raise _MustBeReadWhole
        bases = [(base, 0), *((each, far + key_line.end()) for each, far in value.bases)]
        return _YamlPiece(
            text, _collection([key, value.data], key.start, False, base), value.tagged, bases, value.parts
        )

    def _column(self, data: Data) -> int:
        index = data.start - self.offset
        return index - self.text.rfind("\n", 0, index)

    def _fail(self, sibling: str, start: int, end: int) -> NoReturn:
        """All above it is whole, so the mistake is real unless the lines below close what it opens.

        The stand-in for the entries above saves reading them again.
        """
        try:
            read_yaml(sibling + self.text[start:], Base(self.offset + start - len(sibling)))
        except DataError as error:
            if error.offset < self.offset + end and error.code == "front-matter":
                raise
        raise _MustBeReadWhole


def _collection(children: list[Data], start: int, is_list: bool, base: Base) -> Data:
    """As the composer would make it."""
    end = max(start + 1, *(each.end for each in children))
    data = Data(
        start - base.offset, end - base.offset, size=1 + sum(each.size for each in children), base=base
    )
    data.depth = 1 + max(each.depth for each in children)
    if data.depth >= MAX_NESTING:
        raise _MustBeReadWhole
    if is_list:
        data.items = children
    else:
        data.entries = list(zip(children[::2], children[1::2], strict=True))
    return data
