"""Hover, hints, colours, folds, selections, symbols and refactorings, in and around blocks."""

from contextlib import suppress
from itertools import combinations

import pytest

from promptls.analysis.file import Analysis
from promptls.ide.expand_matrix import expand_actions
from promptls.ide.folding import folds
from promptls.ide.formatting import format_edits
from promptls.ide.hover import hover
from promptls.ide.inlay_hints import inlay_hints
from promptls.ide.names import highlights
from promptls.ide.refactorings import refactorings
from promptls.ide.selection_ranges import selection_ranges
from promptls.ide.semantic_tokens import semantic_tokens
from promptls.ide.symbols import symbols
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Position, Range, apply_edits
from tests.cursors import with_cursor
from tests.features import run_every_feature

SCHEMA = """input:
  schema:
    n: string
    tier?(enum): [free, pro]
    docs(array):
      n: integer, How *many* <b>pages</b>
"""
CASES = """cases:
  - {n: top, tier: pro, docs: [{n: 1}, {n: 2}]}
  - {n: high, tier: free, docs: [{n: 5}]}
  - {n: up, tier: free, docs: []}
"""
HEAD = f"---\n{SCHEMA}{CASES}---\n"
BODY = HEAD.count("\n")


def hover_text(marked, as_markdown=False):
    return hover(*with_cursor(marked)).page.text(as_markdown)


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        ("{{#each docs}}{{‸n}}{{/each}}", ["category: integer", "n: integer", "How *many*", "- 1\n- 2\n- 5"]),
        ("{{#each docs}}{{../‸n}}{{/each}}", ["n: string", "- top\n- high"]),
        ("{{#each docs as |‸d|}}{{/each}}", ["d: {n: integer}", "- {n: 5}"]),
        ("{{#each docs as |d|}}{{‸d.n}}{{/each}}", ["d: ", "docs[]"]),
        ("{{#each docs}}{{#if ‸@first}}a{{/if}}{{/each}}", ["first item", "- true\n- false"]),
        ("{{#each docs}}$$add({{‸n}},1){{/each}}", ["n: integer", "- 1\n- 2\n- 5"]),
        ("{{#each docs}}$$a‸dd({{n}},1){{/each}}", ["= 2", "= 3", "= 6"]),
        ('{{#ifEquals ti‸er "pro"}}a{{/ifEquals}}', ["tier?: ", '"free" | "pro"', "- pro"]),
        ('{{#ifEq‸uals tier "pro"}}a{{else}}b{{/ifEquals}}', ["are equal", "1 of 3 cases"]),
        ('{{#ifEquals tier "pro"}}a{{el‸se}}b{{/ifEquals}}', ["no branch above", "2 of 3 cases"]),
        ("{{#ea‸ch docs}}a{{/each}}", ["each item", "2 of 3 cases"]),
        ("{{js‸on docs}}", ["as JSON"]),
        ("{{!--\nsome‸thing\n--}}", ["A comment"]),
        ("{{his‸tory}}", ["Splices"]),
    ],
)
def test_hover(body, parts):
    text = hover_text(HEAD + body)
    assert [part for part in parts if part not in text] == [], text


def test_hover_takes_a_type_from_the_schema_or_the_rows_alone():
    for keys in SCHEMA, CASES:
        text = hover_text(f"---\n{keys}---\n" + "{{#each docs}}{{‸n}}{{/each}}")
        assert "n: integer" in text
        assert "category: integer" in text


def test_a_description_stays_text():
    assert r"How \*many\* \<b\>pages" in hover_text(HEAD + "{{docs.0.‸n}}", as_markdown=True)


def test_a_call_in_a_loop_has_the_values_of_the_items():
    analysis = Analysis(HEAD + "{{#each docs}}\n$$add({{n}},1)\n{{/each}}")
    hints = inlay_hints(analysis, Range(Position(0, 0), analysis.source.end))
    assert [hint.label for hint in hints if hint.kind == "value"] == ["= 2 | 3 | 6"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "{{#each docs as |d|}}{{d.n}}{{/each}}",
            "macro:{{#each ,variable:docs,macro: as |,variable:d,macro:|}},variable:{{d.n}},macro:{{/each}}",
        ),
        ("{{json n indent=2}}", "macro:{{json ,variable:n,macro: ,property:indent,macro:=,number:2,macro:}}"),
        ("{{!-- a\nb\nc --}}", "comment:{{!-- a,comment:b,comment:c --}}"),
        ("{{#custom n}}a{{else}}b{{/custom}} {{json other}} {{@index}} {{/if}}", ""),
        ("`{{#if other}}a{{/if}} {{! b }}`", ""),
        (r"a \{{#if n}}b{{/if}}", r"operator:\{{#if n}}"),
    ],
)
def test_only_tags_that_are_syntax_are_coloured(body, expected):
    analysis = Analysis(HEAD + body)
    tokens = semantic_tokens(analysis, BODY, analysis.source.end.line)
    lines = analysis.source.lines
    assert ",".join(f"{kind}:{lines[line][start:end]}" for line, start, end, kind in tokens) == expected


def folds_of(body):
    found = folds(Analysis(HEAD + body))
    return sorted(
        (first - BODY, last - BODY, is_comment) for first, last, is_comment in found if first >= BODY
    )


def test_branches_and_long_comments_fold():
    body = "a\n{{#if n}}\nb\n\nc\n{{else}}\nd\n{{/if}}\n{{!--\ne\n--}}"
    assert folds_of(body) == [(0, 10, False), (1, 4, False), (5, 6, False), (8, 10, True)]


def test_the_fold_of_a_message_gives_way_to_a_block():
    body = '{{role "system"}}\na\n{{#each docs}}\nb\n{{role "user"}}\nc\n{{/each}}\nd'
    assert folds_of(body) == [(0, 1, False), (0, 7, False), (2, 5, False), (4, 5, False)]


def test_a_tag_highlights_its_partners():
    body = (
        "{{#if n}}\n{{#if tier}}a{{else}}b{{/if}}{{#x}}{{else}}{{/x}}\n{{el‸se if tier}}\n{{else}}\n{{/if}}"
    )
    analysis, position = with_cursor(HEAD + body)
    found = [analysis.source.slice(each) for each in highlights(analysis, position)]
    assert found == ["{{#if n}}", "{{else if tier}}", "{{else}}", "{{/if}}"]


def test_a_selection_grows_by_branch_and_block():
    block = "{{#if n}}a b‸c\n\nd{{else}}e{{/if}}"
    analysis, position = with_cursor(f"{HEAD}x {block} y")
    found = [analysis.source.slice(each) for each in selection_ranges(analysis, position)]
    assert found[:3] == ["bc", "a bc\n\nd", block.replace("‸", "")]


def test_inputs_are_symbols_with_their_fields():
    found = [(each.name, [field.detail for field in each.children]) for each in symbols(Analysis(HEAD))]
    assert found == [("n", []), ("tier", []), ("docs", ["integer"])]


def test_formatting_leaves_tags_alone():
    text = HEAD + "{{#each  docs }}$$add({{n}},  1){{!  $$add(1,  2) }}{{/each}}"
    assert apply_edits(text, format_edits(Analysis(text))) == text.replace("}},  1", "}}, 1")


PIECES = [
    "A ",
    "{{#each docs as |d|}}",
    "\n<x|y> {{d.n}}",
    " $$add({{n}},1) $$add(1,2)\n",
    "{{else}}",
    "no",
    "{{/each}}",
]
ENDS = [len("".join(PIECES[:count])) for count in range(len(PIECES) + 1)]


@pytest.mark.parametrize("ends", [*combinations(ENDS, 2), (ENDS[2] + 2,) * 2, (ENDS[4] - 4,) * 2, (5, 9)])
def test_a_refactoring_in_or_across_a_block_keeps_the_variants_or_declines(project, ends):
    body = "".join(PIECES)
    made = project({"a.prompt": f"{HEAD}{body[: ends[0]]}‸{body[ends[0] : ends[1]]}‸{body[ends[1] :]}"})
    analysis, before = made.analysis, set(made.texts)
    run_every_feature(analysis, made.span)
    for action in (*refactorings(analysis, made.span), *expand_actions(analysis, made.span.start)):
        with suppress(Unwritable):
            made.write("a.prompt", apply_edits(HEAD + body, action.edits()))
            for new_file in action.new_files() if action.new_files else ():
                made.write(new_file.path.name, new_file.text)
            after = set(made.texts)
            if action.title.startswith("Make"):
                assert after >= before, action.title
            elif action.title.startswith("Keep"):
                assert after < before, action.title
            elif not action.title.startswith("Escape"):
                assert after == before, action.title


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("{{#each docs}}\n‸Page {{n}}‸\n{{/each}}", "Extract the selection to a fragment"),
        ("a ‸{{#if tier}}b{{/if}}‸", "Make the selection optional"),
        ("{{#each docs}}<a‸|b> {{n}}{{/each}}", "Extract the choice to a variable"),
        ("{{#each docs}}{{#each ../docs}}<a‸|b>{{/each}}{{/each}}", "Extract the choice to a variable"),
    ],
)
def test_what_is_possible_in_a_block_is_offered(project, body, title):
    made = project({"a.prompt": HEAD + "Go. " + body})
    [action] = [each for each in refactorings(made.analysis, made.span) if each.title == title]
    assert action.edits()


def test_a_table_whose_cells_are_tested_moves_with_their_truth(project):
    made = project(
        {"a.prompt": '---\ncas‸es:\n  - {x: "false"}\n  - {x: "0"}\n---\n{{#if x}}yes{{else}}no{{/if}}'}
    )
    before, [action] = made.texts, refactorings(made.analysis, made.span)
    text = apply_edits(made.analysis.source.text, action.edits())
    for new_file in action.new_files():
        made.write(new_file.path.name, new_file.text)
    made.write("a.prompt", text)
    assert made.texts == before == ["yes", "yes"]
