"""Finds the units that a wording sends, and where each stands once the wording's choices are made."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.expansion.resolving import span_of
from promptls.rewriting.chosen import ChosenSource
from promptls.rewriting.deleting import Stretch
from promptls.rewriting.unit_finding import fences_in, line_starts, stripped, units_in
from promptls.rewriting.unit_marks import Mark, Marker
from promptls.syntax.document import Document, Placement, PromptSpan
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Range, Source, trim
from promptls.syntax.tree import FragmentUse, Group, Node
from promptls.syntax.walking import walk


class Unit(NamedTuple):
    """As it is written in its file."""

    path: str | None  # a fragment's, from the prompt's folder
    range: Range
    text: str


class Places(NamedTuple):
    """In the text of one ChosenSource."""

    text: str
    units: Mapping[Unit, Stretch]
    uses: Mapping[FragmentUse, Stretch]


class UnitPlaces:
    """`units` are in the order in which they are first sent."""

    def __init__(
        self, prompt: ResolvedPrompt, root: ChosenSource, document: Document, span: PromptSpan
    ) -> None:
        files: dict[str | None, _ChosenFile] = {None: _ChosenFile(prompt, None, document, span)} | {
            path: _fragment_file(prompt, source)
            for path, source in {used.path: used for used in root.with_all_used()}.items()
            if path
        }
        self._files, sources = files, list(root.with_all_used())
        self._own_span = span
        self.of: dict[ChosenSource, Places] = {}
        for source in sources:
            self._keep_fences_at_line_edges(source)
        found = {path: list(file.units()) for path, file in files.items()}
        for source in sources:
            self.of[source] = self._places(source, found[source.path])
        self.units = list(dict.fromkeys(self._in_order(root)))

    def _in_order(self, source: ChosenSource) -> Iterator[Unit]:
        places, file = self.of[source], self._files[source.path]
        entries: list[tuple[Stretch, list[Unit]]] = [(at, [unit]) for unit, at in places.units.items()]
        for use, used in source.uses.items():
            if file.stretch_of[use][0] not in file.marker.phrases:
                is_in_a_unit = any(start <= places.uses[use][0] < end for start, end in places.units.values())
                entries.append((places.uses[use], [] if is_in_a_unit else list(self._in_order(used))))
        for _, units in sorted(entries, key=lambda entry: entry[0]):
            yield from units

    def _keep_fences_at_line_edges(self, source: ChosenSource) -> None:
        """Written out beside other text, a fence would be none. So its fragment's line there stays."""
        outer = self._files[source.path]
        for use, used in source.uses.items():
            inner, (start, end) = self._files[used.path], outer.stretch_of[use]
            if not inner.has_fence:
                continue
            line_start, line_end = outer.marker.line_around(start, end)
            first, last = stripped(inner.text, 0, len(inner.text))
            if outer.text[line_start:start].strip():
                inner.marker.mark((first, first + 1), Mark.HELD)
            if outer.text[end:line_end].strip():
                inner.marker.mark((last - 1, last), Mark.HELD)

    def _places(self, source: ChosenSource, units: list[tuple[Unit, Stretch]]) -> Places:
        file, text = self._files[source.path], "".join(piece.source for piece in source.pieces)
        skipped = [(0, file.start_of(source, self._own_span))]
        for group, pick in source.picks.items():
            (start, end), chosen = file.stretch_of[group], group.children[pick]
            base = start - group.start
            is_absent = chosen not in group.written
            skipped += (
                [(start, end)] if is_absent else [(start, base + chosen.start), (base + chosen.end, end)]
            )
        skipped.sort()
        skipped_before = [0, *accumulate(end - start for start, end in skipped)]

        def moved(offset: int) -> int:
            index = bisect_right(skipped, offset, key=lambda stretch: stretch[0]) - 1
            start, end = skipped[index]
            return offset - skipped_before[index] - (min(offset, end) - start)

        sent = {unit: stripped(text, moved(start), moved(end)) for unit, (start, end) in units}
        uses = {use: (moved(file.stretch_of[use][0]), moved(file.stretch_of[use][1])) for use in source.uses}
        return Places(text, {unit: (start, end) for unit, (start, end) in sent.items() if start < end}, uses)


class _ChosenFile:
    """Offsets count in all its text, in which the lines outside the span are made blank."""

    def __init__(
        self, prompt: ResolvedPrompt, path: str | None, document: Document | Source, span: PromptSpan
    ) -> None:
        source = document if isinstance(document, Source) else document.source
        lines = [""] * span.first + source.lines[span.first : span.last + 1]
        self.path, self.text, self._starts = path, "\n".join(lines), line_starts(lines)
        self._is_plain = source is document
        self.has_fence = bool(fences_in(lines, self._is_plain))
        self.marker = Marker(prompt, path, self.text, self._starts)
        self.stretch_of: dict[Node, Stretch] = {}
        if isinstance(document, Document):
            self._read(document, span)

    def _read(self, document: Document, span: PromptSpan) -> None:
        for number in range(span.first, span.last + 1):
            line, base = document.lines[number], self._starts[number]
            if line.kind in (LineKind.COMMENT, LineKind.SEPARATOR):
                self.marker.mark((base, self._starts[number + 1] - 1), Mark.BORDER)
            for node in walk([document.root_at(number, line.block)] if line.block else ()):
                if isinstance(node, Group | FragmentUse):
                    self.stretch_of[node] = base + node.start, base + node.end

    def start_of(self, source: ChosenSource, own_span: PromptSpan) -> int:
        """Where the text starts that this use sends."""
        if source.fragment and self._is_plain:
            return self.text.find(trim(self.text))
        span = span_of(source.fragment) if source.fragment else own_span
        return self._starts[span.first] if span else 0

    def units(self) -> Iterator[tuple[Unit, Stretch]]:
        placement = Placement(0, self.text)
        for start, end in units_in(self.text, self.marker.marks, self._is_plain):
            yield Unit(self.path, placement.range(start, end), self.text[start:end]), (start, end)


def _fragment_file(prompt: ResolvedPrompt, source: ChosenSource) -> _ChosenFile:
    assert source.fragment
    document = source.fragment.content.document or Source(source.fragment.file.text)
    return _ChosenFile(prompt, source.path, document, PromptSpan(0, len(document.lines) - 1))
