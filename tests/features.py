"""Runs every editor feature at one place, and checks what must hold of any result."""

from contextlib import suppress
from itertools import pairwise

from promptls.ide import names
from promptls.ide.completion import complete
from promptls.ide.definitions import definitions, links
from promptls.ide.expand_matrix import expand_actions
from promptls.ide.folding import folds
from promptls.ide.formatting import fix_edits, format_edits
from promptls.ide.hover import hover
from promptls.ide.inlay_hints import inlay_hints
from promptls.ide.preview import preview
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.refactorings import refactorings
from promptls.ide.rename import rename
from promptls.ide.selection_ranges import selection_ranges
from promptls.ide.semantic_tokens import semantic_tokens
from promptls.ide.signature_help import signature_help
from promptls.ide.symbols import symbols
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Position, Range, line_range


def run_every_feature(analysis, span):
    for _ in feature_by_feature(analysis, span):
        pass


def feature_by_feature(analysis, span):
    """Yields after each piece of work that is one request to the server."""
    source, position = analysis.source, span.start
    ranges = [each.range for each in analysis.problems()]
    yield

    for item in complete(analysis, position):
        assert item.range.start <= position <= item.range.end
        assert item.range.start.line == item.range.end.line
        ranges.append(item.range)
    yield
    if found := hover(analysis, position):
        assert found.page.text(True)
        ranges.append(found.range)
    yield
    signature_help(analysis, position)
    yield
    ranges += [
        Range(each.position, each.position)
        for each in inlay_hints(analysis, Range(Position(0, 0), source.end))
    ]
    yield

    colours = [line_range(*each[:3]) for each in semantic_tokens(analysis, 0, source.end.line)]
    assert all(left.start < left.end <= right.start for left, right in pairwise(colours))
    ranges += colours
    yield
    for symbol in symbols(analysis):
        assert symbol.name.strip()
        assert symbol.range.start <= symbol.name_range.start <= symbol.name_range.end <= symbol.range.end
        ranges.append(symbol.range)
    assert all(0 <= each.first < each.last <= source.end.line for each in folds(analysis))
    ranges += [
        each.range
        for each in (*links(analysis), *definitions(analysis, position))
        if not getattr(each, "path", None)
    ]
    ranges += selection_ranges(analysis, position)
    ranges += [getattr(each, "range", each) for each in names.highlights(analysis, position)]
    yield
    assert list(preview(analysis, "title", position.line, 5, []))
    yield

    edit_lists = [format_edits(analysis), format_edits(analysis, span)]
    yield
    edit_lists.append(fix_edits(analysis))
    yield
    for action in (
        *quick_fixes(analysis, span),
        *expand_actions(analysis, position),
        *refactorings(analysis, span),
    ):
        yield
        with suppress(Unwritable):
            edit_lists.append(action.edits())
    yield
    if occurrence := names.name_at(analysis, position):
        with suppress(Unwritable):
            edit_lists.append(rename(analysis, occurrence.name, "renamed"))
    for edits in edit_lists:
        in_order = sorted(each.range for each in edits)
        assert all(left.end <= right.start for left, right in pairwise(in_order))
        ranges += in_order

    assert all(source.clamp(start) == start <= end == source.clamp(end) for start, end in ranges)
