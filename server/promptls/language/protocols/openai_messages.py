"""Messages as OpenAI spells them. Histories, batch files and the library's messages use this spelling."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict, cast

from promptls.language.messages import ROLE_NAMED, ROLES, Image, MadeCall, Message, Part


class OpenAITextPart(TypedDict):
    type: Literal["text"]
    text: str


class OpenAIImagePart(TypedDict):
    type: Literal["image_url"]
    image_url: dict[str, str]  # its `url`


class OpenAICall(TypedDict):
    id: str
    type: Literal["function"]
    function: dict[str, Any]  # its `name` and `arguments`


class OpenAIMessage(TypedDict):
    """A plain dict when the program runs. One that came from a history keeps any other keys that it had."""

    role: str
    content: str | list[OpenAITextPart | OpenAIImagePart] | None  # None in a message of calls alone
    tool_calls: NotRequired[list[OpenAICall]]
    tool_call_id: NotRequired[str]


def encoded_messages(messages: Sequence[Message]) -> list[OpenAIMessage]:
    """New dicts, which the caller may change."""
    encoded: list[OpenAIMessage] = []
    for message in messages:
        role, content, calls, answers, as_given = message
        if type(content) is str and not calls and answers is None and as_given is None:
            encoded.append({"role": role, "content": content})
        else:
            encoded.append(_encoded_message(message))
    return encoded


def checked_messages(value: object) -> list[Message]:
    """A history's messages, trimmed as a prompt's own are. Raises ValueError."""
    if not isinstance(value, list | tuple):
        raise ValueError("it is no list of `{role, content}`")
    messages = []
    for number, item in enumerate(value, 1):
        message = _decoded_message(item, number)
        if message.content or message.calls or len(item) > 2:
            messages.append(message)
    return messages


def calls_in(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Its `tool_calls`, each with a `function`. A history may hold anything under that key."""
    calls = message.get("tool_calls")
    if not isinstance(calls, list):
        return []
    return [call for call in calls if isinstance(call, dict) and isinstance(call.get("function"), dict)]


def copied(value: Any) -> Any:
    """JSON that shares no list or dict with `value`."""
    if isinstance(value, dict):
        return {key: copied(inner) for key, inner in value.items()}
    return list(map(copied, value)) if isinstance(value, list) else value


def _encoded_message(message: Message) -> OpenAIMessage:
    if message.as_given is not None:
        return _as_given(message, message.as_given)
    content = message.content
    encoded: OpenAIMessage = {
        "role": message.role,
        "content": content if isinstance(content, str) else list(map(_encoded_part, content)),
    }
    if message.calls:
        encoded["content"] = encoded["content"] or None
        encoded["tool_calls"] = list(map(_encoded_call, message.calls))
    if message.answers is not None:
        encoded["tool_call_id"] = message.answers
    return encoded


def _encoded_part(part: Part) -> OpenAITextPart | OpenAIImagePart:
    if isinstance(part, Image):
        return {"type": "image_url", "image_url": {"url": part.url}}
    return {"type": "text", "text": part}


def _encoded_call(call: MadeCall) -> OpenAICall:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _as_given(message: Message, item: Mapping[str, Any]) -> OpenAIMessage:
    """Only an image's URL can have changed since the item was read."""
    encoded = {key: copied(value) for key, value in item.items()}
    if not isinstance(message.content, str):
        for part, encoded_part in zip(message.content, encoded["content"], strict=True):
            if isinstance(part, Image):
                encoded_part["image_url"]["url"] = part.url
    return cast(OpenAIMessage, encoded)


def _decoded_message(item: object, number: int) -> Message:
    if not isinstance(item, dict | Mapping):
        raise ValueError(f"item {number} has no text as its `content`")
    written = item.get("content")
    calls = tuple(map(_decoded_call, calls_in(item))) if "tool_calls" in item else ()
    content: str | tuple[Part, ...]
    if isinstance(written, str):
        content = written = written.strip()
    elif written and isinstance(written, list | tuple):
        written = [kept for part in written if (kept := _trimmed_part(part, number))] or ""
        content = tuple(map(_decoded_part, written)) or ""
    elif calls and not written:
        content = ""
    else:
        raise ValueError(f"item {number} has no text as its `content`")
    role = item.get("role")
    if not isinstance(role, str) or role not in ROLE_NAMED:
        raise ValueError(f"the `role` of item {number} is not one of {', '.join(ROLES)}")
    as_given = {**item, "role": ROLE_NAMED[role]}
    # Stored requests are named by a digest in which an item with further keys has a null `content`.
    if "content" in item or len(item) > 2:
        as_given["content"] = written
    answers = str(item["tool_call_id"]) if "tool_call_id" in item else None
    return Message(ROLE_NAMED[role], content, calls, answers, as_given)


def _trimmed_part(part: Any, number: int) -> dict[str, Any] | None:
    """None for an empty text."""
    match part:
        case {"type": "text", "text": str(text)}:
            return {**part, "text": text.strip()} if text.strip() else None
        case {"type": "image_url", "image_url": {"url": str()} as image}:
            return {**part, "image_url": dict(image)}
    raise ValueError(
        f"item {number} has no text as its `content`, and a part of it is neither "
        "`{type: text, text}` nor `{type: image_url, image_url: {url}}`"
    )


def _decoded_part(part: Any) -> Part:
    return str(part["text"]) if part["type"] == "text" else Image(part["image_url"]["url"])


def _decoded_call(call: Mapping[str, Any]) -> MadeCall:
    function = call["function"]
    return MadeCall(str(call.get("id", "")), str(function.get("name")), function.get("arguments"))
