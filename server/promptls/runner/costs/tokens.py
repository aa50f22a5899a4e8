"""The tokens that a request is charged for: as the server counted them, or else from lengths."""

import json
from typing import NamedTuple

from promptls.language.messages import content_with_calls
from promptls.language.protocols.openai import encoded_settings
from promptls.language.reply import Reply
from promptls.language.requests import Request

_CHARACTERS_IN_A_TOKEN = 4


class Tokens(NamedTuple):
    input: int
    output: int


def counted_tokens(reply: Reply) -> Tokens | None:
    """None if the server did not say. Some count a model's reasoning only in the total."""
    usage = reply.usage or {}
    prompt, completion, total = (usage.get(f"{part}_tokens") for part in ("prompt", "completion", "total"))
    if not (isinstance(prompt, int) and isinstance(completion, int) and prompt > 0 and completion >= 0):
        return None
    return Tokens(prompt, max(completion, total - prompt) if isinstance(total, int) else completion)


def rough_tokens(characters: float) -> int:
    """For when no server has counted them."""
    return round(characters / _CHARACTERS_IN_A_TOKEN)


def characters_in(request: Request) -> int:
    """Of its messages and its tools."""
    tools = encoded_settings(request)["tools"] if request.tools else None
    of_tools = len(json.dumps(tools, ensure_ascii=False)) if tools else 0
    return of_tools + sum(len(content_with_calls(message)) for message in request.messages)


def rough_input(request: Request) -> int:
    """At least 1."""
    return max(rough_tokens(characters_in(request)), 1)


def rough_output(reply: Reply) -> int:
    """Of its text and its calls. At least 1."""
    of_calls = sum(len(name) + len(arguments) for name, arguments in reply.tool_calls)
    return max(rough_tokens(len(reply.text) + of_calls), 1)
