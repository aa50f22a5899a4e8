"""Finds units again in a file that may have been edited since they were tested."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.syntax.document import Placement
from promptls.syntax.text import Range, Source

_DIGEST_LENGTH = 16


class Anchor(NamedTuple):
    """Where a unit was."""

    range: Range
    text: str
    lines_digest: str


def relocated(anchors: Sequence[Anchor], source: Source, first: int, last: int) -> list[Range | None]:
    """Where each is now, from line `first` to `last`. None if its lines have changed.

    Units that read alike keep their order. If one of them has come or gone, none can be told from the others.
    """
    if all(_is_in_place(anchor, source, first, last) for anchor in anchors):
        return [anchor.range for anchor in anchors]
    alike: dict[tuple[int, str, str], list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        alike[anchor.range.start.column, anchor.text, anchor.lines_digest].append(anchor)
    text = "\n".join(source.lines[first : last + 1])
    placement = Placement(first, text)
    found: dict[Anchor, Range] = {}
    for group in alike.values():
        places = list(_places_of(group[0], source, text, placement))
        if len(places) == len(group):
            found.update(zip(sorted(group), places, strict=True))
    return list(map(found.get, anchors))


def anchor_at(source: Source, span: Range) -> Anchor:
    return Anchor(span, source.slice(span), _lines_digest(source, span))


def likeliest_prompt(analysis: Analysis, texts: Sequence[str], old_number: int) -> int:
    """Prompts may have come or gone above one. So it is that which has most of its texts, or the nearest."""
    spans = list(analysis.document.prompts())

    def likeness(number: int) -> tuple[int, int]:
        text = analysis.source.slice(analysis.document.range_of(spans[number]))
        return sum(each in text for each in texts), -abs(number - old_number)

    return max(range(len(spans)), key=likeness) if len(spans) > 1 else 0


def _lines_digest(source: Source, span: Range) -> str:
    """Of the whole lines that the range touches."""
    text = "\n".join(source.lines[span.start.line : span.end.line + 1])
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:_DIGEST_LENGTH]


def _is_in_place(anchor: Anchor, source: Source, first: int, last: int) -> bool:
    start, end = anchor.range
    is_inside = first <= start.line <= end.line <= last and source.clamp(end) == end
    return (
        is_inside
        and min(start.column, end.column) >= 0
        and source.slice(anchor.range) == anchor.text
        and _lines_digest(source, anchor.range) == anchor.lines_digest
    )


def _places_of(anchor: Anchor, source: Source, text: str, placement: Placement) -> Iterator[Range]:
    offset = -1
    while anchor.text and (offset := text.find(anchor.text, offset + 1)) >= 0:
        span = placement.range(offset, offset + len(anchor.text))
        is_aligned = span.start.column == anchor.range.start.column
        if is_aligned and _lines_digest(source, span) == anchor.lines_digest:
            yield span
