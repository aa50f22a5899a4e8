"""Puts what is left of a prompt under its front matter, so that it reads as it did."""

from contextlib import suppress
from functools import lru_cache

from promptls.analysis.file import Analysis
from promptls.language.expansion.matrix import Picks
from promptls.rewriting.front_matter_edits import without_entry
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece, PieceKind, has_meaning, meaning, write_pieces
from promptls.syntax.text import BYTE_ORDER_MARK, Position, Range, trim

_NOTHING = Piece(PieceKind.SYNTAX, "{{!}}")  # a file cannot hold an empty prompt
_EMPTY_FRONT_MATTER = "---\n---\n"
_MOST_HEADERS_KEPT = 64


class RemainderWriter:
    """`whole` is one wording. With `keeps_layout` the pieces are all its body, or else its prompt."""

    def __init__(self, whole: Analysis, picks: Picks, keeps_layout: bool) -> None:
        self._whole, self._picks, self._keeps_layout = whole, picks, keeps_layout
        self._parsed = whole.document.parsed_lines()
        above = Range(
            Position(whole.document.body_start, 0), Position(next(whole.document.prompts()).first, 0)
        )
        self._above = "" if keeps_layout else whole.source.slice(above)
        self._entries = _used_entries(whole)
        self._header_without = lru_cache(maxsize=_MOST_HEADERS_KEPT)(self._without_entries)

    def analysis_of(self, pieces: list[Piece]) -> Analysis:
        """Raises Unwritable."""
        if not meaning(pieces):
            comments = "".join(piece.source for piece in pieces).strip()
            pieces = [
                Piece(PieceKind.FIXED, comments and comments + "\n"),
                _NOTHING,
                Piece(PieceKind.PROSE, "\n", "\n"),
            ]
        body = "".join(piece.source for piece in pieces)
        body = body if self._keeps_layout else f"{self._above}{trim(body)}\n"
        after = self._under(self._whole, body)
        if not has_meaning(after.document, meaning(pieces)):
            body = self._above + self._escaped(pieces)
            after = self._under(self._whole, body)
        unused = self._entries - _used_entries(after) if self._entries else frozenset()
        return self._under(self._header_without(unused), body) if unused else after

    def _escaped(self, pieces: list[Piece]) -> str:
        return write_pieces(pieces, self._picks, self._whole.settings, self._parsed) + "\n"

    def _under(self, header: Analysis, body: str) -> Analysis:
        """A `---` that has come to the top must not start front matter."""
        after = header.with_body(body, self._parsed)
        if not header.document.body_start and (after.document.body_start or body.startswith(BYTE_ORDER_MARK)):
            return header.with_body(_EMPTY_FRONT_MATTER + body, self._parsed)
        return after

    def _without_entries(self, entries: frozenset[tuple[str, str]]) -> Analysis:
        header = self._whole
        for section, name in sorted(entries):
            with suppress(Unwritable):  # one that an anchor shares stays, which costs only a warning
                header = without_entry(header, section, name)
        return header


def _used_entries(analysis: Analysis) -> frozenset[tuple[str, str]]:
    """Those of the front matter that would get a warning if nothing used them, each with its section."""
    mapping = analysis.front_matter.mapping
    used = {"include": set(analysis.used_fragments())}
    used["vars"] = used["data"] = analysis.used_variables()
    return frozenset(
        (section, key.text)
        for section, names in used.items()
        if mapping and (listed := mapping.get(section))
        for key, _ in listed.entries or ()
        if key.text in names
    )
