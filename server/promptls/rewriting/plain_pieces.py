"""Writes the text of a fragment that is no `.prompt` file as source, in which nothing of it is syntax."""

import re

from promptls.language.config.settings import Settings
from promptls.rewriting.escaping import escape
from promptls.rewriting.pieces import Piece, PieceKind, prompt_pieces, write_pieces
from promptls.rewriting.unit_finding import fences_in
from promptls.syntax.dialect import Dialect
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.text import Source

_CODE_SPAN = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)")
_BRACES = re.compile(r"\\*+\{\{[^{}\n]*\}\}")


def plain_pieces(text: str, settings: Settings) -> list[Piece]:
    """Raises Unwritable."""
    if not text.strip():
        return []
    lines = text.split("\n")
    pieces: list[Piece] = []
    in_code = {number for first, last in fences_in(lines, True).items() for number in range(first, last + 1)}
    for number, line in enumerate(lines):
        done = 0
        spans = [(0, len(line))] if number in in_code else [each.span() for each in _CODE_SPAN.finditer(line)]
        for start, end in spans:
            pieces += _prose(line[done:start]), _code(line[start:end], settings.dialect)
            done = end
        pieces.append(_prose(line[done:] + "\n"))
    document = Document(Source(write_pieces(pieces, {}, settings)), 0, settings.dialect)
    return prompt_pieces(document, PromptSpan(0, len(document.lines) - 1), {})


def _prose(text: str) -> Piece:
    return Piece(PieceKind.PROSE, text, text)


def _code(text: str, dialect: Dialect) -> Piece:
    """Only braces can be syntax there."""
    source = _BRACES.sub(
        lambda found: escape(found[0], dialect, starts_line=False, before_syntax=False), text
    )
    return Piece(PieceKind.FIXED, source, text)
