"""A group cannot hold a blank line. Where its closer lies past one, that is the mistake to explain."""

from collections.abc import Iterator

from promptls.analysis.placed import PlacedProblem
from promptls.syntax.document import Document, Placement
from promptls.syntax.limits import MAX_GROUP_LINES
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import Text

_CLOSERS = {"unclosed-choice": "CHOICE_CLOSE", "unclosed-optional": "OPTIONAL_CLOSE"}
_MOST_LINES, _MOST_NODES, _CONTEXT = 200, 200, 40


def far_delimiters(placed: PlacedProblem, document: Document) -> list[Range]:
    """A group's opener, bars and closer. Empty unless a blank line parts them, and caused this problem."""
    if document.dialect.split_lines:
        return []
    if placed.code in _CLOSERS:
        return _delimiters_from(placed.range, _CLOSERS[placed.code], document)
    opener = _opener_above(placed.range, document) if placed.code == "stray-bracket" else None
    found = _delimiters_from(opener, "CHOICE_CLOSE", document) if opener else []
    return found if found[-1:] == [placed.range] else []


def with_far_closer(placed: PlacedProblem, document: Document) -> PlacedProblem:
    found = far_delimiters(placed, document)
    if not found:
        return placed
    closer, line = document.source.slice(found[-1]), found[-1].start.line + 1
    message = f"The `{closer}` on line {line} lies past a blank line, and a group cannot hold one. "
    message += "Move the paragraphs to a fragment, or remove the blank line"
    return placed._replace(problem=placed.problem._replace(message=message))


def _opener_above(closer: Range, document: Document) -> Range | None:
    """A `<` with no bar after it in its paragraph has no problem of its own."""
    first = max(closer.start.line - MAX_GROUP_LINES, document.body_start)
    blank = document.kinds.rfind(LineKind.BLANK, first, closer.start.line)
    spelling = dict(document.dialect.delimiters.roles).get("CHOICE_OPEN")
    above = _unpaired(document, Position(first, 0), blank) if blank >= 0 else ()
    openers = [span for text, span in above if text == spelling and _text_after(span, document)[:1].strip()]
    return openers[-1] if openers else None


def _delimiters_from(opener: Range, role: str, document: Document) -> list[Range]:
    line = opener.start.line
    blank = document.kinds.find(LineKind.BLANK, line, line + MAX_GROUP_LINES)
    if blank < 0:
        return []
    spelling, found = dict(document.dialect.delimiters.roles), [opener]
    for text, span in _unpaired(document, opener.end, line + _MOST_LINES):
        if text == spelling[role] and _can_close(span, document):
            return [*found, span] if span.start.line > blank else []
        if text == document.source.slice(opener):
            break
        if text == spelling.get("BAR"):
            found.append(span)
    return []


def _text_after(span: Range, document: Document) -> str:
    return document.source.lines[span.end.line][span.end.column : span.end.column + _CONTEXT]


def _can_close(span: Range, document: Document) -> bool:
    """Not so in `x > 3`, `a -> b`, `(0, 1]`, or at the start of a quotation."""
    line, column = span.start
    before = document.source.lines[line][max(column - _CONTEXT, 0) : column]
    if not before[-1:].strip():
        return not _text_after(span, document).strip()
    return before[-1] not in "-=" and before.count("(") <= before.count(")")


def _unpaired(document: Document, after: Position, end_line: int) -> Iterator[tuple[str, Range]]:
    """A bracket that pairs with nothing is a Text of its own."""
    first = document.block_start(after.line)
    for number, line in enumerate(document.lines[first:end_line], first):
        if line.kind == LineKind.SEPARATOR:
            return
        if not line.block:
            continue
        placement = Placement(number, line.block.text)
        for node in line.block.root.children[:_MOST_NODES]:
            if type(node) is Text and not node.is_code and 0 < node.end - node.start == len(node.value) < 10:
                span = placement.range(node.start, node.end)
                if span.start >= after:
                    yield node.value, span
