"""Semantic tokens: what changes the output gets a standard type, and what is only text gets none."""

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple, assert_never

from promptls.analysis.file import Analysis
from promptls.ide.bound import bind, bound_at, is_known
from promptls.ide.cursor import Cursor, trees
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.messages import ROLE_NAMED
from promptls.syntax import tree
from promptls.syntax.document import Placement
from promptls.syntax.scanner import LineKind
from promptls.syntax.tag_parser import is_note
from promptls.syntax.text import Position
from promptls.syntax.walking import walk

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
Syntax = Mapping[int, tree.Variable | tree.Tag]  # as they are bound, by their start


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
            root, syntax = document.root_at(number, line.block), {}
            if "{{" in line.block.text and (bound := bound_at(analysis, Position(number, 0))):
                syntax = bound.syntax_by_start()
            spans = _syntax_spans(root, syntax, analysis.settings)
            yield from (
                token for token in _by_line(spans, number, line.block.text) if first <= token.line <= last
            )
        elif line.continues_block:
            continue
        elif is_note(line.fence) and text:
            yield Colour(number, 0, len(text), "comment")
        elif line.kind in (LineKind.COMMENT, LineKind.SEPARATOR):
            yield Colour(number, 0, len(text), "comment" if line.kind == LineKind.COMMENT else "keyword")


def _by_line(spans: Iterator[Span], line: int, text: str) -> Iterator[Colour]:
    placement = Placement(line, text)
    for start, end, name in spans:
        line, column = placement.position(start)
        for piece in text[start:end].split("\n"):
            if piece:
                yield Colour(line, column, column + len(piece), name)
            line, column = line + 1, 0


def _syntax_spans(root: tree.Node, syntax: Syntax, settings: Settings) -> Iterator[Span]:
    def is_variable(written: tree.Node) -> bool:
        read = syntax.get(written.start)
        return isinstance(read, tree.Variable) and is_known(read, settings)

    pending: list[tuple[tree.Node | Span, bool]] = [(root, False)]
    while pending:
        node, in_group = pending.pop()
        parts: list[tree.Node | Span] = []
        as_text = [] if isinstance(node, tuple) or not in_group else [(node.start, node.end, "string")]
        match node:
            case tuple():
                yield node
            case tree.RoleMarker() if node.name in ROLE_NAMED:
                yield node.start, node.end, "macro"
            case tree.Text() if not node.value:
                yield node.start, node.end, "comment"
            case tree.Text():
                is_escape = len(node.value) < node.end - node.start
                yield from [(node.start, node.end, "operator")] if is_escape else as_text
            case tree.Note():
                yield node.start, node.end, "comment"
            case tree.Variable() if is_variable(node):
                yield node.start, node.end, "variable"
            case tree.Variable():
                is_history = node.start in syntax and settings.is_spliced_history(node)
                yield from [(node.start, node.end, "macro")] if is_history else as_text
            case tree.BlockOpen() | tree.BlockElse() | tree.BlockClose() | tree.FragmentUse():
                yield from _tag_spans(node, is_variable) if node.start in syntax else as_text
            case tree.Helper():
                paths = (inner for inner in walk(node.children) if isinstance(inner, tree.Variable))
                is_syntax = node.start in syntax and all(map(is_variable, paths))
                yield from _tag_spans(node, is_variable) if is_syntax else as_text
            case tree.QuotedWithVariables():
                inner = [(each.start, each.end, "variable") for each in node.children if is_variable(each)]
                yield from _filled_in(node, inner, "string")
            case tree.Literal() | tree.Placeholder():
                yield node.start, node.end, _BY_TERMINAL[node.type]
            case tree.BrokenCall():
                yield from _token_spans(node)
            case tree.Group():
                parts = [(*delimiter, "keyword") for delimiter in node.delimiters]
                parts += [child for alternative in node.written for child in alternative.children]
                parts.sort(key=lambda each: each[0] if isinstance(each, tuple) else each.start)
            case tree.Call():
                name_start, name_end = node.name_span
                head = (node.start, name_start, "macro"), (name_start, name_end + 1, "function")
                parts = [*head, *node.children, (node.end - 1, node.end, "function")]
            case tree.Named():
                parts = [(*node.name_span, "property"), *node.children]
            case tree.ListArgument() | tree.ObjectArgument():
                opener, closer = (
                    (node.start, node.start + 1, "operator"),
                    (node.end - 1, node.end, "operator"),
                )
                parts = [opener, *node.children, closer]
            case tree.Alternative() | tree.Bracketed() | tree.Included():
                parts = list(node.children)
            case _:
                assert_never(node)
        pending += [(each, in_group or isinstance(node, tree.Group)) for each in reversed(parts)]


def _tag_spans(tag: tree.AnyTag, is_variable: Callable[[tree.Node], bool]) -> Iterator[Span]:
    inner: list[Span] = []
    for node in walk(tag.children):
        if isinstance(node, tree.Named):
            inner.append((*node.name_span, "property"))
        elif isinstance(node, tree.Literal):
            inner.append((node.start, node.end, _BY_TERMINAL[node.type]))
        else:
            inner.append((node.start, node.end, "variable" if is_variable(node) else ""))
    if isinstance(tag, tree.Branching):
        inner += [(name.start, name.end, "variable") for name in tag.item_names]
    return _filled_in(tag, inner, "macro")


def _filled_in(node: tree.Node, inner: list[Span], rest: str) -> Iterator[Span]:
    """These parts of a node, and what lies between them. A part without a type stays plain."""
    done = node.start
    for start, end, name in inner:
        yield done, start, rest
        if name:
            yield start, end, name
        done = end
    yield done, node.end, rest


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


def _answer(cursor: Cursor, analysis: Analysis) -> Iterator[Colour]:
    spans = _syntax_spans(cursor.root, bind(analysis, cursor).syntax_by_start(), analysis.settings)
    return _by_line(spans, cursor.placement.line, cursor.text)


def _front_matter(analysis: Analysis) -> Iterator[Colour]:
    front_matter, last = analysis.front_matter, analysis.front_matter.body_start - 1
    if front_matter.mapping is None:
        return
    colours = [Colour(front_matter.opening, 0, 3, "comment"), Colour(last, 0, 3, "comment")]
    above = enumerate(analysis.source.lines[: front_matter.opening])
    colours += [Colour(number, 0, len(line), "comment") for number, line in above if line.startswith("#")]
    colours += _by_line(_keys(front_matter.mapping, "property"), 0, front_matter.text)
    colours += [each for cursor in trees(analysis, 0, last) for each in _answer(cursor, analysis)]
    done = (0, 0)
    for colour in sorted(colours):  # a YAML alias can name one place twice
        if colour[:2] >= done:
            yield colour
            done = colour.line, colour.end
