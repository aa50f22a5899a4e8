"""Cuts the text of a file into units: lines, bullets, sentences, code fences and tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from unicodedata import east_asian_width

from promptls.rewriting.deleting import BULLET, LINE_PREFIX, Stretch
from promptls.rewriting.sentences import sentences
from promptls.rewriting.unit_marks import Mark
from promptls.syntax.scanner import fence_after
from promptls.syntax.tag_parser import is_note

_LONG_LINE = 120  # columns. A longer one is cut into sentences
_FULL_LINE = 60  # a shorter one was not broken for lack of room

_BULLET = re.compile(rf"[ \t]*{BULLET}")
_HEADING = re.compile(r"[ \t]*#{1,6}[ \t]")
_UNDERLINE = re.compile(r" {0,3}(?:-{2,}|={2,})[ \t]*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")
_XML_TAGS = re.compile(r"""(?:</?[^\W\d][\w:.-]*(?:\s+[\w:.-]+=(?:"[^"]*"|'[^']*'|\w+))*\s*>\s*)+""")
_UNFINISHED = re.compile(r"""[\w,][)"'”’`*]*\s*\Z""")
_LABEL = re.compile(r"[\w-]+:\s")
_BETWEEN_BORDERS = re.compile(b"[^%c]+" % Mark.BORDER)


def line_starts(lines: Sequence[str]) -> list[int]:
    """And that of a line after the last."""
    return [0, *accumulate(len(line) + 1 for line in lines)]


def fences_in(lines: Sequence[str], is_plain: bool) -> dict[int, int]:
    """The last line of each, by its first. In plain text, `{{!` starts no comment."""
    found: dict[int, int] = {}
    fence, first = "", 0
    for number, line in enumerate(lines):
        was_code = bool(fence) and not is_note(fence)
        fence = fence_after([line], fence if was_code or not is_plain else "")
        if was_code or (fence and not is_note(fence)):
            first = first if was_code else number
            found[first] = number
    return found


def units_in(text: str, marks: bytearray, is_plain: bool) -> Iterator[Stretch]:
    """In order, without the blanks at their edges."""
    for start, end in _Finder(text, marks, is_plain).candidates():
        if start < end and Mark.HELD not in marks[start:end] and Mark.BORDER not in marks[start:end]:
            yield start, end


def stripped(text: str, start: int, end: int) -> Stretch:
    inner = text[start:end]
    start += len(inner) - len(inner.lstrip())
    return start, start + len(inner.strip())


class _Finder:
    def __init__(self, text: str, marks: bytearray, is_plain: bool) -> None:
        self._text, self._marks, self._lines = text, marks, text.split("\n")
        self._starts, self._fences = line_starts(self._lines), fences_in(self._lines, is_plain)

    def candidates(self) -> Iterator[Stretch]:
        first = 0
        while first < len(self._lines):
            block_end = self._fences.get(first) or self._table_end(first) or self._brackets_end(first)
            last = self._with_underline(self._prose_end(first) if block_end is None else block_end)
            start, end = self._starts[first], self._starts[last + 1] - 1
            if block_end is not None or first in self._fences:
                yield stripped(self._text, start, end)
            else:
                for found in _BETWEEN_BORDERS.finditer(self._marks, start, end):
                    yield from self._in_prose(*found.span(), is_whole=found.span() == (start, end))
            first = last + 1

    def _in_prose(self, start: int, end: int, is_whole: bool) -> Iterator[Stretch]:
        start, end = stripped(self._text, start, end)
        prose = self._text[start:end]
        if not is_whole and not any(map(str.isalnum, prose)):
            return  # punctuation beside a tag
        if _XML_TAGS.fullmatch(prose):
            return  # its partner would be left alone
        prefix = LINE_PREFIX.match(prose)
        body = start + (prefix.end() if prefix and not any(self._marks[start : start + prefix.end()]) else 0)
        found: list[Stretch] = []
        is_wrapped_bullet = "\n" in prose and _BULLET.match(prose)
        if _width(prose) > _LONG_LINE and not is_wrapped_bullet and not _HEADING.match(prose):
            found = list(sentences(self._text[body:end], lambda offset: self._can_cut(body + offset)))
        if len(found) > 1:
            yield from ((body + first, body + last) for first, last in found)
        else:
            yield start if is_whole else body, end

    def _can_cut(self, offset: int) -> bool:
        """What is held is one node, which only its first character may start."""
        before, after = self._marks[offset - 1 : offset + 1]
        return after != Mark.JOINED and not (before == after == Mark.HELD)

    def _is_text(self, number: int) -> bool:
        """Whether there is such a line, with some text and no border, outside code."""
        if number >= len(self._lines) or number in self._fences or not self._lines[number].strip():
            return False
        return Mark.BORDER not in self._marks[self._starts[number] : self._starts[number + 1] - 1]

    def _table_end(self, first: int) -> int | None:
        def has_bar(number: int) -> bool:
            return self._is_text(number) and "|" in self._lines[number]

        if not (has_bar(first) and has_bar(first + 1)):
            return None
        header, below = self._lines[first].strip(), self._lines[first + 1]
        if not (_TABLE_RULE.fullmatch(below) or header[0] == header[-1] == "|"):
            return None
        last = first + 1
        while has_bar(last + 1):
            last += 1
        return last

    def _brackets_end(self, first: int) -> int | None:
        """Of JSON, or the like, that is laid out on several lines with no fence."""
        if not (self._is_text(first) and self._lines[first].rstrip().endswith(("{", "["))):
            return None
        last = first + 1
        while self._is_text(last) and _indent(self._lines[last]) > _indent(self._lines[first]):
            last += 1
        return last if self._is_text(last) and self._lines[last].lstrip().startswith(("}", "]")) else None

    def _prose_end(self, first: int) -> int:
        """A bullet goes on in the lines indented under it, and any line as far as its sentence or a node."""
        line, last = self._lines[first], first
        indent = _indent(line) if _BULLET.match(line) and self._is_text(first) else None
        while last + 1 < len(self._lines):
            is_spanned = self._marks[self._starts[last + 1] - 1] in (Mark.JOINED, Mark.HELD)
            is_under_bullet = indent is not None and _indent(self._lines[last + 1]) > indent
            goes_on = (is_under_bullet or self._stops_in_a_sentence(last)) and self._is_prose(last + 1)
            if not (is_spanned or goes_on):
                break
            last += 1
        return last

    def _stops_in_a_sentence(self, number: int) -> bool:
        line, below = self._lines[number], self._lines[number + 1].lstrip()
        if len(line) < _FULL_LINE or not self._is_text(number) or _HEADING.match(line):
            return False
        return bool(_UNFINISHED.search(line)) and below[:1].islower() and not _LABEL.match(below)

    def _is_prose(self, number: int) -> bool:
        is_text = self._is_text(number) and not _BULLET.match(self._lines[number])
        return is_text and not (self._table_end(number) or self._brackets_end(number))

    def _with_underline(self, last: int) -> int:
        """Left behind, it would make a heading of another line."""
        if (
            self._lines[last].strip()
            and self._is_text(last + 1)
            and _UNDERLINE.fullmatch(self._lines[last + 1])
        ):
            is_after_border = self._marks[self._starts[last + 1] - 2] == Mark.BORDER
            return last if is_after_border else last + 1
        return last


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(each) in "WF" for each in text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
