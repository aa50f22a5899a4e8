"""Schemas and `tool_choice` as they are sent, and the warnings for what cannot be mended."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptls
from promptls.language.types.sent_schemas import enforceable_schema, mended_schema
from tests.tools import with_shop

TEXT = {"type": "string"}
OPEN = {"type": "object", "properties": {"a": TEXT}, "required": ["a"]}


def closed(**properties):
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def calling(*tools):
    return f"---\nfunctions: {json.dumps(tools)}\nexpect: call\n---\nHi"


def expecting(schema):
    return f"---\nexpect: {json.dumps({'schema': schema})}\n---\nHi"


def found_in(source):
    return [(each.code, each.message) for each in promptls.check(source)]


@pytest.fixture
def sent(project):
    return lambda source: promptls.load(project({"a.prompt": source}).path).request()


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ({"type": "object"}, {"type": "object", "properties": {}}),
        (
            closed(a={"anyOf": [{"type": ["array", "null"]}, TEXT]}),
            closed(
                a={"anyOf": [{"type": ["array", "null"], "items": {"description": "Any JSON value"}}, TEXT]}
            ),
        ),
        (
            {"type": "OBJECT", "properties": {"type": {"type": "STRING", "enum": ["OBJECT"]}}},
            {"type": "object", "properties": {"type": {"type": "string", "enum": ["OBJECT"]}}},
        ),
        ({"$ref": "#/$defs/A", "$defs": {"A": OPEN}}, {**OPEN, "$defs": {"A": OPEN}}),
        ({"oneOf": [closed(a=TEXT)]}, closed(a=TEXT)),
        (
            {"allOf": [OPEN, {"properties": {"b": TEXT}}]},
            {**OPEN, "properties": {"a": TEXT, "b": TEXT}},
        ),
        (same := closed(a={"type": "object", "default": {"type": "array"}}), same),
    ],
)
def test_a_tool_is_mended_as_it_is_sent(sent, written, mended):
    source = calling({"name": "f", "inputSchema": written})
    assert sent(source)["tools"][0]["function"]["parameters"] == mended
    assert found_in(source) == []


LEAVES = [{}, TEXT, {"type": "array"}, {"enum": [1, 1.5, None]}, {"const": "x"}, {"type": "object"}]
LEAVES += [{"type": "object", "additionalProperties": False}, {"$ref": "#/$defs/A"}]
KEYS = st.sampled_from("ab")
objects = st.fixed_dictionaries(
    {},
    optional={
        "properties": st.dictionaries(KEYS, st.sampled_from(LEAVES)),
        "required": st.lists(KEYS, unique=True),
        "additionalProperties": st.just(False),
    },
)
parts = st.lists(objects | st.just({"$ref": "#/$defs/A"}), min_size=1, max_size=2)
VALUES = ["x", 1, None, [1], {}, {"a": "x"}]
ARGUMENTS = [{}, *({key: value} for key in "abc" for value in VALUES)]
ARGUMENTS += [{"a": one, "b": other} for one in VALUES for other in VALUES]


@settings(max_examples=100)
@given(objects, st.dictionaries(st.sampled_from(["allOf", "anyOf", "oneOf"]), parts, max_size=1))
def test_mending_keeps_the_meaning(own, combined):
    schema = {**own, **combined, "$defs": {"A": OPEN}}
    written, *mended = (
        list(map(jsonschema.Draft202012Validator(each).is_valid, ARGUMENTS))
        for each in (schema, mended_schema(schema), enforceable_schema(schema))
    )
    assert mended == [written, written]


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        ([{"name": "f", "inputSchema": {"anyOf": [OPEN, closed(b=TEXT)]}}], "`anyOf` at its top"),
        ([{"name": "f", "inputSchema": {"allOf": [OPEN, closed(b=TEXT)]}}], "`allOf` at its top"),
        ([{"name": "f", "inputSchema": closed(a={"pattern": r"\p{L}"})}], "`#/properties/a` has a pattern"),
        ([{"name": "f", "parameters": OPEN, "strict": True}], "lacks `additionalProperties: false`"),
        ([{"name": f"f{number}"} for number in range(129)], "at most 128 tools, and this sends 129"),
    ],
)
def test_check_warns_of_what_cannot_be_mended(tools, cause):
    [(code, message)] = found_in(calling(*tools))
    assert code == "refused-tools" and cause in message
    assert found_in(calling(*tools).replace("expect: call", "")) == []


def test_128_tools_are_taken():
    assert found_in(calling(*({"name": f"f{number}"} for number in range(128)))) == []


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"$schema": "http://json-schema.org/draft-07/schema#", **closed(a=TEXT)}, None),
        (closed(a={**TEXT, "format": "date-time"}), None),
        (closed(a={"enum": ["x", None]}, b={"const": 1}), None),
        (closed(a={**TEXT, "pattern": r"^\(?=\\1(?:x)$"}), None),
        ({**closed(a={"$ref": "#/$defs/A"}), "$defs": {"A": TEXT}}, None),
        (closed(a={**TEXT, "format": "uri"}), "the format `uri`"),
        (closed(a={**TEXT, "pattern": "^(?!x)"}), "lookaround"),
        (closed(a={**TEXT, "pattern": "(?<=x)y"}), "lookaround"),
        (closed(a=TEXT, b={"$ref": "#/properties/a"}), "`#/properties/b` has a `$ref`"),
        ({**closed(a=TEXT), "required": []}, "does not require `a`"),
        (closed(a={"enum": list(range(1001))}), "over 1,000"),
    ],
)
def test_a_schema_is_strict_or_a_hint_says_why_not(sent, schema, cause):
    asked = sent(expecting(schema))["response_format"]["json_schema"]
    found = found_in(expecting(schema))
    assert asked["strict"] == (cause is None) and "$schema" not in asked["schema"]
    assert [(code, cause in message) for code, message in found] == [("unenforced-schema", True)] * bool(
        cause
    )


def test_any_json_is_asked_for_as_a_value(project):
    prompt = promptls.load(project({"a.prompt": "---\nexpect: json\nguided: true\n---\nList them."}).path)
    schema = prompt.request()["response_format"]["json_schema"]["schema"]
    jsonschema.validate({"answer": [1]}, schema)
    assert prompt.parse('{"answer": [1]}') == [1]
    assert prompt.parse('{"why": "", "answer": 1}') == {"why": "", "answer": 1}


def function(name):
    return {"type": "function", "function": {"name": name}}


@pytest.mark.parametrize(
    ("written", "choice"),
    [
        *((each, "required") for each in ("any", "REQUIRED", {"type": "any"}, {"any": {}}, {"mode": "ANY"})),
        ({"type": "auto"}, "auto"),
        ({"function_calling_config": {"mode": "NONE"}}, "none"),
        ({"type": "tool", "name": "slack.post"}, function("slack_post")),
        ({"type": "function", "name": "pay"}, function("pay")),
        ({"tool": {"name": "pay"}}, function("pay")),
        ({"mode": "ANY", "allowedFunctionNames": ["slack.post"]}, function("slack_post")),
        (
            {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["pay", "slack.post"]}},
            allowed := {
                "type": "allowed_tools",
                "allowed_tools": {"mode": "required", "tools": [function("pay"), function("slack_post")]},
            },
        ),
        (allowed, allowed),
    ],
)
def test_another_providers_choice_is_translated(sent, written, choice):
    source = with_shop("Hi", f"expect: call\nconfig: {json.dumps({'tool_choice': written})}")
    assert sent(source)["tool_choice"] == choice
    assert "unknown-function" not in dict(found_in(source))


def test_a_choice_of_one_call_is_kept(sent):
    config = "config: {tool_choice: {type: any, disable_parallel_tool_use: true}}"
    request = sent(with_shop("Hi", f"expect: call\n{config}"))
    assert (request["tool_choice"], request["parallel_tool_calls"]) == ("required", False)


@pytest.mark.parametrize(
    ("files", "is_incomplete"),
    [("1.json", True), ("[1.json, other.json]", True), ("[1.json, 2.json]", False), ("2.json", False)],
)
def test_a_page_of_tools_needs_the_next(project, files, is_incomplete):
    def page(name, cursor):
        return json.dumps({"result": {"tools": [{"name": name, "inputSchema": OPEN}], "nextCursor": cursor}})

    pages = {"1.json": page("f", "more"), "2.json": page("g", None), "other.json": '[{"name": "h"}]'}
    made = project({"a.prompt": f"---\nfunctions: {files}\n---\nHi", **pages})
    assert [code for code, _, _ in made.problems] == ["incomplete-tools"] * is_incomplete


@pytest.mark.parametrize(
    ("pattern", "fitting", "unfitting"),
    [
        (r"^\p{L}+$", "Åse", "R2"),
        (r"^[^\P{Lu}]\P{L}[\p{Script=Greek}\d-]$", "É1λ", "é1λ"),
        (r"^(?<x>\u{1F600})\k<x>[^]$", "😀😀\n", "😀a\n"),
        (r"^\\p\{L}$", r"\p{L}", "a"),
    ],
)
def test_a_pattern_is_read_as_javascripts(project, pattern, fitting, unfitting):
    source = expecting({"type": "OBJECT", "additionalProperties": {"type": "STRING", "pattern": pattern}})
    prompt = promptls.load(project({"a.prompt": source}).path)
    assert found_in(source) == [] and prompt.parse(json.dumps({"a": fitting})) == {"a": fitting}
    with pytest.raises(ValueError) as raised:
        prompt.parse(json.dumps({"a": unfitting}))
    assert f"does not match {pattern!r}" in str(raised.value)


def test_a_key_is_held_to_a_property_and_nullable_allows_null(project):
    values = {**TEXT, "nullable": True}
    source = expecting({"patternProperties": {r"^\p{Lu}": values}, "additionalProperties": False})
    prompt = promptls.load(project({"a.prompt": source}).path)
    assert prompt.parse('{"É": null}') == {"É": None}
    with pytest.raises(ValueError, match="does not match any"):
        prompt.parse('{"é": "x"}')


def test_check_warns_of_a_pattern_that_would_stop_a_run():
    [(code, message)] = found_in(expecting({"type": "string", "pattern": "(a"}))
    assert code == "front-matter" and "A run cannot use the pattern `(a`" in message
