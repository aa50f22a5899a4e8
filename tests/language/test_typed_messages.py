"""Typed messages, and their spelling in OpenAI's protocol."""

import pytest

from promptls.language.expansion.chat import NewMessage, messages_of
from promptls.language.messages import Image, Message, content_with_calls, with_images
from promptls.language.protocols.openai_messages import checked_messages, encoded_messages
from promptls.runner.results.names import config_digest, messages_digest

CAT = Image("https://example.com/cat.png")
CAT_PART = {"type": "image_url", "image_url": {"url": CAT.url}}
CALLS = [{"id": "1", "type": "function", "function": {"name": "w", "arguments": "{}"}}]


def test_an_image_gives_only_its_own_message_parts():
    segments = [NewMessage("system"), " Look. ", NewMessage("user"), "\nOne ", "cat: ", CAT, " \n", CAT]
    assert encoded_messages(messages_of(segments)) == [
        {"role": "system", "content": "Look."},
        {"role": "user", "content": [{"type": "text", "text": "One cat:"}, CAT_PART, CAT_PART]},
    ]
    assert messages_of([CAT, " Why? "]) == [Message("user", (CAT, "Why?"))]


@pytest.mark.parametrize(
    "item",
    [
        {"role": "assistant", "tool_calls": CALLS},
        {"role": "assistant", "content": None, "tool_calls": [*CALLS, "odd"], "reasoning": {"a": [1]}},
        {"role": "tool", "tool_call_id": 1, "content": ""},
        {"content": "Hi", "name": "ann", "role": "user"},
        {"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {}}, CAT_PART]},
    ],
)
def test_a_turn_of_a_history_comes_out_as_it_went_in(item):
    [encoded] = encoded_messages(checked_messages([item]))
    assert list(encoded.items()) == list(item.items())


def test_the_images_of_a_history_are_resolved_and_keep_their_details():
    def history(url, *more):
        image = {"type": "image_url", "image_url": {"url": url, "detail": "low"}}
        return [{"role": "user", "content": [*more, image]}]

    messages = checked_messages(history("a.png", {"type": "text", "text": " "}))
    resolved = with_images(messages, lambda url: Image("data:image/png;base64,AA==", url))
    assert encoded_messages(resolved) == history("data:image/png;base64,AA==")
    assert encoded_messages(messages) == history("a.png")
    assert content_with_calls(resolved[0]) == "[image: a.png]"


def test_a_part_of_another_kind_is_refused():
    with pytest.raises(ValueError, match="a part of it is neither"):
        checked_messages([{"role": "user", "content": [{"type": "image_url", "image_url": "a.png"}]}])


def test_the_digests_in_stored_names_stay():
    history = [{"role": "assistant", "name": "é", "tool_calls": CALLS}]
    assert messages_digest([Message("user", "Hi"), *checked_messages(history)]) == "c06edf7f420672504ca3"
    assert config_digest({"temperature": 0.0, "max_tokens": 5}, "int") == "bda95d10ffef"
