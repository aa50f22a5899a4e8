"""Test sources mark the cursor with ‸, and a selection with a pair of them."""

from promptls.analysis.file import Analysis
from promptls.syntax.text import Range, Source

MARK = "‸"


def with_selection(marked):
    pieces = marked.split(MARK)
    start, end = (Source("".join(pieces[:count])).end for count in (1, len(pieces) - 1))
    return Analysis("".join(pieces)), Range(start, end)


def with_cursor(marked):
    analysis, span = with_selection(marked)
    return analysis, span.start
