"""Calls in Qwen's and Mistral's markup."""

import pytest

from promptls.language.config.settings import Settings
from promptls.language.types.tools import tool_from
from promptls.replies.base import ReplyError
from promptls.replies.calls import MAX_CALLS, CallReader

TYPES = {
    "text": "string",
    "count": "integer",
    "flag": "boolean",
    "items": "array",
    "note": ["string", "null"],
}
SCHEMA = {"type": "object", "properties": {name: {"type": kind} for name, kind in TYPES.items()}}
READER = CallReader(Settings(declared={"a.find": tool_from("a.find", {"parameters": SCHEMA})}))
AS_JSON = '<tool_call>{"name": "a_find", "arguments": {"count": 1}}</tool_call>'


def tags(name="a_find", **texts):
    parameters = "".join(f"<parameter={key}>\n{text}\n</parameter>\n" for key, text in texts.items())
    return f"<tool_call>\n<function={name}>\n{parameters}</function>\n</tool_call>"


@pytest.mark.parametrize(
    ("reply", "arguments"),
    [
        (tags(), [{}]),
        (tags(text="12", count="12"), [{"text": "12", "count": 12}]),
        (tags(flag="True", items='["a", 1]', note="None"), [{"flag": True, "items": ["a", 1], "note": None}]),
        (tags(text="true", flag="false", note='"a"'), [{"text": "true", "flag": False, "note": '"a"'}]),
        (
            tags(items="['a', {'b': None}]", note="None) left"),
            [{"items": ["a", {"b": None}], "note": "None) left"}],
        ),
        (tags(text="  a\n\nb\n"), [{"text": "  a\n\nb\n"}]),
        (tags(text="a").replace("\n", "\r\n"), [{"text": "a"}]),
        (tags(text=AS_JSON), [{"text": AS_JSON}]),
        (f"I will a_find(count=9).\n{tags(count=2)}\n{AS_JSON}", [{"count": 2}, {"count": 1}]),
        (f"<think>{tags(count=1)}</think>{tags(count=2)}", [{"count": 2}]),
        ('<function=a_find>{"count": 1}</function>', [{"count": 1}]),
        ('[TOOL_CALLS]a_find[ARGS]{"count": 1}[TOOL_CALLS]a_find[ARGS]{}', [{"count": 1}, {}]),
        ('Sure.[TOOL_CALLS]a_find[CALL_ID]a1b2c3d4e[ARGS]{"text": "}"}', [{"text": "}"}]),
        ('[TOOL_CALLS]a_find[ARGS]{"text": "<function=b>"}', [{"text": "<function=b>"}]),
        ('<tool_call>{"name": "a_find", "arguments": {"text": "<function=b>"}}', [{"text": "<function=b>"}]),
        ('[TOOL_CALLS][{"name": "a_find", "arguments": {"count": 1}}]', [{"count": 1}]),
    ],
)
def test_markup_is_read(reply, arguments):
    assert [call[:3] for call in READER.in_reply(reply)] == [("a.find", each, "") for each in arguments]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (tags(count="many"), "`count` of `a.find`"),
        (tags(other="1"), "has no parameter"),
        ("<function=a_find><parameter=text>a", "never closed"),
        ("<function=a_find><parameter=text>a</parameter></tool_call>", "`</function>` does not follow"),
        (f"<function=a_find>{'<parameter=text>a</parameter>' * 2}</function>", "given twice"),
        ('[TOOL_CALLS]a_find[ARGS]{"count": 1', "not valid JSON"),
        ("[TOOL_CALLS]a_find[ARGS]{count}", "not valid JSON"),
        ("[TOOL_CALLS]a_find[ARGS]", "no JSON object"),
    ],
)
def test_broken_markup_is_an_invalid_call(reply, reason):
    [call] = READER.in_reply(reply)
    assert reason in READER.invalidity(call)


def test_an_undeclared_tool_is_still_a_call():
    assert [call.name for call in READER.in_reply(tags("drop") + "[TOOL_CALLS]wipe[ARGS]{}")] == [
        "drop",
        "wipe",
    ]


def test_too_many_calls_are_refused():
    with pytest.raises(ReplyError, match="limit"):
        READER.in_reply(tags() * (MAX_CALLS + 1))
