"""What is at a position: the tree that holds it, and the calls that are open there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.syntax import builder, grammar
from promptls.syntax.call_parser import CLOSER_OF, CLOSERS, parse_call
from promptls.syntax.dialect import Delimiters
from promptls.syntax.document import Placement
from promptls.syntax.scanner import Kind
from promptls.syntax.text import Position
from promptls.syntax.tree import BrokenCall, Call, CallToken, Node, Text, Token, path_to


class Cursor(NamedTuple):
    """A position as an offset into its block. A line without syntax gets a block of plain text."""

    text: str
    root: Node
    offset: int
    placement: Placement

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
    """None outside the prompts: in front matter, a comment or a separator."""
    document = analysis.document
    kind = document.kinds[position.line]
    if kind > Kind.BLANK:
        return None
    if found := document.block_at(position.line):
        block, placement = found
        return Cursor(
            block.text, document.root_at(placement.line, block), placement.offset(position), placement
        )
    text = analysis.source.lines[position.line]
    is_code = kind == Kind.CODE or bool(document.lines[position.line].fence)
    root = builder.alternative(0, len(text), [Text(0, len(text), text, is_code)])
    return Cursor(text, root, position.column, Placement(position.line, text))


def read_call_until(text: str, start: int, end: int, delimiters: Delimiters) -> BrokenCall | None:
    """The call that opens at `start`, read as if the line stopped at `end`. None if it has closed by then."""
    opener = grammar.regex("CALL_OPEN").match(text, start, end)
    call = parse_call(opener, delimiters, lambda _: None)[0] if opener else None
    return call if isinstance(call, BrokenCall) else None


class OpenCall(NamedTuple):
    opener: Token
    argument_index: int


def open_calls(tokens: Sequence[CallToken]) -> Iterator[OpenCall]:
    """The calls that these tokens leave open, innermost first."""
    stack: list[OpenCall] = []
    for token in tokens:
        if isinstance(token, Token) and token.type in CLOSER_OF:
            stack.append(OpenCall(token, 0))
        elif token.type in CLOSERS:
            stack.pop()
        elif token.type == "COMMA":
            stack[-1] = OpenCall(stack[-1].opener, stack[-1].argument_index + 1)
    return (each for each in reversed(stack) if each.opener.type == "CALL_OPEN")
