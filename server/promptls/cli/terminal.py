"""How an author's text looks on a terminal."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

# Controls, line separators, marks that reorder text, and lone surrogates.
_HARMFUL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_PADDED_CELL = 80


def harmless(text: str) -> str:
    """One line that cannot move the cursor: such characters are spelled out, as `\\x1b`."""
    return _HARMFUL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def width(text: str) -> int:
    """The columns that harmless text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table's lines. A very wide cell pushes only its own row to the right."""
    widths = [
        max((each for each in map(width, column) if each <= _WIDEST_PADDED_CELL), default=0)
        for column in zip(*rows, strict=True)
    ]
    for row in rows:
        cells = (cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip(" ")
