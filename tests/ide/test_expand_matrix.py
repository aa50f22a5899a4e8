import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.expand_matrix import expand_actions
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Position, apply_edits
from tests.cursors import MARK, with_cursor

LINES = "---\nsplit: lines\n---\n"
VARS = "---\nvars: {x: [1, 2]}\n---\n"


def action(marked, title):
    [found] = [each for each in expand_actions(*with_cursor(marked)) if each.title.startswith(title)]
    return found


def after(marked, title="Expand matrix"):
    return apply_edits(marked.replace(MARK, ""), action(marked, title).edits())


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("The ‸<dog|cat>\n", "The dog\n===\nThe cat\n"),
        ("one\n===\n%% note\n‸a|b\n\n===\n<c|d>", "one\n===\n%% note\na\n===\nb\n\n===\n<c|d>"),
        (LINES + "x\n‸<a|b>\ny\n", LINES + "x\na\nb\ny\n"),
        ("‸<a|b>\r\nc\r\n", "a\r\nc\r\n===\r\nb\r\nc\r\n"),
        (VARS + "‸{{x}} $$add(<1|2>,{{x}})", VARS + "{{x}} $$add(1,{{x}})\n===\n{{x}} $$add(2,{{x}})"),
        ("‸<a|b> `<c|d>` <tag> [1, 2]", "a `<c|d>` <tag> [1, 2]\n===\nb `<c|d>` <tag> [1, 2]"),
        ("‸Q?\n[Think.]", "Q?\nThink.\n===\nQ?"),
        ("‸x|y\n[z]", "x|y\nz\n===\nx\\|y"),
        ("‸<===|%% a>", "\\===\n===\n\\%% a"),
        ("‸$$<add|b>(1,2)", "\\$$add(1,2)\n===\n\\$$b(1,2)"),
        ("‸<a|\\\\>$$add(1,2)", "a3\n===\n\\\\$$add(1,2)"),
        ("‸<---|b>\nx: 1\n---", "===\n---\nx: 1\n---\n===\nb\nx: 1\n---"),
    ],
)
def test_expand_matrix(before, expected):
    assert after(before) == expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("<a|b> <‸c|d>", "<a|b> c\n===\n<a|b> d"),
        ("<a|b> [c]‸", "<a|b> c\n===\n<a|b> "),
        ("‸<<a|b>c|d>", "<a|b>c\n===\nd"),
        ("<<a‸|b>c|d>", "<ac|d>\n===\n<bc|d>"),
        ("##add(<1|2>,<‸3|4>)", "##add(<1|2>,3)\n===\n##add(<1|2>,4)"),
    ],
)
def test_expand_one_group(before, expected):
    assert after(before, "Expand this group") == expected


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("‸[small]", "empty"),
        ("‸<a|b>\n```\ncode", "fence"),
        ("‸<a|b> $$nope(1)", "errors"),
        ("‸" + "<a|b>" * 9 + "x" * 5000, "limit"),
    ],
)
def test_what_cannot_be_written_is_refused_with_the_reason(marked, reason):
    with pytest.raises(Unwritable, match=reason):
        after(marked)


def test_an_error_in_another_prompt_is_no_obstacle():
    assert after("$$nope(1)\n===\n‸<a|b>") == "$$nope(1)\n===\na\n===\nb"


def test_a_prompt_without_groups_has_no_action():
    assert list(expand_actions(*with_cursor("plain ‸text\n===\n<a|b>"))) == []


def test_a_thousand_variants_are_expanded_and_more_are_sampled():
    digits = "<0|1|2|3|4|5|6|7|8|9>" * 3
    assert len(promptls.expand(after(MARK + digits))) == 1000
    huge = MARK + "<a|b>" * 600
    assert action(huge, "Expand matrix").title == "Expand matrix: a sample of 100 of about 4.1e180 variants"
    drawn = promptls.expand(after(huge))
    assert len(set(drawn)) == 100
    assert all(len(each) == 600 and set(each) == {"a", "b"} for each in drawn)


FRAGMENTS = st.sampled_from(
    [
        *(
            "a",
            "b c",
            " ",
            "\n",
            "1",
            ",",
            "x",
            "(",
            "`",
            "`<a|b>`",
            "\\",
            "\\\\",
            "\\|",
            "\\<",
            "\\[ ",
            " \\]",
            "\\>",
        ),
        *(
            " | ",
            " < ",
            " -> ",
            "<tag>",
            "[1, 2]",
            "===",
            "%%",
            "\n%% note\n",
            "---",
            "$$",
            "add(1,2)",
            "{",
            "{x}}",
        ),
        *("{{x}}", "\\{{x}}", "{{y}}", "$$add(<1|2>,3)", "##sum([1])", "😀", '"', "\n```\n[z]\n```\n"),
    ]
)


def matrices(opener, bar, closer):
    def grouped(inner):
        runs = st.lists(inner, max_size=3).map("".join)
        choices = st.lists(runs, min_size=2, max_size=3).map(lambda each: opener + bar.join(each) + closer)
        return choices | runs.map("[{}]".format)

    return st.lists(
        grouped(st.recursive(FRAGMENTS, grouped, max_leaves=4)) | FRAGMENTS, min_size=1, max_size=4
    ).map("".join)


FILES = st.one_of(
    st.tuples(st.sampled_from(["", VARS, LINES]), matrices("<", "|", ">")),
    st.tuples(
        st.just('---\nvars: {x: 1}\nmatrix: {brackets: ["{", "}"], alt: ","}\n---\n'), matrices("{", ",", "}")
    ),
)


@settings(max_examples=400)
@given(FILES, st.data())
def test_the_file_keeps_its_set_of_variants(file, data):
    text = "".join(file) + "\n===\nlast"
    analysis = Analysis(text)
    assume(not analysis.errors() and analysis.variants().count <= 200)
    line = data.draw(st.integers(analysis.front_matter.body_start, len(analysis.source.lines) - 3))
    column = data.draw(st.integers(0, len(analysis.source.lines[line])))
    for found in expand_actions(analysis, Position(line, column)):
        try:
            rewritten = apply_edits(text, found.edits())
        except Unwritable:
            continue
        assert set(promptls.expand(rewritten)) == set(promptls.expand(text))
