"""Anthropic's protocol, through its own client and held to that client's types."""

import base64
import json

import anthropic
import pydantic
import pytest
from anthropic.types import Message, MessageParam, OutputConfigParam, ToolChoiceParam, ToolParam

import promptls
from promptls.language.protocols.anthropic_schemas import enforceable
from tests.stand_in import anthropic_message
from tests.stored_rows import stored_rows

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
TOOL = 'functions: {add: "(a: integer, b: integer) -> integer"}\nexpect: call'
CALL = {"type": "tool_use", "id": "t1", "name": "add", "input": {"a": 3, "b": 4}}
TEXT = {"type": "string"}


@pytest.fixture
def server(other_endpoint, user_settings, sums):
    user_settings.write_text(f'[models.claude-x]\nprotocol = "anthropic"\nbase_url = "{other_endpoint.url}"')
    other_endpoint.respond = lambda _: anthropic_message("7")
    sums("Add 3 and 4.", "model: claude-x\nexpect: int\nanswer: 7")
    return other_endpoint


@pytest.fixture
def sent(cli, server, sums):
    """The body that a run posts, which must be the one that an application and a dry run have."""

    def sent(body, header=""):
        sums(body, f"model: claude-x\n{header}")
        [shown] = json.loads(cli("run a.prompt --dry-run --format json")[1])["bodies"]
        assert cli("run a.prompt")[0] == 0
        client = anthropic.Anthropic(api_key="none", base_url=server.url.removesuffix("/v1"))
        client.messages.create(**promptls.load("a.prompt").request_for("anthropic"))
        for request in server.requests:
            assert request["path"] == "/v1/messages"
            assert {name: request[name] for name in request.keys() - {"key", "at", "path"}} == shown
        lists = (MessageParam, shown["messages"]), (ToolParam, shown.get("tools", []))
        values = [(kind, item) for kind, items in lists for item in items]
        values += [
            (ToolChoiceParam, shown.get("tool_choice")),
            (OutputConfigParam, shown.get("output_config")),
        ]
        for kind, value in values:
            if value is not None:
                adapter = pydantic.TypeAdapter(kind)
                assert plain(adapter.validate_python(value)) == value
        return shown

    return sent


def plain(value):
    """pydantic checks an iterable only as it is read, and drops the keys that a type lacks."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    return value if isinstance(value, str | int | float | None) else list(map(plain, value))


def test_the_system_prompt_and_the_settings(sent, cli):
    config = "config: {temperature: 0, top_k: 5, stop: END, seed: 1, reasoning_effort: low}"
    body = sent('{{role "system"}}Be brief.\n{{role "developer"}}Be kind.\n{{role "user"}}Hi', config)
    assert body == {
        "model": "claude-x",
        "max_tokens": 4096,
        "system": "Be brief.\n\nBe kind.",
        "messages": [{"role": "user", "content": "Hi"}],
        "temperature": 0,
        "top_k": 5,
        "stop_sequences": ["END"],
        "output_config": {"effort": "low"},
    }
    assert "`config.seed` does not apply" in cli("report a.prompt")[1]


def test_images(sent, write):
    write("a.png", PNG)
    body = sent('Compare {{media url="a.png"}} {{media url="https://example.com/b.png"}}')
    assert [part.get("source") for part in body["messages"][0]["content"]] == [
        None,
        {"type": "base64", "media_type": "image/png", "data": base64.b64encode(PNG).decode()},
        {"type": "url", "url": "https://example.com/b.png"},
    ]


@pytest.mark.parametrize(
    ("header", "choice"),
    [
        (
            "config: {tool_choice: {type: any, disable_parallel_tool_use: true}}",
            {"type": "any", "disable_parallel_tool_use": True},
        ),
        ("config: {tool_choice: {mode: AUTO, allowedFunctionNames: [add]}}", {"type": "auto"}),
        ("guided: true", {"type": "any"}),
        ("config: {tool_choice: add}", {"type": "tool", "name": "add"}),
        ("config: {tool_choice: auto}", {"type": "auto"}),
        ("config: {tool_choice: {type: tool, name: add}}", {"type": "tool", "name": "add"}),
    ],
)
def test_tools_with_earlier_calls(sent, server, header, choice):
    server.respond = lambda _: anthropic_message("I will add.", CALL, reason="tool_use")
    earlier = 'Add.\n{{role "assistant"}}##add(1, 2) ##add(2, 2)\n{{role "tool"}}3\n{{role "tool"}}4\n'
    body = sent(earlier + '{{role "user"}}And those?', f'{TOOL}\nanswer: "##add(3, 4)"\n{header}')
    _, calls, results, _ = body["messages"]
    assert [call["input"] for call in calls["content"]] == [{"a": 1, "b": 2}, {"a": 2, "b": 2}]
    assert [each["tool_use_id"] for each in results["content"]] == [each["id"] for each in calls["content"]]
    assert body["tool_choice"] == choice and body["tools"][0]["input_schema"]["required"] == ["a", "b"]
    assert stored_rows()[0]["outcome"] == "passed"


def test_structured_output(sent, server):
    server.respond = lambda _: anthropic_message('{"answer": 7}')
    body = sent("Add 3 and 4.", "expect: int\nanswer: 7\nguided: true")
    assert body["output_config"]["format"]["schema"]["properties"] == {"answer": {"type": "integer"}}
    assert stored_rows()[0]["reply"] == "7" and "ignored_guidance" not in stored_rows()[0]
    assert promptls.load("a.prompt").parse(Message(**anthropic_message('{"answer": 7}'))) == 7


@pytest.mark.parametrize("header", ["expect: {schema: {type: object}}", "expect: json\nguided: true"])
def test_guidance_that_cannot_be_sent_counts_as_ignored(sent, server, cli, header):
    server.respond = lambda _: anthropic_message('{"a": 7}')
    assert "output_config" not in sent("Give JSON.", header)
    assert json.loads(cli("report a.prompt --format json")[1])["ignored_guidance"] == 1


def test_a_schema_is_closed_and_keeps_its_definitions():
    schema = {"type": "object", "properties": {"a": {"$ref": "#/definitions/n"}}}
    closed = enforceable(schema | {"definitions": {"n": {"type": "integer", "minimum": 1}}})
    assert closed["additionalProperties"] is False and closed["properties"] == {"a": {"$ref": "#/$defs/n"}}
    assert "minimum" not in closed["$defs"]["n"] and "minimum" in closed["$defs"]["n"]["description"]


@pytest.mark.parametrize(
    "inner",
    [
        {},
        True,
        {"type": "array"},
        {"$ref": "#"},
        {"type": "object", "additionalProperties": TEXT},
        {"type": "object", "properties": {"a": TEXT}, "required": ["b"]},
        {"allOf": [{"type": "object", "properties": {name: TEXT}} for name in "ab"]},
    ],
)
def test_a_schema_that_closing_would_change_is_not_sent(inner):
    assert enforceable({"type": "object", "properties": {"value": inner}}) is None


@pytest.mark.parametrize(
    ("reason", "outcome"),
    {
        "end_turn": "passed",
        "stop_sequence": "passed",
        "max_tokens": "truncated",
        "model_context_window_exceeded": "truncated",
        "refusal": "refused",
        "schema_enforcement_failed": "malformed",
        "pause_turn": "error",
    }.items(),
)
def test_stop_reasons_in_a_run_and_in_parse(cli, server, reason, outcome):
    message = anthropic_message({"type": "thinking", "thinking": "8?", "signature": ""}, "7", reason=reason)
    server.script = [message]
    cli("run a.prompt")
    assert stored_rows()[0]["outcome"] == outcome and len(server.requests) == 1
    for given in message, Message(**message):
        if outcome == "passed":
            assert promptls.load("a.prompt").parse(given) == 7
        else:
            with pytest.raises(ValueError, match=f"{reason}|refused|cut off"):
                promptls.load("a.prompt").parse(given)


def test_parse_reads_calls(sums):
    sums("Add.", TOOL)
    prompt = promptls.load("a.prompt")
    for message in Message(**anthropic_message(CALL, reason="tool_use")), {"content": [CALL]}:
        assert prompt.parse(message) == prompt.parse("##add(3, 4)")
    assert prompt.request_for("openai") == prompt.request()
    assert prompt.wordings()[0].request_for("anthropic") == prompt.request_for("anthropic")
    with pytest.raises(ValueError, match="'gemini'"):
        prompt.request_for("gemini")


def test_usage_has_openais_names(cli, server):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 100}
    server.script = [anthropic_message("7", usage=usage | {"output_tokens": 3})]
    cli("run a.prompt")
    assert stored_rows()[0]["usage"] == {
        "prompt_tokens": 125,
        "completion_tokens": 3,
        "total_tokens": 128,
        "prompt_tokens_details": {"cached_tokens": 20, "cache_write_tokens": 100},
    }


@pytest.mark.parametrize(
    ("status", "text", "tries", "outcome"),
    [
        (529, "Overloaded", 2, "passed"),
        (429, "Slow down", 2, "passed"),
        (400, "max_tokens: this size is not supported", 1, "error"),
        (400, "Output blocked by content filtering policy", 1, "refused"),
        (400, "Your credit balance is too low to access the API.", 1, "Check the account's credit"),
        (404, "model: claude-x", 1, "under [models.claude-x]"),
    ],
)
def test_errors(cli, server, status, text, tries, outcome):
    server.script = [(status, {"type": "error", "message": text}, {"retry-after": "0"})]
    errors = cli("run a.prompt")[2]
    assert len(server.requests) == tries
    assert outcome in ([row["outcome"] for row in stored_rows()] or errors)


def test_a_judge_goes_on_without_what_its_model_refuses(cli, server, sums):
    sums("Hi", "model: claude-x\nchecks: [{judge: 'Is it kind?'}]")
    refusals = "`temperature` is deprecated for this model.", "output_config: not supported"
    server.script = [None, *((400, {"message": each}, {}) for each in refusals), anthropic_message("yes")]
    assert json.loads(cli("run a.prompt --format json")[1])["passed"] == 1
    assert not server.requests[-1].keys() & {"temperature", "output_config"}


def test_messages_that_it_cannot_hold_stop_the_run_before_it_sends(cli, server, sums):
    sums('{{role "system"}}Be brief.', "model: claude-x")
    code, _, errors = cli("run a.prompt")
    assert code == 2 and "beside the system prompt" in errors and not server.requests
