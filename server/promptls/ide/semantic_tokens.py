"""Semantic tokens: what changes the output gets a standard type, and what is only text gets none."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.cursor import Cursor, trees
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.messages import ROLE_NAMED
from promptls.syntax import tree
from promptls.syntax.document import Placement
from promptls.syntax.scanner import Kind

_BY_TERMINAL = {
    "INTEGER": "number",
    "NUMBER": "number",
    "STRING": "string",
    "CONSTANT": "keyword",
    "FLOAT": "number",
    "BOOL": "keyword",
    "WORD": "parameter",
    "QUOTED": "string",
    "PLACEHOLDER": "type",
    "VARIABLE": "variable",
    "LIST_OPEN": "operator",
    "LIST_CLOSE": "operator",
    "OBJECT_OPEN": "operator",
    "OBJECT_CLOSE": "operator",
    "CHOICE_OPEN": "keyword",
    "BAR": "keyword",
    "CHOICE_CLOSE": "keyword",
    "CALL_CLOSE": "function",
}
_BY_SECTION = {"vars": "variable", "data": "variable", "functions": "function", "include": "macro"}

Span = tuple[int, int, str]


class Colour(NamedTuple):
    line: int
    start: int
    end: int
    type: str


def semantic_tokens(analysis: Analysis, first: int, last: int) -> Iterator[Colour]:
    """In order, each within one line."""
    document, lines = analysis.document, analysis.source.lines
    if first < document.body_start:
        yield from (each for each in _front_matter(analysis) if first <= each.line <= last)
    for number in range(max(document.block_start(first), document.body_start), last + 1):
        line, text = document.lines[number], lines[number]
        if line.block:
            spans = _syntax_spans(document.root_at(number, line.block), analysis.settings)
            yield from (
                each for each in _by_line(spans, number, line.block.text) if first <= each.line <= last
            )
        elif line.continues_block:
            continue
        elif line.kind in (Kind.COMMENT, Kind.SEPARATOR):
            yield Colour(number, 0, len(text), "comment" if line.kind == Kind.COMMENT else "keyword")


def _by_line(spans: Iterator[Span], line: int, text: str) -> Iterator[Colour]:
    placement = Placement(line, text)
    for start, end, name in spans:
        line, column = placement.position(start)
        for piece in text[start:end].split("\n"):
            if piece:
                yield Colour(line, column, column + len(piece), name)
            line, column = line + 1, 0


def _syntax_spans(root: tree.Node, settings: Settings) -> Iterator[Span]:
    pending: list[tuple[tree.Node | Span, bool]] = [(root, False)]
    while pending:
        node, in_group = pending.pop()
        parts: list[tree.Node | Span] = []
        if isinstance(node, tuple):
            yield node
        elif isinstance(node, tree.FragmentUse) or (
            isinstance(node, tree.RoleMarker) and node.name in ROLE_NAMED
        ):
            yield node.start, node.end, "macro"
        elif isinstance(node, tree.Text):
            if not node.value:
                yield node.start, node.end, "comment"
            elif len(node.value) < node.end - node.start:
                yield node.start, node.end, "operator"
            elif in_group:
                yield node.start, node.end, "string"
        elif isinstance(node, tree.Variable):
            if settings.knows(node) or in_group:
                yield node.start, node.end, "variable" if settings.knows(node) else "string"
        elif isinstance(node, tree.QuotedWithVariables):
            yield from _quoted_spans(node, settings)
        elif isinstance(node, tree.Literal | tree.Placeholder):
            yield node.start, node.end, _BY_TERMINAL[node.type]
        elif isinstance(node, tree.BrokenCall):
            yield from _token_spans(node)
        elif isinstance(node, tree.Group):
            parts = [
                *((*each, "keyword") for each in node.delimiters),
                *(n for a in node.written for n in a.children),
            ]
            parts.sort(key=lambda each: each[0] if isinstance(each, tuple) else each.start)
        elif isinstance(node, tree.Call):
            name_start, name_end = node.name_span
            head = (node.start, name_start, "macro"), (name_start, name_end + 1, "function")
            parts = [*head, *node.children, (node.end - 1, node.end, "function")]
        elif isinstance(node, tree.Named):
            parts = [(*node.name_span, "property"), *node.children]
        elif isinstance(node, tree.ListArgument | tree.ObjectArgument):
            parts = [
                (node.start, node.start + 1, "operator"),
                *node.children,
                (node.end - 1, node.end, "operator"),
            ]
        else:
            parts = list(node.children)
        pending += [(each, in_group or isinstance(node, tree.Group)) for each in reversed(parts)]


def _quoted_spans(literal: tree.QuotedWithVariables, settings: Settings) -> Iterator[Span]:
    done = literal.start
    for variable in filter(settings.knows, literal.children):
        yield from ((done, variable.start, "string"), (variable.start, variable.end, "variable"))
        done = variable.end
    yield done, literal.end, "string"


def _token_spans(call: tree.BrokenCall) -> Iterator[Span]:
    for token, following in zip_longest(call.tokens, call.tokens[1:]):
        if following and following.type in ("EQUALS", "COLON"):
            yield token.start, token.end, "property"
        elif token.type == "CALL_OPEN":
            yield from ((token.start, token.start + 2, "macro"), (token.start + 2, token.end, "function"))
        elif token.type in _BY_TERMINAL:
            yield token.start, token.end, _BY_TERMINAL[token.type]


def _keys(data: Data | None, name: str) -> Iterator[Span]:
    for key, value in (data.entries if data else None) or ():
        yield key.start, key.end, name
        if name == "property":
            yield from _keys(value, _BY_SECTION.get(key.text, "property"))


def _answer(cursor: Cursor, settings: Settings) -> Iterator[Colour]:
    return _by_line(_syntax_spans(cursor.root, settings), cursor.placement.line, cursor.text)


def _front_matter(analysis: Analysis) -> Iterator[Colour]:
    front_matter, last = analysis.front_matter, analysis.front_matter.body_start - 1
    if front_matter.mapping is None:
        return
    colours = [Colour(front_matter.opening, 0, 3, "comment"), Colour(last, 0, 3, "comment")]
    above = enumerate(analysis.source.lines[: front_matter.opening])
    colours += [Colour(number, 0, len(line), "comment") for number, line in above if line.startswith("#")]
    colours += _by_line(_keys(front_matter.mapping, "property"), 0, front_matter.text)
    colours += [each for cursor in trees(analysis, 0, last) for each in _answer(cursor, analysis.settings)]
    done = (0, 0)
    for colour in sorted(colours):  # a YAML alias can name one place twice
        if colour[:2] >= done:
            yield colour
            done = colour.line, colour.end
