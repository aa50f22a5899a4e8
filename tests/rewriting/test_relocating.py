"""A finding never moves to a line that was not tested."""

from hypothesis import given
from hypothesis import strategies as st

from promptls.rewriting.relocating import anchor_at, relocated
from promptls.syntax.text import Position, Range, Source

LINES = st.lists(
    st.sampled_from(["Be kind.", "Be kind. Or not.", "Be brief.", "😀 Be kind."]), min_size=1, max_size=6
)


def whole_line(number, text):
    return Range(Position(number, 0), Position(number, len(text)))


@given(LINES, LINES)
def test_a_line_is_found_only_where_it_stands_unchanged(before, after):
    source = Source("\n".join(before))
    anchors = [anchor_at(source, whole_line(number, text)) for number, text in enumerate(before)]
    found = relocated(anchors, Source("\n".join(after)), 0, len(after) - 1)
    for text, span in zip(before, found, strict=True):
        if span:
            assert after[span.start.line] == text and span == whole_line(span.start.line, text)
        else:
            assert before.count(text) != after.count(text)
    placed = list(filter(None, found))
    assert len(set(placed)) == len(placed)
