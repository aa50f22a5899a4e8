"""Deletes a unit with the whitespace that would be left over, so that the rest looks as if it never was."""

import re
from collections.abc import Iterable, Sequence

from promptls.language.config.front_matter import is_rule, read_front_matter
from promptls.language.config.settings import Settings
from promptls.rewriting.pieces import Piece
from promptls.syntax import grammar
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Range, Source

Stretch = tuple[int, int]  # a start and an end, as offsets

# What begins an item of a list, or a line of a quotation.
BULLET = r"(?:[-*+•–]|[0-9]{1,3}(?:\.[0-9]{1,3})*[.)]|[a-z]\))[ \t]+"
LINE_PREFIX = re.compile(rf"[ \t]*(?:>[ \t]+)*(?:{BULLET}(?:\[[ xX]\][ \t]+)?)?")
_OPENING_TAGS = re.compile(r"(?:[ \t]*\{\{~?\s*(?:#|!|role\b)[^{}]*\}\})+")


def deletion(source: Source, unit_range: Range) -> Edit:
    """The edit that `Units.without` makes for one unit, before any escape that the rest then needs."""
    lines = source.lines
    # The front matter's closing rule is an edge of the text, and no line of it.
    first = read_front_matter(lines, Settings()).body_start if any(map(is_rule, lines)) else 0
    text = "\n".join(lines[first:])
    placement = Placement(first, text)
    start, end = widened(text, placement.offset(unit_range.start), placement.offset(unit_range.end))
    return Edit(placement.range(start, end), "")


def widened(text: str, start: int, end: int) -> Stretch:
    """A unit with the spaces, the bullet, the line end and the blank lines that go with it."""
    line_start, line_end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
    before, after = text[line_start:start], text[end:line_end]
    is_first = bool(LINE_PREFIX.fullmatch(before))
    if is_first and not after.strip():
        return _with_blank_lines(text, line_start, line_end)
    if is_first or _OPENING_TAGS.fullmatch(before):
        return start, line_end - len(after.lstrip())
    if not after[:1].strip():
        return line_start + len(before.rstrip()), end
    return start, end


def cuts_for(text: str, units: Iterable[Stretch]) -> list[Stretch]:
    """What goes from the text, in order. Each is deleted from what the later ones have left."""
    cuts: list[Stretch] = []  # the earliest is last
    for unit in sorted(units, reverse=True):
        start, end = widened(text, *unit)
        text = text[:start] + text[end:]
        while cuts and cuts[-1][0] <= end:
            later_start, later_end = cuts.pop()
            end += later_end - later_start
        cuts.append((start, end))
    return cuts[::-1]


def pieces_without(pieces: Sequence[Piece], cuts: Sequence[Stretch]) -> list[Piece]:
    """The cuts count in the pieces' sources, and split nothing but text that stands for itself."""
    kept: list[Piece] = []
    end = next_cut = 0
    for piece in pieces:
        start, end = end, end + len(piece.source)
        parts, done = [], start
        while next_cut < len(cuts) and cuts[next_cut][0] < end:
            cut_start, cut_end = cuts[next_cut]
            parts.append(piece.source[done - start : max(cut_start - start, 0)])
            done = cut_end
            if cut_end > end:
                break
            next_cut += 1
        if not parts:
            kept.append(piece)
        elif left := "".join(parts) + piece.source[done - start :]:
            kept.append(Piece(piece.kind, left, left if piece.value else ""))
    return kept


def _line_end(text: str, offset: int) -> int:
    found = text.find("\n", offset)
    return len(text) if found < 0 else found


def _with_blank_lines(text: str, start: int, end: int) -> Stretch:
    """Whole lines. If they were a paragraph, the blank lines on one side go too."""
    above, below = text[:start].split("\n")[:-1], text[end:].split("\n")[1:]
    if _is_at_a_gap(reversed(above)) and _is_at_a_gap(below):
        blanks_below = _leading_blanks(below)
        if 0 < len(blanks_below) < len(below):
            end += sum(len(line) + 1 for line in blanks_below)
        else:
            start -= sum(len(line) + 1 for line in _leading_blanks(above[::-1]))
    return (start, end + 1) if end < len(text) else (max(start - 1, 0), end)


def _is_at_a_gap(lines: Iterable[str]) -> bool:
    """Whether the nearest line that is no comment is blank, or there is none."""
    is_comment = grammar.regex("COMMENT").match
    return not next((line for line in lines if not is_comment(line)), "").strip()


def _leading_blanks(lines: Sequence[str]) -> Sequence[str]:
    return lines[: next((count for count, line in enumerate(lines) if line.strip()), len(lines))]
