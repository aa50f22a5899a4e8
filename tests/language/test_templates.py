"""Tags, where they meet the matrix, tables, fragments and calls."""

import json

import pytest

import promptls
from promptls.language.template.filling import MAX_LOOP_STEPS
from promptls.language.template.images import MAX_IMAGE_BYTES
from promptls.syntax.limits import MAX_BLOCK_NESTING

PNG = b"\x89PNG\r\n\x1a\n" + b"\0" * 8
PNG_URL = "data:image/png;base64,iVBORw0KGgoAAAAAAAAAAA=="
VALUES = "---\nvars:\n  xs: [[a, b]]\n  o: {k: 1, l: [2]}\n  yes: true\n  no: false\n  n: 3\n---\n"


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ("{{#each xs}}{{@index}}{{this}}{{#unless @last}}, {{/unless}}{{/each}}", ["0a, 1b"]),
        ("{{#each o}}{{@key}}={{json this}};{{/each}}", ["k=1;l=[2];"]),
        (
            "{{#each xs as |x i|}}{{#each ../xs}}{{i}}{{x}}{{.}}{{@../index}} {{/each}}{{/each}}",
            ["0aa0 0ab0 1ba1 1bb1 "],
        ),
        ("{{#with o}}{{k}} {{l.[0]}} {{../n}} {{@root.xs.length}}{{/with}}", ["1 2 3 2"]),
        ("{{#if no}}a{{else ifEquals n 3}}b{{else}}c{{/if}}", ["b"]),
        ('{{#unlessEquals n "3"}}no text{{/unlessEquals}}', ["no text"]),
        ("a\n  {{! one\n\n=== [two] }}\nb {{!-- }} --}}c", ["a\nb c"]),
        ("a {{~n~}}\n b", ["a3b"]),
        ('a{{section "x"}}b', ["ab"]),
        # A group's brackets are gone before a line is seen to hold only a tag.
        ("a\n[{{#if yes}}\nb\n{{/if}}]\nc", ["a\nb\nc", "a\n\nc"]),
        ("{{#if yes}}<a|b>{{else}}[c]{{/if}}", ["a", "a", "b", "b"]),
        ('[\n{{#each xs}}\n  "{{this}}",\n{{/each}}\n]', ['[\n  "a",\n  "b",\n]']),
        (
            "{{#each xs}}$$add({{@index}},{{../n}}) ##is_palindrome({{this}}) {{/each}}",
            ["3 ##is_palindrome(a) 4 ##is_palindrome(b) "],
        ),
        (
            "\\{{#if yes}}a\\{{else}}b\\{{/if}} \\{{! c }} \\\\{{json n}}",
            ["{{#if yes}}a{{else}}b{{/if}} {{! c }} \\3"],
        ),
        ("{{#each xs}}\\{{this}}\\\\{{this}}{{/each}} \\{{this}}", ["{{this}}\\a{{this}}\\b \\{{this}}"]),
        ("`\\{{#if yes}}a\\{{/if}}` `\\{{#if other}}`", ["`{{#if yes}}a{{/if}}` `\\{{#if other}}`"]),
        ("{{#if yes}}Write `{{#if x}}` so.{{/if}}", ["Write `{{#if x}}` so."]),
        ("{{#if yes}}{{#own n}}a{{else}}b{{/own}}{{/if}}", ["{{#own n}}a{{else}}b{{/own}}"]),
        ("{{#if yes}}{{#if (eq n 3)}}a{{/if}}b{{/if}}", ["{{#if (eq n 3)}}a{{/if}}b"]),
        ("{{#each other}}\n{{n}}{{this}}\n{{/each}}", ["{{#each other}}\n3{{this}}\n{{/each}}"]),
        ("{{! never closed\n<a|b>", ["{{! never closed\n<a|b>"]),
        ("{{@index}} {{../n}} {{.}}", ["{{@index}} {{../n}} {{.}}"]),
    ],
)
def test_a_body_gives_its_texts(body, texts):
    assert promptls.expand(VALUES + body) == texts
    assert [variant.text for variant in promptls.variants(VALUES + body)] == texts


def test_a_block_on_an_input_without_a_value_stays_with_all_that_reads_it():
    body = "{{#each docs}}\n{{#if @first}}{{title}}{{/if}} $$add({{n}},1) <a|b>\n{{/each}}"
    assert promptls.expand("---\ninputs: [docs]\n---\n" + body) == [
        body.replace("<a|b>", each) for each in "ab"
    ]


def test_an_optional_input_without_a_value_is_absent():
    text = "---\ninput: {schema: {'tier?': string}}\n---\n{{#if tier}}a{{else}}b{{/if}}{{tier}}."
    assert promptls.expand(text) == ["b."]


def test_a_name_that_a_row_lacks_may_be_printed_where_a_condition_guards_it():
    header = "---\ncases: [{note: a}, {other: b}]\n---\n"
    assert promptls.expand(header + "{{#if note}}{{note}}{{/if}}.") == ["a.", "."]
    [problem] = promptls.check(header + "{{#unless note}}{{note}}{{/unless}}.")
    assert (problem.severity, problem.message[:5]) == ("error", "Row 2")


def test_a_late_row_that_lacks_a_field_is_named_when_it_is_filled(project):
    rows = [{"docs": [{"title": "a"}]}] * 150 + [{"docs": [{}]}]
    made = project(
        {
            "a.prompt": "---\ncases: t.jsonl\n---\n{{#each docs}}{{title}}{{/each}}",
            "t.jsonl": "\n".join(map(json.dumps, rows)),
        }
    )
    with pytest.raises(promptls.PromptError, match=r"line 151 of t\.jsonl: an item of `docs` has no `title`"):
        made.texts  # noqa: B018


def test_a_wording_keeps_its_id_whichever_branch_its_case_takes():
    variants = promptls.variants("---\ncases: [{vip: true}, {vip: false}]\n---\n{{#if vip}}<a|b>{{/if}}.")
    assert [variant.text for variant in variants] == ["a.", "b.", ".", "."]
    assert [variant.wording for variant in variants][:2] == [variant.wording for variant in variants][2:]
    assert len({variant.id for variant in variants}) == 4


def test_tokens_and_replies_come_from_the_filled_template():
    text = "---\nvars: {ns: [[1, 2]]}\n---\n{{#each ns}}##add({{this}},1) {{/each}}"
    assert promptls.render(text) == "2 3 "
    assert [token.value for token in promptls.tokenize(text)] == ["add()", 1, 1, "add()", 2, 1]


def test_a_partial_takes_the_indent_of_its_line_and_a_declared_fragment_does_not(project):
    body = "{{#each xs}}\n  {{> item}}\n{{/each}}\nEnd"
    item = {"_item.prompt": "- {{this}}\n  <x|y>\n"}
    assert project({"a.prompt": VALUES + body, **item}).texts[0] == "  - a\n    x\n  - b\n    x\nEnd"
    declared = VALUES.replace("vars:", "include: {item: _item.prompt}\nvars:")
    assert project({"a.prompt": declared + body, **item}).texts[1] == "  - a\n  y\n  - b\n  y\nEnd"


def test_a_fragment_is_checked_in_the_scope_of_its_use(project):
    header = "---\ninput:\n  schema:\n    docs(array): {title: string}\n---\n"
    files = {
        "a.prompt": header + "{{#each docs}}{{> doc mark='*'}}{{/each}}",
        "_doc.prompt": "{{mark}}{{title}}",
    }
    made = project(files)
    assert made.problems == made.analyses.of(made.folder / "_doc.prompt").problems() == []
    made.write("_doc.prompt", "{{titel}}")
    [in_fragment] = made.analyses.of(made.folder / "_doc.prompt").problems()
    assert made.problems == [
        ("undefined-variable", "error", f"In _doc.prompt, line 1: {in_fragment.message}")
    ]


def test_a_block_closes_in_the_file_that_opened_it(project):
    made = project({"a.prompt": VALUES + "{{#if yes}}{{> end}}", "_end.prompt": "{{/if}}"})
    assert ("bad-block", "error") in [problem[:2] for problem in made.problems]


def image_urls(made):
    contents = (variant.messages[0]["content"] for variant in made.analysis.variants())
    return [part["image_url"]["url"] for content in contents for part in content if "image_url" in part]


def test_the_path_of_an_image_starts_at_the_file_that_names_it(project):
    header = "---\ncases: data/t.csv\ninclude: {logo: parts/_logo.prompt}\n---\n"
    made = project(
        {
            "a.prompt": header + '{{media url=photo}}{{> logo}}{{media url="c.png"}}',
            "data/t.csv": "photo\na.png\n",
            "parts/_logo.prompt": '{{media url="b.png"}}',
            **dict.fromkeys(["data/a.png", "parts/b.png", "c.png"], PNG),
        }
    )
    assert image_urls(made) == [PNG_URL] * 3
    assert made.texts == ['{{media url="data/a.png"}}{{media url="parts/b.png"}}{{media url="c.png"}}']


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://a.example/b.png", "must start with https: or data:"),
        ("file:///b.png", "must start with https: or data:"),
        ("../outside.png", "outside the project"),
        (".hidden.png", "it is hidden"),
        ("text.png", "no PNG, JPEG, GIF or WebP"),
        ("none.png", "no such file"),
        ("large.png", "limit of 20 MiB"),
    ],
)
def test_an_image_that_cannot_be_sent_is_an_error(project, url, reason):
    files = {"../outside.png": PNG, ".hidden.png": PNG, "text.png": "secret"}
    files |= {"large.png": PNG + bytes(MAX_IMAGE_BYTES)} if url == "large.png" else {}
    for header, operand in ("", f'"{url}"'), (f"---\ncases: [{{photo: '{url}'}}]\n---\n", "photo"):
        [(code, severity, message)] = project(
            {"a.prompt": f"{header}{{{{media url={operand}}}}}", **files}
        ).problems
        assert (code, severity) == ("bad-file", "error") and reason in message


def test_blocks_nest_up_to_their_limit():
    def nested(depth):
        return VALUES + "{{#if yes}}" * depth + "a" + "{{/if}}" * depth

    assert promptls.expand(nested(MAX_BLOCK_NESTING)) == ["a"]
    assert "limit-exceeded" in [problem.code for problem in promptls.check(nested(MAX_BLOCK_NESTING + 1))]


@pytest.mark.parametrize(
    ("depth", "text", "limit"),
    [(5, "", f"{MAX_LOOP_STEPS:,} pieces"), (2, "x" * 5000, "32,000,000 characters")],
)
def test_loops_make_a_bounded_text(depth, text, limit):
    header = f"---\nvars: {{xs: [{list(range(100))}]}}\n---\n"
    with pytest.raises(promptls.PromptError, match=limit):
        promptls.expand(header + "{{#each @root.xs}}" * depth + text + "{{/each}}" * depth)
