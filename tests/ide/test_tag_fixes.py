import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptls.analysis.file import Analysis
from promptls.ide.quick_fixes import quick_fixes
from promptls.syntax.text import apply_edits

SCHEMA = """---
input:
  schema:
    question: string
    tier?(enum): [free, pro]
    docs(array):
      title: string
---
"""
DECLARE = "Declare"


def fixes_of_first(text):
    analysis = Analysis(text)
    first = analysis.problems()[0]
    actions = (each for each in quick_fixes(analysis, first.range) if each.problem.range == first.range)
    return {each.title: each for each in actions if not each.title.startswith("Ignore")}


def fixed(text, title):
    action = next(action for name, action in fixes_of_first(text).items() if name.startswith(title))
    after = apply_edits(text, action.edits())
    assert [each.message for each in Analysis(after).problems()] == [], after
    return after


@pytest.mark.parametrize(
    ("body", "title", "expected"),
    [
        ("{{#each docs}}{{titel}}{{/each}}", "Change", "{{#each docs}}{{title}}{{/each}}"),
        ("{{#each docs}}{{zzz}}{{/each}}", "Change", "{{#each docs}}{{title}}{{/each}}"),
        ("{{#each docs}}{{question}}{{/each}}", "Change", "{{#each docs}}{{../question}}{{/each}}"),
        ("{{question.[a b]}}", "Remove", "{{question}}"),
        ("{{#if ../../tier}}a{{/if}}", "Change", "{{#if tier}}a{{/if}}"),
        ("{{question.text.x}}", "Remove", "{{question}}"),
        ("{{#with question}}{{text}}{{/with}}", "Change", "{{#with question}}{{this}}{{/with}}"),
        ("{{#each question}}a{{/each}}", "Change to", "{{#each docs}}a{{/each}}"),
        (
            "{{#each question as |q|}}\n{{#each @root.docs}}a{{/each}}\n{{else}}b{{~/each}}",
            "Change the block to `#if`",
            "{{#if question}}\n{{#each @root.docs}}a{{/each}}\n{{else}}b{{~/if}}",
        ),
        ("{{#each tier}}{{this}}{{/each}}", "Change the block to `#with`", "{{#with tier}}{{this}}{{/with}}"),
        (
            "{{#if tier}}a{{else each question}}b{{/if}}",
            "Change the block to `#if`",
            "{{#if tier}}a{{else if question}}b{{/if}}",
        ),
        ('{{#ifEquals tier "por"}}a{{/ifEquals}}', "Change", '{{#ifEquals tier "pro"}}a{{/ifEquals}}'),
        ("{{#if tier}}a", "Close", "{{#if tier}}a{{/if}}"),
        ("{{#if tier}}a{{/each}}", "Change", "{{#if tier}}a{{/if}}"),
        (
            "{{#if x}}\n{{#if tier}}a{{else}}b{{/if}}\n{{else}}\n{{/if}}",
            "Escape the block",
            "\\{{#if x}}\n{{#if tier}}a{{else}}b{{/if}}\n\\{{else}}\n\\{{/if}}",
        ),
    ],
)
def test_a_fix_in_the_body(body, title, expected):
    assert fixed(SCHEMA + body, title) == SCHEMA + expected


@pytest.mark.parametrize(
    ("body", "entry"),
    [
        ("{{x}}", "x: string"),
        ("{{#if x}}a{{/if}}", "x?: boolean"),
        ("{{#if x}}{{x}}{{/if}}", "x?: string"),
        ("{{#ifEquals x 2}}a{{/ifEquals}}", "x: number"),
        ("{{json x}}", "x: any"),
        ("{{x.name}}", "x(object): {name: string}"),
        ("{{#each x}}{{this}}{{/each}}", "x(array): string"),
        (
            "{{#each x as |it|}}{{it.url}}{{#if new}}!{{/if}}{{#each tags}}{{.}}{{/each}}{{/each}}",
            "x(array): {url: string, new?: boolean, tags(array): string}",
        ),
    ],
)
def test_an_input_is_declared_with_the_type_that_its_uses_show(body, entry):
    assert fixed(SCHEMA + body, DECLARE) == SCHEMA.removesuffix("---\n") + f"    {entry}\n---\n{body}"


@pytest.mark.parametrize(
    ("before", "title", "expected"),
    [
        (None, DECLARE, "input:\n  schema:\n    x(array): string"),
        ("model: m", DECLARE, "model: m\ninput:\n  schema:\n    x(array): string"),
        ("input: {default: {a: 1}}", DECLARE, "input: {default: {a: 1}, schema: {x(array): string}}"),
        ("input:\n  schema: {a: string}", DECLARE, "input:\n  schema: {a: string, x(array): string}"),
        (
            "input:\n  schema: {properties: {a: {}}}",
            DECLARE,
            "input:\n  schema: {properties: {a: {}, x: {type: array, items: {type: string}}}}",
        ),
        ("inputs: [a]", DECLARE, "inputs: [a, x]"),
        ("inputs:\n  - a # why\nmodel: m", DECLARE, "inputs:\n  - a # why\n  - x\nmodel: m"),
        ("vars: {x: [a, b]}", "Make", "vars: {x: [[a, b]]}"),
        ("vars:\n  x:\n    - a\n    - b\nmodel: m", "Make", "vars:\n  x:\n    - - a\n      - b\nmodel: m"),
    ],
)
def test_a_fix_keeps_the_style_of_the_front_matter(before, title, expected):
    body = "{{#each x}}{{this}}{{/each}}" + ("{{a}}" if "inputs" in expected else "")
    text = f"---\n{before}\n---\n{body}" if before else body
    assert fixed(text, title) == f"---\n{expected}\n---\n{body}"


def test_an_unknown_field_can_be_added_to_the_schema():
    after = fixed(SCHEMA + "{{#each docs}}{{url}}{{/each}}", "Add the field")
    assert "      title: string\n      url?: string\n" in after


def test_a_field_that_some_values_lack_is_printed_only_where_it_is():
    text = "---\nvars: {x: [[{a: 1}, {b: 2}]]}\n---\n{{#each x}}{{b}}{{/each}}"
    assert fixed(text, "Print").endswith("{{#each x}}{{#if b}}{{b}}{{/if}}{{/each}}")


FAULTS = [
    "{{#each @root.docs}}{{titel}}{{/each}}",
    "{{#each @root.docs}}{{#if nothing}}a{{/if}}{{/each}}",
    "{{#with @root.docs.0}}{{@root.question.x}}{{/with}}",
    "{{#each @root.question}}a{{else}}b{{/each}}",
    '{{#unlessEquals @root.tier "gold"}}a{{/unlessEquals}}',
    "{{#unless @root.tier}}a{{/with}}",
    "{{#each @root.more}}\n{{url}}\n{{else}}\nb\n{{/each}}",
    "{{#if @root.more}}a{{/if}}",
    "{{json @root.more}}",
]
AROUND = ["%s", "a\n%s\nb", "<%s|b>", "{{#if tier}}\n%s\n{{else}}x{{/if}}", "{{#each docs}}%s{{/each}}"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(FAULTS), st.lists(st.sampled_from(AROUND), max_size=2, unique=True), st.booleans())
def test_each_fault_has_a_fix_and_each_fix_removes_it(fault, wrappers, has_crlf):
    for wrapper in sorted(wrappers, key=lambda each: "tier" in each):
        fault = wrapper % fault
    text = (SCHEMA + fault).replace("\n", "\r\n" if has_crlf else "\n")
    first, fixes = Analysis(text).problems()[0], fixes_of_first(text)
    assert fixes, first.message
    for title, action in fixes.items():
        after = apply_edits(text, action.edits())
        assert first.message not in [each.message for each in Analysis(after).problems()], (title, after)
