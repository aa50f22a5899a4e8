import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptls.analysis.file import Analysis
from promptls.ide.completion import complete
from promptls.syntax.text import Edit, Position, Range, apply_edits
from tests.cursors import MARK, with_cursor
from tests.projects import Project

SCHEMA = """---
input:
  schema:
    question: string
    tier?(enum): [free, pro]
    user(object): {name: string, age: integer}
    docs(array): {title: string, rank: integer, tags(array): string}
---
"""
LOOP = "{{#each docs}}\n"
BLOCKS = {"each", "if", "unless", "with", "ifEquals", "unlessEquals"}
OUTER = {"../question", "../tier", "../user", "../docs", "@root"}
POSITIONS = {"@index", "@key", "@first", "@last"}
ROWS = """{"plan": "free", "hits": [{"url": "a", "n": 1, "a b": 2}], "who": {"id": 1}}
{"plan": "pro", "hits": [{"url": "b", "n": 2, "a b": 2}], "who": {"id": 2}}
"""
PNG = b"\x89PNG\r\n\x1a\n"


def labels(items, kind=None):
    return {item.label for item in items if kind in (None, item.kind)}


def offered(body, kind=None):
    return labels(complete(*with_cursor(SCHEMA + body)), kind)


@pytest.mark.parametrize("closer", ["", "}}"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{#‸", BLOCKS),
        ("{{#each ‸", {"docs", "user"}),
        ("{{~#each do‸", {"docs", "user"}),
        ("{{#with ‸", {"user"}),
        ("{{#if ‸", {"question", "tier", "user", "docs"}),
        ("{{#if tier ‸", set()),
        ("{{#each docs ‸", {"as |item|"}),
        ("{{#each docs as |‸", set()),
        ("{{user.‸", {"user.name", "user.age"}),
        ("{{docs.‸", {"docs.length", "docs.0"}),
        ("{{#each docs.0.‸", {"docs.0.tags"}),
        ("{{question.‸", set()),
        ("{{#ifEquals ‸", {"question", "tier"}),
        ("{{#ifEquals tier ‸", {'"free"', '"pro"'}),
        ("{{#ifEquals tier 'p‸", {"'free'", "'pro'"}),
        ("{{#ifEquals question ‸", {"tier"}),
        (LOOP + "{{#each ‸", {"tags", "this", "../docs", "../user"}),
        (LOOP + "{{#ifEquals @first ‸", {"true", "false"}),
        (LOOP + "{{../user.‸", {"../user.name", "../user.age"}),
        (LOOP + "{{@root.user.‸", {"@root.user.name", "@root.user.age"}),
        (LOOP + "{{/‸", {"each"}),
        (LOOP + "{{#if title}}x{{/‸", {"if"}),
        (LOOP + "{{#if title}}x{{/if}}{{/e‸", {"each"}),
        (LOOP + "===\n{{/‸", set()),
        (LOOP + "{{else ‸", BLOCKS),
        (LOOP + "{{else with ‸", {"user"}),
        (LOOP + "{{else}}{{else ‸", set()),
        ("{{else ‸", set()),
        ("{{json user ‸", {"indent"}),
        ("{{json user indent=2 ‸", set()),
        ("{{media ‸", {"url", "contentType"}),
        ("{{media url=‸", {"question", "tier"}),
        ("{{media url=question ‸", {"contentType"}),
        ("```\n{{#each docs}}\n{{this.‸", {"this.title", "this.rank", "this.tags"}),
        (LOOP + "$$gcd({{‸", {"rank", "@index", "@key"}),
        ("{{! see {{#each ‸", set()),
        ("{{!--\nsee {{‸", set()),
        ("%% {{#each ‸", set()),
        ("\\{{#each ‸", set()),
    ],
)
def test_what_is_offered(body, expected, closer):
    assert offered(body + closer) == expected


def test_a_loop_has_its_own_names():
    own = {"title", "rank", "tags", "this"}
    assert offered(LOOP + "{{‸", "variable") == own | OUTER | POSITIONS
    assert offered("{{#each docs as |doc i|}}{{‸", "variable") == own | OUTER | POSITIONS | {"doc", "i"}
    assert offered(LOOP + "{{/each}}{{‸", "variable") == {"question", "tier", "user", "docs"}


def test_else_and_the_end_are_offered_only_where_they_can_stand():
    assert {"else", "/each", "#if", "json"} <= offered(LOOP + "{{‸")
    assert {"else", "/each"} & offered(LOOP + "{{else}}{{‸") == {"/each"}
    assert not {"else", "/each"} & offered("{{‸")


@pytest.mark.parametrize(
    ("body", "label", "expected"),
    [
        ("{{#e‸", "each", "{{#each $1}}\n$0\n{{/each}}"),
        ("{{#e‸}}", "each", "{{#each $1}}\n$0\n{{/each}}"),
        ("a {{‸", "#if", "a {{#if $1}}$0{{/if}}"),
        ("{{#‸}}\nx\n{{/if}}", "if", "{{#if }}\nx\n{{/if}}"),
        ("{{#if tier}}{{#‸{{/if}}", "if", "{{#if tier}}{{#if $1}}$0{{/if}}{{/if}}"),
        ("{{#un‸less tier}}", "if", "{{#if tier}}"),
        ("{{#each d‸", "docs", "{{#each docs}}"),
        ("{{#each d‸ox~}}", "docs", "{{#each docs~}}"),
        ("{{#each ‸ as |d|}}", "docs", "{{#each docs as |d|}}"),
        ("{{#ifEquals t‸}}", "tier", "{{#ifEquals tier }}"),
        ('{{#ifEquals tier "‸"}}', '"pro"', '{{#ifEquals tier "pro"}}'),
        ("{{#ifEquals tier p‸", '"pro"', '{{#ifEquals tier "pro"}}'),
        (LOOP + "{{ti‸ and {{title}}", "../tier", LOOP + "{{../tier}} and {{title}}"),
        (LOOP + "{{/‸}}", "each", LOOP + "{{/each}}"),
    ],
)
def test_what_is_inserted(body, label, expected):
    (item,) = (each for each in complete(*with_cursor(SCHEMA + body)) if each.label == label)
    text = apply_edits(SCHEMA + body.replace(MARK, ""), [Edit(item.range, item.snippet or item.text)])
    assert text == SCHEMA + expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{#each ‸", {"hits", "who"}),
        ("{{#ifEquals plan ‸", {'"free"', '"pro"'}),
        ("{{#each hits}}{{this.‸", {"this.url", "this.n", "this.[a b]"}),
        ("{{#each hits}}{{#ifEquals n ‸", {"1", "2"}),
        ("{{#each hits}}$$gcd(1, {{this.‸", {"this.n", "this.[a b]"}),
        ("{{> ‸", {"hit"}),
        ("{{> hit ‸", {"who", "url"}),
        ('{{media url="‸', {'"a.png"', "more/"}),
        ('{{media url="more/‸"}}', {'"more/b.png"'}),
    ],
)
def test_without_a_schema_the_rows_and_the_folder_tell(tmp_path, body, expected):
    files = {"t.jsonl": ROWS, "_hit.prompt": "{{url}}", "a.png": PNG, "more/b.png": PNG}
    project = Project(tmp_path, {**files, "a.prompt": "---\ncases: t.jsonl\n---\n" + body})
    assert labels(complete(*project.at_cursor)) == expected


def test_a_field_that_some_items_lack_is_offered_for_a_test_and_inside_it():
    loop = "---\nvars: {xs: [[{a: 1, b: 1}, {a: 2}]]}\n---\n{{#each xs}}"
    for rest, is_offered in ("{{‸", False), ("{{#if ‸", True), ("{{#if b}}{{‸", True):
        assert ("b" in labels(complete(*with_cursor(loop + rest)))) == is_offered


def test_an_operand_leaves_the_braces_of_its_snippet_alone():
    item = next(each for each in complete(*with_cursor(SCHEMA + "{{#each ‸}}")) if each.label == "docs")
    assert (item.text, item.range.start) == ("docs", item.range.end)


def test_a_fragment_has_the_names_of_the_loop_that_uses_it(tmp_path):
    files = {"a.prompt": SCHEMA + LOOP + "{{> doc}}\n{{/each}}", "_doc.prompt": "{{‸"}
    found = labels(complete(*Project(tmp_path, files).at_cursor))
    assert {"title", "@root.question"} <= found
    assert not {"question", "../question", "/each", "else"} & found


def test_the_scope_is_found_before_a_long_file_is_settled():
    text = SCHEMA + LOOP + "{{#if title}}a{{/if}}\n" * 1000
    analysis, end = Analysis(text, lazily=True), Position(text.count("\n"), 0)
    analysis.edit(Edit(Range(end, end), "{{this."))
    analysis.look_ahead(end.line)
    assert not analysis.is_settled
    assert labels(complete(analysis, Position(end.line, 7))) == {"this.title", "this.rank", "this.tags"}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.data())
def test_a_template_made_only_of_offered_items_has_no_problem(data):
    def accepted(text, kinds):
        items = [each for each in complete(*with_cursor(text + MARK)) if each.kind in kinds]
        item = data.draw(st.sampled_from(items)) if items else None
        return item and apply_edits(text, [Edit(item.range, item.text)])

    text = SCHEMA
    for start in data.draw(st.lists(st.sampled_from(["", "#each ", "#with ", "#if ", "json "]), max_size=5)):
        text = accepted(text + "{{" + start, ["variable"]) or text
    while closed := accepted(text + "{{/", ["helper"]):
        text = closed
    assert [each.message for each in Analysis(text).problems()] == [], text
