"""What is at a position: the tree that holds it, and the calls that are open there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.language.expansion.criteria import criteria_dialect
from promptls.syntax import builder
from promptls.syntax.call_parser import CLOSER_OF, CLOSERS, parse_call
from promptls.syntax.dialect import NO_DELIMITERS, Delimiters, any_opener
from promptls.syntax.document import Placement
from promptls.syntax.literals import name_in
from promptls.syntax.parser import parse_lines
from promptls.syntax.scanner import LineKind
from promptls.syntax.tag_parser import is_note
from promptls.syntax.text import Position
from promptls.syntax.tree import BrokenCall, Call, CallLexeme, Lexeme, Node, Note, Text
from promptls.syntax.walking import path_to

_SECTIONS = {
    key: re.compile(rf"^{key}:(.*(?:\n+[ \t-].*)*)", re.MULTILINE) for key in ("answer", "checks", "score")
}
_IN_DOUBLE_QUOTES = re.compile(r'\s*(?:[-\[]\s*)?"')
_IN_ESCAPED_QUOTES = re.compile(r'\\"((?:[^"\\]|\\[^"])*+)(\\")?')
_QUOTED_ITEM = re.compile(r"""\s*-\s+(["'])""")


class Cursor(NamedTuple):
    """A position as an offset into its block. A line without syntax gets a block of plain text."""

    text: str
    root: Node
    offset: int
    placement: Placement
    delimiters: Delimiters
    quote: str = '"'  # for strings. In `answer`, the other one than YAML has around it
    escapes: frozenset[int] = frozenset()  # the offsets of the backslashes that YAML has before quotes

    @property
    def path(self) -> list[Node]:
        """The nodes that hold the character after the cursor, outermost first."""
        return path_to(self.root, self.offset)

    def outermost_call(self, offset: int) -> Call | BrokenCall | None:
        """The call that `offset` is inside of. An unclosed one goes on at its end."""
        for node in path_to(self.root, offset - 1):
            if isinstance(node, Call | BrokenCall):
                return (
                    node
                    if offset < node.end or (isinstance(node, BrokenCall) and not node.is_closed)
                    else None
                )
        return None


def cursor_at(analysis: Analysis, position: Position) -> Cursor | None:
    """None outside the prompts, `answer`, `checks` and `score`."""
    kind = analysis.document.kinds[position.line]
    if kind <= LineKind.BLANK:
        return _in_body(analysis, position)
    line = _template_lines(analysis).get(position.line) if kind == LineKind.FRONT_MATTER else None
    if line and line.start <= position.column <= line.end:
        return _in_template(analysis, position.line, line, position.column)
    return None


def trees(analysis: Analysis, first: int = 0, last: int | None = None) -> Iterator[Cursor]:
    """A cursor at the start of each tree that has a part on these lines, `answer` and `checks` included."""
    document = analysis.document
    last = len(document.lines) - 1 if last is None else last
    if first < document.body_start:
        for number, columns in _template_lines(analysis).items():
            if first <= number <= last:
                yield _in_template(analysis, number, columns, 0)
    start = document.block_start(first)
    for number, line in enumerate(document.lines[start : last + 1], start):
        if line.block:
            yield _in_body(analysis, Position(number, 0))


def read_call_until(text: str, start: int, end: int, delimiters: Delimiters) -> BrokenCall | None:
    """The call that opens at `start`, read as if the line stopped at `end`. None if it has closed by then."""
    opener = any_opener().match(text, start, end)
    call = parse_call(opener, delimiters, lambda _: None).call if opener else None
    return call if isinstance(call, BrokenCall) else None


class OpenCall(NamedTuple):
    opener: Lexeme
    argument_index: int = 0
    name: str | None = None  # of the argument at hand
    earlier_names: tuple[str, ...] = ()


def open_calls(tokens: Sequence[CallLexeme]) -> Iterator[OpenCall]:
    """The calls that these tokens leave open, innermost first."""
    stack: list[OpenCall] = []
    for index, token in enumerate(tokens):
        if isinstance(token, Lexeme) and token.type in CLOSER_OF:
            stack.append(OpenCall(token))
        elif token.type in CLOSERS:
            stack.pop()
        elif token.type == "EQUALS":
            stack[-1] = stack[-1]._replace(name=name_in(tokens[index - 1].text))
        elif token.type == "COMMA":
            opener, count, name, earlier = stack[-1]
            stack[-1] = OpenCall(opener, count + 1, None, earlier if name is None else (*earlier, name))
    return (each for each in reversed(stack) if each.opener.type == "CALL_OPEN")


class _TemplateLine(NamedTuple):
    start: int
    end: int
    quote: str


def _template_lines(analysis: Analysis) -> dict[int, _TemplateLine]:
    """The columns that `answer`, `checks` and `score` take on each line, even in half-typed YAML."""
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    found = {}
    for key, pattern in _SECTIONS.items() if mapping else ():
        data = mapping.get(key) if mapping else None
        if match := pattern.search(text):
            span = match.span(1)
        elif data:
            span = data.start, data.end
        else:
            continue
        start, end = Placement(0, text).range(*span)
        quote = "'" if _IN_DOUBLE_QUOTES.match(text, span[0]) else '"'
        for number in range(start.line, min(end.line + 1, analysis.front_matter.body_start - 1)):
            first = start.column if number == start.line else 0
            last = end.column if number == end.line else len(analysis.source.lines[number])
            if item := _QUOTED_ITEM.match(analysis.source.lines[number], first):
                quote = "'" if item[1] == '"' else '"'
            found[number] = _TemplateLine(first, last, quote)
    return dict(sorted(found.items()))


def _in_template(analysis: Analysis, number: int, line: _TemplateLine, offset: int) -> Cursor:
    text = " " * line.start + analysis.source.lines[number][line.start : line.end]
    escapes: frozenset[int] = frozenset()
    if line.quote == "'":
        escapes = frozenset(each.start() for each in re.finditer(r'\\"', text))
        # The spaces keep the columns, and stand outside the string.
        text = _IN_ESCAPED_QUOTES.sub(lambda each: f' "{each[1]}' + ('" ' if each[2] else ""), text)
    block = parse_lines([text], criteria_dialect(analysis.settings))
    return Cursor(text, block.root, offset, Placement(number, text), NO_DELIMITERS, line.quote, escapes)


def _in_body(analysis: Analysis, position: Position) -> Cursor:
    document = analysis.document
    delimiters = document.dialect.delimiters
    if found := document.block_at(position.line):
        block, placement = found
        root = document.root_at(placement.line, block)
        return Cursor(block.text, root, placement.offset(position), placement, delimiters)
    text, line = analysis.source.lines[position.line], document.lines[position.line]
    is_code = line.kind == LineKind.CODE or bool(line.fence)
    leaf = (
        Note(0, len(text), text, "", goes_on=True)
        if is_note(line.fence)
        else Text(0, len(text), text, is_code)
    )
    root = builder.alternative(0, len(text), [leaf])
    return Cursor(text, root, position.column, Placement(position.line, text), delimiters)
