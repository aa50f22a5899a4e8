"""Anthropic's Messages: what its client is given, and what its message says."""

import json
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from promptls.language.config.sampling import PARALLEL_CALLS, TOOL_CHOICE
from promptls.language.messages import Image, MadeCall, Message, Part
from promptls.language.protocols import openai
from promptls.language.protocols.anthropic_schemas import enforceable
from promptls.language.reply import Reply, brief, finished_reply
from promptls.language.requests import Request, Tool, ToolCall

DEFAULT_MAX_TOKENS = 4096  # the protocol has no request without a limit
UNKNOWN_SETTINGS = ("seed", "frequency_penalty", "presence_penalty", "repetition_penalty")
_SAMPLING = ("temperature", "top_p", "top_k")  # the client has no arguments for these
_SYSTEM_ROLES = ("system", "developer")
_INLINE_IMAGE = re.compile(r"data:(image/(?:png|jpeg|gif|webp))(?:;[^;,]*)*?;base64,", re.IGNORECASE)
# Stop reasons. One that is not listed may mean half a reply.
_COMPLETE = ("", "end_turn", "stop_sequence", "tool_use")
_TRUNCATED = ("max_tokens", "model_context_window_exceeded")
_PROMPT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def request_body(request: Request, model: str | None) -> dict[str, Any]:
    """What is posted. Raises ValueError for messages that the protocol cannot hold."""
    config = request.config
    body: dict[str, Any] = {"model": model} if model else {}
    body["max_tokens"] = config.get("max_completion_tokens") or config.get("max_tokens") or DEFAULT_MAX_TOKENS
    body |= encoded_conversation(request.messages)
    body |= {name: config[name] for name in _SAMPLING if name in config}
    if "stop" in config:
        body["stop_sequences"] = list(config["stop"])
    body |= _encoded_tools(request)
    output = {"effort": config["reasoning_effort"]} if "reasoning_effort" in config else {}
    if schema := output_schema(request):
        output["format"] = {"type": "json_schema", "schema": schema}
    return body | ({"output_config": output} if output else {})


def as_arguments(body: Mapping[str, Any]) -> dict[str, Any]:
    """For the client's `messages.create`, which passes on what it does not know only under `extra_body`."""
    extra = {name: value for name, value in body.items() if name in _SAMPLING}
    known = {name: value for name, value in body.items() if name not in extra}
    return {**known, "extra_body": extra} if extra else known


def encoded_conversation(messages: Sequence[Message]) -> dict[str, Any]:
    """The fields `system` and `messages`. Raises ValueError."""
    system: list[str] = []
    turns: list[dict[str, Any]] = []
    for number, message in enumerate(messages, 1):
        try:
            if message.role in _SYSTEM_ROLES:
                system += map(_system_text, message.parts)
            else:
                _add_turn(turns, message)
        except ValueError as reason:
            raise ValueError(f"Anthropic's protocol cannot hold message {number}: {reason}") from None
    if not turns:
        raise ValueError("Anthropic's protocol needs a message beside the system prompt")
    return {**({"system": "\n\n".join(system)} if system else {}), "messages": turns}


def output_schema(request: Request) -> dict[str, Any] | None:
    """None if the request asks for no schema, or for one that Anthropic cannot hold a reply to."""
    if request.guidance and not request.guidance.expect.is_call:
        return enforceable(request.guidance.schema)
    match request.config.get("response_format"):
        case {"json_schema": {"schema": schema}} | {"schema": schema}:
            return enforceable(schema)
    return None


def is_message(message: object) -> bool:
    """Whether this mapping, or object of a client, is Anthropic's. OpenAI's have no stop reason."""
    blocks = _field(message, "content")
    if not isinstance(blocks, list):
        return False
    has_reason = "stop_reason" in message if isinstance(message, Mapping) else hasattr(message, "stop_reason")
    return has_reason or any(_field(block, "type") == "tool_use" for block in blocks)


def reply_in(body: Any) -> Reply:
    """Raises ValueError if this is no message, and another try may give one."""
    if isinstance(body, dict) and body.get("error"):
        failure = failure_in(body)
        if failure.status != "error":
            return failure
        raise ValueError(failure.detail)
    if not (isinstance(body, dict) and is_message(body)):
        raise ValueError("the response is no finished message of Anthropic's protocol")
    reply = reply_in_message(body)
    return reply._replace(usage=_usage_in(body.get("usage")), served_model=str(body.get("model") or ""))


def reply_in_message(message: Any) -> Reply:
    """Of a mapping, or an object of the `anthropic` client. Thinking is left out. Raises ValueError."""
    blocks = _field(message, "content")
    texts = [_field(block, "text") for block in blocks if _field(block, "type") == "text"]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a text block of the message has no text")
    text = "".join(texts)
    calls = tuple(_decoded_call(block) for block in blocks if _field(block, "type") == "tool_use")
    reason = str(_field(message, "stop_reason") or "")
    if reason in (*_COMPLETE, *_TRUNCATED):
        return finished_reply(text, reason in _TRUNCATED, calls)
    ending = f"the server ended the reply with `{brief(reason)}`"
    if reason == "refusal":
        explanation = _field(_field(message, "stop_details"), "explanation")
        return Reply("refused", text, f"{ending}: {explanation}" if explanation else ending)
    return Reply("malformed" if reason == "schema_enforcement_failed" else "error", text, ending)


def failure_in(body: Any, status_code: object = None) -> Reply:
    """An error has the shape of OpenAI's. Only its text tells that a reply was filtered."""
    failure = openai.failure_in(body, status_code)
    is_filtered = "blocked by content filtering" in failure.detail
    return failure._replace(status="refused") if is_filtered else failure


def _system_text(part: Part) -> str:
    if isinstance(part, Image):
        raise ValueError("a system prompt takes no image")
    return part


def _add_turn(turns: list[dict[str, Any]], message: Message) -> None:
    """The results of one turn's calls must share the next turn."""
    if message.role != "tool":
        turns.append({"role": message.role, "content": _encoded_content(message)})
        return
    if message.answers is None:
        raise ValueError("it is a tool's result, but no call before it awaits one")
    result = {"type": "tool_result", "tool_use_id": message.answers, "content": _encoded_content(message)}
    match turns[-1:]:
        case [{"content": [*_, {"type": "tool_result"}] as results}]:
            results.append(result)
        case _:
            turns.append({"role": "user", "content": [result]})


def _encoded_content(message: Message) -> str | list[dict[str, Any]]:
    if isinstance(message.content, str) and not message.calls:
        return message.content
    return [*(_encoded_part(part) for part in message.parts if part), *map(_encoded_call, message.calls)]


def _encoded_part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if not part.is_inline:
        return {"type": "image", "source": {"type": "url", "url": part.url}}
    if not (start := _INLINE_IMAGE.match(part.url)):
        raise ValueError("an inline image must be PNG, JPEG, GIF or WebP, in base64")
    source = {"type": "base64", "media_type": start[1].lower(), "data": part.url[start.end() :]}
    return {"type": "image", "source": source}


def _encoded_call(call: MadeCall) -> dict[str, Any]:
    written = call.arguments or "{}"
    try:
        arguments = json.loads(written if isinstance(written, str) else json.dumps(written))
    except (ValueError, TypeError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise ValueError(f"the arguments of its call to {call.name} are no JSON object")
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def _encoded_tools(request: Request) -> dict[str, Any]:
    """The fields `tools` and `tool_choice`."""
    if not request.tools:
        return {}
    tools, choice = request.tools, request.config.get(TOOL_CHOICE, "required" if request.guidance else None)
    match choice:
        case {"allowed_tools": {"mode": mode, "tools": allowed}}:  # the protocol can only offer fewer
            names = [_field(_field(tool, "function"), "name") for tool in allowed]
            tools, choice = [tool for tool in tools if tool.name in names], mode
    is_one_call = request.config.get(PARALLEL_CALLS) is False and choice != "none"
    if request.chosen_tool:
        choice = {"type": "tool", "name": request.chosen_tool}
    elif isinstance(choice, str):
        choice = {"type": "any" if choice == "required" else choice}
    if is_one_call:
        choice = {"type": "auto", **(choice or {}), "disable_parallel_tool_use": True}
    return {"tools": list(map(_encoded_tool, tools)), **({TOOL_CHOICE: deepcopy(choice)} if choice else {})}


def _encoded_tool(tool: Tool) -> dict[str, Any]:
    named = {"name": tool.name, **({"description": tool.description} if tool.description else {})}
    if tool.is_strict and (schema := enforceable(tool.parameters)):
        return {**named, "input_schema": schema, "strict": True}
    return {**named, "input_schema": deepcopy(tool.parameters)}


def _decoded_call(block: Any) -> ToolCall:
    arguments = _field(block, "input")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return ToolCall(str(_field(block, "name")), text)


def _usage_in(usage: object) -> dict[str, Any] | None:
    """Under OpenAI's names, whose `prompt_tokens` include the cached ones."""
    prompt = [_count(usage, name) for name in _PROMPT_COUNTS]
    completion = _count(usage, "output_tokens")
    if prompt[0] is None or completion is None:
        return None
    prompt_tokens = sum(filter(None, prompt))
    counts: dict[str, Any] = {
        "prompt_tokens": prompt_tokens,
        "completion_tokens": completion,
        "total_tokens": prompt_tokens + completion,
    }
    _, cached, written = prompt
    if cached or written:
        counts["prompt_tokens_details"] = {"cached_tokens": cached or 0, "cache_write_tokens": written or 0}
    if thinking := _count(_field(usage, "output_tokens_details"), "thinking_tokens"):
        counts["completion_tokens_details"] = {"reasoning_tokens": thinking}
    return counts


def _count(holder: object, name: str) -> int | None:
    count = _field(holder, name)
    return count if type(count) is int else None


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
