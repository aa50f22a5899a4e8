"""Definition, references, highlights and rename, for schema fields, item names, partials and images."""

import pytest

from promptls.ide.definitions import definitions, links
from promptls.ide.names import highlights, name_at
from promptls.ide.rename import check_renameable, rename, rename_everywhere
from promptls.ide.scope import may_reach_other_files
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import apply_edits
from tests.cursors import MARK, with_cursor

# Each capital word is one name. All of TOP, FIELD and OWNER are spelled `title`.
TEMPLATE = """---
input:
  schema:
    TOP: string
    user?(object): {OWNER: string}
    docs(array): {FIELD: string, tags(array): string}
  default:
    docs: [{FIELD: a, tags: []}]
cases:
  - {TOP: x, user: {OWNER: Dr}, docs: [{FIELD: b, tags: [t]}]}
  - {"TOP": y, user: {OWNER: Ms}, docs: [{'FIELD': c, tags: []}]}
answer: "{{docs.0.FIELD}} {{TOP}}"
---
{{TOP}} {{docs.[0].FIELD}} {{#with user}}{{OWNER}} {{../TOP}}{{/with}}
{{#each docs as |ITEM i|}}
<{{FIELD}}|{{this.FIELD}} {{./FIELD}}> {{ITEM.FIELD}} {{@root.TOP}} $$reverse_text({{FIELD}})
{{#each tags}}{{../FIELD}} {{../../TOP}} {{ITEM.FIELD}}{{else if FIELD}}-{{/each}}
{{else}}
{{TOP}}
{{/each}}
{{#each docs as |OTHER|}}{{OTHER.FIELD}}{{/each}}
""".replace("$$reverse_text", "##is_palindrome")
SPELLINGS = {"TOP": "title", "FIELD": "title", "OWNER": "title", "ITEM": "doc", "OTHER": "doc"}
HEAD = "---\ninput:\n  schema:\n    title: string\n    docs(array): {title: string, text: string}\n---\n"


def spelled(text, **changes):
    for word, spelling in (SPELLINGS | changes).items():
        text = text.replace(word, spelling)
    return text


def with_cursor_on(word, nth):
    pieces = TEMPLATE.split(word)
    return with_cursor(spelled(word.join(pieces[: nth + 1]) + MARK + word + word.join(pieces[nth + 1 :])))


def renamed(marked, new_name):
    analysis, position = with_cursor(marked)
    return apply_edits(analysis.source.text, rename(analysis, name_at(analysis, position).name, new_name))


def renamed_files(made, new_name):
    name = name_at(*made.at_cursor).name
    assert may_reach_other_files(made.analysis, name)
    edits = rename_everywhere(made.analyses, made.path, name, new_name)
    return {path.name: apply_edits(path.read_text(), each) for path, each in edits.items()}


@pytest.mark.parametrize("word", SPELLINGS)
def test_each_use_leads_to_its_own_declaration_and_the_other_uses(word):
    declaration = with_cursor_on(word, 0)[1]
    for nth in range(TEMPLATE.count(word)):
        analysis, position = with_cursor_on(word, nth)
        assert [each.range.start for each in definitions(analysis, position)] == [declaration]
        assert len(highlights(analysis, position)) == TEMPLATE.count(word)


@pytest.mark.parametrize("word", SPELLINGS)
def test_rename_changes_one_name_and_no_variant(word):
    analysis, position = with_cursor_on(word, 1)
    result = apply_edits(analysis.source.text, rename(analysis, name_at(analysis, position).name, "fresh"))
    assert result == spelled(TEMPLATE, **{word: "fresh"})
    assert list(with_cursor(MARK + result)[0].variants().texts()) == list(analysis.variants().texts())


def test_rename_in_json_schema_reaches_required():
    text = (
        "---\ninput:\n  schema:\n    type: object\n    properties:\n"
        "      user: {type: object, properties: {age: {type: integer}}, required: [age]}\n---\n{{user.a‸ge}}"
    )
    assert renamed(text, "years") == text.replace("a‸ge", "years").replace("age", "years")


def test_a_field_that_a_loop_reads_from_several_objects_is_not_renamed():
    text = "---\nvars: {m: [{a: {t: 1}, b: {t: 2}}]}\n---\n{{m.a.‸t}}{{#each m}}{{#if t}}y{{/if}}{{/each}}"
    with pytest.raises(Unwritable, match="this object and others"):
        renamed(text, "fresh")


def test_an_input_may_take_the_name_of_an_items_field():
    body = "{{‸title}}{{#each docs}}{{text}}{{/each}}"
    assert renamed(HEAD + body, "text").endswith("{{text}}{{#each docs}}{{text}}{{/each}}")


@pytest.mark.parametrize(
    ("body", "new_name", "reason"),
    [
        ("{{#each docs}}{{‸title}}{{/each}}", "text", "a field called `text` already"),
        ("{{#each docs}}{{‸nope}}{{/each}}", "x", "not declared"),
        ("{{docs.‸length}}", "x", "not declared"),
        ("{{#each docs}}{{‸title}}{{/each}}{{json docs}}", "x", "keys of `docs` are printed"),
        ("{{#each docs}}{{‸title}}{{#each this}}{{@key}}{{/each}}{{/each}}", "x", "keys of `this`"),
        ("{{‸title}}{{json @root}}", "x", "keys of `@root`"),
        ("{{‸title}}{{#if flag}}a{{/if}}", "flag", "would become a use"),
        ("{{#each docs as |‸doc|}}{{doc.text}}{{title}}{{/each}}", "title", "would change"),
    ],
)
def test_a_rename_that_would_change_the_prompt_is_refused(body, new_name, reason):
    with pytest.raises(Unwritable, match=reason):
        renamed(HEAD + body, new_name)


@pytest.mark.parametrize("body", ["{{‸title}}", "{{#each docs}}{{‸title}}{{/each}}"])
def test_a_name_in_a_table_file_is_not_renamed_and_leads_to_the_schema(project, body):
    row = '{"title": "a", "docs": [{"title": "b", "text": "c"}]}'
    made = project({"t.jsonl": row, "a.prompt": HEAD.replace("input:", "cases: t.jsonl\ninput:") + body})
    assert [each.path for each in definitions(*made.at_cursor)] == [None]
    with pytest.raises(Unwritable, match=r"t\.jsonl"):
        check_renameable(name_at(*made.at_cursor).name, made.analysis.settings)


def test_rename_follows_a_field_into_partials_but_not_into_their_options(project):
    body = "{{#each docs}}{{> row}}{{> card title=title}}{{/each}}{{> first docs.[0]}}{{title}}"
    parts = {
        "_row.prompt": "{{ti‸tle}} {{../title}}",
        "_card.prompt": "{{title}}",
        "_first.prompt": "{{title}}",
    }
    assert renamed_files(project({"a.prompt": HEAD + body, **parts}), "name") == {
        "a.prompt": HEAD.replace("{title", "{name") + body.replace("=title", "=name"),
        "_row.prompt": "{{name}} {{../title}}",
        "_first.prompt": "{{name}}",
    }


def test_a_partial_that_reads_two_names_with_one_word_stops_the_rename(project):
    body = "{{#each docs}}{{‸title}}{{> row}}{{/each}}{{> row}}"
    with pytest.raises(Unwritable):
        renamed_files(project({"a.prompt": HEAD + body, "_row.prompt": "{{title}}"}), "name")


def test_rename_reaches_a_schema_in_the_config(project):
    config = '[input.schema.user]\nage = "integer"\n'
    made = project({"promptls.toml": config, "a.prompt": "{{user.‸age}}", "b.prompt": "{{user.age}}!"})
    assert renamed_files(made, "years") == {
        "promptls.toml": config.replace("age", "years"),
        "a.prompt": "{{user.years}}",
        "b.prompt": "{{user.years}}!",
    }


@pytest.mark.parametrize(
    ("body", "target"), [("{{> ro‸w}}", "_row.prompt"), ('{{media url="pics/a‸.png"}}', "pics/a.png")]
)
def test_partials_and_images_are_links(project, body, target):
    others = '\n`{{media url="pics/a.png"}}` {{media url="https://example.com/a.png"}} {{> none}}'
    made = project({"a.prompt": body + others, "_row.prompt": "x", "pics/a.png": b"\x89PNG\r\n\x1a\n"})
    assert [each.path for each in definitions(*made.at_cursor)] == [made.folder / target]
    assert [each.target for each in links(made.analysis)] == [made.folder / target]
