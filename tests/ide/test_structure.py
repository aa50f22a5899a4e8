"""Symbols, folding, selection ranges, highlights, rename and the preview."""

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.folding import folds
from promptls.ide.names import highlights, name_at
from promptls.ide.preview import preview
from promptls.ide.rename import rename
from promptls.ide.selection_ranges import selection_ranges
from promptls.ide.symbols import symbols
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import apply_edits
from tests.cursors import MARK, with_cursor

FILE = """---
vars:
  "x": [1, 2]
functions:
  find: "(q: word) -> list"
answer: "{{x}}"
---
%% one
%% two
First <a
|b> {{ x }}
```
{{x}} \\{{x}}
```
===
Second ##find({{x}}) @@length(&&find(a))"""


def test_symbols():
    assert [each[:3] for each in symbols(Analysis(FILE))] == [
        ("x", "variable", "2 values"),
        ("find", "function", "(q: word) -> list"),
        ("First <a", "prompt", "2 wordings × 2 cases"),
        ("Second ##find({{x}}) @@length(&&find(a))", "prompt", "1 wording × 2 cases"),
    ]


def test_folds():
    expected = {(0, 6), (1, 2), (3, 4), (7, 8), (9, 13), (9, 10), (11, 13)}
    assert {each[:2] for each in folds(Analysis(FILE))} == expected


def test_selection_grows_through_the_tree():
    analysis, position = with_cursor("Z\n===\nA\n\nB\nC <big d‸og|cat>")
    assert [analysis.source.slice(each) for each in selection_ranges(analysis, position)] == [
        *("dog", "big dog", "<big dog|cat>", "C <big dog|cat>", "B\nC <big dog|cat>"),
        *("A\n\nB\nC <big dog|cat>", "Z\n===\nA\n\nB\nC <big dog|cat>"),
    ]


def test_highlights_in_a_group_are_its_delimiters():
    assert [each.start.column for each in highlights(*with_cursor("<a‸|<b|c>>"))] == [0, 2, 8]


def renamed(marked, new_name):
    analysis, position = with_cursor(marked)
    return apply_edits(marked.replace(MARK, ""), rename(analysis, name_at(analysis, position).name, new_name))


def test_renaming_a_variable_changes_no_variant():
    after = renamed(FILE.replace("{{ x }}", "{{ ‸x }}"), "größe")
    assert after.count("größe") == 5
    assert promptls.expand(after) == promptls.expand(FILE)


def test_renaming_a_function():
    assert renamed(FILE.replace("  find", "  fi‸nd"), "search") == FILE.replace("find", "search")


@pytest.mark.parametrize(
    ("old", "new_name", "reason"),
    [("{{ x", "1x", "no name"), ("{{ x", "other", "would become a use"), ("##find", "sum", "already")],
)
def test_a_rename_that_would_change_the_meaning_is_refused(old, new_name, reason):
    with pytest.raises(Unwritable, match=reason):
        renamed(FILE.replace(old, old + MARK) + " {{other}}", new_name)


def test_the_preview_shows_what_made_each_variant():
    analysis = Analysis("---\nvars: {n: [1, 2]}\n---\n{{n}} <a|b>[ c]")
    assert list(preview(analysis, "t", 0, 2, [])) == [
        "t, line 4: 8 variants",
        "── 1 · n = 1 · a · c\n1 a c",
        "── 2 · n = 1 · a · (nothing)\n1 a",
        "── The first 2 are shown. `promptls expand` prints all.",
    ]


def test_the_preview_of_a_huge_or_broken_prompt():
    huge = list(preview(Analysis("<a|b>" * 600), "t", 0, 50, []))
    assert (huge[0], len(huge)) == ("t, line 1: about 4.1e180 variants", 52)
    assert list(preview(Analysis("<a|b"), "t", 0, 50, [])) == [
        "t, line 1: 1 error",
        "Line 1: This choice has no closing `>`",
    ]


def test_the_preview_keeps_its_variants_while_a_mistake_is_half_typed():
    last_good = []
    variants = list(preview(Analysis("<a|b>"), "t", 0, 50, last_good))[1:]
    assert list(preview(Analysis("<a|b> $$add("), "t", 0, 50, last_good))[3:] == variants
