"""Reads lines in order: tells what each is, and joins those that a group spans into one block."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from promptls.syntax import grammar
from promptls.syntax.dialect import Dialect, patterns_for
from promptls.syntax.pairing import Pairer
from promptls.syntax.parser import parse_code_line, parse_line, parse_lines
from promptls.syntax.reuse import SpareBlocks
from promptls.syntax.tag_parser import is_note, parse_note
from promptls.syntax.tree import Block, ProseLexeme


class LineKind(IntEnum):
    PROSE = 0
    CODE = 1
    BLANK = 2
    COMMENT = 3
    SEPARATOR = 4
    FRONT_MATTER = 5


class Line(NamedTuple):
    kind: LineKind
    fence: str = (
        ""  # the fence of code, or the start of the `{{! comment`, that is open where the line starts
    )
    block: Block | None = None  # None if it holds no syntax, or continues a block
    continues_block: bool = False


_PLAIN, _BLANK, _COMMENT, _SEPARATOR = map(
    Line, (LineKind.PROSE, LineKind.BLANK, LineKind.COMMENT, LineKind.SEPARATOR)
)


def fence_after(lines: Sequence[str], fence: str) -> str:
    """The fence that is open after these lines, found without parsing them."""
    for text in [each for each in lines if "```" in each or "~~~" in each or "}}" in each or "{{" in each]:
        if fence and not is_note(fence):
            fence = "" if _closes(fence, text) else fence
        elif fence or not (fence := _fence_opened_by(text)):
            note = parse_note(text, 0 if fence else max(text.rfind("{{"), 0), len(text), fence)
            fence = note[1] if note else ""
    return fence


def scan(
    lines: Sequence[str], first: int, fence: str, dialect: Dialect, spare: SpareBlocks
) -> Iterator[Line]:
    """One Line for each of the lines from `first` on. No group may cross into `first`."""
    find_mark = patterns_for(dialect.delimiters).mark.search
    is_separator, is_comment = grammar.regex("SEPARATOR").match, grammar.regex("COMMENT").match
    paragraph: _Paragraph | None = None
    for number in range(first, len(lines)):
        text = lines[number]
        tokens: Sequence[ProseLexeme] = ()
        if fence and not is_note(fence):
            yield _code_line(text, fence, dialect)
            fence = "" if _closes(fence, text) else fence
            continue
        if not text.strip(" \t"):
            line = Line(LineKind.BLANK, fence) if fence else _BLANK
        elif fence:
            block, tokens = parse_line(text, dialect, fence)
            line = Line(LineKind.PROSE, fence, block)
        elif not text[0].isalpha() and is_separator(text):
            line = _SEPARATOR
        elif not text[0].isalpha() and is_comment(text):
            line = _COMMENT
        elif not text[0].isalpha() and (fence := _fence_opened_by(text)):
            line = _code_line(text, "", dialect)
        elif spare and not paragraph and spare.get(text):  # a paragraph needs the line's tokens too
            line = Line(LineKind.PROSE, "", spare[text].pop())
        elif find_mark(text):
            block, tokens = parse_line(text, dialect)
            line = Line(LineKind.PROSE, "", block)
        else:
            line = _PLAIN
        if line.block and line.kind == LineKind.PROSE and not dialect.split_lines:
            fence = line.block.open_note
            if line.block.is_open_ended and not paragraph:
                paragraph = _Paragraph(lines, dialect)
        if paragraph is None:
            yield line
        elif line.kind in (LineKind.PROSE, LineKind.COMMENT):
            yield from paragraph.add(number, line, tokens)
            if fence:  # no group holds a comment of several lines
                yield from paragraph.release(None)
            if fence or paragraph.pairer.first_open_line is None:
                paragraph = None
        else:
            yield from paragraph.release(None)
            yield line
            paragraph = None
    if paragraph:
        yield from paragraph.release(None)


@dataclass(slots=True)
class _Waiting:
    number: int
    alone: Line
    joins_previous: bool = False


class _Paragraph:
    """Holds lines back while a bracket in them could still be closed."""

    def __init__(self, lines: Sequence[str], dialect: Dialect) -> None:
        self.lines, self.dialect = lines, dialect
        self.pairer = Pairer()
        self.waiting: deque[_Waiting] = deque()
        self.joined: list[_Waiting] = []

    def add(self, number: int, alone: Line, tokens: Sequence[ProseLexeme]) -> Iterator[Line]:
        self.waiting.append(_Waiting(number, alone))
        for back in range(1, number - self.pairer.feed(tokens, number) + 1):
            self.waiting[-back].joins_previous = True
        return self.release(self.pairer.first_open_line)

    def release(self, first_open_line: int | None) -> Iterator[Line]:
        waiting = self.waiting
        while waiting and (first_open_line is None or waiting[0].number <= first_open_line):
            if not waiting[0].joins_previous:
                yield from self._finish_block()
            self.joined.append(waiting.popleft())
        if first_open_line is None:
            yield from self._finish_block()

    def _finish_block(self) -> Iterator[Line]:
        joined, self.joined = self.joined, []
        if len(joined) == 1:
            yield joined[0].alone
        elif joined:
            lines = self.lines[joined[0].number : joined[-1].number + 1]
            open_note = joined[0].alone.fence
            yield Line(LineKind.PROSE, open_note, parse_lines(lines, self.dialect, open_note))
            for later_line in joined[1:]:
                yield Line(later_line.alone.kind, continues_block=True)


def _fence_opened_by(text: str) -> str:
    """Its backticks or tildes, after a `>` if it stands in a quotation."""
    match = grammar.regex("FENCE").match(text)
    if not match:
        return ""
    marker = match[0][len(match[0].rstrip(match[0][-1])) :]
    return ">" + marker if ">" in match[0] else marker


def _closes(fence: str, text: str) -> bool:
    marker = fence.lstrip(">")
    bare = text.lstrip(" \t>" if fence[0] == ">" else " \t").rstrip(" \t")
    return bare.startswith(marker) and not bare.strip(marker[0])


def _code_line(text: str, fence: str, dialect: Dialect) -> Line:
    if "{{" in text:
        return Line(LineKind.CODE, fence, parse_code_line(text, dialect))
    return Line(LineKind.CODE if text.strip(" \t") else LineKind.BLANK, fence)
