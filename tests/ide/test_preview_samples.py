from promptls.analysis.file import Analysis
from promptls.ide.preview import preview
from tests.projects import Project

NOTE = "Sample values from the schema: "


def shown(analysis):
    return list(preview(analysis, "a", 0, 50, []))[1:]


def typed(schema, body, more=""):
    return Analysis(f"---\ninput:\n  schema: {schema}\n{more}---\n{body}")


def test_defaults_and_then_samples_fill_a_template():
    schema = "{q: string, unused: string, tier?(enum): [free, pro], docs(array): {title: string, n: integer}}"
    body = "{{q}} {{#if tier}}{{tier}}{{/if}}\n{{#each docs}}\n{{n}}. {{title}}\n{{/each}}\n{{other}}"
    assert shown(typed(schema, body, "  default: {q: Why?}\n")) == [
        NOTE + "tier, docs",
        "── 1\nWhy? free\n1. «title 1»\n2. «title 2»\n{{other}}",
    ]


def test_cases_come_first_and_leave_an_optional_input_absent():
    analysis = typed("{q: string, tier?: string}", "{{q}}{{#if tier}}!{{/if}}", "cases: [{q: a}]\n")
    assert shown(analysis) == ["── 1\na"]


def test_an_input_without_a_schema_stays_as_written():
    body = "{{#each xs}}{{this}}{{/each}}"
    assert shown(Analysis("---\ninputs: [xs]\n---\n" + body)) == ["── 1\n" + body]


def test_where_the_schema_is_silent_a_sample_has_the_shape_of_its_uses():
    analysis = typed("{xs: any, chat(array): any}", "{{#each xs}}{{a.b}};{{/each}}\n{{messages chat}}")
    assert shown(analysis)[1].startswith("── 1\n▸ user\n«b 1»;«b 2»;\n▸ user\n«chat: user»\n▸ assistant")


def test_a_sample_keeps_to_the_limits_of_its_type_even_if_that_holds_itself():
    schema = "{properties: {n: {type: integer, minimum: 7}, more: {type: array, items: {$ref: '#'}}}}"
    assert shown(typed(schema, "{{n}}{{#each more}} {{n}}{{/each}}"))[1] == "── 1\n7 7 7"


def test_an_image_is_shown_by_its_name(tmp_path):
    text = '---\ninput: {schema: {photo: string}}\n---\n{{media url=photo}}{{media url="a.png"}}'
    project = Project(tmp_path, {"a.prompt": text, "a.png": b"\x89PNG\r\n\x1a\n"})
    assert (
        shown(project.analysis)[1] == "── 1\n▸ user\n[image: https://example.com/photo.png]\n[image: a.png]"
    )


def test_a_variant_that_cannot_be_filled_shows_its_error():
    _, failed, filled = shown(typed("{n: integer}", "<$$division(1,$$subtraction({{n}},1))|{{n}}>"))
    assert failed.startswith("── 1\n")
    assert "zero" in failed
    assert filled.endswith("\n1")
