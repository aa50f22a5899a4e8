"""Writes a prompt back as source with some of its choices made.

What a character means depends on its neighbours, which a choice changes. So each result is parsed
again, and kept only if it reads as intended.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.expansion.evaluation import CallFailed, Evaluator
from promptls.language.expansion.matrix import variable_names
from promptls.language.messages import ROLE_NAMED
from promptls.rewriting.escaping import escape
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.dialect import Dialect
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.lexer import is_surely_syntax
from promptls.syntax.reuse import NOTHING_PARSED, ParsedLines
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Source, trim
from promptls.syntax.tree import (
    BlockClose,
    BlockOpen,
    BrokenCall,
    Call,
    Group,
    Node,
    RoleMarker,
    Tag,
    Text,
    Variable,
)

_SYNTAX_ERRORS = ("unclosed-choice", "stray-bracket", "call-syntax", "limit-exceeded")


class PieceKind(Enum):
    PROSE = "can be escaped"
    FIXED = "code, a comment or a line without syntax"
    SYNTAX = "a delimiter, a variable, a tag or a call"
    UNDECIDED = "a name or a tag that is syntax or text by the blocks around it"


class Piece(NamedTuple):
    kind: PieceKind
    source: str
    value: str = ""  # what it yields, unless it is syntax
    node: Call | Variable | Tag | None = None

    @property
    def is_text(self) -> bool:
        return self.node is None and self.kind in (PieceKind.PROSE, PieceKind.FIXED)


def call_source(call: Call, picks: Mapping[Group, int], texts_for: Mapping[Node, str] | None = None) -> str:
    """With these choices made, and with other texts for some of its variables."""
    texts: list[str] = []
    pending: list[Node | tuple[int, int]] = [call]
    while pending:
        part = pending.pop()
        if texts_for and not isinstance(part, tuple) and part in texts_for:
            texts.append(texts_for[part])
        elif isinstance(part, tuple) or not (part.groups or texts_for):
            start, end = part if isinstance(part, tuple) else (part.start, part.end)
            texts.append(call.source[start:end])
        else:
            pending += reversed(list(_parts_of(part, picks)))
    return "".join(texts)


def piece_of(node: Variable | Tag, dialect: Dialect) -> Piece:
    """A tag is written whole, since no choice can be made inside it."""
    if is_surely_syntax(node, dialect):
        return Piece(PieceKind.SYNTAX, node.text, node=node)
    kind = PieceKind.PROSE if isinstance(node, Variable) else PieceKind.UNDECIDED
    return Piece(kind, node.text, node.text, node)


def node_pieces(
    root: Node,
    source: str,
    picks: Mapping[Group, int],
    dialect: Dialect,
) -> Iterator[Piece]:
    pending: list[Node | tuple[int, int]] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, tuple):
            yield Piece(PieceKind.SYNTAX, source[part[0] : part[1]])
        elif isinstance(part, RoleMarker) and part.name in ROLE_NAMED:
            yield Piece(PieceKind.SYNTAX, source[part.start : part.end])
        elif isinstance(part, Text):
            kind = PieceKind.FIXED if part.is_code or not part.value else PieceKind.PROSE
            yield Piece(kind, source[part.start : part.end], part.value)
        elif isinstance(part, Variable | Tag):
            yield piece_of(part, dialect)
        elif isinstance(part, Call):
            yield Piece(PieceKind.SYNTAX, call_source(part, picks), node=part)
        elif isinstance(part, BrokenCall):
            yield Piece(PieceKind.SYNTAX, part.text)
        else:
            pending += reversed(list(_parts_of(part, picks)))


def prompt_pieces(
    document: Document,
    span: PromptSpan,
    picks: Mapping[Group, int],
) -> list[Piece]:
    pieces: list[Piece] = []
    for number in range(span.first, span.last + 1):
        line, text = document.lines[number], document.source.lines[number]
        if line.continues_block:
            continue
        if line.kind == LineKind.COMMENT:
            pieces.append(Piece(PieceKind.FIXED, text + "\n"))
            continue
        if line.block:
            root = document.root_at(number, line.block)
            pieces += node_pieces(root, line.block.text, picks, document.dialect)
        else:
            pieces.append(Piece(PieceKind.FIXED, text, text))
        pieces.append(Piece(PieceKind.PROSE, "\n", "\n"))
    return list(_with_names_in_blocks(pieces[:-1]))


def meaning(pieces: Iterable[Piece]) -> str:
    """Equal for two sources that have the same variants."""
    return trim("".join(map(_meaning_of, pieces)))


def escaped_source(pieces: list[Piece], dialect: Dialect, closers: bool, starts_line: bool = True) -> str:
    runs = [(kind, list(run)) for kind, run in groupby(pieces, key=lambda piece: piece.kind)]
    texts: list[str] = []
    for index, (kind, run) in enumerate(runs):
        if kind is PieceKind.PROSE:
            before_syntax = index + 1 < len(runs) and runs[index + 1][0] is PieceKind.SYNTAX
            at_line_start = texts[-1].endswith("\n") if texts else starts_line
            texts.append(
                escape("".join(each.value for each in run), dialect, at_line_start, before_syntax, closers)
            )
        else:
            texts.append("".join(each.source for each in run))
    return "".join(texts)


def has_meaning(document: Document, intended: str) -> bool:
    """Whether it is one prompt, with that `meaning` and no error of syntax."""
    spans = list(document.prompts())
    blocks = (line.block for line in document.lines if line.block)
    if len(spans) != 1 or any(each.code in _SYNTAX_ERRORS for block in blocks for each in block.problems):
        return False
    return meaning(prompt_pieces(document, spans[0], {})) == intended


def write_pieces(
    pieces: list[Piece], picks: dict[Group, int], settings: Settings, parsed: ParsedLines = NOTHING_PARSED
) -> str:
    """A prompt's source, with as few escapes as will do. Raises Unwritable."""
    dialect = settings.dialect
    for calls_as_text in (False, True):
        attempt = _with_calls_as_text(pieces, picks, settings) if calls_as_text else pieces
        if not (intended := meaning(attempt)):
            raise Unwritable("One variant is empty, and a file cannot hold an empty prompt")
        for closers in (None, False, True):
            source = (
                "".join(each.source for each in attempt)
                if closers is None
                else escaped_source(attempt, dialect, closers)
            )
            if _reads_as(source := trim(source), intended, dialect, parsed):
                return source
    if Document(Source(source + "\n==="), 0, dialect).kinds[-1] != LineKind.SEPARATOR:
        raise Unwritable("A code fence is left open, so it would swallow the prompts after it")
    raise Unwritable("One variant would read differently as source, even with escapes")


def _parts_of(node: Node, picks: Mapping[Group, int]) -> Iterable[Node | tuple[int, int]]:
    """The children to write, and the spans of the syntax between them."""
    if isinstance(node, Group) and node in picks:
        return [node.children[picks[node]]]
    parts: list[Node | tuple[int, int]] = []
    done = node.start
    for child in node.written if isinstance(node, Group) else node.children:
        parts += [(done, child.start), child] if done < child.start else [child]
        done = child.end
    return [*parts, (done, node.end)] if done < node.end else parts


def _with_names_in_blocks(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """There, a name that the file does not declare may be an item's field."""
    depth = 0
    for piece in pieces:
        depth = max(depth + isinstance(piece.node, BlockOpen) - isinstance(piece.node, BlockClose), 0)
        is_name = depth and piece.node and piece.kind is PieceKind.PROSE
        yield piece._replace(kind=PieceKind.UNDECIDED) if is_name else piece


def _meaning_of(piece: Piece) -> str:
    if piece.kind is PieceKind.UNDECIDED and isinstance(piece.node, Variable | Tag):
        return f"\0{piece.node.backslashes}{piece.source}\1"  # which may escape it
    return f"\0{piece.source}\1" if piece.kind is PieceKind.SYNTAX else piece.value


def _with_calls_as_text(pieces: list[Piece], picks: dict[Group, int], settings: Settings) -> list[Piece]:
    """A call right after a letter is no call. One that cannot vary can be written out instead."""
    written: list[Piece] = []
    for piece in pieces:
        call = piece.node if isinstance(piece.node, Call) else None
        before = next((each.source[-1] for each in reversed(written[-9:]) if each.source), "")
        if call and (before.isalnum() or before in tuple("_#@&")) and not variable_names([call]):
            try:
                text = Evaluator(settings, picks, {}).in_prompt(call)
                piece = Piece(PieceKind.PROSE, text, text)
            except (CallFailed, KeyError):  # KeyError: it holds a choice that is not being made
                pass
        written.append(piece)
    return written


def _reads_as(source: str, intended: str, dialect: Dialect, parsed: ParsedLines) -> bool:
    # A separator follows, to catch a fence that would swallow the prompts after this one.
    document = Document(Source(source + "\n==="), 0, dialect, parsed=parsed)
    return document.kinds[-1] == LineKind.SEPARATOR and has_meaning(document, intended)
