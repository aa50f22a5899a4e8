"""Typed inputs: `input`, `output` and `guided`, and the values that a schema types and checks."""

from dataclasses import dataclass
from enum import Enum

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptls.analysis.file import Analysis
from promptls.language.config.linking import Surroundings
from promptls.language.data import from_text
from promptls.language.inputs import check_given, complaint_about
from promptls.language.tables import typed
from promptls.language.types.bulk import surely_fit
from promptls.language.types.fitting import misfit_of
from promptls.language.types.schema import type_from_schema
from promptls.language.variables import Origin, plain_json
from promptls.rewriting.pinning import pinned_source
from promptls.syntax.text import Edit, line_range
from tests.projects import Project

DOCS = "{'docs(array)': {title: string, 'page?': integer}, 'tier?(enum)': [free, pro]}"


def front(settings, body="Hi"):
    return f"---\n{settings}\n---\n{body}"


def settings_of(text):
    return Analysis(front(text)).settings


def messages(analysis):
    return [(each.code, each.severity, each.message) for each in analysis.problems()]


def values(settings, name):
    return [data and plain_json(data) for data in settings.variables[name].values.every()]


def test_picoschema_becomes_json_schema():
    written = """output:
  schema:
    title: string, the title, short
    page?: integer
    tags?(array, topics (any)): string
    tier?(enum): [free, pro]
    meta(object):
      (*): any"""
    assert settings_of(written).expect.schema == {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "the title, short"},
            "page": {"type": ["integer", "null"]},
            "tags": {"type": ["array", "null"], "items": {"type": "string"}, "description": "topics (any)"},
            "tier": {"enum": ["free", "pro", None]},
            "meta": {"type": "object", "properties": {}, "additionalProperties": {}},
        },
        "required": ["title", "meta"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("output: {format: json}", "json"),
        ("output: {schema: Recipe}", "json"),
        ("output: {format: text}", None),
        ("output: {schema: {properties: {a: {}}}}", {"schema": {"properties": {"a": {}}, "type": "object"}}),
        ("output: {format: json}\nexpect: int", "int"),
        ("expect: int\noutput: {schema: {a: string}}", "int"),
        ("expect: null\noutput: {format: json}", None),
    ],
)
def test_output_is_expect_unless_the_file_has_that(written, expected):
    expect = settings_of(written).expect
    assert (expect and expect.as_argument) == expected


def test_guided_and_dotprompts_sampling_names():
    settings = settings_of(
        "guided: false\nconfig: {maxOutputTokens: 5, topK: 2, topP: 0.5, stopSequences: [x]}"
    )
    assert settings.guided is False
    assert settings.config == {"max_tokens": 5, "top_k": 2, "top_p": 0.5, "stop": ["x"]}
    assert settings.unsent_keys == ()


@pytest.mark.parametrize(
    "written",
    [
        *("input: text", "input: {schema: [a]}", "input: {schema: {a: [b]}}", "input: {schema: string}"),
        *("input: {schema: {'a(enum)': b}}", "input: {schema: {'a(array': string}}", "input: {default: 3}"),
        *("input: {schema: {$ref: '#/no'}}", "output: {schema: [a]}", "guided: often", "config: {topK: a}"),
        "config: {maxOutputTokens: many}",
    ],
)
def test_another_shape_is_ignored_with_a_warning(written):
    analysis = Analysis(front(written))
    assert [each.severity for each in analysis.problems()] == ["warning"]
    assert not (analysis.settings.inputs or analysis.settings.expect or analysis.settings.config)


def test_a_registered_name_is_any_value():
    whole = Analysis(front("input: {schema: Recipe}"))
    field = Analysis(front("input: {schema: {by: Member}}"))
    assert [each.code for each in (*whole.problems(), *field.problems())] == ["registered-schema"] * 2
    assert whole.settings.has_open_inputs
    assert not field.settings.has_open_inputs
    check_given(field.settings, {"by": [1, {}]})


def test_the_names_of_input_are_inputs_that_may_go_unused():
    analysis = Analysis(front("input: {schema: {a: string, 'b?': string}, default: {c: 1}}\ninputs: [d]"))
    assert list(analysis.settings.inputs) == ["a", "b", "c", "d"]
    assert analysis.settings.optional_inputs == {"b"}
    assert messages(analysis) == [("unused-variable", "warning", "`d` is never used")]


def test_a_file_builds_on_the_projects_keys(tmp_path):
    config = 'inputs = ["z"]\n[input]\nschema = {a = "string"}\ndefault = {x = 1}\n[output]\nformat = "json"'
    own = front("input: {schema: {b: string}, default: {y: 2}}\noutput: null")
    settings = Project(tmp_path, {"promptls.toml": config, "a.prompt": own}).analysis.settings
    assert (set(settings.inputs), settings.expect) == ({"b", "x", "y", "z"}, None)
    settings = Project(tmp_path, {"a.prompt": "{{a}}"}).analysis.settings
    [key] = settings.input_keys["a",]
    assert (settings.expect.name, key.config.text[slice(*key.span)]) == ("json", "a")


def test_a_cell_takes_its_type_and_prints_as_typed(tmp_path):
    schema = "{id: string, 'n?': number, ok: boolean, 'xs(array)': integer, tone: string}"
    prompt = front(
        f"input: {{schema: {schema}, default: {{tone: calm}}}}\ncases: t.csv", "{{id}} {{ok}} {{xs}}"
    )
    table = 'id,n,ok,xs,tone\n12,1.50,FALSE,"[1, 2]",\nnull,,true,[],5\n'
    project = Project(tmp_path, {"a.prompt": prompt, "t.csv": table})
    settings = project.analysis.settings
    assert [values(settings, name) for name in ("id", "n", "ok", "xs", "tone")] == [
        *(["12", "null"], [1.5, None], [False, True], [[1, 2], []], ["calm", "5"])
    ]
    numbers = settings.variables["n"].values
    assert (numbers.at(0).text, numbers.at(1), numbers.first_lacking(())) == ("1.50", None, 1)
    assert project.texts == ["12 FALSE [1, 2]", "null true []"]


def test_a_default_stands_in_for_a_missing_column():
    text = front("input: {default: {tone: calm}}\ncases: [{tone: loud}, {q: 1}]")
    assert values(Analysis(text).settings, "tone") == ["loud", "calm"]
    shipped = Analysis(text, Surroundings(is_for_application=True)).settings
    assert (values(shipped, "tone"), shipped.variables["tone"].origin) == (["calm"], Origin.INPUT)


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        (
            "t.jsonl",
            '{"docs": []}\n\n{"docs": [{"title": "a"}, {"title": 1.5}]}',
            "In line 3 of t.jsonl, `docs[1].title` must be a string, but it is a float",
        ),
        ("t.jsonl", '{"docs": []}\n{"x": 1}', "In line 2 of t.jsonl, `docs` is missing"),
        ("t.csv", "docs,tier\n[],\n[],gold", "In row 3 of t.csv, `tier` must be"),
        ("t.csv", "docs,tier\n[],pro\n[1],pro", "In row 3 of t.csv, `docs[0]` must be an object"),
        ("t.csv", "docs,tier\n[],pro\n,pro", "In row 3 of t.csv, `docs` must be a list"),
        ("t.csv", "docs,tier\n[oops,pro", "In row 2 of t.csv, `docs` must be a list"),
        ("t.yaml", "- docs: [{title: 5, url: x}]", "In row 1 of t.yaml, `docs[0].url` is not in the schema"),
    ],
)
def test_every_row_is_checked(tmp_path, name, table, message):
    project = Project(tmp_path, {"a.prompt": front(f"input: {{schema: {DOCS}}}\ncases: {name}"), name: table})
    [(code, severity, found)] = project.problems
    assert (code, severity, found[: len(message)]) == ("bad-input", "error", message)


def test_vars_defaults_and_given_values_are_checked():
    schema = "input:\n  schema: {n: integer}\n"
    for settings, place in ("  default: {n: x}", "`default`"), ("vars: {n: [1, x]}", "value 2 under `vars`"):
        [(_, _, message)] = messages(Analysis(front(schema + settings, "{{n}}")))
        assert message == f"In {place}, `n` must be an integer, but it is a string"
    bad, good = (Analysis(front(schema), Surroundings(given={"n": from_text(text)})) for text in ("x", "7"))
    assert [each.code for each in bad.problems()] == ["bad-input"]
    assert (good.problems(), good.settings.variables["n"].values.at(0).is_json) == ([], True)


def test_a_keystroke_does_not_recheck_the_table(tmp_path, monkeypatch):
    text = front("input:\n  schema:\n    n: integer\n    other: string, a\ncases: t.csv")
    analysis = Project(tmp_path, {"a.prompt": text, "t.csv": "n\n1\n2\n"}).analysis
    checked = []
    monkeypatch.setattr(typed, "surely_fit", lambda column, _: checked.append(sorted(column)))
    analysis.edit(Edit(line_range(4, 20, 20), "b"))
    assert checked == []
    analysis.edit(Edit(line_range(3, 7, 14), "number"))
    assert checked == [[1, 2]]


@dataclass
class Doc:
    title: object
    page: object = None


class Tier(Enum):
    PRO = "pro"


def test_given_values_are_checked_by_their_fields():
    settings = settings_of(f"input: {{schema: {DOCS}}}")
    check_given(settings, {"docs": (Doc("a", 1), {"title": "b"}), "tier": Tier.PRO, "other": 1})
    check_given(settings, {"tier": None})
    with pytest.raises(ValueError, match=r"`docs\[1\].page` must be an integer or null|null or an integer"):
        check_given(settings, {"docs": [Doc("a"), Doc("b", True)]})
    with pytest.raises(ValueError, match=r"`docs\[0\].url` is not in the schema.*\(\*\): any"):
        check_given(settings, {"docs": [{"title": "a", "url": "b"}]})
    with pytest.raises(ValueError, match=r"`docs\[0\]` needs `title`"):
        check_given(settings, {"docs": [{"page": 1}]})


_NAMES = st.sampled_from("ab")
_SCALARS = st.sampled_from([None, True, False, 0, 1, 2, 1.0, 2.5, "", "a"])
_VALUES = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_NAMES, inner), max_leaves=6
)
_SCHEMAS = st.recursive(
    st.sampled_from([{}, False, *({"type": name} for name in ("string", "integer", "number", "boolean"))])
    | st.fixed_dictionaries({"enum": st.lists(_VALUES, max_size=3)})
    | st.sampled_from([{"minimum": 1}, {"maxLength": 0}, {"multipleOf": 2}, {"uniqueItems": True}]),
    lambda inner: (
        st.fixed_dictionaries({"items": inner}, optional={"maxItems": st.just(1)})
        | st.fixed_dictionaries(
            {"properties": st.dictionaries(_NAMES, inner), "required": st.lists(_NAMES)},
            optional={"additionalProperties": inner},
        )
        | st.dictionaries(st.sampled_from(["anyOf", "oneOf"]), st.lists(inner, max_size=2), max_size=1)
    ),
    max_leaves=4,
)


@given(_SCHEMAS, st.lists(_VALUES, max_size=4))
def test_the_quick_check_agrees_with_the_exact_one(schema, column):
    wanted = type_from_schema(schema)
    fitting = [misfit_of(value, wanted) is None for value in column]
    assert all(fitting) or not surely_fit(column, wanted)
    assert [complaint_about("x", value, wanted) is None for value in column] == fitting


@pytest.mark.parametrize(
    ("schema", "roles"),
    [
        ("{'docs?(array, all)': {\"title?\": string}}", ["field", "default"]),
        (
            "{properties: {docs: {items: {$ref: '#/$defs/d'}}},"
            " $defs: {d: {required: [title], properties: {title: {}, more: {$ref: '#/$defs/d'}}}}}",
            ["field", "required", "default"],
        ),
    ],
)
def test_where_a_field_is_named(schema, roles):
    text = front(f"input: {{schema: {schema}, default: {{docs: [{{title: a}}]}}}}")
    keys = Analysis(text).settings.input_keys
    assert [(key.role, text[slice(*key.span)]) for key in keys["docs", None, "title"]] == [
        (role, "title") for role in roles
    ]
    assert text[slice(*keys["docs",][0].span)] == "docs"


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("# Terms\n" * 30 + "\n---\ninput: {default: {x: a}}\n---\n{{x}}", "a"),
        ("\n---\nvars: {x: a}\n---\n{{x}}", "a"),
        ("# Title\n\n---\nNote: the model: kind\n---\nHi", None),
        ("# Title\n\n---\nNote: {model: a}\n---\nHi", None),
    ],
)
def test_comments_may_stand_above_our_keys(text, prompt):
    analysis = Analysis(text)
    assert (list(analysis.variants().texts()), analysis.problems()) == ([prompt or text], [])


@pytest.mark.parametrize("model", [None, "m"])
def test_a_pin_keeps_front_matter_below_comments(tmp_path, model):
    prompt = "# Terms\n\n" + front("include: {end: _end.prompt}", "Hi {{> end}}")
    files = {"a.prompt": prompt, "_end.prompt": "<a|b>", "promptls.toml": 'model = "other"'}
    text = pinned_source(Project(tmp_path, files).analysis, 0, 1, model)
    pinned = Analysis(text)
    assert text.startswith("# Terms\n\n---\n")
    assert (list(pinned.variants().texts()), pinned.settings.model) == (["Hi b"], model)


def test_a_fragment_finds_its_includer_below_comments(tmp_path):
    includer = "# Terms\r\n\r\n" + front("vars: {x: a}\ninclude: {end: _end.prompt}", "{{> end}}")
    assert Project(tmp_path, {"a.prompt": includer, "_end.prompt": "‸{{x}}"}).texts == ["a"]


_LINES = st.sampled_from(
    ["# a\n", "# a\n" * 12, "\n", "---\n", "  ---\n", "vars: {x: 1}\n", "a: b\n", "{{x}}\n"]
)


@given(
    st.lists(_LINES, max_size=8), st.lists(st.tuples(st.integers(0, 40), st.just("") | _LINES), max_size=5)
)
def test_edits_above_and_in_front_matter_give_a_fresh_analysis(lines, edits):
    analysis = Analysis("".join(lines))
    for place, text in edits:
        number = place % len(analysis.source.lines)
        analysis.edit(Edit(line_range(number, 0, 0 if text else len(analysis.source.lines[number])), text))
        fresh = Analysis("\n".join(analysis.source.lines))
        assert analysis.front_matter.body_start == fresh.front_matter.body_start
        assert messages(analysis) == messages(fresh)
